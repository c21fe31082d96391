package langchain

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/schemaplay/schemaplay/providers/wire"
	"github.com/schemaplay/schemaplay/schemas/document"
)

func TestRenderings(t *testing.T) {
	for _, c := range []struct{ json, repr, dumps string }{
		{`{"a":[true,false,null],"b":{}}`, `{'a': [True, False, None], 'b': {}}`, `{"a": [true, false, null], "b": {}}`},
		{
			`[1e2,1.50,-0,1e16,0.00001,12345678901234567890]`,
			`[100.0, 1.5, 0, 1e+16, 1e-05, 12345678901234567890]`,
			`[100.0, 1.5, 0, 1e+16, 1e-05, 12345678901234567890]`,
		},
		{`[1e999,-1e999]`, `[inf, -inf]`, `[Infinity, -Infinity]`},
		{`["it's","'\"\\","\u957f<"]`, `["it's", '\'"\\', '长<']`, `["it's", "'\"\\", "长<"]`},
		{`"\n\u0007\u00a0\u200b"`, `'\n\x07\xa0\u200b'`, "\"\\n\\u0007\u00a0\u200b\""},
	} {
		n, err := document.ParseJSON([]byte(c.json))
		if err != nil {
			t.Fatal(err)
		}
		if repr, dumps := Repr(n), Dumps(n); repr != c.repr || dumps != c.dumps {
			t.Errorf("%s: got %s and %s", c.json, repr, dumps)
		}
	}
}

func TestParseArguments(t *testing.T) {
	for text, want := range map[string]string{
		"": "{}", "null": "{}", "[]": "{}", "{\n\"a\\\"\":\"b\nc\\\\\"\n}": `{"a\"":"b\nc\\"}`,
		" ": "", `{"a":`: "", "[1]": "",
	} {
		got := ""
		if n := ParseArguments(text); n != nil {
			got = string(n.JSON())
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestSchemasAreRewritten(t *testing.T) {
	const schema = `{"title":"T","description":"D","type":"object",` +
		`"$defs":{"N":{"title":"N","type":"object","properties":{"next":{"$ref":"#/$defs/N"}}}},` +
		`"properties":{"title":{"type":"array","minItems":2,"uniqueItems":true},"n":{"$ref":"#/$defs/N","default":null}}}`
	tool := wire.Request{Tools: []wire.Tool{{Name: "T", Parameters: json.RawMessage(schema)}}}
	format := wire.Request{Format: &wire.Format{Schema: json.RawMessage(schema), Strict: true}}
	for _, c := range []struct {
		codec   wire.Codec
		request wire.Request
		want    string
	}{
		{wire.OpenAI, tool, `{"type":"object","properties":{"title":{"type":"array","minItems":2,"uniqueItems":true},` +
			`"n":{"type":"object","properties":{"next":{}},"default":null}}}`},
		{wire.OpenAI, format, `{"type":"object","$defs":{"N":{"title":"N","type":"object","properties":{"next":{"$ref":"#/$defs/N"}},` +
			`"required":["next"],"additionalProperties":false}},` +
			`"properties":{"title":{"type":"array","minItems":2,"uniqueItems":true},"n":{"$ref":"#/$defs/N","default":null}},` +
			`"required":["title","n"],"additionalProperties":false}`},
		{wire.Anthropic, format, `{"$defs":{"N":{"type":"object","title":"N","properties":{"next":{"$ref":"#/$defs/N"}},` +
			`"additionalProperties":false}},` +
			`"type":"object","description":"D","title":"T",` +
			`"properties":{"title":{"type":"array","description":"{uniqueItems: True, minItems: 2}"},` +
			`"n":{"$ref":"#/$defs/N"}},"additionalProperties":false}`},
		{wire.Gemini, format, schema},
	} {
		r, err := Shape(c.codec, c.request)
		if err != nil {
			t.Fatal(err)
		}
		if r.Format == nil {
			r.Format = &wire.Format{Schema: r.Tools[0].Parameters}
		}
		if got := string(r.Format.Schema); got != c.want {
			t.Errorf("on %s:\n got %s\nwant %s", c.codec, got, c.want)
		}
	}
}

func TestSchemasThatCannotBeInlined(t *testing.T) {
	bomb := []string{`"0":{}`}
	for i := range 40 {
		bomb = append(bomb, fmt.Sprintf(`"%d":{"anyOf":[{"$ref":"#/$defs/%d"},{"$ref":"#/$defs/%[2]d"}]}`, i+1, i))
	}
	for schema, want := range map[string]string{
		`{"$ref":"#/$defs/40","$defs":{` + strings.Join(bomb, ",") + `}}`: "more than",
		`{"items":{"$ref":"#anchor"}}`:                                    "not a JSON Pointer",
	} {
		_, err := Shape(wire.OpenAI, wire.Request{Tools: []wire.Tool{{Parameters: json.RawMessage(schema)}}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPrefersProvider(t *testing.T) {
	for _, c := range []struct {
		codec       wire.Codec
		model       string
		tools, want bool
	}{
		{wire.OpenAI, "openai/GPT-4o-mini", true, true},
		{wire.OpenAI, "gpt-5.2-pro", false, false},
		{wire.OpenAI, "claude-sonnet-5", false, false},
		{wire.Anthropic, "claude-sonnet-5", false, true},
		{wire.Anthropic, "MiniMax-M2.7", false, false},
		{wire.Gemini, "gemini-2.5-flash", false, true},
		{wire.Gemini, "gemini-2.5-flash", true, false},
		{wire.Gemini, "gemini-3-pro", true, true},
	} {
		if got := PrefersProvider(c.codec, c.model, c.tools); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
