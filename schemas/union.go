package schemas

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/schemaplay/schemaplay/schemas/document"
	"github.com/schemaplay/schemaplay/schemas/internal/subschema"
)

// Variants returns the branches of a root oneOf, recursively, as self-contained
// schemas. Without a oneOf it returns s itself. A branch keeps the definitions that it
// uses and the constraints beside the oneOf. It is named by its title, by the key that
// its $ref names, or by the name of s and its number.
func (s *Schema) Variants() []*Schema { return slices.Clone(s.variants()) }

func (s *Schema) split() []*Schema {
	if s.root.Get("oneOf") == nil {
		return []*Schema{s}
	}
	root := s.root.Clone()
	refs, err := subschema.Link(root, "", nil)
	if err != nil {
		return []*Schema{s}
	}
	var variants []*Schema
	for i, branch := range root.Get("oneOf").Items {
		if branch.Kind != document.Object {
			return []*Schema{s}
		}
		name := cmp.Or(subschema.Text(branch, "title"), subschema.Text(refs.Target(branch), "title"), refs.TargetName(branch),
			s.name+strconv.Itoa(i+1))
		n := detach(branch, refs)
		inherit(n, root)
		refs.Bundle(n)
		variant, err := build(named(name, n.Clone()), newFileLoader("", nil))
		if err != nil {
			return []*Schema{s}
		}
		variants = append(variants, variant.variants()...)
	}
	return variants
}

// detach returns a shallow copy of a subschema without the definitions, which
// [subschema.Refs.Bundle] restores. A bare $ref is replaced by its target, since
// providers want an object at the root.
func detach(n *document.Node, refs *subschema.Refs) *document.Node {
	top := &document.Node{Kind: n.Kind, Text: n.Text, Line: n.Line, Members: slices.Clone(n.Members)}
	target := refs.Target(n)
	if target != nil && target.Kind == document.Object &&
		!slices.ContainsFunc(n.Members, func(m document.Member) bool { return m.Key != "$ref" && subschema.Constrains(m.Key) }) {
		top = detach(target, refs)
		for _, m := range n.Members {
			if m.Key != "$ref" {
				top.Set(m.Key, m.Value)
			}
		}
	}
	for _, key := range []string{"$defs", "definitions", "$id", "id"} {
		top.Delete(key)
	}
	return top
}

// inherit gives a branch the draft of its parent, and the constraints beside the
// parent's oneOf: directly if the branch has none of their kind, else by allOf.
func inherit(branch, parent *document.Node) {
	if draft := parent.Get("$schema"); draft != nil {
		branch.Set("$schema", draft)
	}
	shared := &document.Node{Kind: document.Object}
	clash := branch.Get("additionalProperties") != nil
	for _, m := range parent.Members {
		own := branch.Get(m.Key)
		if m.Key == "oneOf" || !subschema.Constrains(m.Key) || m.Key == "type" && m.Value.Equal(own) {
			continue
		}
		if m.Key == "type" && own == nil {
			branch.Set(m.Key, m.Value)
			continue
		}
		shared.Members = append(shared.Members, m)
		clash = clash || own != nil || m.Key == "additionalProperties" && branch.Get("properties") != nil
	}
	if !clash || shared.Members == nil {
		branch.Members = append(branch.Members, shared.Members...)
		return
	}
	all := &document.Node{Kind: document.Array, Items: []*document.Node{shared}}
	if own := branch.Get("allOf"); own != nil {
		all.Items = append(all.Items, own.Items...)
	}
	branch.Set("allOf", all)
}

// Union returns the schema that any of the members satisfies, as an anyOf with
// their definitions at its root. Definitions that share a name are numbered.
// The union of one member is that member.
func Union(members ...*Schema) (*Schema, error) {
	switch len(members) {
	case 0:
		return nil, errors.New("a union needs at least one schema")
	case 1:
		return members[0], nil
	}
	branches := &document.Node{Kind: document.Array}
	var all subschema.Refs
	var files []string
	for _, member := range members {
		root := member.root.Clone()
		refs, err := subschema.Link(root, "", nil)
		if err != nil {
			return nil, err
		}
		all.Add(refs)
		branch := detach(root, refs)
		if branch.Kind == document.Object && branch.Get("title") == nil && member.name != defaultName {
			branch.Members = slices.Insert(branch.Members, 0, document.Member{Key: "title", Value: document.NewString(member.name)})
		}
		branches.Items, files = append(branches.Items, branch), append(files, member.files...)
	}
	root := &document.Node{Kind: document.Object}
	root.Set("anyOf", branches)
	all.Bundle(root)
	return build(root.Clone(), &fileLoader{read: files})
}

func named(name string, schema *document.Node) *document.Node {
	return &document.Node{Kind: document.Object, Members: []document.Member{
		{Key: "name", Value: document.NewString(name)}, {Key: "schema", Value: schema},
	}}
}
