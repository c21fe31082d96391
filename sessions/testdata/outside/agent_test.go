// Package outside stands for a user's module: an agent on langchaingo, and its
// tests against a fixture.
package outside

import (
	"context"
	"errors"
	"net/http"
	"os"
	"testing"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/anthropic"
	"github.com/tmc/langchaingo/llms/openai"

	"github.com/schemaplay/schemaplay/providers/langchaingo"
	"github.com/schemaplay/schemaplay/sessions"
)

const system = `You are a weather forecaster who cannot resist a pun.
You have two tools: get_location finds where the user is, and get_weather
reports on a place. Find the place before you look up its weather.`

var errNoForecast = errors.New("no forecast")

func forecast(ctx context.Context, model llms.Model) (string, error) {
	var tools []llms.Tool
	for _, name := range []string{"get_location", "get_weather", "Forecast"} {
		tools = append(tools, llms.Tool{Type: "function",
			Function: &llms.FunctionDefinition{Name: name, Parameters: map[string]any{"type": "object"}}})
	}
	messages := []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeSystem, system),
		llms.TextParts(llms.ChatMessageTypeHuman, "What is it like outside?")}
	for {
		reply, err := model.GenerateContent(ctx, messages, llms.WithTools(tools), llms.WithToolChoice("required"))
		if err != nil {
			return "", err
		}
		calls := reply.Choices[len(reply.Choices)-1].ToolCalls
		if len(calls) == 0 {
			return "", errNoForecast
		}
		call := calls[0]
		if call.FunctionCall.Name == "Forecast" {
			return call.FunctionCall.Arguments, nil
		}
		messages = append(messages,
			llms.MessageContent{Role: llms.ChatMessageTypeAI, Parts: []llms.ContentPart{call}},
			llms.MessageContent{Role: llms.ChatMessageTypeTool,
				Parts: []llms.ContentPart{llms.ToolCallResponse{ToolCallID: call.ID, Name: call.FunctionCall.Name, Content: "Florida"}}})
	}
}

func TestForecast(t *testing.T) {
	session, err := sessions.Load(os.Getenv("FIXTURE"))
	if err != nil {
		t.Fatal(err)
	}
	client := &http.Client{Transport: session.Transport()}
	for name, connect := range map[string]func(model string) (llms.Model, error){
		"openai": func(model string) (llms.Model, error) {
			return openai.New(openai.WithHTTPClient(client), openai.WithBaseURL("http://localhost/v1"),
				openai.WithToken("none"), openai.WithModel(model))
		},
		"anthropic": func(model string) (llms.Model, error) {
			return anthropic.New(anthropic.WithHTTPClient(client), anthropic.WithBaseURL("http://localhost/v1"),
				anthropic.WithToken("none"), anthropic.WithModel(model))
		},
		"no client": func(model string) (llms.Model, error) {
			recorded, err := session.Model(model)
			if err != nil {
				return nil, err
			}
			return langchaingo.LLM(recorded), nil
		},
	} {
		for id, want := range map[string]error{"good": nil, "skips-output-tool": errNoForecast} {
			model, err := connect(id)
			if err != nil {
				t.Fatal(err)
			}
			if value, err := forecast(t.Context(), model); !errors.Is(err, want) || (value == "") != (want != nil) {
				t.Errorf("%s, %s: %q, %v; want the error %v", name, id, value, err, want)
			}
		}
	}
}
