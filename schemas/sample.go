package schemas

import (
	"encoding/json"
	"strings"
	"unicode"

	"github.com/schemaplay/schemaplay/schemas/internal/sample"
)

// Sample returns a plausible valid value, the same one for the same seed. It uses the
// schema's constants, examples and defaults, and otherwise its formats, patterns,
// bounds and property names. The text is Chinese if the schema contains Chinese. If no
// valid value is found, the last attempt is returned.
func (s *Schema) Sample(seed int) json.RawMessage {
	chinese := strings.ContainsFunc(s.description+string(s.text), func(r rune) bool { return unicode.Is(unicode.Han, r) })
	c := s.rules.Begin()
	defer c.End()
	return sample.Make(c, s.rules.Root, sample.Style{Seed: seed, Subject: s.name, Chinese: chinese}).JSON()
}
