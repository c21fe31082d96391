package expression

import (
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/vm"
)

// A Condition is a boolean expression about an answer, such as value.days < 9.
type Condition struct {
	// Source is the expression as written.
	Source  string
	program *vm.Program
	// tooSlow is set once it has run out of time, so that a file of many cases does not wait for it each time.
	tooSlow *atomic.Bool
}

// Variables are what a [Condition] can refer to. See [Value].
type Variables struct {
	Value   any    `expr:"value"`
	Context any    `expr:"context"`
	Schema  string `expr:"schema"`
}

// An environment adds the functions that [instrument] calls.
type environment struct {
	Variables
	Step        func(any) (any, error) `expr:"$step"`
	Approximate func(any) any          `expr:"$approximate"`
}

// instrument makes every loop look at the clock, and lets arithmetic take a [longInteger].
type instrument struct{}

func (instrument) Visit(node *ast.Node) {
	wrap := func(function string, argument *ast.Node) {
		call := &ast.CallNode{Callee: &ast.IdentifierNode{Value: function}, Arguments: []ast.Node{*argument}}
		call.SetLocation((*argument).Location())
		*argument = call
	}
	switch n := (*node).(type) {
	case *ast.PredicateNode:
		wrap("$step", &n.Node)
	case *ast.BinaryNode:
		if slices.Contains([]string{"<", "<=", ">", ">=", "+", "-", "*", "/"}, n.Operator) {
			wrap("$approximate", &n.Left)
			wrap("$approximate", &n.Right)
		}
	}
}

// ParseCondition compiles a condition.
func ParseCondition(source string) (Condition, error) {
	// The instrumented program hides some mistakes of type, so the plain one is checked first.
	program, err := expr.Compile(source, expr.Env(Variables{}), expr.AsBool())
	if err == nil {
		program, err = expr.Compile(source, expr.Env(environment{}), expr.AsBool(), expr.Patch(instrument{}))
	}
	return Condition{source, program, new(atomic.Bool)}, firstLine(err)
}

// Holds evaluates the condition. One that cannot be evaluated by the deadline does not hold.
func (c Condition) Holds(v Variables, deadline time.Time) (bool, error) {
	if c.tooSlow.Load() || time.Now().After(deadline) {
		return false, errTooSlow
	}
	step := func(result any) (any, error) {
		if time.Now().After(deadline) {
			return nil, errTooSlow
		}
		return result, nil
	}
	var holds bool
	done := make(chan error, 1)
	// One call of a built-in function can be slow too, and cannot be stopped. It is left behind.
	go func() {
		result, err := expr.Run(c.program, environment{v, step, approximate})
		holds = result == true
		done <- err
	}()
	select {
	case err := <-done:
		if !errors.Is(err, errTooSlow) {
			return holds, firstLine(err)
		}
	case <-time.After(time.Until(deadline)):
	}
	c.tooSlow.Store(true)
	return false, errTooSlow
}

// firstLine drops the copy of the source that follows the message of an expr error.
func firstLine(err error) error {
	if err == nil {
		return nil
	}
	line, _, _ := strings.Cut(err.Error(), "\n")
	return errors.New(line)
}
