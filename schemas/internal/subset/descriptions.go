package subset

import (
	"encoding/json"
	"strings"

	"github.com/schemaplay/schemaplay/schemas/document"
	"github.com/schemaplay/schemaplay/schemas/internal/subschema"
)

// tupleLabel is the name of prefixItems in a description.
const tupleLabel = "items in order"

// describe appends a note in parentheses to a schema's description.
func describe(schema *document.Node, note string) {
	said := strings.TrimSpace(text(schema.Get("description")) + " (" + note + ")")
	schema.Set("description", document.NewString(said))
}

func describeKeyword(schema *document.Node, key string, value *document.Node) {
	describe(schema, key+": "+string(value.JSON()))
}

// restorable maps the labels in descriptions to their keywords. Keywords about an
// object's members are left out, since a rewrite changes which members are present.
var restorable = func() map[string]string {
	keywords := map[string]string{tupleLabel: "prefixItems"}
	for keyword := range strings.FieldsSeq("minimum maximum exclusiveMinimum exclusiveMaximum multipleOf " +
		"minLength maxLength pattern format minItems maxItems uniqueItems enum") {
		keywords[keyword] = keyword
	}
	return keywords
}()

// RestoreKeywords turns the constraints that a rewrite put into descriptions back into
// keywords, in place, and reports whether there were any.
func RestoreKeywords(schema *document.Node) (found bool) {
	for _, n := range subschema.All(schema) {
		for rest, more := subschema.Text(n, "description"), true; more; {
			_, rest, more = strings.Cut(rest, "(")
			for note, keyword := range restorable {
				if after, ok := strings.CutPrefix(rest, note+": "); ok && n.Get(keyword) == nil {
					if value, length := leadingJSON(after); value != nil {
						n.Set(keyword, value)
						found, rest = true, after[length:]
						break
					}
				}
			}
		}
	}
	return found
}

// leadingJSON returns the JSON value at the start of text and its length, or nil
// unless a closing parenthesis follows it.
func leadingJSON(note string) (*document.Node, int) {
	var raw json.RawMessage
	if json.NewDecoder(strings.NewReader(note)).Decode(&raw) != nil || !strings.HasPrefix(note[len(raw):], ")") {
		return nil, 0
	}
	value, _ := document.ParseJSON(raw) // Nil if it is nested too deep.
	return value, len(raw)
}
