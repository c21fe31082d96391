package subset

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schemaplay/schemaplay/schemas/document"
)

func isObject(schema *document.Node) bool {
	return hasType(schema, "object") || schema.Get("type") == nil && schema.Get("properties") != nil
}

// combinators lists the features that must be removed before objects can be closed or
// typed one by one: a closed branch would forbid the members that its siblings
// declare.
func combinators() []Feature {
	return []Feature{AllOf(1), RefBeside(constrains), choiceBeside("anyOf oneOf", constrains), BooleanSchema()}
}

// OpenObject is an object that does not say additionalProperties: false.
func OpenObject() Feature {
	return Feature{
		Kind:   NotStrict,
		Advice: "Close the object; a map can become a list of keys and values",
		stage:  shape,
		needs:  combinators(),
		find: func(s site) []Hit {
			return s.here(isObject(s.Node) && !isFalse(s.Get("additionalProperties")), "an object without additionalProperties: false")
		},
		fix: func(r *rewriter, s site, _ Hit) {
			if isMap(s) {
				r.listEntries(s)
				return
			}
			declareRequired(s.Node)
			s.Set("additionalProperties", boolean(false))
			r.note(s.path, "closed the object")
		},
	}
}

// isMap reports whether an open object is a map with free keys. A bare object at the
// root is not: that is how a tool says that it takes no arguments.
func isMap(s site) bool {
	if len(members(s.Get("properties"))) > 0 || len(items(s.Get("required"))) > 0 {
		return false
	}
	return firstOf(s.Node, "additionalProperties", "patternProperties") != "" || s.Get("properties") == nil && s.path != ""
}

// BareObject is an object that says nothing about its members. A provider that closes
// objects by default can only leave it empty.
func BareObject() Feature {
	return Feature{
		Advice: "List its properties, or set additionalProperties",
		stage:  shape,
		find: func(s site) []Hit {
			bare := firstOf(s.Node, "properties", "additionalProperties", "anyOf", "oneOf", "allOf", "$ref", "enum", "const") == ""
			return s.here(bare && s.path != "" && hasType(s.Node, "object"), "an object without properties")
		},
		fix: func(r *rewriter, s site, _ Hit) {
			s.Set("additionalProperties", boolean(true))
			r.note(s.path, "set additionalProperties: true")
		},
	}
}

// EmptyObject is a closed object with no properties, below the root.
func EmptyObject() Feature {
	return Feature{Advice: "List its properties", find: func(s site) []Hit {
		empty := s.path != "" && isFalse(s.Get("additionalProperties")) && len(members(s.Get("properties"))) == 0
		return s.here(empty, "a closed object without properties")
	}}
}

// Map is a schema for the values of an object's free keys.
func Map() Feature {
	return keywordFeature("additionalProperties", func(_ site, key string, value *document.Node) string {
		return when(len(value.Members) > 0, "a schema in "+key)
	})
}

// declareRequired gives each required name a property, so that closing the
// object does not forbid it.
func declareRequired(schema *document.Node) {
	properties := cmp.Or(schema.Get("properties"), object())
	for _, name := range undeclared(schema) {
		value := object()
		if rest := schema.Get("additionalProperties"); is(rest, document.Object) {
			value = rest.Clone()
		}
		properties.Members = append(properties.Members, member(name, value))
	}
	schema.Set("properties", properties)
}

func undeclared(schema *document.Node) []string {
	declared := byKey(schema.Get("properties"))
	return slices.DeleteFunc(stringList(schema.Get("required")), func(name string) bool { return declared[name] != nil })
}

// listEntries turns a map into a list of keys and values.
func (r *rewriter) listEntries(s site) {
	if hasType(s.Node, "array") { // a list of entries could not be told from the other lists
		r.encode(s)
		return
	}
	old := takeConstraints(s.Node)
	key := typed("string")
	if names := old.Get("propertyNames"); names != nil {
		r.merge(site{key, s.path, s.doc}, names)
	}
	var values []*document.Node
	for _, m := range members(old.Get("patternProperties")) {
		describeKeyword(key, "pattern", document.NewString(m.Key))
		values = append(values, m.Value)
	}
	if rest := old.Get("additionalProperties"); is(rest, document.Object) {
		values = append(values, rest)
	}
	entry := typed("object",
		member("properties", object(member("key", key), member("value", anyOf(values)))),
		member("required", stringArray("key", "value")),
		member("additionalProperties", boolean(false)))

	names := stringList(old.Get("type"))
	setTypes(s.Node, append([]string{"array"}, slices.DeleteFunc(names, func(name string) bool { return name == "object" })...))
	s.Set("items", entry)
	for _, bound := range [][2]string{{"minProperties", "minItems"}, {"maxProperties", "maxItems"}} {
		if value := old.Get(bound[0]); value != nil {
			s.Set(bound[1], value)
		}
	}
	s.Delete("default")
	s.Delete("examples")
	s.Set(markEntries, boolean(true))
	r.note(s.path, "turned the map into a list of keys and values")
}

// anyOf returns the simplest schema for a value that fits one of the choices, or for
// any value if there are none.
func anyOf(choices []*document.Node) *document.Node {
	switch len(choices) {
	case 0:
		return object()
	case 1:
		return choices[0]
	}
	return object(member("anyOf", array(choices...)))
}

// Untyped is a schema that gives no type, in any way.
func Untyped() Feature {
	return Feature{
		Advice: "Give it a type",
		stage:  shape,
		needs:  combinators(),
		find: func(s site) []Hit {
			return s.here(s.path != "" && firstOf(s.Node, "type", "$ref", "anyOf", "oneOf", "allOf") == "", "a schema without a type")
		},
		fix: func(r *rewriter, s site, _ Hit) {
			names := impliedTypes(s.Node)
			if len(names) == 0 {
				r.encode(s)
				return
			}
			setTypes(s.Node, names)
			r.note(s.path, fmt.Sprintf("added type: %s", s.Get("type").JSON()))
		},
	}
}

// impliedTypes gives the types that a schema's keywords are written for.
func impliedTypes(schema *document.Node) []string {
	switch {
	case firstOf(schema, "enum", "const") != "":
		return valueTypes(schema)
	case firstOf(schema, "properties", "required", "additionalProperties", "patternProperties") != "":
		return []string{"object"}
	case firstOf(schema, "items", "prefixItems", "minItems", "maxItems") != "":
		return []string{"array"}
	case firstOf(schema, "pattern", "format", "minLength", "maxLength") != "":
		return []string{"string"}
	case firstOf(schema, "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf") != "":
		return []string{"number"}
	}
	return nil
}

// encode asks for a value as JSON text in a string.
func (r *rewriter) encode(s site) {
	if old := takeConstraints(s.Node); len(old.Members) > 0 {
		describe(s.Node, "JSON text of a value that fits "+string(old.JSON()))
	} else {
		describe(s.Node, "any value, written as JSON text")
	}
	s.Delete("default")
	s.Delete("examples")
	s.Set("type", document.NewString("string"))
	s.Set(markEncoded, boolean(true))
	r.note(s.path, "asked for the value as JSON text in a string")
}

// ArrayWithoutItems is an array that says nothing of its items.
func ArrayWithoutItems() Feature {
	return Feature{
		Advice: "Give it items",
		stage:  shape,
		find: func(s site) []Hit {
			return s.here(hasType(s.Node, "array") && firstOf(s.Node, "items", "prefixItems") == "", "an array without items")
		},
		fix: func(r *rewriter, s site, _ Hit) {
			s.Set("items", object())
			r.note(s.path, "added items")
		},
	}
}

// Tuple is an array with a schema for each position, under any of the keywords
// prefixItems and items.
func Tuple(keywords string) Feature {
	f := keywordFeature(keywords, func(_ site, key string, value *document.Node) string {
		return when(value.Kind == document.Array, "a tuple in "+key)
	})
	f.Advice, f.stage, f.needs = "Use an object, or one schema for all items", shape, []Feature{BooleanSchema()}
	f.fix = func(r *rewriter, s site, h Hit) {
		positions := s.Get(h.key)
		s.Delete(h.key)
		all := positions.Items
		if rest := s.Get("items"); rest != nil {
			all = append(slices.Clip(all), rest)
		}
		var choices []*document.Node
		for _, position := range all {
			if !slices.ContainsFunc(choices, position.Equal) {
				choices = append(choices, position)
			}
		}
		if len(choices) > 1 {
			describeKeyword(s.Node, tupleLabel, positions)
		}
		s.Set("items", anyOf(choices))
		r.note(s.path, "gave all positions of the tuple one schema")
	}
	return f
}

// Optional is a property that is not required.
func Optional() Feature {
	return Feature{
		Kind:   NotStrict,
		Advice: "Require it, and let it be null",
		stage:  presence,
		needs:  combinators(),
		find: func(s site) (hits []Hit) {
			for _, p := range optional(s.Node) {
				hits = append(hits, s.property(p.Key, fmt.Sprintf("the optional property %q", p.Key)))
			}
			return hits
		},
		fix: func(r *rewriter, s site, _ Hit) { r.require(s, optional(s.Node)) },
	}
}

func optional(schema *document.Node) []document.Member {
	required := setOf(stringList(schema.Get("required")))
	return slices.DeleteFunc(slices.Clone(members(schema.Get("properties"))), func(p document.Member) bool { return required[p.Key] })
}

// require makes optional properties required, with null for an absent one.
func (r *rewriter) require(s site, properties []document.Member) {
	required := setOf(stringList(s.Get("required")))
	for _, p := range properties {
		required[p.Key] = true
		at := s.property(p.Key, "").Path
		if r.admitsNull(p.Value) {
			r.note(at, "made it required")
			continue
		}
		makeNullable(p.Value)
		p.Value.Set(markAbsent, boolean(true))
		r.note(at, "made it required, with null for absent")
	}
	var names []string
	for _, p := range members(s.Get("properties")) {
		if required[p.Key] {
			names = append(names, p.Key)
		}
	}
	s.Set("required", stringArray(append(names, undeclared(s.Node)...)...))
}

func (r *rewriter) admitsNull(schema *document.Node) bool {
	return newMatcher(r.doc.target).fits(schema, &document.Node{Kind: document.Null})
}

func makeNullable(schema *document.Node) {
	switch {
	case firstOf(schema, "enum", "const", "$ref", "anyOf", "oneOf", "allOf") == "":
		setTypes(schema, append(stringList(schema.Get("type")), "null"))
	case firstOf(schema, "type", "enum", "const", "$ref", "oneOf", "allOf") == "":
		schema.Set("anyOf", array(append(items(schema.Get("anyOf")), typed("null"))...))
	default:
		schema.Set("anyOf", array(takeConstraints(schema), typed("null")))
	}
}

// UndeclaredRequired is a required name that is not among the properties.
func UndeclaredRequired() Feature {
	return Feature{
		Advice: "Declare the property",
		stage:  shape,
		needs:  combinators(),
		find: func(s site) []Hit {
			if s.Get("properties") == nil || !is(s.Get("required"), document.Array) {
				return nil
			}
			return s.keyword(len(undeclared(s.Node)) > 0, "required", "a required name that is no property")
		},
		fix: func(r *rewriter, s site, _ Hit) {
			declareRequired(s.Node)
			r.note(s.path, "declared the required properties")
		},
	}
}
