// Package subschema describes the structure of a JSON Schema of any draft: which
// members are keywords, where the subschemas are, and what each $ref points to.
//
// Start with [All], which visits subschemas, and [Link], which resolves references.
package subschema

import (
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/schemaplay/schemaplay/schemas/document"
)

// A form is what a keyword's value must be.
type form int

const (
	annotation   form = iota + 1 // anything: it constrains no value
	anything                     // anything, and it does
	text                         // a string
	flag                         // true or false
	number                       // any number
	bound                        // a number, or draft-04's boolean
	positive                     // a number above 0
	count                        // a whole number from 0
	list                         // an array
	names                        // an array of strings
	typeNames                    // one or several type names
	nameLists                    // an object of arrays of strings
	schema                       // a subschema
	schemaList                   // an array of subschemas
	schemaOrList                 // either
	schemaMap                    // an object of subschemas
	dependencies                 // an object of subschemas or arrays of strings
)

var forms = func() map[string]form {
	table := map[string]form{}
	for f, keywords := range map[form]string{
		annotation: "$schema $id id $anchor $dynamicAnchor $recursiveAnchor $vocabulary $comment title description default examples " +
			"deprecated readOnly writeOnly contentEncoding contentMediaType contentSchema",
		anything:     "const",
		text:         "$ref $dynamicRef $recursiveRef pattern format",
		flag:         "uniqueItems nullable",
		number:       "minimum maximum",
		bound:        "exclusiveMinimum exclusiveMaximum",
		positive:     "multipleOf",
		count:        "minLength maxLength minItems maxItems minContains maxContains minProperties maxProperties",
		list:         "enum",
		names:        "required",
		typeNames:    "type",
		nameLists:    "dependentRequired",
		schema:       "additionalProperties unevaluatedProperties propertyNames additionalItems unevaluatedItems contains not if then else",
		schemaList:   "allOf anyOf oneOf prefixItems",
		schemaOrList: "items",
		schemaMap:    "properties patternProperties dependentSchemas $defs definitions",
		dependencies: "dependencies",
	} {
		for keyword := range strings.FieldsSeq(keywords) {
			table[keyword] = f
		}
	}
	return table
}()

// Keywords returns the keywords of all drafts, and nullable, sorted.
func Keywords() []string { return slices.Sorted(maps.Keys(forms)) }

// Constrains reports whether key is a keyword that bears on which values are valid.
func Constrains(key string) bool {
	return forms[key] > annotation && key != "$defs" && key != "definitions"
}

// IsSchema reports whether n is an object or a boolean.
func IsSchema(n *document.Node) bool {
	return n != nil && (n.Kind == document.Object || n.Kind == document.Bool)
}

// Text returns the string that n has under key, or "".
func Text(n *document.Node, key string) string {
	if v := n.Get(key); v != nil && v.Kind == document.String {
		return v.Text
	}
	return ""
}

// Children yields the subschemas directly below n in written order, each with its JSON
// Pointer from n. It skips values that are not schemas.
func Children(n *document.Node) iter.Seq2[string, *document.Node] {
	return func(yield func(string, *document.Node) bool) {
		for _, m := range n.Members {
			for pointer, child := range places(m) {
				if IsSchema(child) && !yield(pointer, child) {
					return
				}
			}
		}
	}
}

// places yields the values of the keyword m that should be subschemas.
func places(m document.Member) iter.Seq2[string, *document.Node] {
	return func(yield func(string, *document.Node) bool) {
		switch f := forms[m.Key]; {
		case f == schema, f == schemaOrList && m.Value.Kind != document.Array:
			yield("/"+m.Key, m.Value)
		case f == schemaList, f == schemaOrList:
			for i, item := range m.Value.Items {
				if !yield("/"+m.Key+"/"+strconv.Itoa(i), item) {
					return
				}
			}
		case f == schemaMap, f == dependencies:
			for _, entry := range m.Value.Members {
				if !yield(document.Pointer("/"+m.Key, entry.Key), entry.Value) {
					return
				}
			}
		}
	}
}

// All yields root and every subschema below it, parents first, each with its
// JSON Pointer. It follows no $ref. A node may be edited while it is yielded;
// its new children are then the ones visited.
func All(root *document.Node) iter.Seq2[string, *document.Node] {
	return func(yield func(string, *document.Node) bool) { visit("", root, yield) }
}

func visit(pointer string, n *document.Node, yield func(string, *document.Node) bool) bool {
	if !yield(pointer, n) {
		return false
	}
	for below, child := range Children(n) {
		if !visit(pointer+below, child, yield) {
			return false
		}
	}
	return true
}

// LocalPointer returns the JSON Pointer in the $ref of n, or "" unless that begins with "#/".
func LocalPointer(n *document.Node) string {
	ref := Text(n, "$ref")
	if !strings.HasPrefix(ref, "#/") {
		return ""
	}
	return decodeFragment(ref[1:])
}

// InPlace yields the subschemas directly below n that apply to the same value as n does.
func InPlace(n *document.Node) iter.Seq[*document.Node] {
	return func(yield func(*document.Node) bool) {
		for _, m := range n.Members {
			switch m.Key {
			case "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas", "dependencies":
				for _, child := range places(m) {
					if IsSchema(child) && !yield(child) {
						return
					}
				}
			}
		}
	}
}
