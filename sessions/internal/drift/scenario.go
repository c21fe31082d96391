package drift

import (
	"bytes"
	"slices"
	"strings"

	"github.com/schemaplay/schemaplay/engine"
	"github.com/schemaplay/schemaplay/providers"
	"github.com/schemaplay/schemaplay/schemas/document"
	"github.com/schemaplay/schemaplay/sessions/internal/jsonx"
	"github.com/schemaplay/schemaplay/sessions/internal/mask"
	"github.com/schemaplay/schemaplay/sessions/internal/sessionfile"
	"github.com/schemaplay/schemaplay/sessions/internal/slicesx"
)

// Masked returns today's scenario as it would be stored: with the catalog's keys
// masked, and any that are masked in the stored scenario.
func Masked(today, stored *engine.Scenario, catalog *providers.Catalog) (*engine.Scenario, error) {
	text := today.JSON()
	masked := mask.Like(text, stored.JSON(), catalog)
	if bytes.Equal(masked, text) {
		return today, nil
	}
	return sessionfile.RestoreScenario(today.Path(), today.Name(), masked, today.Overrides())
}

// WithStoredImports fills in the Python references of today's scenario from the
// stored one, so that no Python has to run. A reference then counts as unchanged
// as long as its text is the same.
func WithStoredImports(today, stored *engine.Scenario) (*engine.Scenario, error) {
	imported := map[string][]*document.Node{}
	visit(jsonx.Parse(stored.JSON()), func(n *document.Node) {
		sameName := func(other *document.Node) bool { return other.Get("name").Equal(n.Get("name")) }
		if ref := pythonRef(n); ref != "" && !slices.ContainsFunc(imported[ref], sameName) {
			imported[ref] = append(imported[ref], n)
		}
	})
	if len(imported) == 0 {
		return today, nil
	}
	root := jsonx.Parse(today.JSON())
	fillAll(root, imported)
	// A file of cases is read by the types of the schema's fields.
	if cases := today.Document().Get("cases"); cases != nil && cases.Kind == document.String {
		typed, err := today.With("schema", root.Get("schema"))
		if err != nil {
			return nil, err
		}
		root.Set("cases", jsonx.Parse(typed.JSON()).Get("cases"))
	}
	return sessionfile.RestoreScenario(today.Path(), today.Name(), root.JSON(), nil)
}

func fillAll(root *document.Node, imported map[string][]*document.Node) {
	visit(root, func(n *document.Node) {
		var items []*document.Node
		for _, item := range n.Items {
			items = append(items, fill(item, imported)...)
		}
		n.Items = items
		for i, m := range n.Members {
			if filled := fill(m.Value, imported); len(filled) == 1 {
				n.Members[i].Value = filled[0]
			} else {
				n.Members[i].Value = &document.Node{Kind: document.Array, Items: filled}
			}
		}
	})
}

// fill returns what a reference was imported as, which for a union is several
// classes. It returns any other node unchanged.
func fill(n *document.Node, imported map[string][]*document.Node) []*document.Node {
	found := imported[pythonRef(n)]
	if len(found) == 0 {
		return []*document.Node{n}
	}
	if n.Get("name") != nil {
		found = found[:1]
	}
	return slicesx.Map(found, func(stored *document.Node) *document.Node {
		filled := stored.Clone()
		for _, m := range n.Members {
			filled.Set(m.Key, m.Value)
		}
		return filled
	})
}

func pythonRef(n *document.Node) string {
	if ref := n.Get("python"); ref != nil && strings.Contains(strings.ToLower(ref.Text), ".py:") {
		return ref.Text
	}
	return ""
}
