package sessionfile

import (
	"fmt"

	"github.com/schemaplay/schemaplay/engine"
	"github.com/schemaplay/schemaplay/providers/wire"
)

// A Summary describes the first run of a file.
type Summary struct {
	Scenario, Case, Model, Label string
	Strategy                     engine.Strategy
	Status                       engine.Status
	// Cause is the code of the root cause of a run that did not pass.
	Cause string
	// Request is the run's first request.
	Request wire.Request
}

// Summarize describes the first run of a file, without the cost of restoring it.
func Summarize(path string) (Summary, error) {
	f, err := decode(path)
	if err != nil {
		return Summary{}, err
	}
	if len(f.Runs) == 0 {
		return Summary{}, fmt.Errorf("%s: it has no runs", path)
	}
	run := f.Runs[0]
	s := Summary{Scenario: f.Scenarios[run.Scenario].Name, Case: run.Case,
		Model: run.Model, Label: run.Label, Strategy: run.Strategy, Status: run.Status}
	if run.Status != engine.Pass && len(run.Findings) > 0 {
		s.Cause = run.Findings[0].Code
	}
	if len(run.Turns) > 0 {
		f.Runs = []storedRun{{Turns: run.Turns[:1]}}
		_ = f.join()                                                       // as below
		s.Request, _ = run.Turns[0].Exchanges[0].restore().DecodeRequest() // one that is not valid has no prompt to show
	}
	return s, nil
}
