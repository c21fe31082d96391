package subset

import (
	"slices"

	"github.com/schemaplay/schemaplay/schemas/document"
)

// findCycles notes the references that lead back to themselves.
func (d *Doc) findCycles() {
	var reached []*document.Node
	d.loops, d.recursive = d.cycles([]*document.Node{d.root}, func(n *document.Node) (next []*document.Node) {
		reached = append(reached, n)
		for child := range children(n) {
			if !holdsDefinitions(child.Keyword) {
				next = append(next, child.Node)
			}
		}
		return next
	})
	if len(d.loops) > 0 {
		d.requiredLoops, _ = d.cycles(reached, requiredParts)
	}
}

// cycles follows references and the subschemas that below returns. It returns the
// subschemas whose $ref closes a cycle, and their targets.
func (d *Doc) cycles(starts []*document.Node, below func(*document.Node) []*document.Node) (loops, targets map[*document.Node]bool) {
	loops, targets = map[*document.Node]bool{}, map[*document.Node]bool{}
	open := map[*document.Node]bool{} // true on the way down, false once left
	var visit func(n, viaRef *document.Node)
	visit = func(n, viaRef *document.Node) {
		if isOpen, seen := open[n]; seen {
			if isOpen {
				loops[viaRef], targets[n] = true, true
			}
			return
		}
		open[n] = true
		if target := d.target(n); target != nil {
			visit(target, n)
		}
		for _, next := range below(n) {
			visit(next, viaRef)
		}
		open[n] = false
	}
	for _, n := range starts {
		visit(n, nil)
	}
	return loops, targets
}

// requiredParts returns the subschemas that every value of n must use, because null,
// an empty list or a missing member is not allowed instead.
func requiredParts(n *document.Node) (parts []*document.Node) {
	if mayBeNull(n) {
		return nil
	}
	required := setOf(stringList(n.Get("required")))
	for _, p := range members(n.Get("properties")) {
		if required[p.Key] && !mayBeNull(p.Value) {
			parts = append(parts, p.Value)
		}
	}
	if rest := n.Get("items"); rest != nil && number(n.Get("minItems")) > 0 {
		parts = append(parts, rest)
	}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		parts = append(parts, items(n.Get(keyword))...)
	}
	return parts
}

// mayBeNull reports whether a subschema, or one of its branches, names the type null.
func mayBeNull(n *document.Node) bool {
	return hasType(n, "null") || isTrue(n.Get("nullable")) ||
		slices.ContainsFunc(items(n.Get("anyOf")), mayBeNull) || slices.ContainsFunc(items(n.Get("oneOf")), mayBeNull)
}
