package engine

import (
	"github.com/schemaplay/schemaplay/engine/internal/app"
	"github.com/schemaplay/schemaplay/engine/internal/diagnose"
	"github.com/schemaplay/schemaplay/engine/internal/finding"
	"github.com/schemaplay/schemaplay/engine/internal/remedy"
	"github.com/schemaplay/schemaplay/engine/internal/run"
)

type (
	// A Job is one run to make.
	Job = run.Job
	// A Run is the transcript of one model on one case, with the verdict on it.
	Run = run.Run
	// A Verdict is what diagnosis makes of a transcript.
	Verdict = run.Verdict
	// A Status is the verdict on a [Run].
	Status = run.Status
	// A Turn is one request to a model, its reply, and the results of its calls.
	Turn = run.Turn
	// A Cue says why a [Turn] was asked for. Sessions store these values.
	Cue = run.Cue
	// A Note tells the user of one choice or change that was made to a request.
	Note = remedy.Note
	// A Ruling is how the user's class judged an answer.
	Ruling = run.Ruling
	// A RulingError is one complaint in a [Ruling].
	RulingError = run.RulingError
	// A ToolResult is what the model was told about one of its calls.
	ToolResult = run.ToolResult
	// An Answer is one attempt at the output: an output call, or the reply's text.
	Answer = run.Answer
	// A Finding names one thing that went wrong, where, and what to do about it.
	Finding = finding.Finding
	// A Layer says whose fault a [Finding] is.
	Layer = finding.Layer
	// An Event is one step of a run.
	Event = run.Event
	// An EventKind says what an [Event] reports, and so which fields it sets.
	EventKind = run.EventKind
)

// The verdicts.
const (
	Pass = run.Pass
	// Fail means that this schema, strategy and model do not work together.
	Fail = run.Fail
	// Error means that nothing was learnt: a key, a quota or the network.
	Error = run.Error
)

// The cues.
const (
	CueStart    = run.CueStart    // the run, or a subagent's part in it, begins
	CueResults  = run.CueResults  // tool results go back
	CueRetry    = run.CueRetry    // a bad answer was fed back
	CueFormat   = run.CueFormat   // the second phase of [TwoPhase] begins
	CueRoute    = run.CueRoute    // a scene takes over
	CueFollowUp = run.CueFollowUp // the user continues the conversation
)

// The layers.
const (
	LayerRequest  = finding.LayerRequest
	LayerEndpoint = finding.LayerEndpoint
	LayerModel    = finding.LayerModel
)

// The kinds of event, in the order that a turn gives them.
const (
	Noted    = run.Noted    // a choice or a remedy
	Said     = run.Said     // a message to the model that is no tool result
	Asked    = run.Asked    // the request is on its way
	Streamed = run.Streamed // a piece of the reply
	Retried  = run.Retried  // a failed HTTP attempt
	Replied  = run.Replied  // the whole reply, with its findings
	Returned = run.Returned // one tool result
	Ended    = run.Ended    // the finished run; always the last event
)

// Diagnose judges a transcript. From the run's scenario, column and case and the
// stored fields of its turns, it fills in their derived fields and the run's
// [Verdict]. It asks no model and runs no tool. A request or reply that is
// already decoded is kept.
func Diagnose(r *Run) {
	if r.Scenario.App() != nil {
		app.Diagnose(r)
	} else {
		diagnose.Diagnose(r)
	}
}
