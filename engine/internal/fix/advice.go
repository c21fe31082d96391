package fix

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schemaplay/schemaplay/engine/internal/column"
	"github.com/schemaplay/schemaplay/engine/internal/finding"
	"github.com/schemaplay/schemaplay/engine/internal/plan"
	"github.com/schemaplay/schemaplay/engine/internal/remedy"
	"github.com/schemaplay/schemaplay/engine/internal/run"
	"github.com/schemaplay/schemaplay/engine/internal/scenario"
	"github.com/schemaplay/schemaplay/engine/internal/xslices"
)

// advise says what the passing trial did that the first did not.
func advise(before, after *Trial) []remedy.Advice {
	from, to := before.Column, after.Column
	var advice []remedy.Advice
	if to.Strategy != from.Strategy {
		advice = append(advice, adviseStrategy(firstPlan(after.Run)))
	}
	if *to.Strict != *from.Strict {
		advice = append(advice, remedy.Advice{Topic: "strict", Text: fmt.Sprintf("Send the schema with strict set to %t.", *to.Strict)})
	}
	with := transcript(after.Run)
	with.Repairs = repairsMade(after.runs)
	for _, d := range remedy.All() {
		switch had, has := slices.Contains(from.Remedies, d.Name), slices.Contains(to.Remedies, d.Name); {
		case had && !has:
			advice = append(advice, remedy.Advice{Topic: string(d.Name), Text: fmt.Sprintf("Do without %s.", d.Name)})
		case has && !had:
			advice = append(advice, d.Advise(transcript(before.Run), with)...)
		}
	}
	return advice
}

func adviseStrategy(p *plan.Plan) remedy.Advice {
	a := remedy.Advice{Topic: "strategy"}
	name := cmp.Or(strings.Join(p.OutputNames(), " | "), "Output")
	switch p.Column.Strategy {
	case column.Tool:
		a.Text, a.Snippet = "Offer the schema as a tool. In LangChain:", "response_format=ToolStrategy("+name+")"
	case column.Provider:
		if *p.Column.Strict {
			name += ", strict=True"
		}
		a.Text, a.Snippet = "Send the schema as the provider's native format. In LangChain:", "response_format=ProviderStrategy("+name+")"
	case column.JSON:
		a.Text, a.Snippet = "Turn on JSON mode, validate the reply's text yourself, and add this to the system prompt:", p.SchemaPrompt
	default:
		a.Text = "Send no format and no output tool, validate the reply's text yourself, and add this to the system prompt:"
		a.Snippet = p.SchemaPrompt
	}
	return a
}

func repairsMade(runs []*run.Run) (lines []string) {
	for _, r := range runs {
		for _, f := range xslices.Filter(r.Findings, func(f finding.Finding) bool { return f.Repaired }) {
			lines = xslices.AppendUnique(lines, strings.TrimSpace(f.Code+" "+f.Path)+": "+f.Message)
		}
	}
	return lines
}

// firstPlan returns the plan of a run's first agent.
func firstPlan(r *run.Run) *plan.Plan {
	role := scenario.Resolve(r.Scenario, r.Column)
	return plan.New(role.Agent, role.Column, r.Turns[0].Model)
}

// transcript returns a run as remedies see it.
func transcript(r *run.Run) remedy.Transcript {
	p := firstPlan(r)
	return remedy.Transcript{
		Task: p.Task, Request: p.Asked,
		Repairable: slices.ContainsFunc(r.Findings, func(f finding.Finding) bool { return f.Repairable }),
		Turns: xslices.Map(r.Turns, func(t *run.Turn) remedy.Turn {
			return remedy.Turn{Agent: t.Agent, Strategy: t.Strategy, Notes: t.Notes, Request: t.Request, Reply: t.Reply}
		}),
	}
}
