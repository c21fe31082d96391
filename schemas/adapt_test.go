package schemas_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/schemaplay/schemaplay/schemas"
	"github.com/schemaplay/schemaplay/schemas/internal/arbitrary"
)

func allTargets() []schemas.Target {
	var targets []schemas.Target
	for _, preset := range []string{"", "openai", "azure", "anthropic", "gemini", "xai", "deepseek", "kimi", "groq", "ollama", "llamacpp",
		"vllm"} {
		for _, format := range []bool{false, true} {
			targets = append(targets, schemas.Target{Preset: preset, Format: format},
				schemas.Target{Preset: preset, Format: format, Strict: true})
		}
	}
	return targets
}

func adapt(t *testing.T, schema string, target schemas.Target) (*schemas.Adapted, error) {
	t.Helper()
	return mustParse(t, schema).Adapt(target)
}

func TestAdaptKeepsNullableBesideATypeAndAUnion(t *testing.T) {
	adapted, err := adapt(t, holding(`{"type":"string","nullable":true,"anyOf":[{"format":"date"},{"format":"time"}]}`), openAIStrict)
	if err != nil {
		t.Fatal(err)
	}
	if sent := mustParse(t, string(adapted.Schema)); !sent.Judge(`{"a":null}`).Valid || sent.Judge(`{"a":1}`).Valid {
		t.Errorf("got %s", adapted.Schema)
	}
}

func TestAdapt(t *testing.T) {
	const text, entry = `{"type":"string"}`, `{"type":"object","properties":{"key":{"type":"string"},"value":{"type":"integer"}},` +
		`"required":["key","value"],"additionalProperties":false}`
	for _, c := range []struct {
		name             string
		target           schemas.Target
		schema, want     string
		change           string
		answer, restored string
	}{
		{
			"nothing to do", openAIStrict, holding(text), holding(text), "", `{ "a": "x" }`, `{ "a": "x" }`,
		}, {
			"optional becomes nullable", openAIStrict,
			`{"type":"object","properties":{"a":{"type":"string"}}}`,
			`{"type":"object","properties":{"a":{"type":["string","null"]}},"additionalProperties":false,"required":["a"]}`,
			"/properties/a: made it required, with null for absent", `{"a":null}`, `{}`,
		}, {
			"a null that was allowed stays", openAIStrict,
			`{"type":"object","properties":{"a":{"anyOf":[{"type":"string"},{"type":"null"}],"default":null}}}`,
			`{"type":"object","properties":{"a":{"anyOf":[{"type":"string"},{"type":"null"}]}},"additionalProperties":false,` +
				`"required":["a"]}`,
			"(root): closed the object", `{"a":null}`, `{"a":null}`,
		}, {
			"a list is wrapped", anthropicTool, `{"title":"L","type":"array"}`,
			`{"title":"L","type":"object","properties":{"value":{"type":"array"}},"required":["value"],"additionalProperties":false}`,
			"(root): wrapped the root in an object, as its property value", `{"value":[9007199254740993]}`, `[9007199254740993]`,
		}, {
			"a bound goes into the description", anthropicFormat,
			holding(`{"type":"integer","description":"天数","minimum":1}`),
			holding(`{"type":"integer","description":"天数 (minimum: 1)"}`),
			"/properties/a: moved minimum into the description", `not JSON`, `not JSON`,
		}, {
			"draft-04 bounds are read as such", anthropicFormat,
			holding(`{"type":"integer","minimum":1,"exclusiveMinimum":true}`),
			holding(`{"type":"integer","description":"(exclusiveMinimum: 1)"}`),
			"(root): wrote exclusiveMinimum as a number", `{}`, `{}`,
		}, {
			"a map becomes entries", openAIStrict,
			holding(`{"type":"object","additionalProperties":{"type":"integer"}}`), holding(`{"type":"array","items":` + entry + `}`),
			"/properties/a: turned the map into a list of keys and values", `{"a":[{"key":"k","value":1}]}`, `{"a":{"k":1}}`,
		}, {
			"any value becomes text", openAIStrict,
			holding(`{}`), holding(`{"description":"(any value, written as JSON text)","type":"string"}`),
			"/properties/a: asked for the value as JSON text in a string", `{"a":"[1]"}`, `{"a":[1]}`,
		}, {
			"a tool with no arguments stays one", openAIStrict, `{"type":"object"}`,
			`{"type":"object","properties":{},"additionalProperties":false}`,
			"(root): closed the object", `{}`, `{}`,
		}, {
			"references are inlined", ollamaTool,
			`{"type":"object","properties":{"a":{"$ref":"#/definitions/A","description":"mine"}},"definitions":{"A":{"const":"x",` +
				`"description":"theirs"}}}`,
			`{"type":"object","properties":{"a":{"description":"mine","enum":["x"]}}}`,
			"/properties/a: turned const into an enum", `{"a":"x"}`, `{"a":"x"}`,
		}, {
			"a tuple with no room is an empty list", openAIStrict, holding(`{"type":"array","prefixItems":[false],` +
				`"items":{"type":"null"}}`), holding(`{"type":"array","items":{"type":"null"},"maxItems":0}`),
			"/properties/a: replaced true and false in prefixItems", `{"a":[]}`, `{"a":[]}`,
		}, {
			"an enum leaves its type behind", formatOn("gemini"), holding(`{"enum":[false]}`),
			holding(`{"type":"boolean","description":"(enum: [false])"}`),
			"/properties/a: moved enum into the description", `{"a":false}`, `{"a":false}`,
		}, {
			"what an old draft ignores is not merged", openAIStrict,
			`{"$schema":"http://json-schema.org/draft-07/schema#","definitions":{"A":{"type":"string"}},` +
				holding(`{"$ref":"#/definitions/A","type":"object"}`)[1:],
			strings.TrimSuffix(holding(`{"$ref":"#/$defs/A"}`), "}") + `,"$defs":{"A":{"type":"string"}}}`,
			"(root): removed the keywords beside $ref, which this draft ignores", `{"a":"x"}`, `{"a":"x"}`,
		}, {
			"a meta-schema is named in words", formatOn("kimi"), holding(`{"$ref":"http://json-schema.org/draft-07/schema#"}`),
			holding(`{"description":"($ref: \"http://json-schema.org/draft-07/schema#\")"}`),
			"/properties/a: moved $ref into the description", `{"a":{}}`, `{"a":{}}`,
		}, {
			"allOf is merged before it is closed", openAIStrict,
			`{"allOf":[{"type":"object","properties":{"a":{"type":"number","minimum":1}},` +
				`"required":["a"]},{"properties":{"a":{"type":"integer","minimum":2}}}]}`,
			holding(`{"type":"integer","minimum":2}`), "(root): merged allOf", `{"a":2}`, `{"a":2}`,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			a, err := adapt(t, c.schema, c.target)
			if err != nil {
				t.Fatal(err)
			}
			if string(a.Schema) != c.want {
				t.Errorf("got  %s\nwant %s", a.Schema, c.want)
			}
			if c.change == "" && a.Changes != nil || c.change != "" && !slices.Contains(a.Changes, c.change) {
				t.Errorf("changes are %q, want %q", a.Changes, c.change)
			}
			if got := a.Restore(json.RawMessage(c.answer)); string(got) != c.restored {
				t.Errorf("restored %s, want %s", got, c.restored)
			}
		})
	}
}

func TestRestoreFollowsTheAnsweredBranch(t *testing.T) {
	a, err := adapt(t, `{"oneOf":[
		{"type":"object","properties":{"kind":{"const":"cat"},"age":{"type":"integer"},"pup":{"$ref":"#"}},"required":["kind"]},
		{"type":"object","properties":{"kind":{"const":"dog"},"age":{"type":["integer","null"]},"pup":{"$ref":"#"}},
			"required":["kind"]}]}`, openAIStrict)
	if err != nil {
		t.Fatal(err)
	}
	got := a.Restore(json.RawMessage(`{"value":{"kind":"dog","age":null,"pup":{"kind":"cat","age":null,"pup":null}}}`))
	if want := `{"kind":"dog","age":null,"pup":{"kind":"cat"}}`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAdaptEndsOnARecursiveChoice(t *testing.T) {
	a, err := adapt(t, `{"type":"object","additionalProperties":{"minProperties":1,"anyOf":[{"type":"string"},{"$ref":"#"}]}}`,
		openAIStrict)
	if err != nil {
		t.Fatal(err)
	}
	got := a.Restore(json.RawMessage(`{"value":[{"key":"a","value":[{"key":"b","value":"c"}]}]}`))
	if want := `{"a":{"b":"c"}}`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestASampleCanHeedWhatWentIntoDescriptions(t *testing.T) {
	original := mustParse(t, `{"type":"object","properties":{
		"days":{"type":"integer","description":"Days (at most a year)","minimum":300,"maximum":366},
		"code":{"type":"string","pattern":"^(?!0)\\([0-9]{3}\\)$"},
		"pair":{"type":"array","prefixItems":[{"type":"integer"},{"type":"string"}]}}}`)
	a, err := original.Adapt(anthropicFormat)
	if err != nil {
		t.Fatal(err)
	}
	sample := mustParse(t, string(a.Schema)).AsDescribed().Sample(0)
	if problems := original.Validate(sample); problems != nil || !strings.Contains(string(sample), `"code"`) {
		t.Errorf("%s: %v", sample, problems)
	}
	if original.AsDescribed() != original {
		t.Error("a description in someone's own words changed the schema")
	}
}

func TestAdaptKeepsToAnthropicsBudgets(t *testing.T) {
	// Thirty of Pydantic's Optional fields overspend both.
	a, err := adapt(t, many(30, `{"anyOf":[{"type":"string"},{"type":"null"}],"default":null}`), anthropicFormat)
	if err != nil {
		t.Fatal(err)
	}
	if issues := anthropicFormat.Lint(a.Schema); len(issues) > 0 || len(a.Changes) != 10+17 {
		t.Errorf("issues %v after %q", issues, a.Changes)
	}
}

func TestAdaptSaysWhyItCannot(t *testing.T) {
	doubling := []string{`"d0":{"type":"string"}`}
	for i := range 40 {
		doubling = append(doubling,
			fmt.Sprintf(`"d%d":{"type":"object","properties":{"l":{"$ref":"#/$defs/d%d"},"r":{"$ref":"#/$defs/d%[2]d"}}}`, i+1, i))
	}
	for _, c := range []struct {
		target       schemas.Target
		schema, want string
	}{
		{anthropicFormat, tree, "recursive $ref"},
		{anthropicFormat, many(41, `{"type":"string"}`), "21 properties of several types"},
		{openAIStrict, nested(11), "11 levels"},
		{openAIStrict, holding(`{"allOf":[{"type":"string"},{"type":"integer"}]}`), "/properties/a: no value"},
		{openAIStrict, holding(`{"anyOf":[false]}`), "/properties/a: no value"},
		{openAIStrict, `{"$dynamicAnchor":"a","items":{"$dynamicRef":"#a"}}`, "use $ref"},
		{ollamaTool, `{"$ref":"#/$defs/d40","$defs":{` + strings.Join(doubling, ",") + `}}`, "MiB"},
	} {
		if _, err := adapt(t, c.schema, c.target); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

// A schemaMaker draws schemas. Without constraints they say nothing that a
// provider can lose, so that every answer has to map back to a valid value.
type schemaMaker struct {
	t           *rapid.T
	constraints bool
}

func (m schemaMaker) pick(choices ...string) string {
	return rapid.SampledFrom(choices).Draw(m.t, "choice")
}

func (m schemaMaker) draw(depth int) string {
	forms := []string{
		`{"type":"string"}`, `{"type":"integer","description":"d"}`, `{"type":["boolean","null"]}`, `{"type":"number","nullable":true}`,
		`{"enum":["a","b"]}`, `{"const":1}`, `{}`, `true`, `{"type":"object"}`, `{"type":"array"}`,
		`{"$ref":"#/$defs/A"}`, `{"$ref":"#/definitions/B","description":"d"}`, `{"allOf":[{"$ref":"#/$defs/A"}],"title":"t"}`,
	}
	if m.constraints {
		forms = append(forms, `{"type":"string","minLength":2,"pattern":"(?=a)\\d","format":"uri"}`,
			`{"type":"number","minimum":1,"exclusiveMinimum":true,"multipleOf":2}`,
			`{"enum":[1,"a",{}],"default":1}`, `false`, `{"$ref":"#/$defs/A","maxProperties":3}`, `{"not":{"$ref":"#/$defs/A"}}`)
	}
	if depth > 0 && rapid.IntRange(0, 3).Draw(m.t, "deeper") > 0 {
		forms = []string{
			`OBJECT`, `OBJECT`, `{"type":"array","items":SUB}`, `{"type":"object","additionalProperties":SUB}`,
			`{"anyOf":[SUB,{"type":"null"}]}`,
			`{"anyOf":[OBJECT,SUB]}`, `{"oneOf":[{"type":"string"},OBJECT]}`,
			`{"allOf":[OBJECT,{"properties":{"z":SUB},"required":["z"]}]}`,
			`{"type":"object","properties":{"x":SUB,"y":SUB},"anyOf":[{"required":["x"]},{"required":["y"]}]}`,
			`{"type":"object","properties":{"again":{"$ref":"#"}}}`,
		}
		if m.constraints {
			forms = append(forms, `{"type":"array","items":[SUB,SUB],"additionalItems":false,"uniqueItems":true}`,
				`{"prefixItems":[SUB],"minItems":2}`,
				`{"type":"object","patternProperties":{"^a":SUB},"propertyNames":{"maxLength":3}}`, `{"allOf":[SUB,SUB]}`,
				`{"oneOf":[SUB,SUB],"anyOf":[SUB,SUB]}`,
				`{"type":"object","if":OBJECT,"then":OBJECT,"required":["q"]}`)
		}
	}
	schema := m.pick(forms...)
	for range strings.Count(schema, "OBJECT") {
		schema = strings.Replace(schema, "OBJECT",
			`{"type":"object","properties":{"a":SUB,"minimum":SUB},"required":`+m.pick(`[]`, `["a"]`, `["a","minimum"]`)+`}`, 1)
	}
	for range strings.Count(schema, "SUB") {
		schema = strings.Replace(schema, "SUB", m.draw(depth-1), 1)
	}
	return schema
}

func (m schemaMaker) adapted() (*schemas.Schema, schemas.Target, *schemas.Adapted) {
	const defs = `"$defs":{"A":{"type":"object","properties":{"n":{"type":"integer"}}}},"definitions":{"B":{"enum":["b"]}}}`
	root := m.draw(3)
	if len(root) <= len("false") {
		m.t.Skip("a root with no room for definitions")
	}
	s, err := schemas.Parse([]byte(strings.TrimSuffix(root, "}") + "," + defs))
	if err != nil {
		m.t.Skip(err)
	}
	target := rapid.SampledFrom(allTargets()).Draw(m.t, "target")
	a, err := s.Adapt(target)
	if err != nil {
		m.t.Logf("%s", s.JSON())
		reasons := []string{"recursive", "the limit is"}
		if m.constraints { // which may leave no value at all
			reasons = append(reasons, "no value", "no branch", "an empty")
		}
		if !slices.ContainsFunc(reasons, func(why string) bool { return strings.Contains(err.Error(), why) }) {
			m.t.Fatalf("no good reason: %v", err)
		}
		return s, target, nil
	}
	m.t.Logf("%s\nbecame %s\nby %q", s.JSON(), a.Schema, a.Changes)
	return s, target, a
}

func TestAnAdaptedSchemaLintsClean(t *testing.T) {
	arbitrary.Check(t, func(t *rapid.T) {
		_, target, a := schemaMaker{t, true}.adapted()
		if a == nil {
			return
		}
		for _, i := range target.Lint(a.Schema) {
			if i.Severity == schemas.Refusal ||
				!slices.ContainsFunc(a.Changes, func(change string) bool { return strings.HasSuffix(change, i.Message) }) {
				t.Errorf("unannounced: %+v", i)
			}
		}
		if _, err := schemas.Parse(a.Schema); err != nil {
			t.Error(err)
		}
	})
}

func TestAnswersMapBack(t *testing.T) {
	arbitrary.Check(t, func(t *rapid.T) {
		original, _, a := schemaMaker{t, false}.adapted()
		if a == nil {
			return
		}
		sent, err := schemas.Parse(a.Schema)
		if err != nil {
			t.Fatal(err)
		}
		answer := sent.Sample(rapid.IntRange(0, 9).Draw(t, "seed"))
		if len(sent.Validate(answer)) > 0 {
			t.Skip("no sample")
		}
		if restored := a.Restore(answer); len(original.Validate(restored)) > 0 {
			t.Errorf("%s became %s: %v", answer, restored, original.Validate(restored))
		}
	})
}

func TestAdaptLetsARequiredNullBeAbsent(t *testing.T) {
	schema := strings.Replace(many(14, `{"type":["string","null"]}`), `{`, `{"required":["f0"],`, 1)
	schema = strings.Replace(schema, `["f0"]`, `["f0","f1","f2","f3","f4","f5","f6","f7","f8","f9","f10","f11","f12","f13"]`, 1)
	a, err := adapt(t, schema, anthropicFormat)
	if err != nil {
		t.Fatal(err)
	}
	if restored := string(a.Restore([]byte(`{"f1":"x"}`))); restored != `{"f1":"x","f0":null}` {
		t.Errorf("restored %s after %q", restored, a.Changes)
	}
}
