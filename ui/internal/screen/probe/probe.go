// Package probe is the screen that shows what models really support.
package probe

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/schemaplay/schemaplay/engine"
	"github.com/schemaplay/schemaplay/ui/internal/launch"
	"github.com/schemaplay/schemaplay/ui/internal/pager"
	"github.com/schemaplay/schemaplay/ui/internal/report"
	"github.com/schemaplay/schemaplay/ui/internal/screen"
	"github.com/schemaplay/schemaplay/ui/internal/screen/pages"
	"github.com/schemaplay/schemaplay/ui/internal/text"
	"github.com/schemaplay/schemaplay/ui/internal/theme"
	"github.com/schemaplay/schemaplay/ui/internal/workspace"
)

// Open finds out what each of the columns' models can do.
func Open(host screen.Host, launcher *launch.Launcher, columns []*workspace.Column) {
	var probe engine.Probe
	for _, c := range columns {
		if !slices.Contains(workspace.Models(probe.Columns), c.Complete.Model) {
			probe.Columns = append(probe.Columns, c.Complete)
		}
	}
	models := workspace.Models(probe.Columns)
	probe.Parallel = launch.Parallel(models)
	launcher.Trust(models, func() {
		title := "Probe " + text.Count(len(models), "model") + "?"
		launcher.ConfirmSpend(title, probe.Requests()*len(models), models, func() { start(host, launcher.Runner(), probe) })
	})
}

func start(host screen.Host, runner *engine.Runner, probe engine.Probe) {
	var cards []engine.Card
	s := pages.Live(host, "Probe", func(width int) []*pager.Page {
		table, evidence := &pager.Page{Title: "cards"}, &pager.Page{Title: "evidence"}
		if len(cards) > 0 {
			table.Lines(cardTables(cards, width)...)
			table.Source = strings.Join(report.CardsMarkdown(cards), "\n")
			evidence.Lines(report.CardEvidence(cards, true, width)...)
		}
		return []*pager.Page{table, evidence}
	})
	probe.Watch = func(latest []engine.Card, done, total int) {
		host.Post(func() {
			cards = latest
			s.Update(theme.Accent.Render(fmt.Sprintf("trial %d of %d", done, total)))
		})
	}
	host.Push(s)
	s.Start(host, func(ctx context.Context) (func(), error) {
		last, err := runner.Probe(ctx, probe)
		return func() {
			cards = last
			s.Update(screen.Ended(err))
		}, err
	})
}

// cardTables splits the cards among as many tables as the width calls for.
func cardTables(cards []engine.Card, width int) []string {
	if table := report.Cards(cards); len(cards) == 1 || report.Fits(table, width) {
		return table
	}
	half := (len(cards) + 1) / 2
	return slices.Concat(cardTables(cards[:half], width), []string{""}, cardTables(cards[half:], width))
}
