// Package expression compiles and evaluates the code that a scenario file can
// hold: a [Template], which gives text, and a [Condition], which checks a value.
package expression

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync/atomic"
	"text/template"
	"text/template/parse"
	"time"
)

// TimeLimit bounds one template, or all the checks of one answer.
const TimeLimit = 2 * time.Second

var errTooSlow = fmt.Errorf("it took longer than the limit of %v; simplify it", TimeLimit)

// A Template is a Go text template with a json function.
type Template struct {
	parsed *template.Template
	// tooSlow is set once it has run out of time, so that later calls do not wait for it.
	tooSlow atomic.Bool
}

// ParseTemplate parses a template. The name appears in its errors.
func ParseTemplate(name, source string) (*Template, error) {
	parsed, err := template.New(name).Funcs(new(rendering).functions()).Funcs(comparisons).Parse(source)
	if err != nil {
		return nil, err
	}
	for _, t := range parsed.Templates() {
		addSteps(t.Root)
	}
	return &Template{parsed: parsed}, nil
}

// addSteps begins a list, and each loop in it, with an empty text. Writing that lets a [rendering] look at the clock.
func addSteps(list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		var branch parse.BranchNode
		switch n := node.(type) {
		case *parse.IfNode:
			branch = n.BranchNode
		case *parse.WithNode:
			branch = n.BranchNode
		case *parse.RangeNode:
			branch = n.BranchNode
		}
		addSteps(branch.List)
		addSteps(branch.ElseList)
	}
	list.Nodes = slices.Insert(list.Nodes, 0, parse.Node(&parse.TextNode{NodeType: parse.NodeText}))
}

// Literal returns a template that gives the text unchanged, even if it has braces.
func Literal(s string) *Template {
	return &Template{parsed: template.Must(template.New("text").Parse("{{" + strconv.Quote(s) + "}}"))}
}

// Render executes the template. It fails if that takes too long, or makes too much text.
func (t *Template) Render(data map[string]any) (string, error) {
	if t.tooSlow.Load() {
		return "", errTooSlow
	}
	r := &rendering{deadline: time.Now().Add(TimeLimit)}
	err := template.Must(t.parsed.Clone()).Funcs(r.functions()).Execute(r, data)
	if errors.Is(err, errTooSlow) {
		t.tooSlow.Store(true)
	}
	return r.out.String(), err
}
