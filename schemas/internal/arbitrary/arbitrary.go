// Package arbitrary draws values and schemas for property tests. Start with [Check].
package arbitrary

import (
	"flag"
	"testing"

	"pgregory.net/rapid"

	"github.com/schemaplay/schemaplay/schemas/document"
)

// Check is [rapid.Check] with a fixed seed, unless -rapid.seed gives another.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1")
	}
	rapid.Check(t, property)
}

// Value draws JSON, with strings that look like other things.
func Value() *rapid.Generator[*document.Node] {
	return rapid.Custom(func(t *rapid.T) *document.Node { return value(t, 3) })
}

var (
	words = []string{
		"", "a", "长沙", "2", "true", "null", "a, b", "1，2", "[1]", `{"a":1}`, "```json", "</think>", "it's", "// x",
		"a: b", "# c", "- d", "<<", "one\ntwo", "one\n", " one\n\n", "~/%41",
	}
	keys = []string{"a", "b", "c", "type", "名 称", "a/b~", ""}
)

func value(t *rapid.T, depth int) *document.Node {
	last := document.Object
	if depth == 0 {
		last = document.String
	}
	n := &document.Node{Kind: document.Kind(rapid.IntRange(0, int(last)).Draw(t, "kind"))}
	switch n.Kind {
	case document.Bool:
		n.Text = pick(t, "true", "false")
	case document.Number:
		n.Text = pick(t, "0", "1", "-3", "2.50", "1e2", "9007199254740993")
	case document.String:
		n.Text = rapid.OneOf(rapid.SampledFrom(words), rapid.StringN(0, 8, -1)).Draw(t, "text")
	case document.Array:
		for range rapid.IntRange(0, 3).Draw(t, "items") {
			n.Items = append(n.Items, value(t, depth-1))
		}
	case document.Object:
		for range rapid.IntRange(0, 3).Draw(t, "members") {
			n.Set(pick(t, keys...), value(t, depth-1))
		}
	}
	return n
}

func pick(t *rapid.T, options ...string) string { return rapid.SampledFrom(options).Draw(t, "choice") }
