package subset

import (
	"slices"

	"github.com/schemaplay/schemaplay/schemas/document"
)

// A rewrite that changes the form of the answer leaves a mark: a keyword that no user
// writes, which is copied and moved with its subschema.
const (
	mark        = "\x00"
	markWrapper = mark + "wrapper" // the answer is this object's one member
	markEntries = mark + "entries" // this list of keys and values is a map
	markEncoded = mark + "encoded" // this string holds JSON
	markAbsent  = mark + "absent"  // null for this property means that it is absent
	markNull    = mark + "null"    // this property is absent where it should be null
)

// Restore converts an answer to the rewritten schema into an answer to the original,
// in place. Parts that do not fit are left unchanged.
func (w *Rewritten) Restore(answer *document.Node) {
	newMatcher(w.marked.target).restore(w.marked.root, answer)
}

// A matcher compares values with schemas by shape alone: types, fixed values
// and members. That is enough to tell which branch of a union was answered.
type matcher struct {
	target   func(*document.Node) *document.Node
	fitting  map[pair]bool
	restored map[pair]bool
}

type pair struct{ schema, value *document.Node }

func newMatcher(target func(*document.Node) *document.Node) *matcher {
	return &matcher{target, map[pair]bool{}, map[pair]bool{}}
}

func (m *matcher) restore(schema, value *document.Node) {
	if schema == nil || m.restored[pair{schema, value}] {
		return
	}
	m.restored[pair{schema, value}] = true
	m.restore(m.target(schema), value)
	m.restore(m.branch(schema, value), value)

	for i, item := range value.Items {
		m.restore(itemSchema(schema, i), item)
	}
	properties := byKey(schema.Get("properties"))
	value.Members = slices.DeleteFunc(value.Members, func(v document.Member) bool {
		return v.Value.Kind == document.Null && properties[v.Key].Get(markAbsent) != nil
	})
	for _, v := range value.Members {
		m.restore(properties[v.Key], v.Value)
	}
	for _, p := range members(schema.Get("properties")) {
		if p.Value.Get(markNull) != nil && value.Kind == document.Object && value.Get(p.Key) == nil {
			value.Set(p.Key, &document.Node{Kind: document.Null})
		}
	}

	switch {
	case schema.Get(markWrapper) != nil && value.Get(wrapperKey) != nil && len(value.Members) == 1:
		*value = *value.Get(wrapperKey)
	case schema.Get(markEntries) != nil && value.Kind == document.Array:
		restoreMap(value)
	case schema.Get(markEncoded) != nil && value.Kind == document.String:
		if decoded, err := document.ParseJSON([]byte(value.Text)); err == nil {
			*value = *decoded
		}
	}
}

// restoreMap turns a list of entries into an object. A repeated key keeps its
// last value, as it would in most JSON parsers.
func restoreMap(list *document.Node) {
	restored, places := object(), map[string]int{}
	for _, entry := range list.Items {
		key, value := entry.Get("key"), entry.Get("value")
		if !is(key, document.String) || value == nil {
			return
		}
		if i, ok := places[key.Text]; ok {
			restored.Members[i].Value = value
			continue
		}
		places[key.Text] = len(restored.Members)
		restored.Members = append(restored.Members, member(key.Text, value))
	}
	*list = *restored
}

// branch picks the branch of a union that a value answers: the first that it
// fits, else the only one of its type.
func (m *matcher) branch(schema, value *document.Node) *document.Node {
	var sameType []*document.Node
	for _, b := range slices.Concat(items(schema.Get("anyOf")), items(schema.Get("oneOf"))) {
		if m.fits(b, value) {
			return b
		}
		if typeFits(b, value) && typeFits(m.target(b), value) {
			sameType = append(sameType, b)
		}
	}
	if len(sameType) == 1 {
		return sameType[0]
	}
	return nil
}

func (m *matcher) fits(schema, value *document.Node) bool {
	if schema == nil || schema.Kind == document.Bool {
		return !isFalse(schema)
	}
	key := pair{schema, value}
	fits, known := m.fitting[key]
	if !known {
		m.fitting[key] = false // a reference that only leads to itself fits nothing
		fits = typeFits(schema, value) && valueFits(schema, value) && m.fits(m.target(schema), value) &&
			m.fitsBranches(schema, value) && m.fitsParts(schema, value)
		m.fitting[key] = fits
	}
	return fits
}

func (m *matcher) fitsBranches(schema, value *document.Node) bool {
	fits := func(branch *document.Node) bool { return m.fits(branch, value) }
	for _, key := range []string{"anyOf", "oneOf"} {
		if branches := schema.Get(key); branches != nil && !slices.ContainsFunc(branches.Items, fits) {
			return false
		}
	}
	return !slices.ContainsFunc(items(schema.Get("allOf")), func(branch *document.Node) bool { return !fits(branch) })
}

func (m *matcher) fitsParts(schema, value *document.Node) bool {
	for i, item := range value.Items {
		if !m.fits(itemSchema(schema, i), item) {
			return false
		}
	}
	if value.Kind != document.Object {
		return true
	}
	properties, present := byKey(schema.Get("properties")), byKey(value)
	for _, v := range value.Members {
		if property := properties[v.Key]; property == nil && isFalse(schema.Get("additionalProperties")) || !m.fits(property, v.Value) {
			return false
		}
	}
	return !slices.ContainsFunc(stringList(schema.Get("required")), func(name string) bool { return present[name] == nil })
}

func typeFits(schema, value *document.Node) bool {
	return schema.Get("type") == nil || hasType(schema, typeOf(value)) ||
		value.Kind == document.Number && (hasType(schema, "number") || hasType(schema, "integer"))
}

func valueFits(schema, value *document.Node) bool {
	only, choices := schema.Get("const"), schema.Get("enum")
	return (only == nil || only.Equal(value)) && (choices == nil || slices.ContainsFunc(choices.Items, value.Equal))
}

func itemSchema(schema *document.Node, i int) *document.Node {
	if positions := items(schema.Get("prefixItems")); i < len(positions) {
		return positions[i]
	}
	return schema.Get("items")
}

func byKey(n *document.Node) map[string]*document.Node {
	values := make(map[string]*document.Node, len(members(n)))
	for _, m := range members(n) {
		values[m.Key] = m.Value
	}
	return values
}
