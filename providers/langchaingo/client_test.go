package langchaingo_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schemaplay/schemaplay/providers"
	"github.com/schemaplay/schemaplay/providers/langchaingo"
	"github.com/schemaplay/schemaplay/providers/wire"
)

const (
	key    = "sk-lab-5f2a9c0d7e31"
	schema = `{"type":"object","properties":{"town":{"type":"string","pattern":"^[A-Z]"},"days":{"type":"integer","minimum":1}}}`
)

// serve starts a provider that gives one answer to everything, and fails the
// test if anything is logged meanwhile, as that would be drawn over the screen.
func serve(t *testing.T, status int, body string) string {
	t.Helper()
	var logged bytes.Buffer
	log.SetOutput(&logged)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(func() {
		server.Close()
		log.SetOutput(os.Stderr)
		if logged.Len() > 0 {
			t.Errorf("logged %q", logged.String())
		}
	})
	return server.URL
}

func open(t *testing.T, name, settings string, environ ...string) (providers.Model, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "schemaplay.yaml"), []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	catalog, err := providers.Open(providers.Config{Dir: dir, Environ: append(environ, "LAB_KEY="+key)})
	if err != nil {
		t.Fatal(err)
	}
	return langchaingo.Client(catalog, name)
}

func stock(t *testing.T, codec wire.Codec, status int, body string) providers.Model {
	t.Helper()
	m, err := open(t, "lab:m", "providers: {lab: {wire: "+string(codec)+", api_key_env: LAB_KEY, base_url: '"+serve(t, status, body)+"'}}")
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func says(codec wire.Codec, text string, stream bool) string {
	_, chunks := codec.EncodeReply("m", wire.Reply{Message: wire.Message{Text: text}, Stop: wire.StopEnd}, stream)
	return string(bytes.Join(chunks, nil))
}

func question(changes ...func(*wire.Request)) wire.Request {
	r := wire.Request{System: "Be brief.", Messages: []wire.Message{{Role: wire.User, Text: "长沙 <&>?"}}, Temperature: new(0.2),
		MaxTokens: 99}
	for _, change := range changes {
		change(&r)
	}
	return r
}

func forced(r *wire.Request) {
	r.Tools = []wire.Tool{{Name: "Report", Description: "The answer.", Parameters: json.RawMessage(schema), Strict: true}}
	r.Choice.Mode = wire.ChoiceRequired
}

func native(r *wire.Request) {
	r.Format = &wire.Format{Name: "Report", Schema: json.RawMessage(schema)}
}

func streamed(r *wire.Request) { r.Stream = true }

func after(turn wire.Message) func(*wire.Request) {
	return func(r *wire.Request) {
		turn.Role = wire.Assistant
		r.Messages = append(r.Messages, turn)
		for _, c := range turn.Calls {
			r.Messages = append(r.Messages, wire.Message{Role: wire.ToolResult, CallID: c.ID, Tool: c.Name, Text: "found"})
		}
	}
}

func TestDroppedShowsWhatTheClientChanged(t *testing.T) {
	call := []wire.Call{{ID: "c1", Name: "track", Arguments: `{"z": 1, "a": 2}`}}
	for _, c := range []struct {
		name   string
		codec  wire.Codec
		change func(*wire.Request)
		want   []string
	}{
		{"nothing", wire.OpenAI, streamed, nil},
		{"nothing", wire.Anthropic, streamed, nil},
		{"nothing", wire.Ollama, streamed, nil},
		{"tools and their choice arrive", wire.OpenAI, forced, nil},
		{"a named choice arrives", wire.OpenAI, func(r *wire.Request) { forced(r); r.Choice.Tool = "Report" }, nil},
		{"JSON mode arrives", wire.Ollama, func(r *wire.Request) { r.Format = &wire.Format{} }, nil},
		{"a default cap", wire.Anthropic, func(r *wire.Request) { r.MaxTokens = 0 }, nil},
		{"respelt arguments", wire.Anthropic, after(wire.Message{Calls: call}), nil},
		{"reordered keywords", wire.OpenAI, func(r *wire.Request) {
			r.Format = &wire.Format{Name: "Any", Schema: []byte(`{"additionalProperties":false,"type":"object"}`)}
		}, nil},
		{"an unasked temperature", wire.OpenAI, func(r *wire.Request) { r.Temperature = nil }, []string{"+temperature: 0"}},
		{"the extra body", wire.OpenAI, func(r *wire.Request) { r.Extra = []byte(`{"enable_thinking":false}`) },
			[]string{"-enable_thinking: false"}},
		{"reasoning", wire.OpenAI, after(wire.Message{Reasoning: "Hm.", Calls: call}), []string{`-reasoning: "Hm."`}},
		{"a native schema's constraints", wire.OpenAI, native, []string{"-      pattern:", "-      minimum: 1"}},
		{"the tool choice", wire.Anthropic, forced, []string{"-tool_choice: required", "-  strict: true"}},
		{"the native format", wire.Anthropic, native, []string{"-format: native schema"}},
		{"a call after text", wire.Anthropic, after(wire.Message{Text: "Looking.", Calls: call}), []string{"-call: track"}},
		{"a big integer", wire.Anthropic, after(wire.Message{Calls: []wire.Call{{ID: "c", Name: "f", Arguments: `{"n":9007199254740993}`}}}),
			[]string{`+call: f {"n":9007199254740992}`}},
		{"the tools", wire.Ollama, forced, []string{"-tool: Report"}},
		{"a schema as a string", wire.Ollama, native, []string{"-format: native schema", ` system: "Be brief."`}},
	} {
		t.Run(string(c.codec)+"/"+c.name, func(t *testing.T) {
			request := question(c.change)
			result := stock(t, c.codec, 200, says(c.codec, "Hot.", request.Stream)).Ask(t.Context(), request, providers.AskOptions{})
			if result.Reply.Text != "Hot." || result.Reply.Failure != nil {
				t.Errorf("reply %q, failure %v", result.Reply.Text, result.Reply.Failure)
			}
			if c.want == nil && result.Dropped != "" {
				t.Errorf("a false alarm:\n%s", result.Dropped)
			}
			for _, line := range c.want {
				if !strings.Contains(result.Dropped, "\n"+line) {
					t.Errorf("no %q in:\n%s", line, result.Dropped)
				}
			}
		})
	}
}

func TestTheExchangeHoldsWhatWasReallySent(t *testing.T) {
	result := stock(t, wire.Anthropic, 200, says(wire.Anthropic, "Hot.", false)).Ask(t.Context(), question(forced),
		providers.AskOptions{NoThinking: true})
	if sent := string(result.Exchanges[0].Request); strings.Contains(sent, "tool_choice") || !strings.Contains(sent, schema) {
		t.Errorf("sent %s", sent)
	}
	if !strings.Contains(result.Dropped, "\n-thinking:") {
		t.Errorf("the lost switch is not in:\n%s", result.Dropped)
	}
}

func TestNoReplyCrashesLogsOrPassesForSuccess(t *testing.T) {
	long := strings.Repeat("x", 100_000)
	for _, c := range []struct {
		name     string
		codec    wire.Codec
		status   int
		body     string
		survived func(wire.Reply) bool
	}{
		{"a line over 64 KB", wire.OpenAI, 200, `data: {"choices":[{"delta":{"content":"` + long + `"},"finish_reason":"stop"}]}` + "\n\n",
			func(r wire.Reply) bool { return r.Text == long }},
		{"interleaved calls", wire.OpenAI, 200, `data: {"choices":[{"delta":{"tool_calls":[` +
			`{"index":0,"id":"a","function":{"name":"f","arguments":"{\"n\":"}},` +
			`{"index":1,"id":"b","function":{"name":"g","arguments":"{}"}}]}}]}

data: {"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":"1}"}}]},"finish_reason":"tool_calls"}]}
`, func(r wire.Reply) bool { return len(r.Calls) == 2 && r.Calls[0].Arguments == `{"n":1}` }},
		{"a refusal", wire.OpenAI, 200, `{"choices":[{"message":{"refusal":"No."},"finish_reason":"stop"}]}`,
			func(r wire.Reply) bool { return r.Stop == wire.StopRefusal }},
		{"an error in a stream", wire.OpenAI, 200,
			"data: {\"choices\":[{\"delta\":{\"content\":\"Ho\"}}]}\n\ndata: {\"error\":{\"message\":\"overloaded\"}}\n\n",
			func(r wire.Reply) bool { return r.Text == "Ho" && r.Failure != nil }},
		{"an error that echoes the key", wire.OpenAI, 401, `{"error":{"message":"wrong: ` + key + `"}}`,
			func(r wire.Reply) bool { return r.Failure != nil && strings.HasPrefix(r.Failure.Message, "wrong: ***") }},
		{"a block index of -1", wire.Anthropic, 200, brokenAnthropicStream, func(r wire.Reply) bool { return r.Failure != nil }},
		{"an unknown event", wire.Anthropic, 200, "data: {\"type\":\"novelty\"}\n\n" + says(wire.Anthropic, "Hot.", true),
			func(r wire.Reply) bool { return r.Text == "Hot." }},
		{"a big integer", wire.Anthropic, 200, `{"type":"message","content":[{"type":"tool_use","id":"c","name":"f",` +
			`"input":{"n":9007199254740993}}],"stop_reason":"tool_use"}`,
			func(r wire.Reply) bool { return len(r.Calls) == 1 && r.Calls[0].Arguments == `{"n":9007199254740993}` }},
		{"an empty 500", wire.Ollama, 500, "", func(r wire.Reply) bool { return r.Failure != nil }},
		{"a stream that stops", wire.Ollama, 200, `{"message":{"content":"Ho"},"done":false}` + "\n",
			func(r wire.Reply) bool { return r.Failure != nil && r.Failure.Kind == wire.Cut }},
	} {
		t.Run(string(c.codec)+"/"+c.name, func(t *testing.T) {
			if r := stock(t, c.codec, c.status, c.body).Ask(t.Context(), question(streamed), providers.AskOptions{}).Reply; !c.survived(r) {
				t.Errorf("text %.40q, calls %v, failure %v", r.Text, r.Calls, r.Failure)
			}
		})
	}
}

const brokenAnthropicStream = `data: {"type":"message_start","message":{"id":"m","usage":{"input_tokens":1}}}

data: {"type":"content_block_delta","index":-1,"delta":{"type":"text_delta","text":"Ho"}}

`

func TestRetriesAndCancellingAreTheCatalogs(t *testing.T) {
	m := stock(t, wire.OpenAI, 429, `{"error":{"message":"Slow down"}}`)
	if result := m.Ask(t.Context(), question(), providers.AskOptions{HTTPRetries: 2}); len(result.Exchanges) != 3 {
		t.Errorf("%d exchanges, want 3", len(result.Exchanges))
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if f := m.Ask(ctx, question(), providers.AskOptions{}).Reply.Failure; f == nil || f.Kind != wire.Cancelled {
		t.Errorf("failure %v", f)
	}
}

func TestARequestThatTheClientRefusesIsAFailure(t *testing.T) {
	history := after(wire.Message{Calls: []wire.Call{{ID: "c", Name: "track", Arguments: "{}"}}})
	result := stock(t, wire.Ollama, 200, "").Ask(t.Context(), question(history), providers.AskOptions{})
	if f := result.Reply.Failure; f == nil || f.Status != 400 || !strings.Contains(f.Message, "langchaingo would not send") {
		t.Errorf("failure %v", f)
	}
}

func TestAnOllamaHostWithNoSchemeIsNotFatal(t *testing.T) {
	host := strings.TrimPrefix(serve(t, 200, says(wire.Ollama, "Hot.", false)), "http://")
	t.Setenv("OLLAMA_HOST", host)
	m, err := open(t, "ollama:m", "", "OLLAMA_HOST="+host)
	if err != nil {
		t.Fatal(err)
	}
	if r := m.Ask(t.Context(), question(), providers.AskOptions{}).Reply; r.Text != "Hot." {
		t.Errorf("text %q, failure %v", r.Text, r.Failure)
	}
}

func TestAWireWithNoStockClientIsRefused(t *testing.T) {
	if _, err := open(t, "gemini:flash", ""); err == nil || !strings.Contains(err.Error(), "use the raw client") {
		t.Errorf("error %v", err)
	}
}
