// Package expression compiles and evaluates the code that a scenario file can
// hold: a [Template], which gives text, and a [Condition], which checks a value.
package expression

import (
	"encoding/json"
	"strconv"
	"text/template"

	"github.com/schemaplay/schemaplay/engine/internal/jsonvalue"
	"github.com/schemaplay/schemaplay/engine/internal/xslices"
	"github.com/schemaplay/schemaplay/engine/internal/xstrings"
	"github.com/schemaplay/schemaplay/schemas/document"
)

// A Template is a Go text template with a json function.
type Template struct{ parsed *template.Template }

// ParseTemplate parses a template. The name appears in its errors.
func ParseTemplate(name, source string) (*Template, error) {
	parsed, err := template.New(name).Funcs(template.FuncMap{"json": jsonvalue.Encode}).Parse(source)
	if err != nil {
		return nil, err
	}
	return &Template{parsed}, nil
}

// Literal returns a template that gives the text unchanged, even if it has braces.
func Literal(s string) *Template {
	return &Template{template.Must(template.New("text").Parse("{{" + strconv.Quote(s) + "}}"))}
}

// Render executes the template. It fails if the result passes the size limit of
// a [xstrings.Buffer].
func (t *Template) Render(data map[string]any) (string, error) {
	var out xstrings.Buffer
	err := t.parsed.Execute(&out, data)
	return out.String(), err
}

// Value converts JSON to the Go value that templates and conditions see. Numbers
// compare as numbers, and integers keep every digit. Nil gives an empty object.
func Value(n *document.Node) any {
	if n == nil {
		return map[string]any{}
	}
	switch n.Kind {
	case document.Number:
		if i, err := strconv.Atoi(n.Text); err == nil {
			return i
		}
		f, _ := strconv.ParseFloat(n.Text, 64) // out of range is infinity, which still compares
		return f
	case document.Array:
		return xslices.Map(n.Items, Value)
	case document.Object:
		members := make(map[string]any, len(n.Members))
		for _, m := range n.Members {
			members[m.Key] = Value(m.Value)
		}
		return members
	default:
		return n.Value()
	}
}

// Shown is like [Value], for a value that is printed: a number keeps its spelling, and a list or an object prints as JSON.
func Shown(n *document.Node) any {
	switch {
	case n == nil:
		return shownObject{}
	case n.Kind == document.Number:
		return json.Number(n.Text)
	case n.Kind == document.Array:
		return shownList(xslices.Map(n.Items, Shown))
	case n.Kind == document.Object:
		members := shownObject{}
		for _, m := range n.Members {
			members[m.Key] = Shown(m.Value)
		}
		return members
	case n.Kind == document.Null:
		return ""
	}
	return n.Value()
}

type (
	shownList   []any
	shownObject map[string]any
)

func (l shownList) String() string   { return jsonvalue.Encode([]any(l)) }
func (o shownObject) String() string { return jsonvalue.Encode(map[string]any(o)) }
