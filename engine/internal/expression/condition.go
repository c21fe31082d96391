package expression

import (
	"errors"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/vm"
)

// A Condition is a boolean expression about an answer, such as value.days < 9.
type Condition struct {
	// Source is the expression as written.
	Source  string
	program *vm.Program
}

// Variables are what a [Condition] can refer to. See [Value].
type Variables struct {
	Value   any    `expr:"value"`
	Context any    `expr:"context"`
	Schema  string `expr:"schema"`
}

// ParseCondition compiles a condition.
func ParseCondition(source string) (Condition, error) {
	program, err := expr.Compile(source, expr.Env(Variables{}), expr.AsBool())
	return Condition{source, program}, firstLine(err)
}

// Holds evaluates the condition. One that cannot be evaluated does not hold.
func (c Condition) Holds(v Variables) (bool, error) {
	result, err := expr.Run(c.program, v)
	return result == true, firstLine(err)
}

// firstLine drops the copy of the source that follows the message of an expr error.
func firstLine(err error) error {
	if err == nil {
		return nil
	}
	line, _, _ := strings.Cut(err.Error(), "\n")
	return errors.New(line)
}
