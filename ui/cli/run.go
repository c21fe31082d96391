package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"github.com/schemaplay/schemaplay/engine"
	"github.com/schemaplay/schemaplay/sessions"
	"github.com/schemaplay/schemaplay/ui/internal/report"
	"github.com/schemaplay/schemaplay/ui/internal/text"
)

// gcPercent replaces the default GOGC during a run. The live heap is so small that
// at 100 the collector would take a sixth of the CPU time.
const gcPercent = 400

type runFlags struct {
	*scenarioFlags
	cases         []string
	repeats, jobs int
	minPass       rate
	json, verbose bool
	junit, save   string
}

func (inv *invocation) runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run [SCENARIO] [-- COMMAND]",
		Short: "Run a scenario or your own app on models, and name the cause of each failure",
		Long: `Run every model under every strategy on every case, as often as -n says.

One run prints its transcript and findings. Several print a grid, and each
distinct failure once. Flags override the scenario, and -m, -s, --remedy and
--case can be repeated. Ctrl-C reports and saves the runs that have finished.`,
		Example: `  schemaplay run weather
  schemaplay run -m minimax:MiniMax-M2.7 -m openai:gpt-5.5 -- python agent.py
  schemaplay run weather -m sim:skips-output-tool --remedy instruct
  schemaplay run weather -m sim:flaky -s tool,provider -n 20
  schemaplay run --schema order.json -p "Two teas, please" -m ollama:qwen3:8b
  schemaplay run agent.yaml -n 20 --min-pass 90% --junit report.xml`,
		Args: argsOrApp(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			args, f.app = splitApp(cmd, args)
			return inv.run(cmd.Context(), f, args)
		},
	}
	f.scenarioFlags = inv.addScenarioFlags(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.cases, "case", nil, "run only the case of this `name`")
	flags.IntVarP(&f.repeats, "repeats", "n", 1, "runs of each case")
	flags.IntVarP(&f.jobs, "jobs", "j", engine.DefaultParallel, "runs under way at each provider")
	flags.Var(&f.minPass, "min-pass", "succeed if every row passes at this rate, as in 0.9 or 90%")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "print every run's transcript")
	flags.BoolVar(&f.json, "json", false, "print the runs and their summary as JSON")
	flags.StringVar(&f.junit, "junit", "", "write a JUnit report to this `file`")
	flags.StringVar(&f.save, "save", "", "write the runs to this session `file`")
	completeFlag(cmd, "case", completeCases)
	return cmd
}

func (inv *invocation) run(ctx context.Context, f runFlags, args []string) error {
	if err := errors.Join(atLeast("-n", f.repeats, 1), atLeast("-j", f.jobs, 1)); err != nil {
		return err
	}
	if f.save != "" {
		if err := sessions.CanSave(f.save); err != nil {
			return err
		}
	}
	scenario, columns, err := inv.load(ctx, f.scenarioFlags, args)
	if err != nil {
		return err
	}
	m := engine.Matrix{Scenario: scenario, Columns: columns, Cases: f.cases, Repeats: f.repeats, Parallel: f.jobs}
	r := &runReport{invocation: inv, runFlags: f, size: m.Size(), tallies: make([]engine.Tally, len(columns))}
	r.progress = inv.startProgress(r.size)
	m.Finished = func(_ int, run *engine.Run) { r.progress.count(run.Status) }
	m.InOrder = r.add

	if f.save == "" && os.Getenv("GOGC") == "" { // --save keeps every run, and its heap is large enough already
		defer debug.SetGCPercent(debug.SetGCPercent(gcPercent))
	}
	err = inv.cachedRunner.RunMatrix(ctx, m)
	r.progress.stop()
	interrupted := err != nil && errors.Is(err, ctx.Err())
	if err != nil && !interrupted {
		return err
	}

	// The report comes first, so that a file that cannot be written loses nothing.
	r.finish(interrupted)
	if interrupted {
		inv.logf("Interrupted after %d of %s.", r.done, text.Count(r.size, "run"))
	}
	if err := r.writeFiles(scenario.Name()); err != nil {
		return err
	}
	return r.verdict(interrupted)
}

// A runReport receives a matrix's runs in order. It keeps them only for --save.
type runReport struct {
	*invocation
	runFlags
	progress *progress

	size, done int
	tallies    []engine.Tally
	cases      []junitCase
	kept       []*engine.Run
}

func (r *runReport) add(column int, run *engine.Run) {
	r.tallies[column].Add(run)
	switch {
	case r.json:
		if r.width > 0 {
			r.progress.stop() // it would draw over the line that the JSON leaves open
		}
		r.printRunJSON(run)
	case r.verbose, r.size == 1:
		r.progress.suspend(func() {
			if r.done > 0 {
				r.print("")
			}
			r.print(report.Transcript(run, r.width)...)
		})
	}
	if r.junit != "" {
		r.cases = append(r.cases, junitCaseOf(run))
	}
	if r.save != "" {
		r.kept = append(r.kept, run)
	}
	r.done++
}

// rows returns the tallies that have runs.
func (r *runReport) rows() []*engine.Tally {
	var rows []*engine.Tally
	for i := range r.tallies {
		if r.tallies[i].Runs > 0 {
			rows = append(rows, &r.tallies[i])
		}
	}
	return rows
}

func (r *runReport) finish(interrupted bool) {
	switch {
	case r.json:
		r.printSummaryJSON(interrupted)
	case r.size > 1 && r.done > 0:
		if r.verbose {
			r.print("")
		}
		r.print(report.Grid(r.rows(), r.cachedCatalog, r.width)...)
	}
}

func (r *runReport) writeFiles(name string) error {
	var errs []error
	if r.junit != "" {
		errs = append(errs, writeJUnit(r.junit, name, r.cases))
	}
	if len(r.kept) > 0 {
		err := (&sessions.Session{Runs: r.kept}).Save(r.save, r.cachedCatalog)
		if errs = append(errs, err); err == nil {
			r.logf("Saved %s to %s.", text.Count(r.done, "run"), r.save)
		}
	}
	return errors.Join(errs...)
}

// verdict compares each row's pass rate with --min-pass, which defaults to 100%. Runs
// in error are left out of the rate, and count only if they could have brought it below that.
func (r *runReport) verdict(interrupted bool) error {
	least, given := 1.0, r.flags.Changed("min-pass")
	if given {
		least = float64(r.minPass)
	}
	failed, errored := false, interrupted
	for _, t := range r.rows() {
		if t.Judged() > 0 && t.Rate() < least {
			if failed = true; given {
				r.logf("%s passed %d of %d, below --min-pass %s.", report.Row(t.Column), t.Passed, t.Judged(), r.minPass.String())
			}
		}
		errored = errored || t.Judged() == 0 || float64(t.Passed)/float64(t.Runs) < least
	}
	return exitFor(failed, errored)
}

func junitCaseOf(run *engine.Run) junitCase {
	c := junitCase{Class: run.Scenario.Name(), Name: report.Title(run), Status: run.Status, Duration: run.Duration()}
	if run.Repeat == 1 {
		c.Name += " · run 1"
	}
	if run.Status != engine.Pass && len(run.Findings) > 0 {
		c.Code, c.Message = run.Findings[0].Code, run.Findings[0].Message
		c.Details = ansi.Strip(strings.Join(report.Findings(run.Findings, run.Status, 0), "\n"))
	}
	return c
}

// A rate is a flag value from 0 to 1, written as 0.9 or 90%.
type rate float64

func (r *rate) Set(s string) error {
	number, percent := strings.CutSuffix(s, "%")
	if percent {
		number += "e-2" // dividing would round twice
	}
	share, err := strconv.ParseFloat(number, 64)
	if inRange := share >= 0 && share <= 1; err != nil || !inRange {
		return errors.New("give a share from 0 to 1, such as 0.9, or a percentage, such as 90%")
	}
	*r = rate(share)
	return nil
}

func (r *rate) String() string {
	if *r == 0 {
		return "0" // so that --help shows no default
	}
	return fmt.Sprintf("%.4g%%", float64(*r)*100)
}

func (*rate) Type() string { return "rate" }
