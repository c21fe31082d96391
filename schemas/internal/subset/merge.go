package subset

import (
	"slices"
	"strings"

	"github.com/schemaplay/schemaplay/schemas/document"
)

// inline puts a copy of the definition in place of the subschema's $ref.
func (r *rewriter) inline(s site) {
	target, ref := r.doc.target(s.Node), s.Get("$ref")
	if target == nil {
		return
	}
	s.Delete("$ref")
	r.merge(s, r.clone(target))
	r.note(s.path, "inlined "+ref.Text)
}

// expand inlines until the subschema itself has no $ref, even a recursive one.
func (r *rewriter) expand(s site) {
	for r.err == nil && r.doc.target(s.Node) != nil {
		r.inline(s)
	}
}

// merge adds the keywords of other to a subschema, and takes ownership of them. A
// keyword that cannot be combined goes into the description.
func (r *rewriter) merge(s site, other *document.Node) {
	if isFalse(other) || isFalse(s.Node) {
		r.fail(s.path, "no value satisfies it")
	}
	if s.Kind != document.Object {
		*s.Node = *object()
	}
	for _, m := range other.Members {
		ours := s.Get(m.Key)
		switch {
		case ours == nil:
			s.Set(m.Key, m.Value)
		case constrains(m.Key) && !ours.Equal(m.Value):
			r.mergeKeyword(s, m.Key, ours, m.Value)
		}
	}
}

func (r *rewriter) mergeKeyword(s site, key string, ours, theirs *document.Node) {
	switch key {
	case "type":
		if !narrowType(s.Node, theirs) {
			r.fail(s.path, "no value has both of its types")
		}
	case "properties":
		for _, p := range theirs.Members {
			ours.Set(p.Key, both(ours.Get(p.Key), p.Value))
		}
	case "items", "additionalProperties":
		s.Set(key, both(ours, theirs))
	case "required":
		have := setOf(stringList(ours))
		ours.Items = append(ours.Items, slices.DeleteFunc(theirs.Items, func(name *document.Node) bool { return have[name.Text] })...)
	case "enum":
		ours.Items = slices.DeleteFunc(ours.Items,
			func(value *document.Node) bool { return !slices.ContainsFunc(theirs.Items, value.Equal) })
	case "allOf":
		ours.Items = append(ours.Items, theirs.Items...)
	case "anyOf", "oneOf":
		for i, branch := range ours.Items {
			ours.Items[i] = both(branch, object(member(key, r.clone(theirs))))
		}
	default:
		name := strings.ToLower(strings.TrimPrefix(key, "exclusive"))
		switch {
		case strings.HasPrefix(name, "min") && number(theirs) > number(ours), strings.HasPrefix(name, "max") &&
			number(theirs) < number(ours):
			s.Set(key, theirs)
		case !strings.HasPrefix(name, "min") && !strings.HasPrefix(name, "max"):
			describeKeyword(s.Node, key, theirs)
		}
	}
}

// both is a schema for the values that fit a, which may be nil, and b.
func both(a, b *document.Node) *document.Node {
	switch {
	case a == nil, isTrue(a), isFalse(b):
		return b
	case isTrue(b), isFalse(a), a.Equal(b):
		return a
	}
	return object(member("allOf", array(a, b)))
}

// narrowType limits a schema to the types that it shares with a type keyword,
// which may be nil. It reports whether any is left.
func narrowType(schema, other *document.Node) bool {
	ours, theirs := stringList(schema.Get("type")), stringList(other)
	if len(theirs) == 0 {
		return true
	}
	var shared []string
	for _, name := range theirs {
		switch {
		case len(ours) == 0, slices.Contains(ours, name), name == "integer" && slices.Contains(ours, "number"):
			shared = append(shared, name)
		case name == "number" && slices.Contains(ours, "integer") && !slices.Contains(theirs, "integer"):
			shared = append(shared, "integer")
		}
	}
	if len(shared) > 0 && schema.Kind == document.Object {
		setTypes(schema, shared)
	}
	return len(shared) > 0
}
