package repair

import (
	"slices"
	"strconv"

	"github.com/schemaplay/schemaplay/schemas/document"
	"github.com/schemaplay/schemaplay/schemas/internal/validator"
)

// applicableRules returns the rules that apply to v: the conjuncts of the given rules
// and of the branches that v takes. sure is false if v fits no branch of some union.
func applicableRules(c *validator.Checker, rules []*validator.Rule, v *document.Node) (all []*validator.Rule, sure bool) {
	sure = true
	seen := map[*validator.Rule]bool{}
	for rules = slices.Clone(rules); len(rules) > 0; rules = rules[1:] {
		for part := range rules[0].Conjuncts() {
			if seen[part] {
				continue
			}
			seen[part], all = true, append(all, part)
			rules = append(rules, conditional(c, part, v)...)
			for _, union := range [][]*validator.Rule{part.AnyOf, part.OneOf} {
				taken := slices.DeleteFunc(slices.Clone(union), func(branch *validator.Rule) bool { return !c.Valid(branch, v) })
				rules, sure = append(rules, taken...), sure && (union == nil || len(taken) > 0)
			}
		}
	}
	return all, sure
}

// conditional returns the rules that r's if and dependent schemas impose on v.
func conditional(c *validator.Checker, r *validator.Rule, v *document.Node) (rules []*validator.Rule) {
	if r.If != nil {
		branch := r.Else
		if c.Valid(r.If, v) {
			branch = r.Then
		}
		if branch != nil {
			rules = append(rules, branch)
		}
	}
	for _, d := range r.Dependent {
		if v.Get(d.Name) != nil {
			rules = append(rules, d.Rule)
		}
	}
	return rules
}

// childRules returns the rules for the child of v at index i.
func childRules(c *validator.Checker, rules []*validator.Rule, v *document.Node, i int) (found []*validator.Rule) {
	for _, r := range rules {
		if v.Kind == document.Object {
			found = append(found, c.Members(r, v.Members[i].Key)...)
		} else if item := r.Item(i); item != nil {
			found = append(found, item)
		}
	}
	return found
}

// mapChildren returns v with each item or member replaced by the result of change. A
// nil result drops a member. If nothing changes it returns v itself, else a copy.
func mapChildren(v *document.Node, change func(i int, child *document.Node) *document.Node) *document.Node {
	changed := v
	own := func() *document.Node {
		if changed == v {
			changed = shallowCopy(v)
		}
		return changed
	}
	for i, item := range v.Items {
		if next := change(i, item); next != item {
			own().Items[i] = next
		}
	}
	for i, m := range v.Members {
		if next := change(i, m.Value); next != m.Value {
			own().Members[i].Value = next
		}
	}
	if changed != v {
		changed.Members = slices.DeleteFunc(changed.Members, func(m document.Member) bool { return m.Value == nil })
	}
	return changed
}

func shallowCopy(v *document.Node) *document.Node {
	return &document.Node{Kind: v.Kind, Items: slices.Clone(v.Items), Members: slices.Clone(v.Members)}
}

func childPath(path string, v *document.Node, i int) string {
	if v.Kind == document.Object {
		return document.Pointer(path, v.Members[i].Key)
	}
	return path + "/" + strconv.Itoa(i)
}

func container(v *document.Node) bool { return v.Kind == document.Object || v.Kind == document.Array }

func keys(v *document.Node) map[string]bool {
	present := make(map[string]bool, len(v.Members))
	for _, m := range v.Members {
		present[m.Key] = true
	}
	return present
}

// WithDefaults returns v with the default of each missing member filled in, or v
// itself if there is none. A default that its own rule refuses is left out.
func WithDefaults(c *validator.Checker, r *validator.Rule, v *document.Node) *document.Node {
	filled := withDefaults(c, []*validator.Rule{r}, v)
	if filled != v && c.Valid(r, v) && !c.Valid(r, filled) {
		return v // The defaults of two branches exclude each other.
	}
	return filled
}

func withDefaults(c *validator.Checker, rules []*validator.Rule, v *document.Node) *document.Node {
	if len(rules) == 0 || !container(v) {
		return v
	}
	rules, _ = applicableRules(c, rules, v)
	filled := mapChildren(v, func(i int, child *document.Node) *document.Node {
		return withDefaults(c, childRules(c, rules, v, i), child)
	})
	present := keys(v)
	for _, r := range rules {
		for _, p := range r.Properties {
			if value := defaultOf(c, p.Rule); v.Kind == document.Object && !present[p.Name] && value != nil {
				if filled == v {
					filled = shallowCopy(v)
				}
				present[p.Name], filled.Members = true, append(filled.Members, document.Member{Key: p.Name, Value: value})
			}
		}
	}
	return filled
}

func defaultOf(c *validator.Checker, r *validator.Rule) *document.Node {
	if value := r.Keyword("default"); value != nil && c.Valid(r, value) {
		return value.Clone()
	}
	return nil
}

// undeclared appends a note for each member that an open object with properties
// does not declare.
func undeclared(c *validator.Checker, rules []*validator.Rule, v *document.Node, path string, notes []Problem) []Problem {
	rules, sure := applicableRules(c, rules, v)
	if !sure {
		return notes
	}
	listed := slices.ContainsFunc(rules, func(r *validator.Rule) bool { return len(r.Properties) > 0 })
	mapChildren(v, func(i int, child *document.Node) *document.Node {
		if v.Kind == document.Object && listed &&
			!slices.ContainsFunc(rules, func(r *validator.Rule) bool { return covers(c, r, v.Members[i].Key) }) {
			notes = append(notes, Problem{
				Code: undeclaredField, Path: childPath(path, v, i), Evidence: validator.Excerpt(child),
				Message: "the schema allows the member " + quote(v.Members[i].Key) + " but does not declare it",
			})
		} else if container(child) {
			if next := childRules(c, rules, v, i); next != nil {
				notes = undeclared(c, next, child, childPath(path, v, i), notes)
			}
		}
		return child
	})
	return notes
}

// covers reports whether r itself declares or constrains a member.
func covers(c *validator.Checker, r *validator.Rule, key string) bool {
	says := func(sub *validator.Rule) bool { return sub != nil && (sub.Never() || len(sub.Node.Members) > 0) }
	return declares(c, r, key) || says(r.Additional) || says(r.Unevaluated)
}

// declares reports whether r itself names a member, or has a pattern for it.
func declares(c *validator.Checker, r *validator.Rule, key string) bool {
	if r.Property(key) != nil {
		return true
	}
	rules := c.Members(r, key)
	return len(rules) > 0 && rules[0] != r.Additional || r.Requires(key)
}

func quote(s string) string { return validator.Excerpt(document.NewString(s)) }
