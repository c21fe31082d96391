package engine

import (
	"context"

	"github.com/schemaplay/schemaplay/engine/internal/probe"
)

type (
	// A Probe asks what some models can do, and what their endpoints enforce.
	Probe = probe.Probe
	// A Card is what a [Probe] found out about one model.
	Card = probe.Card
	// A ProbeRow is the result of one question, on a [Card].
	ProbeRow = probe.Row
	// An Outcome is the verdict on a [ProbeRow].
	Outcome = probe.Outcome
)

// The outcomes of an ability, of a constraint, and of either.
const (
	OutcomeWorks = probe.OutcomeWorks
	OutcomeFlaky = probe.OutcomeFlaky
	OutcomeFails = probe.OutcomeFails

	OutcomeEnforced = probe.OutcomeEnforced // the model broke the constraint only when it was taken away
	OutcomeIgnored  = probe.OutcomeIgnored  // it broke the constraint at least once
	OutcomeUnproven = probe.OutcomeUnproven // it never did, nor often enough without the constraint

	OutcomeRefused = probe.OutcomeRefused
	OutcomeUnknown = probe.OutcomeUnknown // no repeat gave a usable answer
	OutcomeSkipped = probe.OutcomeSkipped
)

// ProbeRowNames lists the names of the rows, abilities first.
func ProbeRowNames() []string { return probe.RowNames() }

// Probe makes a card for each column. An unknown model or row is an error before
// any request. If ctx ends first, the cards hold the rows that finished, and the
// error is the context's.
func (r *Runner) Probe(ctx context.Context, p Probe) ([]Card, error) {
	return probe.Run(ctx, r.loop(), p)
}
