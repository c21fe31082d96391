package subset

import (
	"slices"
	"strconv"
	"strings"

	"github.com/schemaplay/schemaplay/schemas/document"
	"github.com/schemaplay/schemaplay/schemas/internal/subschema"
)

func object(members ...document.Member) *document.Node {
	return &document.Node{Kind: document.Object, Members: members}
}

func member(key string, value *document.Node) document.Member {
	return document.Member{Key: key, Value: value}
}

func array(items ...*document.Node) *document.Node {
	return &document.Node{Kind: document.Array, Items: items}
}

func stringArray(stringList ...string) *document.Node {
	list := array()
	for _, word := range stringList {
		list.Items = append(list.Items, document.NewString(word))
	}
	return list
}

func integer(i int) *document.Node {
	return &document.Node{Kind: document.Number, Text: strconv.Itoa(i)}
}

func boolean(b bool) *document.Node {
	return &document.Node{Kind: document.Bool, Text: strconv.FormatBool(b)}
}

// typed makes a schema of one type.
func typed(name string, members ...document.Member) *document.Node {
	return object(append([]document.Member{member("type", document.NewString(name))}, members...)...)
}

func is(n *document.Node, kind document.Kind) bool { return n != nil && n.Kind == kind }
func isTrue(n *document.Node) bool                 { return is(n, document.Bool) && n.Text == "true" }
func isFalse(n *document.Node) bool                { return is(n, document.Bool) && n.Text == "false" }

func items(n *document.Node) []*document.Node {
	if n == nil {
		return nil
	}
	return n.Items
}

func members(n *document.Node) []document.Member {
	if n == nil {
		return nil
	}
	return n.Members
}

func text(n *document.Node) string {
	if n == nil {
		return ""
	}
	return n.Text
}

func number(n *document.Node) float64 {
	f, _ := strconv.ParseFloat(text(n), 64) // anything else counts as 0
	return f
}

// stringList reads a string or a list of strings.
func stringList(n *document.Node) []string {
	if is(n, document.String) {
		return []string{n.Text}
	}
	var list []string
	for _, item := range items(n) {
		list = append(list, item.Text)
	}
	return list
}

func setOf(list []string) map[string]bool {
	set := make(map[string]bool, len(list))
	for _, word := range list {
		set[word] = true
	}
	return set
}

func hasType(schema *document.Node, name string) bool {
	return slices.Contains(stringList(schema.Get("type")), name)
}

func setTypes(schema *document.Node, names []string) {
	if len(names) == 1 {
		schema.Set("type", document.NewString(names[0]))
	} else {
		schema.Set("type", stringArray(names...))
	}
}

// typeOf names a value's type.
func typeOf(value *document.Node) string {
	if value.Kind == document.Number && !strings.ContainsAny(value.Text, ".eE") {
		return "integer"
	}
	return value.Kind.String()
}

// constrains is like [subschema.Constrains], but also counts the marks that must move
// together with a type.
func constrains(keyword string) bool {
	return subschema.Constrains(keyword) || keyword == markEntries || keyword == markEncoded
}

// takeConstraints moves all but a schema's annotations into a new schema.
func takeConstraints(schema *document.Node) *document.Node { return subschema.Take(schema, constrains) }
