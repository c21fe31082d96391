package engine

import (
	"github.com/schemaplay/schemaplay/engine/internal/matrix"
	"github.com/schemaplay/schemaplay/engine/internal/score"
	"github.com/schemaplay/schemaplay/engine/internal/shape"
)

type (
	// A Field is one property of an output schema, at any depth.
	Field = shape.Field
	// A Leaf is the score of one string, number or boolean in an answer.
	Leaf = score.Leaf
	// A LeafOutcome says whether a [Leaf] is right.
	LeafOutcome = score.Outcome
	// Counts are how many leaves had each outcome.
	Counts = score.Counts
	// A FieldTally holds the counts of one field over many runs.
	FieldTally = score.FieldTally
	// A FieldRow is one leaf of a case, across several answers.
	FieldRow = score.Row
	// A Comparison sets the columns of a matrix side by side, case by case. The zero value is empty.
	Comparison = matrix.Comparison
	// A Disagreement is a leaf on which valid answers to one case differ.
	Disagreement = matrix.Disagreement
	// A Pair compares two columns on the cases that both were scored on.
	Pair = matrix.Pair
)

// The outcomes.
const (
	Right    = score.Right
	Wrong    = score.Wrong
	Missed   = score.Missed   // expected, and absent
	Invented = score.Invented // present, and expected to be absent
)

// CountLeaves counts leaves by their outcomes.
func CountLeaves(leaves []Leaf) Counts { return score.Count(leaves) }

// AlignFields sets the answers of several runs of one case side by side, with a row for each leaf. A run may be nil.
func AlignFields(s *Scenario, caseName string, runs []*Run) []FieldRow {
	return matrix.Align(s, caseName, runs)
}
