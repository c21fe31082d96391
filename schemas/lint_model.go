package schemas

import (
	"fmt"

	"github.com/schemaplay/schemaplay/schemas/modelfacts"
)

func (r *Request) facts() modelfacts.Facts {
	if r.Facts != nil {
		return *r.Facts
	}
	return modelfacts.Lookup(r.Preset, r.Model)
}

// thinks reports whether the model will think about this request.
func (r *Request) thinks() bool {
	asked := r.extra("/reasoning_effort")+r.extra("/reasoning/effort") != "" || r.extra("/enable_thinking") == "true"
	return (r.facts().Thinks || asked) && !thinkingOff(r)
}

// lintFacts lists the parts of the request that this particular model refuses.
func (r *Request) lintFacts() (issues []Issue) {
	facts, thinks := r.facts(), r.thinks()
	for _, rule := range []struct {
		fact               modelfacts.Fact
		uses               condition
		code, what, remedy string
	}{
		{facts.Tools, tools, "tools-rejected", "tools", "Use the json or prompt strategy, with no tools"},
		{facts.ForcedCall, forced, "tool-choice-rejected", "a forced tool choice", "Use the unforced remedy, with instruct"},
		{facts.NativeSchema, native, "native-format-rejected", "a native schema", "Use another strategy"},
		{facts.JSONMode, jsonMode, "native-format-rejected", "JSON mode", "Use another strategy"},
		{facts.Temperature, hasTemperature, "request-rejected", "any temperature but 1", "Leave temperature out"},
		{facts.ThinkingOff, switchesOff, "request-rejected", "the switch that turns thinking off", "Leave it out of extra_body"},
	} {
		if !rule.uses(r) || !rule.fact.IsRefused(thinks) && rule.fact.Is != modelfacts.Disputed {
			continue
		}
		i, verb := Issue{Code: rule.code, Severity: Warning, Remedy: rule.remedy, Source: rule.fact.Source}, "is reported to refuse"
		if rule.fact.Documented {
			i.Severity, verb = Refusal, "refuses"
		} else if rule.fact.Is == modelfacts.Disputed {
			verb = "may refuse"
		}
		if rule.fact.Is == modelfacts.RefusedWhileThinking {
			rule.what, i.Remedy = rule.what+" while it thinks", i.Remedy+", or use the no-thinking remedy"
		}
		i.Message, i.Remedy = fmt.Sprintf("This model %s %s.", verb, rule.what), i.Remedy+"."
		issues = append(issues, i)
	}
	if r.NoThinking && facts.ThinkingOff.Is == modelfacts.Refused && facts.Thinks {
		issues = append(issues, Issue{
			Code: "thinking-stays-on", Severity: Warning, Source: facts.ThinkingOff.Source,
			Message: "This model cannot turn thinking off, so no-thinking can only ask for less.", Remedy: "Leave room for thinking in max_tokens.",
		})
	}
	return issues
}
