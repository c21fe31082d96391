package engine

import (
	"cmp"
	"context"
	"net/http"

	"github.com/schemaplay/schemaplay/engine/internal/app"
	"github.com/schemaplay/schemaplay/engine/internal/framework"
	"github.com/schemaplay/schemaplay/engine/internal/infer"
	"github.com/schemaplay/schemaplay/engine/internal/lint"
	"github.com/schemaplay/schemaplay/engine/internal/run"
	"github.com/schemaplay/schemaplay/engine/internal/scenario"
	"github.com/schemaplay/schemaplay/providers"
)

type (
	// An App is the outcome of the user's own program in a [Run].
	App = run.App
	// An AppRequest is what an app asked for in a [Turn] that a proxy changed.
	AppRequest = run.AppRequest
)

// RunOffline runs a scenario's app with one model answering every chat request.
// Any other request is refused, so the proxy sends nothing off the machine.
func (r *Runner) RunOffline(ctx context.Context, job Job, model providers.Model) (*Run, error) {
	if job.Scenario.App() == nil {
		return nil, scenario.Errorf(job.Scenario, "this scenario names no app")
	}
	return app.Runner{Catalog: r.Catalog, Offline: model}.Run(ctx, job, nil)
}

// LintApp is like [Runner.Lint], for the requests that an app sent in a run.
func (r *Runner) LintApp(made *Run, c Column) (*Prediction, error) {
	return lint.Run(r.loop(), made, c)
}

// Infer returns a scenario that asks what a run's requests asked, with tools that
// answer as they did, and names the library that sent them, if that is known.
// The run must have a turn.
func Infer(r *Run) (s *Scenario, library string) {
	if r.App != nil {
		return infer.Scenario(r), r.App.Framework
	}
	return infer.Scenario(r), framework.Detect(r.Turns)
}

// Record returns a proxy for another program's requests to one provider. It
// applies the remedies on the way, and otherwise passes every byte on as it comes.
//
// After each exchange it calls seen, one call at a time, with the index of its
// conversation and a new run of all that conversation so far. open says that the
// program has tool calls to answer.
func (r *Runner) Record(provider string, remedies []Remedy, seen func(index int, run *Run, open bool)) (http.Handler, error) {
	c := scenario.WithDefaults(Column{Remedies: remedies})
	upstream, err := r.Catalog.Upstream(provider)
	if err = cmp.Or(err, scenario.CheckColumn(c)); err != nil {
		return nil, err
	}
	return app.Recorder(upstream, c, seen), nil
}
