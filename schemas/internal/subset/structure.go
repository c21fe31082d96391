package subset

import (
	"slices"
	"strings"

	"github.com/schemaplay/schemaplay/schemas/document"
)

// Ref is any $ref. A recursive one cannot be removed.
func Ref() Feature {
	return Feature{
		Advice: "Write the definition in its place",
		find:   func(s site) []Hit { return s.keyword(s.Get("$ref") != nil, "$ref", "$ref") },
		fix: func(r *rewriter, s site, _ Hit) {
			if !s.refersToRecursion() {
				r.inline(s)
			}
		},
	}
}

func (s site) refersToRecursion() bool { return s.doc.recursive[s.doc.target(s.Node)] }

// Recursion is a $ref that leads back to itself.
func Recursion() Feature {
	return Feature{
		Advice: "Write out as many levels as you need, or flatten the tree into a list with parent ids",
		find:   func(s site) []Hit { return s.keyword(s.doc.loops[s.Node], "$ref", "a recursive $ref") },
	}
}

// RequiredRecursion is a $ref that leads back to itself through required
// properties alone, with no null or empty list on the way.
func RequiredRecursion() Feature {
	return Feature{
		Advice: "Make a property on the way optional",
		find: func(s site) []Hit {
			return s.keyword(s.doc.requiredLoops[s.Node], "$ref", "a $ref that leads back to itself through required properties")
		},
	}
}

// ForeignRef is a $ref that leads out of the schema. In a valid schema, that can only
// be to a meta-schema.
func ForeignRef() Feature {
	f := keywordFeature("$ref", func(s site, _ string, value *document.Node) string {
		return when(!strings.HasPrefix(value.Text, "#") && s.doc.target(s.Node) == nil, "a $ref that leads out of the schema")
	})
	f.Advice, f.stage = "Copy the definition into $defs", structure
	return f
}

// RefOutsideDefs is a $ref to any part of the schema but the root and its $defs.
// It needs no fix of its own, since every rewrite moves the targets there.
func RefOutsideDefs() Feature {
	return Feature{Advice: "Move the definition into $defs", find: func(s site) []Hit {
		ref := text(s.Get("$ref"))
		return s.keyword(s.doc.target(s.Node) != nil && ref != "#" &&
			!strings.HasPrefix(ref, defsPrefix), "$ref", "a $ref that does not point into $defs")
	}}
}

// RefBeside is a $ref with a sibling keyword for which counts is true.
func RefBeside(counts func(keyword string) bool) Feature {
	return Feature{
		Advice: "Write the definition in its place, or put the $ref alone in an anyOf",
		find: func(s site) []Hit {
			if s.Get("$ref") == nil {
				return nil
			}
			for _, m := range s.Members {
				if m.Key != "$ref" && !holdsDefinitions(m.Key) && counts(m.Key) {
					return s.keyword(true, "$ref", m.Key+" beside $ref")
				}
			}
			return nil
		},
		fix: func(r *rewriter, s site, _ Hit) {
			if !s.refersToRecursion() {
				r.inline(s)
				return
			}
			for _, m := range takeConstraints(s.Node).Members {
				if m.Key == "$ref" {
					s.Set("anyOf", array(object(m)))
				} else {
					describeKeyword(s.Node, m.Key, m.Value)
				}
			}
			r.note(s.path, "put the recursive $ref alone in an anyOf")
		},
	}
}

// OneOf is the oneOf keyword. As anyOf it differs only for a value that fits
// two branches, which the original schema still refuses.
func OneOf() Feature {
	f := Keywords("oneOf")
	f.Advice, f.stage = "Use anyOf", structure
	f.fix = func(r *rewriter, s site, _ Hit) {
		branches := s.Get("oneOf")
		s.Delete("oneOf")
		s.Delete("discriminator")
		r.merge(s, object(member("anyOf", branches)))
		r.note(s.path, "turned oneOf into anyOf")
	}
	return f
}

// AllOf is an allOf with at least the given number of branches.
func AllOf(branches int) Feature {
	return allOf(func(list []*document.Node) string {
		if branches > 1 {
			return when(len(list) >= branches, "allOf with several branches")
		}
		return "allOf"
	})
}

// ComplexAllOf is an allOf whose branches disagree on the type, or that has several
// branches of which one holds $ref, anyOf or allOf.
func ComplexAllOf() Feature {
	return allOf(func(list []*document.Node) string {
		common := object()
		for _, branch := range list {
			if key := firstOf(branch, "$ref", "anyOf", "allOf"); key != "" && len(list) > 1 {
				return key + " in one of several branches of allOf"
			}
			if !narrowType(common, branch.Get("type")) {
				return "allOf with branches of different types"
			}
		}
		return ""
	})
}

// ScalarAllOf is an allOf with a branch of another type than object.
func ScalarAllOf() Feature {
	return allOf(func(list []*document.Node) string {
		other := slices.ContainsFunc(list, func(b *document.Node) bool { return b.Get("type") != nil && !hasType(b, "object") })
		return when(other, "allOf on anything but objects")
	})
}

func allOf(what func(branches []*document.Node) string) Feature {
	f := keywordFeature("allOf", func(_ site, _ string, value *document.Node) string { return what(value.Items) })
	f.Advice, f.stage = "Merge the branches into one schema", structure
	f.fix = func(r *rewriter, s site, _ Hit) {
		branches := s.Get("allOf").Items
		s.Delete("allOf")
		// Older generators wrap a $ref in allOf only to describe it.
		if len(branches) > 1 || slices.ContainsFunc(s.Members, func(m document.Member) bool { return constrains(m.Key) }) {
			for _, branch := range branches {
				r.expand(site{branch, s.path, s.doc})
			}
		}
		for _, branch := range branches {
			r.merge(s, branch)
		}
		r.note(s.path, "merged allOf")
	}
	return f
}

// ChoiceBeside is any of the keywords anyOf and oneOf with one of the siblings.
func ChoiceBeside(keywords, siblings string) Feature {
	list := strings.Fields(siblings)
	return choiceBeside(keywords, func(keyword string) bool { return slices.Contains(list, keyword) })
}

func choiceBeside(keywords string, counts func(keyword string) bool) Feature {
	f := keywordFeature(keywords, func(s site, key string, _ *document.Node) string {
		for _, m := range s.Members {
			if m.Key != key && counts(m.Key) {
				return key + " beside " + m.Key
			}
		}
		return ""
	})
	f.Advice, f.stage = "Repeat the shared keywords in each branch", structure
	f.fix = func(r *rewriter, s site, h Hit) {
		shared := takeConstraints(s.Node)
		branches := shared.Get(h.key)
		shared.Delete(h.key)
		branches.Items = slices.DeleteFunc(branches.Items, func(branch *document.Node) bool {
			b := site{branch, s.path, s.doc}
			// Inlining a recursive branch would repeat this union, so do it only if there are
			// members to merge.
			if !b.refersToRecursion() || firstOf(shared, "properties", "required") != "" {
				r.expand(b)
			}
			if !narrowType(branch, shared.Get("type")) {
				return true
			}
			r.merge(b, r.clone(shared))
			return false
		})
		if len(branches.Items) == 0 {
			r.fail(s.path, "no branch of "+h.key+" has the type that stands beside it")
		}
		s.Set(h.key, branches)
		r.note(s.path, "moved the keywords beside "+h.key+" into its branches")
	}
	return f
}

// BooleanSchema is true or false in place of a property's, an item's or a
// branch's schema.
func BooleanSchema() Feature {
	return BooleanIn("properties items prefixItems anyOf oneOf")
}

// BooleanIn is true or false in place of a schema under one of the keywords.
func BooleanIn(holders string) Feature {
	keywords := strings.Fields(holders)
	return Feature{
		Advice: "Write a schema with a type",
		find: func(s site) (hits []Hit) {
			for child := range children(s.Node) {
				if child.Node.Kind == document.Bool && slices.Contains(keywords, child.Keyword) {
					hits = append(hits, Hit{Path: s.path + child.Path, What: child.Node.Text + " in place of a schema", key: child.Keyword})
				}
			}
			return hits
		},
		fix: func(r *rewriter, s site, h Hit) {
			r.note(s.path, "replaced true and false in "+h.key)
			dropFalse(s.Node, h.key)
			if strings.HasSuffix(h.key, "Of") && len(s.Get(h.key).Items) == 0 {
				r.fail(s.path, "no value satisfies it")
			}
			for child := range children(s.Node) {
				if child.Keyword == h.key && isTrue(child.Node) {
					*child.Node = *object()
				}
			}
		},
	}
}

// dropFalse removes the false subschemas under a keyword.
func dropFalse(schema *document.Node, keyword string) {
	holder := schema.Get(keyword)
	switch keyword {
	case "items":
		if isFalse(holder) {
			schema.Delete("items")
			schema.Set("maxItems", integer(len(items(schema.Get("prefixItems")))))
		}
	case "prefixItems":
		if i := slices.IndexFunc(holder.Items, isFalse); i >= 0 {
			holder.Items = holder.Items[:i]
			schema.Set("maxItems", integer(i))
			if i == 0 {
				schema.Delete(keyword)
			}
		}
	default:
		holder.Items = slices.DeleteFunc(holder.Items, isFalse)
		holder.Members = slices.DeleteFunc(holder.Members, func(m document.Member) bool { return isFalse(m.Value) })
	}
}

// RootNotObject is a root that does not say type: object.
func RootNotObject() Feature {
	return rootFeature(func(s site) []Hit {
		return s.here(text(s.Get("type")) != "object", "a root that is not of type object")
	})
}

// RootCombinator is an object root with anyOf, oneOf, allOf, enum or not.
func RootCombinator() Feature {
	return rootFeature(func(s site) []Hit {
		key := firstOf(s.Node, "anyOf", "oneOf", "allOf", "enum", "not")
		return s.keyword(key != "" && text(s.Get("type")) == "object", key, key+" at the root")
	})
}

// wrapperKey is the one property of the object that wraps a root.
const wrapperKey = "value"

func rootFeature(find func(site) []Hit) Feature {
	return Feature{
		Advice: "Make it a property of an object",
		stage:  root,
		find:   atRoot(find),
		fix: func(r *rewriter, s site, _ Hit) {
			if s.Get("allOf") != nil {
				AllOf(1).fix(r, s, Hit{})
				r.expand(s)
				return
			}
			if s.Get("type") == nil && s.Get("properties") != nil {
				s.Set("type", document.NewString("object"))
				r.note("", "added type: object")
				return
			}
			inner := takeConstraints(s.Node)
			s.Delete("default")
			s.Delete("examples")
			s.Set("type", document.NewString("object"))
			s.Set("properties", object(member(wrapperKey, inner)))
			s.Set("required", stringArray(wrapperKey))
			s.Set("additionalProperties", boolean(false))
			s.Set(markWrapper, boolean(true))
			r.note("", "wrapped the root in an object, as its property "+wrapperKey)
		},
	}
}

func atRoot(find func(site) []Hit) func(site) []Hit {
	return func(s site) []Hit {
		if s.path != "" {
			return nil
		}
		return find(s)
	}
}
