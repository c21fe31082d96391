package subschema

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/schemaplay/schemaplay/schemas/document"
)

var (
	escapeFragment = strings.NewReplacer("%", "%25", " ", "%20", "#", "%23")
	plainName      = strings.NewReplacer("~1", "_", "~0", "_", "/", "_", " ", "_")
)

// Bundle makes root, which is built of linked nodes, self-contained: each target
// outside it is added to its $defs, every $ref becomes a pointer from root, and the
// ids that would redirect those pointers are removed.
func (r *Refs) Bundle(root *document.Node) {
	for _, n := range r.Gather(root) {
		if n != root {
			for _, key := range []string{"$id", "id", "$schema"} {
				n.Delete(key)
			}
		}
	}
}

// Gather is [Refs.Bundle] without the removal of ids. It returns every subschema.
func (r *Refs) Gather(root *document.Node) []*document.Node {
	var all []*document.Node
	pointers := map[*document.Node]string{}
	add := func(at string, top *document.Node) {
		for below, n := range All(top) {
			if _, known := pointers[n]; !known {
				pointers[n], all = at+below, append(all, n)
			}
		}
	}
	add("", root)
	holder := "$defs"
	if root.Get("$defs") == nil && (root.Get("definitions") != nil || refHidesSiblings(Draft(root))) {
		holder = "definitions"
	}
	defs, taken := &document.Node{Kind: document.Object}, map[string]int{}
	if old := root.Get(holder); old != nil {
		defs.Members = slices.Clone(old.Members) // The old node may itself be a target.
	}
	for _, m := range defs.Members {
		taken[m.Key] = 1
	}
	for i := 0; i < len(all); i++ {
		ref := all[i].Get("$ref")
		l, linked := r.links[ref]
		if !linked {
			continue
		}
		if _, inside := pointers[l.target]; !inside {
			name := unique(plainName.Replace(l.name), taken)
			defs.Members = append(defs.Members, document.Member{Key: name, Value: l.target})
			root.Set(holder, defs)
			add(document.Pointer("/"+holder, name), l.target)
		}
		ref.Text = "#" + escapeFragment.Replace(pointers[l.target])
	}
	return all
}

// unique returns name, numbered if it is taken, and takes it.
func unique(name string, taken map[string]int) string {
	free := name
	for taken[free] > 0 {
		taken[name]++
		free = name + strconv.Itoa(taken[name])
	}
	taken[free] = 1
	return free
}

// Add lets r bundle the references of another schema too. The zero Refs is ready for it.
func (r *Refs) Add(other *Refs) {
	if r.links == nil {
		r.links = map[*document.Node]link{}
	}
	maps.Copy(r.links, other.links)
}
