package engine

import (
	"context"

	"github.com/schemaplay/schemaplay/engine/internal/scenario"
	"github.com/schemaplay/schemaplay/engine/internal/tune"
	"github.com/schemaplay/schemaplay/schemas/document"
)

type (
	// A TuneSearch asks for wordings that make a column more accurate.
	TuneSearch = tune.Search
	// A Tuning is the record of a [TuneSearch].
	Tuning = tune.Result
	// A TuneStep is one wording that was tried on the training cases.
	TuneStep = tune.Step
	// A Wording is one change of text: a field's description, the system prompt, or an example.
	Wording = tune.Change
)

// DefaultTuneBudget is the most requests that a [TuneSearch] makes unless it is told otherwise.
const DefaultTuneBudget = tune.DefaultBudget

// Tune tries wordings on some of a scenario's labelled cases, and measures the best on
// the others. The error is for a search that cannot start.
func (r *Runner) Tune(ctx context.Context, search TuneSearch) (*Tuning, error) {
	// The model that proposes wordings is shown the schema and the cases.
	if search.With != "" && r.Catalog != nil && r.Models[search.With] == nil {
		if err := scenario.CheckOutsideFiles(search.Scenario, r.Catalog, search.With); err != nil {
			return nil, err
		}
	}
	return tune.Find(ctx, r.loop(), search)
}

// Reword returns a scenario's document with the wordings made for a column, and those
// that it cannot hold because their text is in another file.
func Reword(s *Scenario, c Column, wordings []Wording) (doc *document.Node, left []Wording) {
	return tune.Reword(s, c, wordings)
}

// WriteWordings makes the wordings in a scenario file and its schema files, and changes no other
// line. It returns the files written, and the wordings whose text is in code or in a prompt's file.
func WriteWordings(path string, c Column, wordings []Wording) (written []string, left []Wording, err error) {
	return tune.Write(path, c, wordings)
}
