// Package run defines a [Job], the [Run] that it leads to, and the events on the way.
//
// These types are public through package engine. What only the engine needs of
// them is a function here, not a method.
package run

import (
	"context"
	"encoding/json"
	"time"

	"github.com/schemaplay/schemaplay/engine/internal/column"
	"github.com/schemaplay/schemaplay/engine/internal/finding"
	"github.com/schemaplay/schemaplay/engine/internal/remedy"
	"github.com/schemaplay/schemaplay/engine/internal/scenario"
	"github.com/schemaplay/schemaplay/engine/internal/score"
	"github.com/schemaplay/schemaplay/engine/internal/source"
	"github.com/schemaplay/schemaplay/engine/internal/xslices"
	"github.com/schemaplay/schemaplay/providers"
	"github.com/schemaplay/schemaplay/providers/wire"
)

// A Status is the verdict on a [Run].
type Status string

// The verdicts.
const (
	Pass Status = "pass"
	// Fail means that this schema, strategy and model do not work together.
	Fail Status = "fail"
	// Error means that nothing was learnt: a key, a quota or the network.
	Error Status = "error"
)

// A Run is the transcript of one model on one case, with the verdict on it.
type Run struct {
	// Scenario is what was run.
	Scenario *scenario.Scenario
	// Column is complete: what it left open is filled in from the scenario,
	// and its strategy is the one used, never auto.
	column.Column
	// Case is the name of the scenario's case, or empty where it has none.
	Case string
	// Repeat counts from 1.
	Repeat int
	// Turns holds every model turn in the order asked, those of subagents and
	// scenes too.
	Turns []*Turn
	// App says how the user's app ended. It is nil unless the scenario names an app.
	App *App

	Verdict
}

// A Verdict is what diagnosis makes of a transcript.
type Verdict struct {
	Status Status
	// Schema names the output that was answered, and Value is the answer that
	// was accepted. A run that fails only its expectations has both.
	Schema string
	Value  json.RawMessage
	// Retries counts re-asks, not HTTP retries.
	Retries int
	// Findings start with the root cause of a run that did not pass.
	Findings []finding.Finding
	// Fields scores each leaf of the value. It is nil for a run that is not scored:
	// one with nothing expected, or one that ended in [Error].
	Fields []score.Leaf
	// LangChain says how LangChain's create_agent would have ended on the
	// reply that failed this run. It is empty for any other status.
	LangChain string
}

// A Cue says why a [Turn] was asked for. Sessions store these values.
type Cue string

// The cues.
const (
	CueStart    Cue = "start"     // the run, or a subagent's part in it, begins
	CueResults  Cue = "results"   // tool results go back
	CueRetry    Cue = "retry"     // a bad answer was fed back
	CueFormat   Cue = "format"    // the second phase of the two-phase remedy begins
	CueRoute    Cue = "route"     // a scene takes over
	CueFollowUp Cue = "follow-up" // the user continues the conversation
)

// A Turn is one request to a model, its reply, and the results of its calls.
type Turn struct {
	Cue Cue
	// Agent is the name of the subagent or the route value of the scene that
	// took the turn, and Depth is how many subagents deep it is. Both are zero
	// for the scenario itself.
	Agent    string
	Depth    int
	Model    providers.Info
	Strategy column.Strategy
	// Notes say what was chosen, added or changed before the request went.
	Notes []remedy.Note

	// Exchanges has an entry for each HTTP attempt.
	Exchanges []wire.Exchange
	// Dropped is [providers.Result.Dropped].
	Dropped string
	// Ruling is how the user's class judged the turn's answer, if it was asked.
	Ruling *Ruling
	// Results answer the reply's calls, in their order.
	Results []ToolResult
	// App is the request that the user's app sent, if a proxy changed it on its way.
	App *AppRequest

	// The rest is derived from the fields above, by the loop or by diagnosis.

	// Request and Reply are the last exchange, decoded.
	Request wire.Request
	Reply   wire.Reply
	// Answers are the reply's attempts at the output.
	Answers []Answer
	// findings holds all of the turn's own. A verdict has each only once.
	findings []finding.Finding
}

// SetFindings gives a turn the findings that its events show. With nil, they show the verdict's.
func SetFindings(t *Turn, findings []finding.Finding) { t.findings = findings }

// A Ruling is how the user's class judged an answer.
type Ruling struct {
	// Value is the answer after the class's coercions, or nil if it refused.
	Value json.RawMessage
	// Errors are the reasons for refusing it.
	Errors []RulingError

	// repr and report are the value and the refusal in Python's words, for the
	// langchain client to pass on. They are not stored: the tool result is.
	repr, report string
}

// A RulingError is one complaint in a [Ruling].
type RulingError struct {
	// Path is a JSON Pointer into the answer.
	Path    string
	Message string
}

// A ToolResult is what the model was told about one of its calls.
type ToolResult struct {
	CallID string
	Tool   string
	Text   string
	// Problem is the code of the finding that the call earned while it ran
	// (tool-failed, tool-arguments-invalid), and is empty otherwise.
	Problem string
}

// An Answer is one attempt at the output: an output call, or the reply's text.
type Answer struct {
	// Call counts the reply's calls from 1, and is 0 for the text.
	Call int
	// Schema names the output. It is empty in a scenario that has none.
	Schema string
	// Text is the attempt as the model wrote it.
	Text string
	// Value is what was accepted, after any repair, or nil for a rejection.
	Value json.RawMessage
}

// Duration is the time from the first request to the end of the last reply,
// less the time that the user took over any follow-up.
func (r *Run) Duration() (total time.Duration) {
	var counted time.Time
	for _, t := range r.Turns {
		if len(t.Exchanges) == 0 {
			continue
		}
		if counted.IsZero() || t.Cue == CueFollowUp {
			counted = t.Exchanges[0].Timing.Start
		}
		last := t.LastExchange().Timing
		end := last.Start.Add(last.Total)
		total, counted = total+end.Sub(counted), end
	}
	return total
}

// Tokens sums the provider's counters over all turns.
func (r *Run) Tokens() (input, output int) {
	for _, t := range r.Turns {
		input += t.Reply.InputTokens
		output += t.Reply.OutputTokens
	}
	return input, output
}

// Simulated reports whether the run's model is a simulated one.
func (r *Run) Simulated() bool { return len(r.Turns) > 0 && r.Turns[0].Model.Simulated }

// LastExchange returns the exchange that gave the turn its reply, or a zero one if it has none.
func (t *Turn) LastExchange() wire.Exchange { return xslices.Last(t.Exchanges) }

// AskClass has an output's class judge a value. A class that cannot be asked
// refuses the value, with the reason.
func AskClass(ctx context.Context, env source.Env, o scenario.Output, value json.RawMessage) *Ruling {
	said, err := env.Host(o.Class).Judge(ctx, o.Class.File, o.Class.Name, o.Name(), value)
	if err != nil {
		return &Ruling{Errors: []RulingError{{Message: env.Mask(err.Error())}}}
	}
	ruling := &Ruling{Value: said.Value, repr: env.Mask(said.Repr), report: env.Mask(said.Report)}
	for _, e := range said.Errors {
		ruling.Errors = append(ruling.Errors, RulingError{Path: e.Path, Message: env.Mask(e.Message)})
	}
	return ruling
}

// ClassWords returns the accepted value and the refusal as the class itself
// prints them. Both are empty for a nil or a stored ruling.
func ClassWords(r *Ruling) (repr, report string) {
	if r == nil {
		return "", ""
	}
	return r.repr, r.report
}
