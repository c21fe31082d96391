package jsonvalue

import (
	"fmt"
	"slices"

	"github.com/schemaplay/schemaplay/schemas/document"
)

// Object returns an object of keys and values, given in turn. A value is a node or
// anything that encodes as JSON. A nil node is left out.
func Object(keysAndValues ...any) *document.Node {
	n := &document.Node{Kind: document.Object}
	for pair := range slices.Chunk(keysAndValues, 2) {
		if value := From(pair[1]); value != nil {
			n.Set(fmt.Sprint(pair[0]), value)
		}
	}
	return n
}

// Array returns an array of the items.
func Array(items ...*document.Node) *document.Node {
	return &document.Node{Kind: document.Array, Items: items}
}

// From returns a value as a node.
func From(value any) *document.Node {
	if n, ok := value.(*document.Node); ok {
		return n
	}
	return ParseOrString(Encode(value))
}

// Items returns the items of an array, or nil for any other node or none.
func Items(n *document.Node) []*document.Node {
	if n == nil {
		return nil
	}
	return n.Items
}

// Members returns the members of an object, or nil for any other node or none.
func Members(n *document.Node) []document.Member {
	if n == nil {
		return nil
	}
	return n.Members
}
