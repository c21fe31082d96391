package validator

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/schemaplay/schemaplay/schemas/document"
	"github.com/schemaplay/schemaplay/schemas/internal/subschema"
)

// listLength bounds a list of choices, in bytes. A model needs more of one than an excerpt.
const listLength = 600

// expectations holds what a keyword wants, given its value.
var expectations = map[string]string{
	"const": "%s", "format": "the format %s", "multipleOf": "a multiple of %s",
	"minimum": "at least %s", "maximum": "at most %s", "exclusiveMinimum": "more than %s", "exclusiveMaximum": "less than %s",
	"minLength": "a length of at least %s", "maxLength": "a length of at most %s",
	"minItems": "at least %s", "maxItems": "at most %s", "minProperties": "at least %s", "maxProperties": "at most %s",
	"not": "a value that does not match %s",
}

// report adds the violation for one leaf of the library's errors.
func (x *explainer) report(e *jsonschema.ValidationError, p place) {
	r, keyword := x.source(e)
	before := len(x.found)
	switch {
	case r == nil || p.value == nil:
	case keyword == "":
		x.reportForbidden(e, p)
	case keyword == "required":
		x.reportMissing(r, p, r.Limits.Required, quoteRule(r, keyword), "")
	case keyword == "dependentRequired" || keyword == "dependencies":
		x.reportDependencies(r, keyword, p)
	default:
		if expected, actual := contrast(r, keyword, p.value, e.Message); expected != "" {
			x.add(p, quoteRule(r, keyword), "expected "+expected+", got "+actual)
		}
	}
	if len(x.found) == before {
		x.add(p, keyword, Clip(e.Message)) // From a meta-schema, whose rules are the library's own.
	}
}

// contrast says what a keyword expects, and what there is instead.
func contrast(r *Rule, keyword string, v *document.Node, message string) (expected, actual string) {
	if form, ok := expectations[keyword]; ok {
		expected = fmt.Sprintf(form, Excerpt(r.Node.Get(keyword)))
	}
	actual = Excerpt(v)
	switch keyword {
	case "type", "enum":
		return strings.Join(choices(r, keyword), " or "), describe(v, keyword == "type")
	case "pattern":
		expected = "a match for the pattern " + Clip(r.Pattern.Source)
	case "minLength", "maxLength":
		actual = strconv.Itoa(utf8.RuneCountInString(v.Text))
	case "minItems", "maxItems":
		return counted(expected, "item"), strconv.Itoa(len(v.Items))
	case "minProperties", "maxProperties":
		return counted(expected, "member"), strconv.Itoa(len(v.Members))
	case "uniqueItems":
		return "items that all differ", strings.Replace(strings.TrimSuffix(message, " are equal"), "items", "equal items", 1)
	case "minContains", "maxContains":
		bound := "at least " + strconv.Itoa(r.Limits.MinContains)
		if keyword == "maxContains" {
			bound = "at most " + strconv.Itoa(r.Limits.MaxContains)
		}
		return counted(bound, "item") + " matching " + Excerpt(r.Node.Get("contains")), message[strings.LastIndex(message, " ")+1:]
	case "oneOf":
		return "a match for exactly one schema of oneOf", "a value that is " + message
	case "not":
		if r.Node.Get("enum") != nil && len(r.Limits.Enum) == 0 {
			expected = "nothing, as the enum is empty"
		}
	}
	return expected, actual
}

func counted(amount, noun string) string {
	if strings.HasSuffix(amount, " 1") {
		return amount + " " + noun
	}
	return amount + " " + noun + "s"
}

// choices lists what the type, const or enum of r allows.
func choices(r *Rule, keyword string) (allowed []string) {
	switch v := r.Node.Get(keyword); {
	case keyword == "type":
		for _, name := range r.Limits.Types {
			allowed = append(allowed, subschema.Article(name))
		}
	case keyword == "const":
		allowed = []string{Excerpt(v)}
	case len(v.Items) == 1:
		allowed = []string{Excerpt(v.Items[0])}
	default:
		allowed = []string{"one of " + list(len(v.Items), func(i int) string { return Excerpt(v.Items[i]) })}
	}
	return allowed
}

func list(count int, item func(int) string) string {
	var b strings.Builder
	for i := range count {
		if b.Len() > listLength {
			return fmt.Sprintf("%sand %d more", b.String(), count-i)
		}
		b.WriteString(item(i) + ", ")
	}
	return strings.TrimSuffix(b.String(), ", ")
}

// reportChoice reports a union whose branches all fail on the type or value of the
// same member. It returns false if e is not such a union.
func (x *explainer) reportChoice(e *jsonschema.ValidationError, base place) bool {
	var allowed []string
	var at place
	typed := true
	for i, branch := range e.Causes {
		mismatch, p := x.mismatch(branch, base)
		if mismatch == nil || p.value == nil || i > 0 && p.path != at.path {
			return false
		}
		r, keyword := x.source(mismatch)
		if keyword == "type" && r.Node.Get("enum") != nil && len(r.Limits.Enum) > 0 {
			keyword = "enum"
		}
		at, typed = p, typed && keyword == "type"
		for _, choice := range choices(r, keyword) {
			if len(allowed) < 50 && !slices.Contains(allowed, choice) {
				allowed = append(allowed, choice)
			}
		}
	}
	if at.path != x.locate(base, e.InstanceLocation).path && (typed || len(allowed) == 1) {
		return false // The branches agree, so the nearest one has more to tell.
	}
	r, keyword := x.source(e)
	x.add(at, quoteRule(r, keyword), "expected "+strings.Join(allowed, " or ")+", got "+describe(at.value, typed))
	return true
}

// mismatch returns the wrong type or constant that rules a branch out, or nil.
func (x *explainer) mismatch(e *jsonschema.ValidationError, base place) (*jsonschema.ValidationError, place) {
	for !leaf(e) {
		if e.Message == markRestart {
			base = x.locate(base, e.InstanceLocation)
		}
		i := slices.IndexFunc(e.Causes, func(cause *jsonschema.ValidationError) bool {
			return len(e.Causes) == 1 || x.score(cause).wrongTag <= 1
		})
		if i < 0 || failedUnion(e) || e.Message == markName {
			return nil, base
		}
		e = e.Causes[i]
	}
	if _, keyword := x.source(e); keyword != "type" && keyword != "const" && keyword != "enum" {
		return nil, base
	}
	return e, x.locate(base, e.InstanceLocation)
}

// reportForbidden reports a value that a false schema forbids, by the keyword that
// holds that schema.
func (x *explainer) reportForbidden(e *jsonschema.ValidationError, p place) {
	holder, keyword := x.holder(e.AbsoluteKeywordLocation)
	switch keyword {
	case "additionalProperties", "unevaluatedProperties":
		message := fmt.Sprintf("unexpected member %s", Excerpt(document.NewString(lastKey(p.path))))
		if keyword == "additionalProperties" && len(holder.Properties) > 0 && holder.Patterns == nil {
			message += "; expected only " + list(len(holder.Properties), func(i int) string { return holder.Properties[i].Name })
		}
		x.add(p, keyword+": false", message)
	case "additionalItems":
		x.add(p, keyword+": false",
			fmt.Sprintf("expected %s, got %d", counted("at most "+strconv.Itoa(len(holder.Prefix)), "item"), len(p.value.Items)))
	default:
		x.add(p, strings.TrimPrefix(keyword+": false", ": "), "expected nothing here, got "+describe(p.value, true))
	}
}

func (x *explainer) reportMissing(r *Rule, p place, names []string, rule, because string) {
	for i, name := range names {
		missing := x.member(p, name)
		if missing.value != nil {
			continue
		}
		message := "missing required member " + Excerpt(document.NewString(name)) + because
		if expected := outline(r.Property(name)); expected != "" {
			message += "; expected " + expected
		}
		missing.rank[len(missing.rank)-1] += i
		x.add(missing, rule, message)
	}
}

func (x *explainer) reportDependencies(r *Rule, keyword string, p place) {
	for _, m := range members(r.Node, keyword) {
		var names []string
		for _, name := range m.Value.Items {
			names = append(names, name.Text)
		}
		if x.member(p, m.Key).value != nil {
			x.reportMissing(r, p, names, quoteRule(r, keyword), fmt.Sprintf(", which must come with %q", m.Key))
		}
	}
}

// outline says in a few words what r allows, or "".
func outline(r *Rule) string {
	for part := range r.Conjuncts() {
		for _, keyword := range []string{"const", "enum", "type"} {
			if part.Node.Get(keyword) != nil {
				return strings.Join(choices(part, keyword), " or ")
			}
		}
	}
	return ""
}

// quoteRule gives a keyword with its value, unless that is made of subschemas.
func quoteRule(r *Rule, keyword string) string {
	switch {
	case r == nil || keyword == "anyOf" || keyword == "oneOf" || r.Node.Get(keyword) == nil && keyword != "pattern":
		return keyword
	case keyword == "pattern":
		return "pattern: " + Clip(r.Pattern.Source)
	case r.Node.Get(keyword).Kind == document.String && keyword != "const":
		return keyword + ": " + Clip(r.Node.Get(keyword).Text)
	}
	return keyword + ": " + Excerpt(r.Node.Get(keyword))
}

func describe(v *document.Node, typed bool) string {
	if !typed || v.Kind == document.Null {
		return Excerpt(v)
	}
	return "the " + v.Kind.String() + " " + Excerpt(v)
}
