package validator

import (
	"fmt"
	"slices"

	"github.com/schemaplay/schemaplay/schemas/document"
	"github.com/schemaplay/schemaplay/schemas/internal/subschema"
)

// A dialect says which of the library's modes a schema needs.
type dialect struct {
	declared int // the schema's own draft, or 0
	// dynamic references need their ids and the library's scopes.
	dynamic bool
	// latest is set only where 2020-12 differs from 2019-09 by more than the
	// spelling of tuples, since the library compiles it in quadratic time.
	latest bool
}

func dialectOf(root *document.Node, all []*document.Node) dialect {
	has := func(keyword string) bool {
		return slices.ContainsFunc(all, func(n *document.Node) bool { return n.Get(keyword) != nil })
	}
	d := dialect{declared: subschema.Draft(root)}
	d.dynamic = has("$dynamicRef") || has("$recursiveRef")
	d.latest = has("$dynamicRef") || d.declared != 2019 && has("unevaluatedItems") && has("contains")
	return d
}

// tupleKeywords names the list of first items, and the schema of the rest.
func (d dialect) tupleKeywords() (prefix, rest string) {
	if d.latest {
		return "prefixItems", "items"
	}
	return "items", "additionalItems"
}

// normalize rewrites one subschema of any draft, in place, in the dialect.
func (d dialect) normalize(n *document.Node) {
	subschema.Modernize(n, d.declared)
	n.Members = slices.DeleteFunc(n.Members, d.ignorable)
	if prefix, rest := d.tupleKeywords(); n.Get("prefixItems") != nil {
		subschema.Rename(n, "items", rest)
		subschema.Rename(n, "prefixItems", prefix)
	}
	for _, keyword := range []string{"type", "required"} {
		if names := n.Get(keyword); names != nil {
			seen := map[string]bool{}
			names.Items = slices.DeleteFunc(names.Items, func(name *document.Node) bool {
				again := seen[name.Text]
				seen[name.Text] = true
				return again
			})
		}
	}
	if values := n.Get("enum"); values != nil && len(values.Items) == 0 {
		n.Set("not", &document.Node{Kind: document.Object}) // The library takes an empty enum for none.
	}
	if nullable := n.Get("nullable"); nullable != nil && nullable.Text == "true" {
		allowNull(n)
	}
}

// ignorable reports whether a member does not affect validation, so that a mistake in
// it should not stop the schema from loading.
func (d dialect) ignorable(m document.Member) bool {
	switch m.Key {
	case "$id", "$anchor", "$dynamicAnchor", "$recursiveAnchor":
		return !d.dynamic
	case "title", "description":
		return m.Value.Kind != document.String
	case "examples":
		return m.Value.Kind != document.Array
	case "default", "example", "$defs", "definitions":
		return false
	}
	return !subschema.Constrains(m.Key)
}

// allowNull turns n into anyOf: [n, null].
func allowNull(n *document.Node) {
	n.Delete("nullable")
	inner := subschema.Take(n, subschema.Constrains)
	inner.Line = n.Line
	null := &document.Node{Kind: document.Object}
	null.Set("type", document.NewString("null"))
	n.Set("anyOf", &document.Node{Kind: document.Array, Items: []*document.Node{inner, null}})
}

// maxDynamicRefs bounds the references that are truly dynamic. The library searches the whole schema for each.
const maxDynamicRefs = 2000

// makeRefsStatic turns a $dynamicRef into a $ref where only one anchor has its name, since it can then lead nowhere else.
func makeRefsStatic(root *document.Node) error {
	anchors := map[string]int{"#meta": 2} // the meta-schemas have that one too
	var referring []*document.Node
	for _, n := range subschema.All(root) {
		if name := subschema.Text(n, "$dynamicAnchor"); name != "" {
			anchors["#"+name]++
		}
		if n.Get("$dynamicRef") != nil {
			referring = append(referring, n)
		}
	}
	dynamic, draft := 0, subschema.Draft(root)
	for _, n := range referring {
		ref := n.Get("$dynamicRef")
		if anchors[ref.Text] == 1 && n.Get("$ref") == nil && (draft == 0 || draft >= 2019) {
			n.Delete("$dynamicRef")
			n.Set("$ref", ref)
		} else if dynamic++; dynamic > maxDynamicRefs {
			return &document.Error{Line: ref.Line, Message: fmt.Sprintf("a schema may have %d dynamic references at most; use $ref", maxDynamicRefs)}
		}
	}
	return nil
}
