package subschema

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/schemaplay/schemaplay/schemas/document"
	"github.com/schemaplay/schemaplay/schemas/internal/spelling"
)

// A Loader returns the document that a $ref in the file from names by the
// slash-separated path, and its file. It returns the same node for the same file.
type Loader func(from, path string) (root *document.Node, file string, err error)

// Refs holds what the references of a schema name. Nodes may be moved or edited
// afterwards: a reference is known by the node of its string.
type Refs struct {
	// Parts holds the root, the other files and every target outside the usual
	// places of subschemas. [All] of each, together, is the whole schema.
	Parts []Part

	load    Loader
	links   map[*document.Node]link
	scopes  map[*document.Node]scope
	named   map[string]*document.Node // by absolute $id or anchor
	members map[*document.Node]map[string]*document.Node
	pending []*document.Node
}

// A Part is a schema, and the file that it is in.
type Part struct {
	Root *document.Node
	File string
}

type link struct {
	target *document.Node
	name   string // what to call the target under $defs
}

// A scope is what references resolve against at one subschema.
type scope struct {
	base     *url.URL
	resource *document.Node // the nearest subschema with an $id
	document Part
}

// Link resolves every $ref under root, which is in file. Without a loader, a
// reference to another file is an error. One to a meta-schema stays unresolved.
func Link(root *document.Node, file string, load Loader) (*Refs, error) {
	return LinkPart(root, root, file, load)
}

// LinkPart is like [Link], for a schema that is a part of the document whole.
// Only what root refers to is read of the rest.
func LinkPart(root, whole *document.Node, file string, load Loader) (*Refs, error) {
	r := &Refs{
		load: load, links: map[*document.Node]link{}, scopes: map[*document.Node]scope{},
		named: map[string]*document.Node{}, members: map[*document.Node]map[string]*document.Node{},
	}
	top := r.documentScope(Part{whole, file})
	r.scopes[whole] = top
	r.addPart(root, top)
	for i := 0; i < len(r.pending); i++ {
		if err := r.resolve(r.pending[i]); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// Target returns the schema that the $ref of n names, or nil.
func (r *Refs) Target(n *document.Node) *document.Node { return r.links[n.Get("$ref")].target }

// TargetName returns the key, or the file name without its extension, that the $ref of
// n names.
func (r *Refs) TargetName(n *document.Node) string { return r.links[n.Get("$ref")].name }

// Base returns the absolute URL that references in the subschema n resolve against.
func (r *Refs) Base(n *document.Node) string { return r.scopes[n].base.String() }

func (r *Refs) addDocument(p Part) {
	if _, known := r.scopes[p.Root]; !known {
		r.addPart(p.Root, r.documentScope(p))
	}
}

func (r *Refs) documentScope(p Part) scope {
	// The URL is made up, so that no path of this machine gets into a message.
	base := &url.URL{Scheme: "file", Path: fmt.Sprintf("/%d/%s", len(r.Parts), filepath.Base(cmp.Or(p.File, "schema")))}
	r.named[base.String()] = p.Root
	return scope{base, p.Root, p}
}

func (r *Refs) addPart(n *document.Node, s scope) {
	r.Parts = append(r.Parts, Part{n, s.document.File})
	r.index(n, s, Draft(s.document.Root))
}

func (r *Refs) index(n *document.Node, s scope, draft int) {
	refers := Text(n, "$ref") != ""
	anchors := []string{Text(n, "$anchor"), Text(n, "$dynamicAnchor")}
	id := Text(n, "$id")
	if id == "" && draft <= 4 {
		id = Text(n, "id")
	}
	if id != "" && (!refers || !refHidesSiblings(draft)) {
		address, anchor, _ := strings.Cut(id, "#")
		if base, err := s.base.Parse(address); err == nil && address != "" {
			s.base, s.resource = base, n
			r.name(base.String(), n)
		}
		anchors = append(anchors, anchor)
	}
	for _, anchor := range anchors {
		if anchor != "" {
			r.name(s.base.String()+"#"+anchor, n)
		}
	}
	r.scopes[n] = s
	if refers {
		r.pending = append(r.pending, n)
	}
	for _, child := range Children(n) {
		r.index(child, s, draft)
	}
}

// name records an id. Real schemas repeat ids, and the first one wins.
func (r *Refs) name(address string, n *document.Node) {
	r.named[address] = cmp.Or(r.named[address], n)
}

func (r *Refs) resolve(n *document.Node) error {
	ref, s := n.Get("$ref"), r.scopes[n]
	fail := func(problem string) error {
		return &document.Error{File: s.document.File, Line: ref.Line, Message: fmt.Sprintf("$ref %q %s", ref.Text, problem)}
	}
	address, fragment, _ := strings.Cut(ref.Text, "#")
	fragment = decodeFragment(fragment)
	resource, err := r.resource(s, address)
	if err != nil {
		return fail("cannot be followed: " + err.Error())
	}
	if resource == nil {
		return nil
	}
	target := r.find(resource, fragment)
	if target == nil && address == "" {
		// Generators put an id on every subschema, yet mean the document by "#".
		resource = s.document.Root
		target = r.find(resource, fragment)
	}
	if target == nil {
		return fail("names nothing; " + suggest(resource, fragment))
	}
	if !IsSchema(target) {
		return fail("names " + Article(target.Kind.String()) + "; point it at a schema")
	}
	if _, known := r.scopes[target]; !known {
		r.addPart(target, r.scopes[resource])
	}
	stem := strings.TrimSuffix(filepath.Base(address), filepath.Ext(address))
	r.links[ref] = link{target, cmp.Or(fragment[strings.LastIndex(fragment, "/")+1:], Text(target, "title"), stem, "Root")}
	return nil
}

// decodeFragment undoes percent-encoding, and leaves a bare % as people write it.
func decodeFragment(fragment string) string {
	if decoded, err := url.PathUnescape(fragment); err == nil {
		return decoded
	}
	return fragment
}

// resource returns the schema at an address with no fragment, or nil for a meta-schema.
func (r *Refs) resource(s scope, address string) (*document.Node, error) {
	if address == "" {
		return s.resource, nil
	}
	u, err := url.Parse(address)
	if err != nil {
		u = &url.URL{Path: address}
	}
	absolute := s.base.ResolveReference(u)
	if n := r.named[absolute.String()]; n != nil {
		return n, nil
	}
	switch {
	case absolute.Host == "json-schema.org" && strings.HasPrefix(absolute.Path, "/draft"):
		return nil, nil
	case u.Host != "" || u.Scheme != "" && u.Scheme != "file":
		return nil, errors.New("nothing is fetched from the network; save that schema beside this one and refer to the file")
	case r.load == nil:
		return nil, errors.New("this schema must stand alone; move that one into $defs")
	}
	root, file, err := r.load(s.document.File, u.Path)
	if err == nil {
		r.addDocument(Part{root, file})
	}
	return root, err
}

func (r *Refs) find(n *document.Node, fragment string) *document.Node {
	if fragment != "" && fragment[0] != '/' {
		return r.named[r.Base(n)+"#"+fragment]
	}
	if fragment == "/" {
		return cmp.Or(n.Get(""), n)
	}
	for _, token := range strings.Split(fragment, "/")[1:] {
		if n == nil || len(n.Members) < 32 {
			n = n.At("/" + token)
			continue
		}
		if r.members[n] == nil { // Searching a long $defs for each reference would be quadratic.
			r.members[n] = map[string]*document.Node{}
			for _, m := range n.Members {
				r.members[n][document.Pointer("", m.Key)] = m.Value
			}
		}
		n = r.members[n]["/"+token]
	}
	return n
}

func suggest(resource *document.Node, fragment string) string {
	var keys []string
	pointers := map[string]string{}
	for _, holder := range []string{"definitions", "$defs"} {
		for _, m := range cmp.Or(resource.Get(holder), new(document.Node)).Members {
			keys, pointers[m.Key] = append(keys, m.Key), document.Pointer("#/"+holder, m.Key)
		}
	}
	if near := spelling.Nearest(fragment[strings.LastIndex(fragment, "/")+1:], keys); near != "" {
		return fmt.Sprintf("did you mean %q?", pointers[near])
	}
	return "define it, or correct the reference"
}
