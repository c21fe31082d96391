// Package history is the list of past runs.
package history

import (
	"cmp"
	"strings"

	"github.com/schemaplay/schemaplay/engine"
	"github.com/schemaplay/schemaplay/sessions"
	"github.com/schemaplay/schemaplay/ui/internal/picker"
	"github.com/schemaplay/schemaplay/ui/internal/screen"
	"github.com/schemaplay/schemaplay/ui/internal/screen/dialog"
	"github.com/schemaplay/schemaplay/ui/internal/theme"
	"github.com/schemaplay/schemaplay/ui/internal/workspace"
)

// Actions are what can be done with a run of the history.
type Actions struct {
	Open func(path string)
	Save func(*engine.Run)
	// Compare puts a run beside today's columns. origin says when it was made.
	Compare func(run *engine.Run, origin string)
}

// Open lists the runs of a history, which may be nil.
func Open(host screen.Host, h *sessions.History, actions Actions) {
	if h == nil {
		host.Hint("There is no place for a history. Set HOME or XDG_STATE_HOME.")
		return
	}
	host.Hint("Reading the history…")
	host.Go(func() (func(), error) {
		entries, err := h.List()
		return func() { host.Hint(""); show(host, entries, actions) }, err
	})
}

func show(host screen.Host, entries []sessions.Entry, actions Actions) {
	var items []picker.Item
	times := map[string]string{}
	for _, e := range entries {
		style, symbol := theme.Status(e.Status)
		times[e.Path] = e.Time.Local().Format("Jan 02 15:04")
		detail := []string{cmp.Or(e.Cause, string(e.Status)), string(e.Strategy), e.Prompt}
		if e.Cause != "" {
			detail = append(detail, string(e.Status))
		}
		items = append(items, picker.Item{
			Value: e.Path, Mark: style.Render(symbol) + " " + theme.Muted.Render(times[e.Path]) + " ",
			Label:  e.Scenario + " " + cmp.Or(e.Label, e.Model),
			Detail: strings.Join(detail, " · "),
		})
	}
	list := &dialog.List{Title: "History", Picker: picker.New("search by scenario, model, status, cause or prompt", items)}
	if len(items) == 0 {
		list.Picker.Empty = "Nothing has run yet. Every run is kept here: press esc, then r."
	}
	// withRun loads the entry under the cursor, which has one run.
	withRun := func(then func(run *engine.Run, when string)) func() {
		return list.WithItem(func(item picker.Item) {
			host.Go(func() (func(), error) {
				source := workspace.Load(item.Value)
				return func() { then(source.Runs[0], times[item.Value]) }, source.Fault
			})
		})
	}
	list.Choose = func(item picker.Item) { actions.Open(item.Value) }
	list.Extra = []screen.KeyGroup{screen.Group("History",
		screen.Bind("tab", "beside today's", "Put the run beside today's columns, to compare", withRun(func(run *engine.Run, when string) {
			list.Close()
			actions.Compare(run, "of "+when)
		})).Footer(),
		screen.Bind("ctrl+s", "save as fixture", "Save the run as a fixture", withRun(func(run *engine.Run, _ string) {
			actions.Save(run)
		})).Footer(),
	)}
	list.Show(host)
}
