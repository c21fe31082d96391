// Package repair finds out why a model's text is not a valid value of a schema, and
// repairs it where that needs no guessing.
//
// Start with [Judge]. extract.go finds the value in the text, shape.go and strings.go
// repair it, and members.go handles missing and undeclared members.
package repair

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/schemaplay/schemaplay/schemas/document"
	"github.com/schemaplay/schemaplay/schemas/internal/validator"
)

// The codes.
const (
	thinkInContent  = "think-in-content"
	fencedJSON      = "fenced-json"
	textAroundJSON  = "text-around-json"
	multipleOutputs = "multiple-outputs"
	invalidJSON     = "invalid-json"
	schemaEcho      = "schema-echo"
	wrapperKey      = "wrapper-key"
	wrappedInList   = "wrapped-in-list"
	renamedField    = "renamed-field"
	doubleEncoded   = "double-encoded"
	arrayAsString   = "array-as-string"
	scalarAsString  = "scalar-as-string"
	extraField      = "extra-field"
	defaultFilled   = "default-filled"
	schemaViolation = "schema-violation"
	undeclaredField = "undeclared-field"
)

// order puts causes before their effects.
var order = []string{
	thinkInContent, fencedJSON, textAroundJSON, multipleOutputs, invalidJSON, schemaEcho, wrapperKey, wrappedInList, renamedField,
	doubleEncoded, arrayAsString, scalarAsString, extraField, defaultFilled, schemaViolation, undeclaredField,
}

// A Problem has the fields of schemas.Problem.
type Problem struct {
	Code, Path, Message, Evidence, Rule string
	Repairable                          bool
}

func sortProblems(problems []Problem) {
	slices.SortStableFunc(problems, func(a, b Problem) int { return slices.Index(order, a.Code) - slices.Index(order, b.Code) })
}

// Violations returns the violations of r in v.
func Violations(c *validator.Checker, r *validator.Rule, v *document.Node) []Problem {
	violations := c.Violations(r, v)
	found := slices.Grow([]Problem(nil), len(violations)) // nil if there are none
	for _, violation := range violations {
		found = append(found, Problem{
			Code: schemaViolation, Path: violation.Path, Message: violation.Message, Evidence: violation.Evidence, Rule: violation.Rule,
		})
	}
	return found
}

// SyntaxProblem converts the error that [document.ParseJSON] returned for text.
func SyntaxProblem(text string, err error) Problem {
	p := Problem{Code: invalidJSON, Message: "expected JSON, got nothing", Evidence: validator.Clip(strings.TrimSpace(text))}
	e, ok := errors.AsType[*document.Error](err)
	if !ok || p.Evidence == "" {
		return p
	}
	p.Message = "not valid JSON: " + e.Message
	if lines := strings.SplitN(text, "\n", e.Line+1); strings.Contains(strings.TrimSpace(text), "\n") {
		p.Message = fmt.Sprintf("not valid JSON on line %d: %s", e.Line, e.Message)
		if line := strings.TrimSpace(lines[e.Line-1]); line != "" {
			p.Evidence = validator.Clip(line)
		}
	}
	return p
}
