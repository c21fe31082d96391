package columns

import (
	"strings"

	"github.com/schemaplay/schemaplay/engine"
	"github.com/schemaplay/schemaplay/providers"
	"github.com/schemaplay/schemaplay/schemas/document"
	"github.com/schemaplay/schemaplay/ui/internal/report"
	"github.com/schemaplay/schemaplay/ui/internal/scenarioedit"
	"github.com/schemaplay/schemaplay/ui/internal/screen"
	"github.com/schemaplay/schemaplay/ui/internal/text"
	"github.com/schemaplay/schemaplay/ui/internal/theme"
	"github.com/schemaplay/schemaplay/ui/internal/transcript"
	"github.com/schemaplay/schemaplay/ui/internal/workspace"
)

// Preview shows what a column that has not run would ask, and what is known to stand in its way.
func Preview(w *workspace.Workspace, catalog *providers.Catalog, c *workspace.Column) *transcript.Transcript {
	log := new(transcript.Transcript)
	draft, doc := w.Draft(), w.Resolved()
	if draft == nil {
		return log
	}
	say := func(role, content string) {
		if content != "" {
			log.Add(engine.Event{Kind: engine.Said, Name: role, Text: content})
		}
	}
	say("system", draft.Text(scenarioedit.System, w.Case()))
	for _, m := range entries(doc.Get("messages")) {
		say(textOf(m, "role"), textOf(m, "content"))
	}
	say("user", draft.Text(scenarioedit.Prompt, w.Case()))

	list := func(label string, names []string) {
		if len(names) > 0 {
			log.Remark(label, theme.Accent.Render(text.Line(strings.Join(names, ", "))))
		}
	}
	if app := draft.App(); app != nil {
		list("app", []string{strings.Join(app, " ")})
	}
	list("tools", namesOf(doc.Get("tools")))
	list("agents", namesOf(doc.Get("subagents")))
	if outputs := workspace.OutputNames(draft.Scenario); len(outputs) > 0 {
		list("schema", outputs)
	} else {
		list("schema", namesOf(doc.Get("schema"))) // code that has not been imported
	}
	log.Remark("", prospects(c, catalog)...)
	return log
}

// prospects says what lint expects, and what to press.
func prospects(c *workspace.Column, catalog *providers.Catalog) []string {
	const most = 3
	if c.Fault != nil {
		return CannotRun(c.Fault)
	}
	lines := []string{""}
	for _, issue := range c.Issues[:min(len(c.Issues), most)] {
		lines = append(lines, report.IssueLine(issue))
	}
	if len(c.Issues) > 0 {
		lines = append(lines, screen.Press("L", "for lint's whole report."), "")
	}
	for _, p := range catalog.Providers() {
		if !p.Ready && strings.HasPrefix(c.Settings.Model, p.Name+":") && !p.HasKey {
			return append(lines, theme.Warn.Render(theme.Bang)+" "+text.Line(p.Needs)+". A saved .env is read at once.")
		}
	}
	return append(lines, screen.Press("r", "to run."))
}

// entries are the items of a list, for which one item may stand.
func entries(n *document.Node) []*document.Node {
	switch {
	case n == nil || n.Kind == document.Null:
		return nil
	case n.Kind == document.Array:
		return n.Items
	}
	return []*document.Node{n}
}

func textOf(n *document.Node, key string) string {
	if value := n.Get(key); value != nil {
		return value.Text
	}
	return ""
}

func namesOf(list *document.Node) (names []string) {
	for _, entry := range entries(list) {
		name := textOf(entry, "name")
		if name == "" {
			name = entry.Text + textOf(entry, "python")
		}
		names = append(names, name)
	}
	return names
}
