package schemas

import (
	"cmp"
	"slices"

	"github.com/schemaplay/schemaplay/schemas/document"
	"github.com/schemaplay/schemaplay/schemas/internal/subschema"
)

// wrapperKeys hold the schema, or the next wrapper, in what people paste from a request.
var wrapperKeys = []string{
	"response_format", "text", "output_config", "output_format", "format", "json_schema", "function",
	"parameters", "parametersJsonSchema", "input_schema", "inputSchema", "schema",
}

// unwrap returns the schema inside n, and the name and description that its wrappers give it.
func unwrap(n *document.Node) (schema *document.Node, name, description string) {
	for function := false; isWrapper(n); {
		function = function || subschema.Text(n, "type") == "function"
		i := slices.IndexFunc(wrapperKeys, func(key string) bool { return subschema.IsSchema(n.Get(key)) })
		if i < 0 && (!function || subschema.Text(n, "name") == "") {
			break
		}
		name, description = cmp.Or(name, subschema.Text(n, "name")), cmp.Or(description, subschema.Text(n, "description"))
		if i >= 0 {
			n = n.Get(wrapperKeys[i])
		} else { // A function that takes no arguments.
			n, _ = document.ParseJSON([]byte(`{"type":"object","properties":{}}`))
		}
	}
	return n, name, description
}

// isWrapper reports whether n has no keyword that would make it a schema itself.
func isWrapper(n *document.Node) bool {
	return !slices.ContainsFunc(n.Members, func(m document.Member) bool {
		switch m.Key {
		case "type":
			return !slices.Contains([]string{"function", "json_schema", "custom"}, m.Value.Text)
		case "format":
			return m.Value.Kind == document.String
		}
		return subschema.Constrains(m.Key)
	})
}
