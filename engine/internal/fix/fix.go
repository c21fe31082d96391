// Package fix searches for the smallest change to a column that makes it pass.
package fix

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/schemaplay/schemaplay/engine/internal/column"
	"github.com/schemaplay/schemaplay/engine/internal/finding"
	"github.com/schemaplay/schemaplay/engine/internal/matrix"
	"github.com/schemaplay/schemaplay/engine/internal/remedy"
	"github.com/schemaplay/schemaplay/engine/internal/run"
	"github.com/schemaplay/schemaplay/engine/internal/scenario"
	"github.com/schemaplay/schemaplay/providers"
)

// A Runner makes the runs of a search, and gives it the models for its experiments.
type Runner interface {
	run.Runner
	Model(name string, through column.Client) (providers.Model, error)
}

// A Search asks for the smallest change to a column that makes it pass.
type Search struct {
	Scenario *scenario.Scenario
	Column   column.Column
	// Framework names the library that the advice is for. Empty means that of the app, if there is one.
	Framework string
	// Repeats is how often a change must pass each case. Zero means
	// [DefaultSearchRepeats].
	Repeats int
	// Budget is the most HTTP requests to make. Zero means enough for most
	// searches; see [Search.MaxRequests].
	Budget int
	// Parallel bounds the runs under way. Zero means one, which spends least.
	Parallel int

	// These, if set, are told of each run, trial and experiment as it ends. No
	// two calls overlap.
	OnRun        func(*run.Run)
	OnTrial      func(*Trial)
	OnExperiment func(Experiment)
}

// DefaultSearchRepeats is enough for "never" and "always" to have intervals
// that do not overlap.
const DefaultSearchRepeats = 5

// MaxRequests is the most that the search will spend.
func (s Search) MaxRequests() int { return cmp.Or(s.Budget, 100+20*s.matrix(s.Column).Size()) }

func (s Search) matrix(c column.Column) matrix.Matrix {
	return matrix.Complete(matrix.Matrix{Scenario: s.Scenario, Columns: []column.Column{c}, Repeats: cmp.Or(s.Repeats, DefaultSearchRepeats)})
}

// A Fix is the record of a [Search].
type Fix struct {
	// Before is the column as it was given, and Tried each change in turn.
	Before *Trial
	Tried  []*Trial
	// After is the smallest change that passed every run, Before itself if that
	// needed none, or nil.
	After       *Trial
	Experiments []Experiment
	// Advice says how to make the change in an app of one's own.
	Advice []remedy.Advice

	Requests int
	// Stopped says why the search ended early, and is empty if it did not.
	Stopped Stoppage
}

// A Stoppage is a reason for a [Search] to end with changes left untried.
type Stoppage string

// The stoppages.
const (
	OverBudget  Stoppage = "budget"
	Interrupted Stoppage = "interrupted"
	// Unavailable means that the runs end in [Error], so nothing can be learnt.
	Unavailable Stoppage = "unavailable"
)

// A Trial is one column, run until it passed everything or did not.
type Trial struct {
	// Column is complete, but [Auto] stays so. The tally has the strategy used.
	Column column.Column
	// Changes name what differs from the column given, as in "+instruct" and
	// "strategy json".
	Changes []string
	Tally   matrix.Tally
	// Status is [Pass] if every repeat of every case passed, [Fail] if one
	// failed, and [Error] if neither is known.
	Status run.Status
	// Run shows that status. It is nil if no run finished.
	Run *run.Run

	// runs holds the first run, and one for each distinct cause after it.
	runs []*run.Run
}

// Find runs the column, and then the changes of strategy, strictness and
// remedies that its findings point to, the smallest first. A change is dropped
// at its first failure. The error is for a search that cannot start.
func Find(ctx context.Context, runner Runner, search Search) (*Fix, error) {
	search.Column = search.Scenario.Complete(search.Column)
	if err := matrix.Check(runner, search.matrix(search.Column)); err != nil {
		return nil, err
	}
	f := &fixer{Search: search, runner: runner, limit: int64(search.MaxRequests())}
	f.fix.Before = f.try(ctx, search.Column)
	hints := f.experiment(ctx)

	switch f.fix.Before.Status {
	case run.Pass:
		f.fix.After = f.fix.Before
	case run.Error:
		f.fix.Stopped = Unavailable
	default:
		f.explore(ctx, hints)
	}

	switch {
	case f.fix.After != nil:
		f.fix.Stopped, f.fix.Advice = "", advise(f.fix.Before, f.fix.After, search.Framework)
	case ctx.Err() != nil:
		f.fix.Stopped = Interrupted
	case f.overBudget():
		f.fix.Stopped = OverBudget
	}
	f.fix.Requests = int(min(f.asked.Load(), f.limit))
	return &f.fix, nil
}

// A fixer carries out one search.
type fixer struct {
	Search
	runner Runner
	fix    Fix

	limit int64
	asked atomic.Int64 // requests wanted, those refused for the budget too
	// suppresses is set once a format is known to keep the model from its tools.
	// A valid answer that was given so is then no pass.
	suppresses bool
}

// spend reports whether the budget allows one more request.
func (f *fixer) spend() bool { return f.asked.Add(1) <= f.limit }

func (f *fixer) overBudget() bool { return f.asked.Load() > f.limit }

// explore tries changes until none is left that is smaller than one that works.
func (f *fixer) explore(ctx context.Context, hints []remedy.Change) {
	const maxErrorsInARow = 3
	queue := newQueue(f.Column, f.fix.Before.Tally.Strategy)
	queue.onlyRemedies = f.Scenario.App() != nil
	queue.open(f.fix.Before, hints)
	errorsInARow := 0
	for ctx.Err() == nil && !f.overBudget() {
		c, ok := queue.pop(f.fix.After)
		if !ok {
			return
		}
		t := f.try(ctx, c)
		if t.Run == nil {
			continue
		}
		f.fix.Tried = append(f.fix.Tried, t)
		switch t.Status {
		case run.Pass:
			f.fix.After, errorsInARow = t, 0
			queue.shrink(c)
		case run.Fail:
			errorsInARow = 0
			queue.follow(t)
		case run.Error:
			// Some servers crash on a part of a request, which another change avoids.
			if errorsInARow++; errorsInARow == maxErrorsInARow || lockedOut(t.Run) {
				f.fix.Stopped = Unavailable
				return
			}
		}
	}
}

var errDropped = errors.New("the trial is dropped")

// try runs a column on every case and repeat. A change begins with the run that
// the column as given failed.
func (f *fixer) try(ctx context.Context, c column.Column) *Trial {
	t, m := &Trial{Column: c, Changes: changes(f.Column, c), Status: run.Error}, f.matrix(c)
	first := 0
	if before := f.fix.Before; before != nil {
		first = slices.Index(m.Cases, before.Run.Case)*m.Repeats + before.Run.Repeat - 1
	}

	var mu sync.Mutex
	play := func(ctx context.Context, place int) error {
		job := matrix.JobAt(m, place%m.Size())
		r := f.play(ctx, job)
		if r != nil && r.Status == run.Error && !lockedOut(r) {
			r = f.play(ctx, job) // a passing outage must not rule out the best change
		}
		if r == nil {
			return errDropped
		}
		mu.Lock()
		defer mu.Unlock()
		if t.add(r, f.status(r)); f.OnRun != nil {
			f.OnRun(r)
		}
		if f.drops(t) {
			return errDropped
		}
		return nil
	}
	if play(ctx, first) == nil {
		rest, ctx := errgroup.WithContext(ctx)
		rest.SetLimit(max(f.Parallel, 1))
		for i := 1; i < m.Size() && ctx.Err() == nil; i++ {
			rest.Go(func() error { return play(ctx, first+i) })
		}
		_ = rest.Wait() // the trial says why it was dropped
	}

	if t.Status == run.Pass && t.Tally.Runs < m.Size() {
		t.Status = run.Error
	}
	if f.OnTrial != nil && t.Run != nil {
		f.OnTrial(t)
	}
	return t
}

// drops reports whether a trial ends here. A change ends with its first run that
// does not pass. The column as given goes on, for its rate, as long as that
// leaves most of the budget to the search.
func (f *fixer) drops(t *Trial) bool {
	return t.Status != run.Pass && (f.fix.Before != nil || t.Tally.Judged() == 0 || f.asked.Load() > f.limit/3)
}

// lockedOut reports whether the run ended in an error that no request avoids.
func lockedOut(r *run.Run) bool {
	return finding.Auth.In(r.Findings) || finding.AppBypassed.In(r.Findings) || finding.QuotaExhausted.In(r.Findings) || finding.ModelNotFound.In(r.Findings)
}

// play makes one run within the budget, and returns nil if it was cut short.
func (f *fixer) play(ctx context.Context, job run.Job) *run.Run {
	if ctx.Err() != nil {
		return nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// Both events come just before a request, which cancelling then prevents.
	r, err := f.runner.Run(ctx, job, func(e run.Event) {
		if (e.Kind == run.Asked || e.Kind == run.Retried) && ctx.Err() == nil && !f.spend() {
			cancel()
		}
	})
	if err != nil || ctx.Err() != nil {
		return nil
	}
	return r
}

// status is what a run counts as in this search.
func (f *fixer) status(r *run.Run) run.Status {
	if r.Status == run.Pass && f.suppresses && finding.FormatSuppressesTools.In(r.Findings) {
		return run.Fail
	}
	return r.Status
}

// add counts a run. A failure outweighs an error, and an error a pass.
func (t *Trial) add(r *run.Run, status run.Status) {
	known := matrix.CountCauses(&t.Tally)
	if t.Tally.Add(r); t.Run == nil || matrix.CountCauses(&t.Tally) > known {
		t.runs = append(t.runs, r)
	}
	if t.Run == nil || t.Status != status && (t.Status == run.Pass || status == run.Fail) {
		t.Status, t.Run = status, r
	}
}
