package langchaingo_test

import (
	"context"
	"errors"
	"net/url"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/anthropic"

	"github.com/schemaplay/schemaplay/providers"
	"github.com/schemaplay/schemaplay/providers/langchaingo"
	"github.com/schemaplay/schemaplay/providers/wire"
)

// A scripted model answers with a function.
type scripted func(context.Context) (*llms.ContentResponse, error)

func (s scripted) GenerateContent(ctx context.Context, _ []llms.MessageContent, _ ...llms.CallOption) (*llms.ContentResponse, error) {
	return s(ctx)
}

func (s scripted) Call(ctx context.Context, prompt string, options ...llms.CallOption) (string, error) {
	return llms.GenerateFromSinglePrompt(ctx, s, prompt, options...)
}

func failing(err error) scripted {
	return func(context.Context) (*llms.ContentResponse, error) { return nil, err }
}

func wrappedAnthropic(t *testing.T, status int, body string) providers.Model {
	t.Helper()
	m, err := anthropic.New(anthropic.WithToken(key), anthropic.WithBaseURL(serve(t, status, body)))
	if err != nil {
		t.Fatal(err)
	}
	return langchaingo.Wrap("mine:claude", m)
}

func TestWrapJoinsTheBlocksOfAStockClientsReply(t *testing.T) {
	m := wrappedAnthropic(t, 200, `{"content":[{"type":"text","text":"Looking."},
		{"type":"tool_use","id":"c","name":"Report","input":{"days":2}}],
		"stop_reason":"tool_use","usage":{"input_tokens":11,"output_tokens":7}}`)
	result := m.Ask(t.Context(), question(forced, streamed), providers.AskOptions{})
	r := result.Exchanges[0].DecodeReply()
	if r.Text != "Looking." || !reflect.DeepEqual(r.Calls, []wire.Call{{ID: "c", Name: "Report", Arguments: `{"days":2}`}}) ||
		r.InputTokens != 11 || r.OutputTokens != 7 || r.Failure != nil || r.Quirks != nil || result.Dropped != "" {
		t.Errorf("reply %+v, dropped %q", r, result.Dropped)
	}
	if dropped := m.Ask(t.Context(), question(native), providers.AskOptions{}).Dropped; !strings.Contains(dropped,
		"-format: native schema") {
		t.Errorf("dropped %q", dropped)
	}
}

func TestWrapTurnsEveryMishapIntoAFailure(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", key)
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	wrap := func(s scripted) providers.Model { return langchaingo.Wrap("mine", s) }
	for _, c := range []struct {
		name   string
		model  providers.Model
		kind   wire.FailureKind
		status int
	}{
		{"a status", wrappedAnthropic(t, 401, `{"error":{"message":"wrong: `+key+`"}}`), wire.Reported, 401},
		{"a stream that would panic", wrappedAnthropic(t, 200, brokenAnthropicStream), wire.Reported, 500},
		{"a panic", wrap(func(context.Context) (*llms.ContentResponse, error) { panic("oops") }), wire.Reported, 500},
		{"nothing", wrap(failing(nil)), wire.Garbled, 0},
		{"no connection", wrap(failing(&url.Error{Op: "Post", URL: "https://host.test/?key=" + key, Err: errors.New("refused")})),
			wire.Unreachable, 0},
		{"a time-out called a success", wrap(func(ctx context.Context) (*llms.ContentResponse, error) {
			<-ctx.Done()
			return &llms.ContentResponse{Choices: []*llms.ContentChoice{{Content: "Ho"}}}, nil
		}), wire.TimedOut, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			var options providers.AskOptions
			if c.kind == wire.TimedOut {
				options.Timeout = time.Nanosecond
			}
			f := c.model.Ask(t.Context(), question(streamed), options).Reply.Failure
			if f == nil || f.Kind != c.kind || f.Status != c.status || strings.Contains(f.Message, key) ||
				strings.Contains(f.Message, "host.test") {
				t.Errorf("failure %+v", f)
			}
		})
	}
}

// An echo keeps the request that it was asked, and answers with a fixed reply.
type echo struct {
	asked wire.Request
	reply wire.Reply
}

func (*echo) Info() providers.Info { return providers.Info{Name: "lab:m", ID: "m"} }

func (e *echo) Ask(_ context.Context, r wire.Request, _ providers.AskOptions) providers.Result {
	e.asked = r
	return providers.Result{Reply: e.reply}
}

func TestLLMAndWrapAreInverses(t *testing.T) {
	calls := []wire.Call{{ID: "c1", Name: "track", Arguments: `{"id":"P7"}`}}
	inner := &echo{reply: wire.Reply{Message: wire.Message{Text: "Looking.", Reasoning: "Hm.", Calls: calls}, RawStop: "length"}}
	want := question(forced, after(wire.Message{Text: "First.", Calls: calls}))
	want.Model, want.Choice.Tool, want.Format = "m", "Report", &wire.Format{}

	r := langchaingo.Wrap("lab:m", langchaingo.LLM(inner)).Ask(t.Context(), want, providers.AskOptions{}).Reply
	if !reflect.DeepEqual(inner.asked, want) {
		t.Errorf("asked %+v\nwant  %+v", inner.asked, want)
	}
	if r.Text != "Looking." || r.Reasoning != "Hm." || !reflect.DeepEqual(r.Calls, calls) || r.Stop != wire.StopLength {
		t.Errorf("reply %+v", r)
	}
}

func TestLLMStreamsAndReportsErrors(t *testing.T) {
	enough := errors.New("enough")
	for _, c := range []struct {
		status       int
		body, stream string
		returned     error
		wantErr      string
	}{
		{200, says(wire.OpenAI, "Hot and humid.", true), "Hot and humid.", nil, ""},
		{200, says(wire.OpenAI, "Hot and humid.", false), "Hot and humid.", nil, ""},
		{200, says(wire.OpenAI, "Hot", true), "Hot", enough, "enough"},
		{429, `{"error":{"message":"Slow down"}}`, "", nil, "lab:m: status code: 429: Slow down"},
	} {
		var stream, gotErr string
		_, err := llms.GenerateFromSinglePrompt(t.Context(), langchaingo.LLM(stock(t, wire.OpenAI, c.status, c.body)), "Weather?",
			llms.WithStreamingFunc(func(_ context.Context, chunk []byte) error {
				stream += string(chunk)
				return c.returned
			}))
		if err != nil {
			gotErr = err.Error()
		}
		if stream != c.stream || gotErr != c.wantErr {
			t.Errorf("streamed %q with error %q, want %q and %q", stream, gotErr, c.stream, c.wantErr)
		}
	}
}

func TestLLMRefusesWhatItCannotCarry(t *testing.T) {
	picture := []llms.MessageContent{{Role: llms.ChatMessageTypeHuman, Parts: []llms.ContentPart{llms.BinaryPart("image/png", nil)}}}
	if _, err := langchaingo.LLM(&echo{}).GenerateContent(t.Context(), picture); err == nil {
		t.Error("a picture was dropped in silence")
	}
}
