package schemas

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/schemaplay/schemaplay/schemas/document"
	"github.com/schemaplay/schemaplay/schemas/internal/subset"
	"github.com/schemaplay/schemaplay/schemas/modelfacts"
)

// A Request describes a request to a model, for linting.
type Request struct {
	// Preset, Wire and Model are as in a [Target].
	Preset, Wire, Model string
	// Facts are what is known of the model. If nil, they come from the built-in table.
	Facts *modelfacts.Facts
	// Text is the system prompt and the messages, joined in any way.
	Text  string
	Tools []Offer
	// Format is the native format, or JSON mode if it has no schema.
	Format *Offer
	// Forced is set if the model must call a tool.
	Forced bool
	// Prefilled is set if the last message is the assistant's.
	Prefilled   bool
	Stream      bool
	Temperature *float64
	// NoThinking is set if the provider's switch that turns thinking off is sent.
	NoThinking bool
	// Extra is an object of further members of the body.
	Extra json.RawMessage
}

// An Offer is a named schema in a [Request].
type Offer struct {
	Name   string
	Schema json.RawMessage
	Strict bool
}

// Lint lists what the provider will refuse, drop or ignore in the request: in each
// schema and name, in the schemas together, and in combinations of settings. Refusals
// come first.
func (r *Request) Lint() []Issue {
	var issues []Issue
	var used []budgetUse
	lintOffer := func(o Offer, format bool) {
		n, err := document.ParseJSON(o.Schema)
		if err != nil {
			return
		}
		t, d := Target{r.Preset, r.Wire, r.Model, format, o.Strict}, subset.NewDoc(n)
		for _, i := range append(t.lintName(o.Name), t.lint(d)...) {
			i.Schema = o.Name
			issues = append(issues, i)
		}
		used = t.addUse(used, d)
	}
	for _, tool := range r.Tools {
		lintOffer(tool, false)
	}
	if r.Format != nil {
		lintOffer(*r.Format, true)
	}
	for _, s := range used {
		issues = append(issues, s.issues()...)
	}
	return sortIssues(append(r.lintSettings(), issues...))
}

// A budgetUse is how much of a budget a request's schemas use.
type budgetUse struct {
	budget
	ruleSet        ruleSet
	total, largest int
}

func (t Target) addUse(used []budgetUse, d *subset.Doc) []budgetUse {
	for _, s := range t.ruleSets() {
		for _, b := range s.budgets {
			i := slices.IndexFunc(used, func(old budgetUse) bool { return old.measure.Unit == b.measure.Unit })
			if i < 0 {
				i, used = len(used), append(used, budgetUse{budget: b, ruleSet: s})
			}
			n := b.measure.Of(d)
			used[i].total, used[i].largest = used[i].total+n, max(used[i].largest, n)
		}
	}
	return used
}

// issues reports a budget that the schemas exceed only together. A schema that exceeds
// it alone has its own issue.
func (s budgetUse) issues() []Issue {
	if s.total <= s.limit || s.largest > s.limit {
		return nil
	}
	hit := subset.Hit{What: s.measure.Excess(s.total, s.limit) + " in all the schemas of a request"}
	return []Issue{s.ruleSet.issue(on(refuses, s.source), s.measure.Above(s.limit), hit)}
}

// A requestRule describes a kind of request that fails on some presets.
type requestRule struct {
	// presets are separated by spaces, and are empty for any provider.
	presets               string
	holds                 condition
	severity              Severity
	code, message, remedy string
	source                string
}

func (r *Request) lintSettings() []Issue {
	issues := r.lintFacts()
	for _, c := range requestRules() {
		if (c.presets == "" || presets(c.presets)(Target{Preset: r.Preset, Model: r.Model})) && c.holds(r) &&
			!slices.ContainsFunc(issues, func(i Issue) bool { return i.Code == c.code }) {
			issues = append(issues,
				Issue{Code: c.code, Severity: c.severity, Message: c.message + ".", Remedy: c.remedy + ".", Source: c.source})
		}
	}
	return issues
}

// A condition is something that can be true of a request.
type condition func(*Request) bool

func (c condition) and(d condition) condition {
	return func(r *Request) bool { return c(r) && d(r) }
}

func not(c condition) condition { return func(r *Request) bool { return !c(r) } }

var (
	forced         condition = func(r *Request) bool { return r.Forced }
	prefilled      condition = func(r *Request) bool { return r.Prefilled }
	hasTemperature condition = func(r *Request) bool { return r.Temperature != nil && *r.Temperature != 1 }
	aboveOne       condition = func(r *Request) bool { return r.Temperature != nil && *r.Temperature > 1 }
	streamed       condition = func(r *Request) bool { return r.Stream }
	tools          condition = func(r *Request) bool { return len(r.Tools) > 0 }
	anyFormat      condition = func(r *Request) bool { return r.Format != nil }
	native         condition = func(r *Request) bool { return r.Format != nil && r.Format.Schema != nil }
	jsonMode       condition = func(r *Request) bool { return r.Format != nil && r.Format.Schema == nil }
	strictFormat   condition = func(r *Request) bool { return r.Format != nil && r.Format.Strict }
	strictTools    condition = func(r *Request) bool { return moreStrictToolsThan(0)(r) }
	saysJSON       condition = func(r *Request) bool { return strings.Contains(strings.ToLower(r.Text), "json") }

	thinkingOff condition = func(r *Request) bool {
		return r.NoThinking && r.facts().ThinkingOff.Is != modelfacts.Refused || switchesOff(r)
	}
	switchesOff condition = func(r *Request) bool {
		return r.extra("/thinking/type") == "disabled" || r.extra("/enable_thinking") == "false" || r.extra("/reasoning_effort") == "none" ||
			r.extra("/reasoning/effort") == "none" || r.extra("/generationConfig/thinkingConfig/thinkingBudget") == "0"
	}
	onOllama condition = func(r *Request) bool { return r.Preset == "ollama" || r.Wire == "ollama" }
	// From GPT-5.6 on a model reasons unless told not to; GPT-5.4 and 5.5 when told to.
	reasonsOnChat condition = func(r *Request) bool {
		return !thinkingOff(r) && (models("gpt-5.6 gpt-6")(r) || models("gpt-5.4 gpt-5.5")(r) && r.extra("/reasoning_effort") != "")
	}
)

func onWire(name string) condition { return func(r *Request) bool { return r.Wire == name } }

// models holds for a model whose id has one of the parts, which are separated by
// spaces. A $ stands for the end of the id.
func models(parts string) condition {
	return func(r *Request) bool {
		return slices.ContainsFunc(strings.Fields(parts),
			func(part string) bool { return strings.Contains(strings.ToLower(r.Model)+"$", part) })
	}
}

func extra(pointer, value string) condition {
	return func(r *Request) bool { return r.extra(pointer) == value }
}

// extra gives the text of a scalar in the extra body, or "".
func (r *Request) extra(pointer string) string {
	if body, err := document.ParseJSON(r.Extra); err == nil && body.At(pointer) != nil {
		return body.At(pointer).Text
	}
	return ""
}

func moreStrictToolsThan(limit int) condition {
	return func(r *Request) bool {
		return len(slices.DeleteFunc(slices.Clone(r.Tools), func(o Offer) bool { return !o.Strict })) > limit
	}
}

// A nameRule says which names some presets accept: ASCII letters, digits, "_" and "-",
// plus the characters in also.
type nameRule struct {
	presets string
	also    string
	// first, if set, lists the characters other than letters that may begin a name.
	first                  string
	longest, disputedAbove int
	severity               Severity
	source                 string
}

func (t Target) lintName(name string) []Issue {
	i := slices.IndexFunc(nameRules, func(n nameRule) bool { return presets(n.presets)(t) })
	// Only OpenAI's wires carry the name of a format.
	if i < 0 || name == "" || t.Format && !strings.HasPrefix(t.Wire, "openai") {
		return nil
	}
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	n := nameRules[i]
	var fault string
	switch odd := []rune(strings.TrimLeft(name, letters+"0123456789_-"+n.also)); {
	case len(odd) > 0:
		fault = fmt.Sprintf("has %q, which is no ASCII letter, digit, _ or -", odd[0])
	case n.first != "" && !strings.Contains(letters+n.first, name[:1]):
		fault = "does not begin with a letter"
	case len(name) > n.longest:
		fault = fmt.Sprintf("is longer than %d characters", n.longest)
	case n.disputedAbove > 0 && len(name) > n.disputedAbove:
		fault, n.severity = fmt.Sprintf("is longer than %d characters", n.disputedAbove), Warning
	default:
		return nil
	}
	verb := map[Severity]string{Refusal: "will", Warning: "may"}[n.severity]
	return []Issue{{
		Code: "name-rejected", Severity: n.severity, Source: n.source,
		Message: fmt.Sprintf("The name %q %s, and %s be refused.", name, fault, verb),
		Remedy:  "Rename it; an output's name is its title.",
	}}
}
