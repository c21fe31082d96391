package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/schemaplay/schemaplay/engine"
	"github.com/schemaplay/schemaplay/ui/internal/text"
	"github.com/schemaplay/schemaplay/ui/internal/theme"
)

// Transcript draws a whole run: what was said, the verdict, and then the value
// or the findings.
func Transcript(run *engine.Run, width int) []string {
	t := &transcript{width: width}
	t.lines = append(Hang("", theme.Strong.Render(Title(run)), width), "")
	for _, e := range run.Events() {
		t.event(e)
	}

	style, symbol := theme.Status(run.Status)
	in, out := run.Tokens()
	facts := []string{text.Count(len(run.Turns), "turn"), text.Count(in+out, "token"), Duration(run.Duration())}
	if run.App != nil {
		facts = slices.Insert(facts, 0, strings.TrimSpace(fmt.Sprintf("%s app exited %d", text.Line(run.App.Framework), run.App.Exit)))
	}
	if run.Retries > 0 {
		facts = slices.Insert(facts, 1, text.Count(run.Retries, "retry"))
	}
	lines := t.lines
	lines = append(lines, "", style.Bold(true).Render(symbol+" "+string(run.Status))+"  "+theme.Muted.Render(strings.Join(facts, " · ")))
	var value bytes.Buffer
	if run.Schema != "" && json.Indent(&value, run.Value, "", "  ") == nil {
		lines = append(lines, Hang("  ", text.Clean(run.Schema+" "+value.String()), width)...)
	}
	if len(run.Findings) > 0 {
		lines = append(append(lines, ""), Findings(run.Findings, run.Status, width)...)
	}
	if run.LangChain != "" {
		lines = append(append(lines, ""), Hang("", text.Clean(run.LangChain), width)...)
	}
	return lines
}

type transcript struct {
	width int
	lines []string

	depth  int
	number string // the turn's, until a line has shown it
}

// add draws one entry: a turn's number, what kind it is, and its clean text.
func (t *transcript) add(kind, body string) {
	label := strings.Repeat("     │ ", t.depth) + fmt.Sprintf("%2s %-6s ", t.number, kind)
	lines := Hang(theme.Muted.Render(label), strings.TrimRight(body, "\n"), t.width)
	if rail := strings.Repeat("     │ ", t.depth); rail != "" {
		for i := 1; i < len(lines); i++ {
			lines[i] = theme.Muted.Render(rail) + strings.TrimPrefix(lines[i], text.Spaces(text.Width(rail)))
		}
	}
	t.lines, t.number = append(t.lines, lines...), ""
}

func (t *transcript) event(e engine.Event) {
	if e.Depth > t.depth {
		t.depth = e.Depth
		t.add("agent", theme.Accent.Render(text.Line(e.Agent)))
	}
	t.depth = e.Depth
	said := text.Clean(e.Text)
	if e.Retry > 0 {
		said = theme.Warn.Render(fmt.Sprintf("retry %d:", e.Retry)) + " " + said
	}
	switch e.Kind {
	case engine.Noted:
		t.add("note", theme.Accent.Render(text.Line(e.Name)+":")+" "+said)
	case engine.Said:
		t.add(strings.Replace(e.Name, "assistant", "model", 1), said)
	case engine.Asked:
		t.number = fmt.Sprint(e.Turn)
	case engine.Retried:
		t.add("http", said+" "+theme.Warn.Render("(tried again)"))
	case engine.Replied:
		t.reply(e.Record)
		t.mark(e.Findings)
	case engine.Returned:
		t.add("     ←", said)
		t.mark(e.Findings)
	}
}

func (t *transcript) reply(turn *engine.Turn) {
	reply := turn.Reply
	if strings.TrimSpace(reply.Reasoning) != "" {
		t.add("think", text.Clean(strings.TrimSpace(reply.Reasoning)))
	}
	if strings.TrimSpace(reply.Text) != "" {
		t.add("text", text.Clean(reply.Text))
	}
	for i, call := range reply.Calls {
		kind := "call"
		if slices.ContainsFunc(turn.Answers, func(a engine.Answer) bool { return a.Call == i+1 }) {
			kind = "output"
		}
		t.add(kind, theme.Accent.Render(text.Line(call.Name))+" "+text.Clean(call.Arguments))
	}
	if reply.Failure != nil {
		t.add("error", text.Clean(reply.Failure.Message))
	} else if t.number != "" {
		t.add("text", theme.Muted.Render("(nothing)"))
	}
}

// mark names findings where they arose. They are told in full at the end.
func (t *transcript) mark(findings []engine.Finding) {
	for _, f := range findings {
		if !f.Companion {
			style, symbol := findingStyle(f, engine.Fail)
			t.add("", style.Render(text.Line(symbol+" "+f.Code+" "+f.Path)))
		}
	}
}
