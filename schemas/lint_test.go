package schemas_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/schemaplay/schemaplay/schemas"
)

var (
	openAIStrict    = schemas.Target{Preset: "openai", Wire: "openai", Model: "gpt-4.1", Format: true, Strict: true}
	anthropicFormat = schemas.Target{Preset: "anthropic", Wire: "anthropic", Format: true}
	anthropicTool   = schemas.Target{Preset: "anthropic", Wire: "anthropic"}
	ollamaTool      = schemas.Target{Preset: "ollama", Wire: "ollama"}
)

func formatOn(preset string) schemas.Target { return schemas.Target{Preset: preset, Format: true} }

// holding is a closed object with one required property, a.
func holding(property string) string {
	return `{"type":"object","properties":{"a":` + property + `},"required":["a"],"additionalProperties":false}`
}

// many is a closed object with n optional properties.
func many(n int, property string) string {
	list := make([]string, n)
	for i := range list {
		list[i] = fmt.Sprintf(`"f%d":%s`, i, property)
	}
	return `{"type":"object","additionalProperties":false,"properties":{` + strings.Join(list, ",") + `}}`
}

func nested(levels int) string {
	schema := `{"type":"string"}`
	for range levels {
		schema = holding(schema)
	}
	return schema
}

const tree = `{"type":"object","properties":{"kids":{"type":"array","items":{"$ref":"#"}}},"required":["kids"],` +
	`"additionalProperties":false}`

// brief shows issues as "severity code path", separated by commas.
func brief(issues []schemas.Issue) string {
	var list []string
	for _, i := range issues {
		list = append(list, strings.TrimSpace(fmt.Sprint(i.Severity, " ", i.Code, " ", i.Path)))
	}
	return strings.Join(list, ", ")
}

func TestLintSchema(t *testing.T) {
	const refused, doubted = "error schema-keyword-rejected /properties/a", "warning schema-keyword-rejected /properties/a"
	const ignored = "warning keyword-ignored /properties/a"
	for _, c := range []struct {
		name         string
		target       schemas.Target
		schema, want string
	}{
		{"clean", openAIStrict, holding(`{"type":"integer","minimum":1}`), ""},
		{"open object", openAIStrict, holding(`{"type":["object","null"],"properties":{}}`), "error schema-not-strict /properties/a"},
		{"optional", openAIStrict, many(1, `{"type":"string"}`), "error schema-not-strict /properties/f0"},
		{"union at the root", openAIStrict, `{"anyOf":[` + nested(1) + `]}`, "error schema-keyword-rejected"},
		{"recursion is taken", openAIStrict, tree, ""},
		{"a disputed keyword", openAIStrict, holding(`{"type":"string","maxLength":3}`), doubted + "/maxLength"},
		{"uri", openAIStrict, holding(`{"type":"string","format":"uri"}`), refused + "/format"},
		{"a described $ref", openAIStrict, holding(`{"$ref":"#","description":"d"}`), refused + "/$ref"},
		{"nothing is asked of a test", openAIStrict, holding(`{"type":"string","not":{"type":"object"}}`), refused + "/not"},
		{"ten levels", openAIStrict, nested(10), ""},
		{"eleven levels", openAIStrict, nested(11), "error schema-too-complex"},
		{"six levels on Azure", schemas.Target{Preset: "azure", Strict: true}, nested(6), "warning schema-too-complex"},
		{"a fine-tune", schemas.Target{Preset: "openai", Model: "ft:x", Strict: true}, holding(`{"type":"integer","minimum":1}`),
			refused + "/minimum"},
		{"OpenAI without strict", formatOn("openai"), many(1, `{"oneOf":[{}]}`), ""},
		{"sim:strict is always strict", schemas.Target{Preset: "sim", Model: "strict"}, many(1, `{"type":"string"}`),
			"error schema-not-strict /properties/f0"},
		{"an unknown provider's strict mode", schemas.Target{Strict: true}, many(1, `{"type":"string"}`),
			"warning schema-not-strict /properties/f0"},

		{"a bound, strict or not", anthropicFormat, holding(`{"type":"integer","minimum":1}`), refused + "/minimum"},
		{"a bound in a plain tool", anthropicTool, holding(`{"type":"integer","minimum":1}`), ""},
		{"properties named like keywords", anthropicFormat, `{"type":"object","additionalProperties":false,` +
			`"properties":{"minimum":{"type":"string"},"oneOf":{"type":"string","default":{"not":1}}}}`, ""},
		{"minItems 1", anthropicFormat, holding(`{"type":"array","minItems":1}`), ""},
		{"minItems 2", anthropicFormat, holding(`{"type":"array","minItems":2}`), refused + "/minItems"},
		{"recursion", anthropicFormat, tree, "error schema-keyword-rejected /properties/kids/items/$ref"},
		{"anyOf beside type", anthropicFormat, holding(`{"type":"string","anyOf":[{"type":"string"}]}`), refused + "/anyOf"},
		{"a simple allOf", anthropicFormat, holding(`{"allOf":[{"type":"number"},{"type":"integer"}]}`), ""},
		{"a conflicting allOf", anthropicFormat, holding(`{"allOf":[{"type":"number"},{"type":"string"}]}`), refused + "/allOf"},
		{"a word boundary", anthropicFormat, holding(`{"type":"string","pattern":"\\bx"}`), refused + "/pattern"},
		{"escapes that only look like one", anthropicFormat, holding(`{"type":"string","pattern":"\\\\b\\(?="}`), ""},
		{"24 optionals", anthropicFormat, many(24, `{"type":"string"}`), "warning schema-too-complex"},
		{"25 optionals", anthropicFormat, many(25, `{"type":"string"}`), "error schema-too-complex"},
		{"17 nullables", anthropicFormat, many(17, `{"type":["string","null"]}`), "error schema-too-complex"},
		{"a list as a tool", anthropicTool, `{"type":"array"}`, "error schema-keyword-rejected"},

		{"anyOf beside another constraint", anthropicFormat, holding(`{"format":"date","anyOf":[{"type":"string"}]}`), ""},
		{"a long repeat", anthropicFormat, holding(`{"type":"string","pattern":"^a{1,500}$"}`), doubted + "/pattern"},
		{"a short one", anthropicFormat, holding(`{"type":"string","pattern":"^a{4}b{1,64}$"}`), ""},
		{"a target among components", anthropicFormat, strings.Replace(holding(`{"$ref":"#/components/A"}`), "{",
			`{"components":{"A":{"type":"number","minimum":1}},`, 1), "error schema-keyword-rejected /components/A/minimum"},

		{"Gemini and a loop with no way out", formatOn("gemini"), holding(`{"$ref":"#"}`),
			refused + "/$ref, warning keyword-misread /properties/a/$ref"},
		{"Gemini and a loop through a list", formatOn("gemini"), tree, "warning keyword-misread /properties/kids/items/$ref"},
		{"Gemini and a loop through null", formatOn("gemini"), holding(`{"anyOf":[{"$ref":"#"},{"type":"null"}]}`),
			"warning keyword-misread /properties/a/anyOf/0/$ref"},
		{"Gemini and a described $ref", formatOn("gemini"), `{"properties":{"a":{"$ref":"#/$defs/A","description":"d"}},"$defs":{"A":{}}}`,
			doubted + "/$ref"},
		{"Gemini and a narrowed $ref", formatOn("gemini"), `{"properties":{"a":{"$ref":"#/$defs/A","minimum":1}},"$defs":{"A":{}}}`,
			refused + "/$ref"},
		{"xAI and a closed tuple", formatOn("xai"), holding(`{"type":"array","prefixItems":[{"type":"string"}],"items":false}`), ""},
		{"Kimi and oneOf beside type", formatOn("kimi"), holding(`{"type":"string","oneOf":[{"minLength":1}]}`), ignored + "/oneOf"},
		{"Kimi and definitions", formatOn("kimi"), `{"properties":{"a":{"$ref":"#/definitions/A"}},"definitions":{"A":{}}}`,
			doubted + "/$ref"},
		{"Groq's own rule stands alone", schemas.Target{Preset: "groq", Format: true, Strict: true}, `{"type":"object"}`,
			"error schema-not-strict"},
		{"Ollama by its wire", schemas.Target{Wire: "ollama"}, holding(`{"const":1}`), "warning keyword-dropped /properties/a/const"},
		{"Gemini and const", formatOn("gemini"), holding(`{"const":"x"}`), ignored + "/const"},
		{"xAI and a boolean schema", formatOn("xai"), holding(`true`), refused},
		{"xAI and a long string", formatOn("xai"), holding(`{"type":"string","maxLength":4000}`), ignored + "/maxLength"},
		{"xAI and a free object", formatOn("xai"), holding(`{"type":"object"}`), "warning keyword-misread /properties/a"},
		{"DeepSeek strict", schemas.Target{Preset: "deepseek", Strict: true}, holding(`{"type":"string","minLength":1}`),
			refused + "/minLength"},
		{"Kimi and a reserved name", formatOn("kimi"), `{"type":"object","properties":{"required":{}}}`,
			"error schema-keyword-rejected /properties/required"},
		{"Groq strict", schemas.Target{Preset: "groq", Format: true, Strict: true}, many(1, `{"type":"string"}`),
			"error schema-not-strict /properties/f0"},
		{"Ollama deletes $ref", ollamaTool, holding(`{"$ref":"#"}`), "warning keyword-dropped /properties/a/$ref"},
		{"Ollama keeps items whole", ollamaTool, holding(`{"type":"array","items":{"$ref":"#","minimum":1}}`), ""},
		{"llama.cpp bounds integers", formatOn("llamacpp"), holding(`{"type":"integer","minimum":1}`), ""},
		{"llama.cpp does not bound numbers", formatOn("llamacpp"), holding(`{"type":"number","minimum":1}`), ignored + "/minimum"},
		{"nor does Ollama's format", formatOn("ollama"), holding(`{"type":"number","minimum":1}`), ignored + "/minimum"},
		{"llama.cpp keeps a tuple", formatOn("llamacpp"), holding(`{"type":"array","prefixItems":[{"type":"string"}]}`), ""},
		{"llama.cpp makes allOf an object", formatOn("llamacpp"), holding(`{"allOf":[{"type":"string"}]}`),
			"warning keyword-misread /properties/a/allOf"},
		{"a class that kills Ollama", formatOn("ollama"), holding(`{"type":"string","pattern":"^\\d$"}`), doubted + "/pattern"},
		{"vLLM and lengths", formatOn("vllm"), holding(`{"type":"string","pattern":"a","maxLength":3}`), doubted + "/maxLength"},
	} {
		t.Run(c.name, func(t *testing.T) {
			issues := c.target.Lint(json.RawMessage(c.schema))
			if got := brief(issues); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
			for _, i := range issues {
				if !strings.HasPrefix(i.Source, "https://") || len(i.Remedy) < 5 {
					t.Errorf("no source or no remedy: %+v", i)
				}
			}
		})
	}
}

func TestLintRequest(t *testing.T) {
	type request = schemas.Request
	plain := json.RawMessage(nested(1))
	named := func(name string) []schemas.Offer { return []schemas.Offer{{Name: name, Schema: plain}} }
	tool, format, jsonMode := named("t"), &schemas.Offer{Name: "F", Schema: plain, Strict: true}, &schemas.Offer{}
	thirteen := schemas.Offer{Name: "t", Schema: json.RawMessage(many(13, `{"type":"string"}`)), Strict: true}
	thinking := json.RawMessage(`{"thinking":{"type":"enabled"}}`)
	for _, c := range []struct {
		name    string
		request request
		want    string
	}{
		{"forcing", request{Preset: "anthropic", Tools: tool, Forced: true}, ""},
		{"forcing with thinking", request{Preset: "anthropic", Tools: tool, Forced: true, Extra: thinking}, "error tool-choice-rejected"},
		{"a model that is never forced", request{Preset: "anthropic", Model: "claude-opus-5-5", Tools: tool, Forced: true, Extra: thinking},
			"error tool-choice-rejected"},
		{"thinking by default", request{Preset: "deepseek", Model: "deepseek-flash", Tools: tool, Forced: true}, "warning tool-choice-rejected"},
		{"thinking turned off", request{Preset: "deepseek", Tools: tool, Forced: true, NoThinking: true}, ""},
		{"thinking turned off by hand",
			request{Preset: "qwen", Tools: tool, Forced: true, Extra: json.RawMessage(`{"enable_thinking":false}`)}, ""},
		{"the MiniMax case", request{Preset: "minimax", Tools: tool, Forced: true}, "warning tool-choice-ignored"},
		{"a format with tools", request{Preset: "gemini", Model: "gemini-2.5-flash", Tools: tool, Format: format},
			"warning format-with-tools-rejected"},
		{"which Gemini 3 takes", request{Preset: "gemini", Model: "gemini-3-pro", Tools: tool, Format: format}, ""},
		{"a format that the endpoint lacks", request{Preset: "deepseek", Wire: "openai", Format: format}, "warning native-format-rejected"},
		{"a format that a route drops", request{Preset: "ollama", Wire: "anthropic", Format: format}, "warning native-format-ignored"},
		{"JSON mode without the word", request{Preset: "openai", Format: jsonMode, Text: "Hi"}, "error json-word-missing"},
		{"JSON mode with it", request{Preset: "openai", Format: jsonMode, Text: "In Json"}, ""},
		{"tools while reasoning", request{Preset: "openai", Wire: "openai", Model: "gpt-5.6", Tools: tool}, "warning request-rejected"},

		{"plain GPT-4", request{Preset: "openai", Model: "gpt-4", Format: format}, "error native-format-rejected"},
		{"a prefill", request{Preset: "anthropic", Model: "claude-sonnet-4-6", Prefilled: true}, "error request-rejected"},
		{"which older models take", request{Preset: "anthropic", Model: "claude-sonnet-4-5", Prefilled: true}, ""},
		{"a temperature on Kimi", request{Preset: "kimi", Temperature: new(0.2)}, "warning request-rejected"},
		{"thinking without a stream", request{Preset: "qwen", Extra: json.RawMessage(`{"enable_thinking":true}`)},
			"warning request-rejected"},

		{"a budget kept", request{Preset: "anthropic", Tools: []schemas.Offer{thirteen, {Name: "lax", Schema: thirteen.Schema}}}, ""},
		{"a budget spent together", request{Preset: "anthropic", Tools: []schemas.Offer{thirteen}, Format: &thirteen},
			"error schema-too-complex"},
		{"21 strict tools", request{Preset: "anthropic", Tools: slices.Repeat([]schemas.Offer{*format}, 21)}, "error schema-too-complex"},

		{"a Chinese name", request{Preset: "openai", Tools: named("天气")}, "error name-rejected"},
		{"a format's name", request{Preset: "openai", Wire: "openai", Format: &schemas.Offer{Name: "A b", Schema: plain, Strict: true}},
			"error name-rejected"},
		{"which Anthropic is not sent", request{Preset: "anthropic", Wire: "anthropic", Format: &schemas.Offer{Name: "A b", Schema: plain}},
			""},
		{"a dot on Gemini", request{Preset: "gemini", Tools: named("a.b")}, ""},
		{"a digit first on Gemini", request{Preset: "gemini", Tools: named("1a")}, "error name-rejected"},
		{"a disputed length", request{Preset: "anthropic", Tools: named(strings.Repeat("a", 65))}, "warning name-rejected"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := brief(c.request.Lint()); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestLintWhatPeopleType(t *testing.T) {
	for _, c := range []struct{ property, want, remedy string }{
		{`{"type":"string","x-unit":"m","default":{"maxLenght":1}}`, "", ""},
		{`{"type":"string","maxLenght":3}`, "warning keyword-unknown /properties/a/maxLenght", "maxLength"},
		{`{"type":"string","max_length":3}`, "warning keyword-unknown /properties/a/max_length", "maxLength"},
		{`{"type":"integer","ge":3}`, "warning keyword-unknown /properties/a/ge", "minimum"},
		{`{"type":"object","city":{"type":"string"}}`, "warning keyword-unknown /properties/a/city", "properties"},
		{`{"type":"array","maxLength":3}`, "warning keyword-misplaced /properties/a/maxLength", "type"},
		{`{"type":"string","nullable":true}`, "warning nullable-keyword /properties/a/nullable", "null"},
		{`{"properties":{"name":{}},"required":["names"]}`, "warning required-undeclared /properties/a/required", `"name"`},
		{`{"type":"object","required":["name"]}`, "warning required-undeclared /properties/a/required", "Declare"},
		{`{"properties":{"n":{}},"oneOf":[{"properties":{"k":{}},"required":["n"]}]}`, "", ""},
		{`{"$ref":"#/properties/a/parts/A","parts":{"A":{}}}`, "", ""},
		{`{"type":"string[]"}`, "error schema-invalid /properties/a/type", "array"},
		{`{"minimum":5,"maximum":1}`, "warning schema-unsatisfiable /properties/a/minimum", "Correct"},
		{`{"type":"integer","enum":["1","2"]}`, "warning schema-unsatisfiable /properties/a/enum", "Correct"},
		{`{"type":"integer","required":true}`, "error schema-invalid /properties/a/required", "parent"},
		{`{"type":"str","required":true}`, "error schema-invalid /properties/a/type, error schema-invalid /properties/a/required",
			"string"},
	} {
		t.Run(c.property, func(t *testing.T) {
			var issues []schemas.Issue
			s, err := schemas.Parse([]byte(holding(c.property)))
			if invalid, ok := errors.AsType[*schemas.InvalidError](err); ok {
				issues = invalid.Lint()
			} else if err != nil {
				t.Fatal(err)
			} else {
				issues = s.Lint()
			}
			if got := brief(issues); got != c.want || len(issues) > 0 && !strings.Contains(issues[0].Remedy, c.remedy) {
				t.Errorf("got %+v, want %s with a remedy that says %s", issues, c.want, c.remedy)
			}
		})
	}
}

// The playground lints as the user types, so any JSON at all can arrive.
func FuzzLint(f *testing.F) {
	for _, seed := range []string{tree, `true`, `[1]`,
		`{"$ref":1,"anyOf":{},"allOf":[1],"properties":[1],"required":true,"enum":3,"type":{},"items":[[]]}`, `{"$ref":"#"}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, schema string) {
		for _, target := range allTargets() {
			for _, i := range target.Lint(json.RawMessage(schema)) {
				if i.Code == "" || i.Path != "" && i.Path[0] != '/' {
					t.Errorf("%+v: malformed issue %+v", target, i)
				}
			}
		}
	})
}
