// Package infer works out, from another program's requests alone, what it was
// trying to do: which tools are outputs, why each turn was asked for, and the
// scenario that would send the same. Begin with [Conversations].
package infer

import (
	"slices"

	"github.com/schemaplay/schemaplay/engine"
	"github.com/schemaplay/schemaplay/providers/wire"
)

// newRun makes a diagnosed run of one conversation's turns, which have their
// exchanges, decoded, and their model. It fills in the rest of each.
func newRun(turns []*engine.Turn) *engine.Run {
	for i, turn := range turns[1:] {
		turns[i].Results = results(turns[i].Reply.Calls, turn.Request.Messages)
	}
	c := read(turns)
	for i, turn := range turns {
		turn.Strategy, turn.Notes = c.strategy(), nil
		if i > 0 {
			turn.Cue = c.cue(turns[i-1], turn)
		}
	}
	d := c.draft()
	run := c.diagnose(d)
	if run.Status == engine.Error && turns[len(turns)-1].Reply.Failure == nil && !Open(run) {
		// The engine would ask again, but a bad answer is final until the program does.
		d.MaxRetries = new(c.retries())
		run = c.diagnose(d)
	}
	return run
}

func (c *traffic) diagnose(d draft) *engine.Run {
	s, caveat := c.scenario(d)
	if caveat != "" {
		c.turns[0].Notes = []engine.Note{{Topic: "record", Text: caveat}}
	}
	run := &engine.Run{Scenario: s, Column: s.Complete(s.Columns()[0]), Repeat: 1, Turns: c.turns}
	engine.Diagnose(run)
	return run
}

// Scenario gives one that asks what the run's own agent asked, with tools that
// answer as they did.
func Scenario(run *engine.Run) *engine.Scenario {
	var turns []*engine.Turn
	for _, turn := range run.Turns {
		if turn.Cue == engine.CueRoute {
			break
		}
		if turn.Depth == 0 {
			turns = append(turns, turn)
		}
	}
	c := read(turns)
	s, _ := c.scenario(c.draft())
	return s
}

// Open reports whether the last reply calls a tool that the program is likely
// to run. That includes one that was taken for the output on no other ground
// than that it is unanswered so far.
func Open(run *engine.Run) bool {
	last := run.Turns[len(run.Turns)-1]
	calls, tools := last.Reply.Calls, last.Request.Tools
	if last.Reply.Failure != nil || last.Reply.Stop == wire.StopLength || len(calls) == 0 {
		return false
	}
	if len(last.Answers) == 0 || len(tools) == 0 {
		return true
	}
	called := wire.Tool{Name: calls[0].Name}
	return len(calls) == 1 && !namedAsOutput(called) && last.Request.Choice.Tool == "" && called.Name != tools[len(tools)-1].Name
}

// results finds the answers to calls in the request that followed them: by id,
// or by name and order where the client or the wire keeps no ids. A call that
// was passed over holds its place with a result that has no id.
func results(calls []wire.Call, next []wire.Message) []engine.ToolResult {
	given := slices.DeleteFunc(slices.Clone(sinceReply(next)), func(m wire.Message) bool { return m.Role != wire.ToolResult })
	if len(given) == 0 {
		return nil
	}
	var found []engine.ToolResult
	for _, call := range calls {
		i := slices.IndexFunc(given, func(m wire.Message) bool { return m.CallID == call.ID })
		if i < 0 {
			i = slices.IndexFunc(given, func(m wire.Message) bool {
				return m.Tool == call.Name && !slices.ContainsFunc(calls, func(c wire.Call) bool { return c.ID == m.CallID })
			})
		}
		result := engine.ToolResult{Tool: call.Name}
		if i >= 0 {
			result.CallID, result.Text = call.ID, given[i].Text
			given = slices.Delete(given, i, i+1)
		}
		found = append(found, result)
	}
	return found
}

// sinceReply gives the messages after the model's last.
func sinceReply(messages []wire.Message) []wire.Message {
	for i, m := range slices.Backward(messages) {
		if m.Role == wire.Assistant {
			return messages[i+1:]
		}
	}
	return messages
}

// userSpeaks reports whether a request ends with a user's message.
func userSpeaks(r wire.Request) bool {
	return len(r.Messages) > 0 && r.Messages[len(r.Messages)-1].Role == wire.User
}

// cue says why the program went on after the turn before.
func (c *traffic) cue(before, turn *engine.Turn) engine.Cue {
	calls := before.Reply.Calls
	attempts := slices.DeleteFunc(slices.Clone(calls), func(call wire.Call) bool { return !c.isOutput(call.Name) })
	switch spoke := userSpeaks(turn.Request); {
	case len(attempts) == 1 && spoke && valid(compile(c.tool(attempts[0].Name).Parameters), attempts[0].Arguments):
		return engine.CueFollowUp
	case len(attempts) > 0:
		return engine.CueRetry
	case len(calls) > 0 && !spoke:
		return engine.CueResults
	case before.Request.Format == nil && turn.Request.Format != nil:
		return engine.CueFormat
	case !spoke, len(c.outputs) > 0, c.format != nil && !valid(compile(c.format.Schema), before.Reply.Text):
		return engine.CueRetry
	}
	return engine.CueFollowUp
}
