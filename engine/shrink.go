package engine

import (
	"context"

	"github.com/schemaplay/schemaplay/engine/internal/shrink"
)

type (
	// A ShrinkSearch asks for the smallest scenario that fails as another does.
	ShrinkSearch = shrink.Search
	// A Shrunk is the record of a [ShrinkSearch].
	Shrunk = shrink.Result
	// A Culprit is a part of a request whose removal ends a failure.
	Culprit = shrink.Culprit
)

// DefaultShrinkBudget is the most requests that a [ShrinkSearch] makes unless it is told otherwise.
const DefaultShrinkBudget = shrink.DefaultBudget

// Shrink removes tools, properties, keywords, messages and options for as long as the
// same failure stays. If ctx ends first, the result is the smallest so far. The
// error is for a search that cannot start.
func (r *Runner) Shrink(ctx context.Context, search ShrinkSearch) (Shrunk, error) {
	return shrink.Find(ctx, r.runner(search.Scenario), r.loop(), search)
}
