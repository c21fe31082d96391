// Package subset finds the features of JSON Schema that providers reject or ignore,
// and rewrites schemas to avoid them. It knows nothing about any particular provider.
//
// Start with [Feature]. Each one pairs a function that finds something with a function
// that removes it, so lint and adapt always agree. [Doc.Find] searches, [Remove]
// rewrites, and [Rewritten.Restore] converts an answer back.
package subset

import (
	"iter"
	"slices"
	"strings"

	"github.com/schemaplay/schemaplay/schemas/document"
	"github.com/schemaplay/schemaplay/schemas/internal/subschema"
)

// A Feature is a construct that a schema can use.
type Feature struct {
	// Kind decides the code that lint reports the feature under.
	Kind Kind
	// Advice tells the user how to avoid the feature.
	Advice string

	find func(site) []Hit
	// fix removes one hit. It is nil if the feature cannot be removed.
	fix   func(*rewriter, site, Hit)
	stage stage
	// needs lists the features that must be removed first.
	needs []Feature
}

// A Kind is a family of features.
type Kind int

// The kinds.
const (
	Keyword   Kind = iota // a keyword, or a way to combine keywords
	NotStrict             // an open object or an optional property
	Size                  // a size limit
)

// A stage orders rewrites, so that each finds the schema in a simpler form.
type stage int

const (
	structure   stage = iota // references and combinators
	root                     // the root's type
	shape                    // missing types and free-form members
	constraints              // single keywords
	presence                 // required and nullable
	stages
)

// A Hit is one occurrence of a feature.
type Hit struct {
	// Path is a JSON Pointer into the schema.
	Path string
	// What describes the occurrence, so as to follow a verb such as "refuses".
	What string

	// key is the keyword or property concerned.
	key string
}

// A Doc is a schema that is ready to be searched.
type Doc struct {
	root *document.Node
	// target gives what a subschema's $ref points at, or nil.
	target func(*document.Node) *document.Node
	// loops holds the subschemas whose $ref closes a cycle, and recursive holds their
	// targets. requiredLoops holds the loops that no finite value satisfies.
	loops, recursive, requiredLoops map[*document.Node]bool
	sites                           []site
}

// A site is one subschema of a [Doc].
type site struct {
	*document.Node
	path string
	doc  *Doc
}

// NewDoc prepares a schema for searching. The schema need not be valid.
func NewDoc(schema *document.Node) *Doc {
	d := &Doc{root: schema, target: targets(schema)}
	d.findCycles()
	seen := map[*document.Node]bool{}
	add := func(s site) {
		if !seen[s.Node] {
			seen[s.Node], d.sites = true, append(d.sites, s)
		}
	}
	site{schema, "", d}.walk(add)
	// A target can be anywhere in the document, as in OpenAPI's components.
	for i := 0; i < len(d.sites); i++ {
		if target := d.target(d.sites[i].Node); is(target, document.Object) && !seen[target] {
			if path := subschema.LocalPointer(d.sites[i].Node); path != "" {
				site{target, path, d}.walk(add)
			}
		}
	}
	return d
}

// targets returns a function that resolves a schema's references. If any of them is
// broken, it returns nil for all.
func targets(schema *document.Node) func(*document.Node) *document.Node {
	refs, err := subschema.Link(schema, "", nil)
	if err != nil {
		return func(*document.Node) *document.Node { return nil }
	}
	return refs.Target
}

// A child is a subschema, with its pointer from its parent and the keyword
// that holds it.
type child struct {
	Keyword, Path string
	Node          *document.Node
}

func children(n *document.Node) iter.Seq[child] {
	return func(yield func(child) bool) {
		for pointer, node := range subschema.Children(n) {
			keyword, _, _ := strings.Cut(pointer[1:], "/")
			if !yield(child{keyword, pointer, node}) {
				return
			}
		}
	}
}

// Find lists where the schema has a feature, in written order.
func (d *Doc) Find(f Feature) []Hit {
	var hits []Hit
	for _, s := range d.sites {
		hits = append(hits, f.find(s)...)
	}
	return hits
}

// describesValue reports whether a keyword's subschemas describe a value. The others,
// such as not, if and contains, only test one, so rules about closed objects and types
// do not apply inside them.
func describesValue(keyword string) bool {
	switch keyword {
	case "properties", "additionalProperties", "patternProperties", "items", "prefixItems", "additionalItems",
		"anyOf", "oneOf", "allOf", "$defs", "definitions":
		return true
	}
	return false
}

// walk visits s and then its subschemas that describe a value, including any that
// visit added. It follows no $ref, and skips boolean schemas below the root.
func (s site) walk(visit func(site)) {
	visit(s)
	for child := range children(s.Node) {
		if describesValue(child.Keyword) && child.Node.Kind == document.Object {
			site{child.Node, s.path + child.Path, s.doc}.walk(visit)
		}
	}
}

func holdsDefinitions(keyword string) bool { return keyword == "$defs" || keyword == "definitions" }

// here returns a hit on the subschema itself, if found is true.
func (s site) here(found bool, what string) []Hit {
	if !found {
		return nil
	}
	return []Hit{{Path: s.path, What: what}}
}

// keyword returns a hit on one of the subschema's keywords, if found is true.
func (s site) keyword(found bool, key, what string) []Hit {
	if !found {
		return nil
	}
	return []Hit{{Path: document.Pointer(s.path, key), What: what, key: key}}
}

func (s site) property(name, what string) Hit {
	return Hit{Path: document.Pointer(s.path+"/properties", name), What: what, key: name}
}

// firstOf gives the first of the keys that n has, or "".
func firstOf(n *document.Node, keys ...string) string {
	if i := slices.IndexFunc(keys, func(key string) bool { return n.Get(key) != nil }); i >= 0 {
		return keys[i]
	}
	return ""
}
