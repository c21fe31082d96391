package schemas_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/schemaplay/schemaplay/schemas"
)

func TestViolationsGivePathExpectedAndActual(t *testing.T) {
	const pets = `{"anyOf":[{"properties":{"kind":{"const":"cat"},"n":{"maximum":9}}},{"required":["a","b"],` +
		`"properties":{"kind":{"const":"dog"}}}]}`
	for _, c := range []struct{ schema, value, want string }{
		{report, `{"mood":1,"days":0,"town":5}`,
			`/mood: Unexpected member "mood"; expected only town, days, tags. [additionalProperties: false]
			/days: Expected at least 1, got 0. [minimum: 1]
			/town: Expected a string, got the number 5. [type: string]
			/tags: Missing required member "tags"; expected an array. [required: ["town","days","tags"]]`},
		{`{"additionalProperties":{"type":"null"}}`, `{"长 沙/~%":1}`, `/长 沙~1~0%: Expected null, got the number 1. [type: null]`},
		{`{"properties":{"":{"required":["a"]}}}`, `{"":{}}`, `//a: Missing required member "a". [required: ["a"]]`},
		{`{"enum":["low","high"]}`, `"mid"`, `: Expected one of "low", "high", got "mid". [enum: ["low","high"]]`},
		{`{"enum":[]}`, `1`, `: Expected nothing, as the enum is empty, got 1. [not: {}]`},
		{`{"format":"date"}`, `"2026-02-30"`, `: Expected the format "date", got "2026-02-30". [format: date]`},
		{`{"$ref":"http://json-schema.org/draft-04/schema#/definitions/stringArray"}`, `["a"]`, ``},
		{`{"$ref":"http://json-schema.org/draft-04/schema#/properties/title"}`, `1`, `: Expected string, but got number. []`},
		{`{"format":"regex"}`, `"(?!x)"`, ``},
		{`{"pattern":"^(?!x)[\\u4e00-\\u9fa5]{1,2000}$"}`, `"x"`,
			`: Expected a match for the pattern ^(?!x)[\u4e00-\u9fa5]{1,2000}$, got "x". [pattern: ^(?!x)[\u4e00-\u9fa5]{1,2000}$]`},
		{`{"maxLength":1}`, `"长沙"`, `: Expected a length of at most 1, got 2. [maxLength: 1]`},
		{`{"minItems":3,"uniqueItems":true}`, `[1,1.0]`, `: Expected at least 3 items, got 2. [minItems: 3]
			: Expected items that all differ, got equal items at index 0 and 1. [uniqueItems: true]`},
		{`{"contains":{"const":1}}`, `[2]`, `: Expected at least 1 item matching {"const":1}, got 0. [minContains]`},
		{`{"items":[{}],"additionalItems":false}`, `[1,2]`, `: Expected at most 1 item, got 2. [additionalItems: false]`},
		{`{"prefixItems":[{}],"items":{"type":"string"}}`, `[1,2]`, `/1: Expected a string, got the number 2. [type: string]`},
		{`{"minimum":1,"exclusiveMinimum":true}`, `1`, `: Expected more than 1, got 1. [exclusiveMinimum: 1]`},
		{`{"maximum":9007199254740992}`, `9007199254740993`,
			`: Expected at most 9007199254740992, got 9007199254740993. [maximum: 9007199254740992]`},
		{`{"propertyNames":{"maxLength":1}}`, `{"ab":1}`,
			`/ab: As the name of a member, expected a length of at most 1, got 2. [maxLength: 1]`},
		{`{"dependentRequired":{"a":["b"]}}`, `{"a":1}`,
			`/b: Missing required member "b", which must come with "a". [dependentRequired: {"a":["b"]}]`},
		{`{"type":"string","enum":["a"],"nullable":true}`, `null`, ``},
		{`{"type":"string","nullable":true}`, `1`, `: Expected a string or null, got the number 1. [anyOf]`},
		{`{"anyOf":[{"type":"null"},{"type":"integer","maximum":5}]}`, `6`, `: Expected at most 5, got 6. [maximum: 5]`},
		{pets, `{"kind":"dog"}`, `/a: Missing required member "a". [required: ["a","b"]]
			/b: Missing required member "b". [required: ["a","b"]]`},
		{pets, `{"kind":"fox"}`, `/kind: Expected "cat" or "dog", got "fox". [anyOf]`},
		{`{"oneOf":[{},{}]}`, `1`,
			`: Expected a match for exactly one schema of oneOf, got a value that is valid against schemas at indexes 0 and 1. [oneOf]`},
		{`{"if":{"const":1},"then":false}`, `1`, `: Expected nothing here, got the number 1. [then: false]`},
		{`{"type":"integer"}`, `1e1000001`,
			`: The value cannot be checked against the schema: a number is past the limit of 1000 digits. []`},
		{`{}`, "{\n\"a\" 1}", `: Not valid JSON on line 2: invalid character '1' after object key. []`},
	} {
		var lines []string
		for _, p := range mustParse(t, c.schema).Validate([]byte(c.value)) {
			lines = append(lines, fmt.Sprintf("%s: %s [%s]", p.Path, p.Message, p.Rule))
		}
		if got, want := strings.Join(lines, "\n"), strings.ReplaceAll(c.want, "\t", ""); got != want {
			t.Errorf("%s by %s\n got %s\nwant %s", c.value, c.schema, got, want)
		}
	}
}

// expression is a union that the library alone checks in time exponential in a value's depth.
const expression = `{"$ref":"#/$defs/E","$defs":{"E":{"anyOf":[{"type":"integer"},
	{"type":"object","properties":{"op":{"const":"and"},"of":{"$ref":"#/$defs/E"}}},
	{"type":"object","properties":{"op":{"const":"or"},"of":{"$ref":"#/$defs/E"}}},
	{"type":"object","properties":{"op":{"const":"not"},"of":{"$ref":"#/$defs/E"}}}]}}}`

func negated(depth int, leaf string) string {
	return strings.Repeat(`{"op":"not","of":`, depth) + leaf + strings.Repeat("}", depth)
}

func TestDeepUnionsAreCheckedAndRepaired(t *testing.T) {
	j := mustParse(t,
		strings.ReplaceAll(expression, `"type":"object"`, `"type":"object","unevaluatedProperties":false`)).Judge(negated(50, `"1"`))
	if want := "schema-violation" + strings.Repeat("/of", 50); causes(j.Violations) != want || string(j.Repaired) != negated(50, "1") {
		t.Errorf("violations are %v, and the repair %s", j.Violations, j.Repaired)
	}
}

func TestWorkPastALimitIsAViolation(t *testing.T) {
	for want, c := range map[string]struct{ schema, value string }{
		"takes too long": {`{"not":{"pattern":"^(?!b)(a+)+$"}}`, `"` + strings.Repeat("a", 60) + `!"`},
		"too many steps": {strings.ReplaceAll(expression, `"of":{`, `"of":{"unevaluatedProperties":false,`), negated(50, "1")},
	} {
		if problems := mustParse(t, c.schema).Validate([]byte(c.value)); len(problems) != 1 ||
			!strings.Contains(problems[0].Message, want) {
			t.Errorf("got %v, want %q", problems, want)
		}
	}
}

func TestWithDefaultsFillsMissingMembersAtAnyDepth(t *testing.T) {
	s := mustParse(t, `{"properties":{"city":{"default":"北京"},"unit":{"$ref":"#/$defs/Unit"},"wrong":{"type":"string","default":null},
		"stops":{"anyOf":[{"type":"null"},{"type":"array","items":{"properties":{"days":{"default":1}}}}]}},
		"$defs":{"Unit":{"default":"C"}}}`)
	for value, want := range map[string]string{
		`{"stops":[{},{"days":2}]}`: `{"stops":[{"days":1},{"days":2}],"city":"北京","unit":"C"}`,
		`{"unit": null, "city": 1}`: `{"unit": null, "city": 1}`,
		`not JSON`:                  `not JSON`,
	} {
		if got := s.WithDefaults([]byte(value)); string(got) != want {
			t.Errorf("%s becomes %s, want %s", value, got, want)
		}
	}
}

func TestOneSchemaServesManyGoroutines(t *testing.T) {
	s := mustParse(t, expression)
	var wg sync.WaitGroup
	for i := range 8 {
		wg.Go(func() {
			if !s.Judge(string(s.Sample(i))).Valid || s.Validate([]byte(negated(i, "true"))) == nil || len(s.Variants()) != 1 {
				t.Error("a wrong verdict")
			}
		})
	}
	wg.Wait()
}

func TestAListOfViolationsIsBounded(t *testing.T) {
	s, err := schemas.Parse([]byte(`{"items": {"type": "string"}}`))
	if err != nil {
		t.Fatal(err)
	}
	found := s.Validate([]byte("[" + strings.Repeat("1,", 2999) + "1]"))
	if len(found) != 1000 || found[0].Path != "/0" || !strings.HasSuffix(found[999].Message, "2000 more are not listed.") {
		t.Errorf("%d violations, ending with %+v", len(found), found[len(found)-1])
	}
}

func TestManyDynamicRefsToOneAnchorAreFollowed(t *testing.T) {
	refs := strings.Repeat(`{"$dynamicRef": "#n"},`, 2500)
	s, err := schemas.Parse([]byte(`{"$defs": {"n": {"$dynamicAnchor": "n", "type": "string"}}, "prefixItems": [` + refs + `true]}`))
	if err != nil {
		t.Fatal(err)
	}
	if found := s.Validate([]byte(`["a", 1]`)); len(found) != 1 || found[0].Path != "/1" {
		t.Errorf("got %+v", found)
	}
}
