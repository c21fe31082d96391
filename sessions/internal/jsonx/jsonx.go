// Package jsonx reads and writes JSON that is known to be valid, so its
// functions return no errors.
package jsonx

import (
	"bytes"
	"cmp"
	"encoding/json"

	"github.com/schemaplay/schemaplay/schemas/document"
)

// Parse returns the tree of a JSON text, or null if the text is not JSON.
func Parse(text []byte) *document.Node {
	n, _ := document.ParseJSON(text)
	return cmp.Or(n, &document.Node{Text: "null"})
}

// Marshal encodes a value that cannot fail to encode. It does not escape <, > and &.
func Marshal(value any) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes())
}

// Compact removes the white space between tokens. It returns nil if the text is not JSON.
func Compact(text []byte) []byte {
	var out bytes.Buffer
	if json.Compact(&out, text) != nil {
		return nil
	}
	return out.Bytes()
}
