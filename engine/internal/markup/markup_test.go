package markup

import (
	"encoding/json"
	"strings"
	"testing"
)

const args = `{"title":"Emma 爱玛"}`

var samples = map[string]string{
	"MiniMax-M2": "<minimax:tool_call>\n<invoke name=\"find\">\n<parameter name=\"title\">Emma " +
		"爱玛</parameter>\n</invoke>\n</minimax:tool_call>",
	"MiniMax-M2.7": "[TOOL_CALL]\n{tool => \"find\", args => {\n  --title \"Emma 爱玛\"\n}}\n[/TOOL_CALL]",
	"MiniMax-M3": `]<]minimax[>[<tool_call>]<]minimax[>[<invoke name="find">]<]minimax[>[<title>Emma ` +
		`爱玛]<]minimax[>[</title>]<]minimax[>[</invoke>`,
	"Hermes":          "Let me look.\n<tool_call>\n{\"name\": \"find\", \"arguments\": " + args + "}\n</tool_call>",
	"Qwen2.5, bare":   `{"name":"find","arguments":` + args + `}`,
	"Qwen2.5, fenced": "```json\n{\n \"arguments\": " + args + ", \"name\": \"find\"}\n```",
	"Qwen2.5, tools":  `<tools>{"name":"find","arguments":"{\"title\":\"Emma 爱玛\"}"}</tools>`,
	"Qwen3-Coder":     "<tool_call>\n<function=find>\n<parameter=title>\nEmma 爱玛\n</parameter>\n</function>\n</tool_call>",
	"GLM":             "<tool_call>find\n<arg_key>title</arg_key>\n<arg_value>Emma 爱玛</arg_value>\n</tool_call>",
	"Kimi": `<|tool_calls_section_begin|><|tool_call_begin|>functions.find:0<|tool_call_argument_begin|>` + args +
		`<|tool_call_end|>`,
	"DeepSeek-3.1": `<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>find<｜tool▁sep｜>` + args + `<｜tool▁call▁end｜>`,
	"DeepSeek-3":   "<｜tool▁call▁begin｜>function<｜tool▁sep｜>find\n```json\n" + args + "\n```<｜tool▁call▁end｜>",
	"DeepSeek-4": `<｜DSML｜tool_calls><｜DSML｜invoke name="find"><｜DSML｜parameter name="title" string="true">Emma ` +
		`爱玛</｜DSML｜parameter></｜DSML｜invoke>`,
	"DSML, odd bars":  `<‖DSML‖function_calls>< | | DSML | | invoke name="find"><｜｜DSML｜｜parameter name="title">Emma 爱玛</ | DSML | parameter>`,
	"Mistral":         `[TOOL_CALLS]find[ARGS]` + args,
	"Mistral, short":  `[TOOL_CALLS]find` + args,
	"Mistral, list":   `[TOOL_CALLS][{"name":"find","arguments":` + args + `}]`,
	"Llama, tag":      `<|python_tag|>{"name":"find","parameters":` + args + `}`,
	"Llama, start":    `<|python_start|>{"type":"function","name":"find","parameters":` + args + `}<|python_end|>`,
	"Llama, function": `<function=find>` + args + `</function>`,
	"Llama, Python":   `[find(title="Emma 爱玛")]`,
	"Llama, in prose": `Let me look. [find(title="Emma 爱玛")]`,
	"gpt-oss":         `<|channel|>commentary to=functions.find <|constrain|>json<|message|>` + args,
	"gpt-oss, bare":   `analysisI should look.assistantcommentary to=functions.find json` + args,
	"Gemma-4":         `<|tool_call>call:find{title:<|"|>Emma 爱玛<|"|>}<tool_call|>`,
	"Gemini":          `declaration:default_api:find{title:Emma 爱玛}`,
}

func TestEveryFamilyIsRead(t *testing.T) {
	for family, text := range samples {
		leak, ok := Find(text, []string{"find"})
		if !ok || len(leak.Calls) != 1 || leak.Calls[0].Name != "find" || leak.Calls[0].Arguments != args || leak.Evidence == "" {
			t.Errorf("%s: got %+v", family, leak)
		}
	}
}

func TestNestedArguments(t *testing.T) {
	for text, want := range map[string]string{
		`[find(a=[1, 'it\'s'], b={"c": None}, d=True)]`:                                   `{"a":[1,"it's"],"b":{"c":null},"d":true}`,
		`<|tool_call>call:find{a:[<|"|>x, y<|"|>],b:{c:2}}<tool_call|>`:                   `{"a":["x, y"],"b":{"c":2}}`,
		`[TOOL_CALL]{tool => "find", args => {--a 2 --b ["x"]}}[/TOOL_CALL]`:              `{"a":2,"b":["x"]}`,
		`<invoke name="find"><a><item>x</item><item>y</item></a><b><c>2</c></b></invoke>`: `{"a":["x","y"],"b":{"c":"2"}}`,
		"default_api:find{a:Emma, a novel (1815)\nvolume 2,b:007,c:12,d:[x,y]}": `{"a":"Emma, a novel (1815)\nvolume 2","b":"007",` +
			`"c":"12","d":["x","y"]}`,
		`[find(a=1), find(a=2)]`:       ``,
		`<tool_call>find</tool_call>`:  `{}`,
		`[TOOL_CALLS]find[ARGS]{"a": `: ``,
	} {
		if leak, _ := Find(text, []string{"find"}); len(leak.Calls) != 1 || leak.Calls[0].Arguments != want {
			t.Errorf("%s: got %+v, want %s", text, leak.Calls, want)
		}
	}
}

func TestSeveralCallsStayApart(t *testing.T) {
	leak, _ := Find(samples["Qwen3-Coder"]+strings.ReplaceAll(samples["Qwen3-Coder"], "title", "author"), nil)
	if len(leak.Calls) != 2 || leak.Calls[0].Arguments != args {
		t.Errorf("got %+v", leak.Calls)
	}
}

func TestOrdinaryTextIsNoLeak(t *testing.T) {
	for _, text := range []string{
		"I could not find it. Call find(title) again?",
		`{"name":"Ada","arguments":{"for":1}}`,
		`{"name":"find"}`,
		"[see(page=3)]",
		`{"hint":"[find(title='Emma')]"}`,
		"<b>find</b> <function> <tools>",
	} {
		if leak, ok := Find(text, []string{"find"}); ok {
			t.Errorf("%s: got %+v", text, leak)
		}
	}
}

func TestStrayFindsATokenThatStandsAlone(t *testing.T) {
	for _, token := range []string{"</invoke>", "[/TOOL_CALL]", "[ARGS]", "DSML｜", "default_api.", "to=functions.", "assistantfinal"} {
		if got := Stray("So " + token + "x"); got != token+"x" {
			t.Errorf("%s: got %q", token, got)
		}
	}
}

func FuzzFind(f *testing.F) {
	for _, text := range samples {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		leak, _ := Find(text, []string{"find"})
		if !strings.HasSuffix(text, leak.Evidence) {
			t.Errorf("the evidence %q is not from the text", leak.Evidence)
		}
		if (Stray(text) != "") != marker().MatchString(text) {
			t.Error("markerParts lacks a part of this text's marker")
		}
		for _, call := range leak.Calls {
			if call.Name == "" || call.Untyped && !json.Valid([]byte(call.Arguments)) {
				t.Errorf("got %+v", call)
			}
		}
	})
}
