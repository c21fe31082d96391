package engine

import (
	"context"

	"github.com/schemaplay/schemaplay/engine/internal/fix"
	"github.com/schemaplay/schemaplay/engine/internal/remedy"
)

type (
	// A Search asks for the smallest change to a column that makes it pass.
	Search = fix.Search
	// A Fix is the record of a [Search].
	Fix = fix.Fix
	// A Trial is one column, run until it passed everything or did not.
	Trial = fix.Trial
	// An Experiment tests a doubtful finding: it sends a request again with one thing left out.
	Experiment = fix.Experiment
	// An Advice is one part of a fix, in a form that another app can use.
	Advice = remedy.Advice
	// A Stoppage is a reason for a [Search] to end with changes left untried.
	Stoppage = fix.Stoppage
)

// DefaultSearchRepeats is enough for "never" and "always" to have intervals that do not overlap.
const DefaultSearchRepeats = fix.DefaultSearchRepeats

// The stoppages.
const (
	OverBudget  = fix.OverBudget
	Interrupted = fix.Interrupted
	// Unavailable means that the runs end in [Error], so nothing can be learnt.
	Unavailable = fix.Unavailable
)

// Fix runs the column, and then the changes of strategy, strictness and
// remedies that its findings point to, the smallest first. The error is for a
// search that cannot start.
func (r *Runner) Fix(ctx context.Context, search Search) (*Fix, error) {
	return fix.Find(ctx, r.runner(search.Scenario), search)
}
