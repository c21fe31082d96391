package engine

import (
	"context"

	"github.com/schemaplay/schemaplay/engine/internal/matrix"
)

type (
	// A Matrix is every column of a scenario on every case, repeated.
	Matrix = matrix.Matrix
	// A Tally sums up the runs of one column without keeping them. The zero value is empty.
	Tally = matrix.Tally
	// A Cause is one way in which runs went wrong.
	Cause = matrix.Cause
)

// DefaultParallel is low enough for the rate limits of a new account.
const DefaultParallel = matrix.DefaultParallel

// Cross returns each column under each strategy, less any duplicates that this
// makes. With no strategies it returns the columns.
func Cross(columns []Column, strategies []Strategy) []Column {
	return matrix.Cross(columns, strategies)
}

// RunMatrix plays a matrix, and keeps none of its runs. An unknown model or case
// is an error before any request. If ctx ends first, the runs that it cuts
// short are dropped, those that finished are all reported, and the error is the
// context's.
func (r *Runner) RunMatrix(ctx context.Context, m Matrix) error {
	return matrix.Play(ctx, r.runner(m.Scenario), m)
}
