package transcript

import (
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"github.com/schemaplay/schemaplay/engine"
	"github.com/schemaplay/schemaplay/ui/internal/text"
	"github.com/schemaplay/schemaplay/ui/internal/theme"
)

// look gives a finding its style and symbol.
func look(f engine.Finding) (lipgloss.Style, string) {
	switch {
	case f.Repaired:
		return theme.Warn, "repaired"
	case f.Note:
		return theme.Warn, theme.Bang
	}
	return theme.Bad, theme.Cross
}

// placed is a finding's message, after its path if it does not name that.
func placed(f engine.Finding) string {
	if strings.Contains(f.Message, f.Path) {
		return f.Message
	}
	return f.Path + ": " + f.Message
}

func (t *Transcript) see(f engine.Finding) {
	if t.shown == nil {
		t.shown = map[engine.Finding]bool{}
	}
	t.shown[identity(f)] = true
}

// identity is what a finding keeps between its turn and the verdict.
func identity(f engine.Finding) engine.Finding {
	return engine.Finding{Code: f.Code, Turn: f.Turn, Call: f.Call, Path: f.Path, Message: f.Message}
}

// findingRows draws the findings that have not been shown yet.
func (t *Transcript) findingRows(findings []engine.Finding) []row {
	var rows []row
	for _, f := range findings {
		if !t.shown[identity(f)] {
			t.see(f)
			rows = append(rows, findingRows(f)...)
		}
	}
	return rows
}

func findingRows(f engine.Finding) []row {
	style, symbol := look(f)
	if f.Companion {
		// An app's traceback would push the cause off a small screen.
		message, _, isLong := strings.Cut(placed(f), "\n")
		if isLong {
			message += " …"
		}
		return append([]row{{lead: style.Render("+ "), text: style.Render(text.Line(f.Code))}}, led("  ", message, theme.Muted)...)
	}
	heading := row{text: style.Bold(true).Render(symbol + " " + text.Line(f.Code))}
	return append([]row{heading}, led("  ", placed(f), theme.Plain)...)
}

// ended closes the transcript with the verdict. The findings of the turn that
// decided a bad one move here, to stand beside their remedy.
func (t *Transcript) ended(run *engine.Run) {
	t.records = run.Turns
	if run.Status == engine.Pass || len(run.Findings) == 0 {
		style, symbol := theme.Status(run.Status)
		rows := append(t.findingRows(run.Findings), row{}, row{text: style.Bold(true).Render(symbol + " " + string(run.Status))})
		t.put(replySection, 0, &block{flush: true, rows: rows})
		return
	}
	cause := run.Findings[0]
	if loose := t.loose[cause.Turn]; loose != nil {
		*loose = block{}
	}
	rows := []row{{}}
	for _, f := range run.Findings {
		if f.Turn == cause.Turn || !t.shown[identity(f)] {
			rows = append(rows, findingRows(f)...)
		}
	}
	// The evidence of any other cause is the reply above.
	n := len(run.Turns)
	if (n > 0 && run.Turns[n-1].Reply.Failure != nil || strings.HasPrefix(cause.Code, "app-")) &&
		!strings.Contains(cause.Message, cause.Evidence) {
		rows = slices.Insert(rows, 1+len(findingRows(cause)), led("  ", text.Head(cause.Evidence, 400), theme.Muted)...)
	}
	if run.LangChain != "" {
		rows = append(rows, led(theme.Muted.Render("· "), run.LangChain, theme.Muted)...)
	}
	if cause.Remedy != "" {
		rows = append(rows, led(theme.Accent.Render("→ "), cause.Remedy, theme.Accent)...)
	}
	if run.Status == engine.Fail {
		rows[len(rows)-1].text += t.AfterRemedy
	}
	t.put(replySection, 0, &block{flush: true, rows: rows})
}
