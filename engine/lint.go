package engine

import "github.com/schemaplay/schemaplay/engine/internal/lint"

type (
	// A Prediction is what [Runner.Lint] expects of a column.
	Prediction = lint.Prediction
	// A SentSchema is a schema as a column sends it.
	SentSchema = lint.SentSchema
)

// Lint predicts what the column's provider will refuse, drop or ignore in the
// requests that [Runner.Run] would open with, for the scenario and for each of
// its subagents and scenes. It contacts nothing and runs nothing, so a schema
// that comes from Python is covered only after [Runner.Prepare]. A column with
// no model gets just the issues that hold on any. The error is an unknown model.
func (r *Runner) Lint(s *Scenario, c Column) (*Prediction, error) {
	return lint.Scenario(r.loop(), s, c)
}
