package langchaingo

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tmc/langchaingo/llms"

	"github.com/schemaplay/schemaplay/providers/wire"
)

const function = "function"

// messageContents writes a conversation as langchaingo's own examples do: an
// assistant's turn is one message, with its text before its calls.
func messageContents(r wire.Request) []llms.MessageContent {
	var contents []llms.MessageContent
	if r.System != "" {
		contents = append(contents, llms.TextParts(llms.ChatMessageTypeSystem, r.System))
	}
	for _, m := range r.Messages {
		content := llms.TextParts(llms.ChatMessageTypeHuman, m.Text)
		switch m.Role {
		case wire.ToolResult:
			content.Role = llms.ChatMessageTypeTool
			content.Parts[0] = llms.ToolCallResponse{ToolCallID: m.CallID, Name: m.Tool, Content: m.Text}
		case wire.Assistant:
			content.Role = llms.ChatMessageTypeAI
			if m.Text == "" && len(m.Calls) > 0 {
				content.Parts = nil
			}
			for _, call := range m.Calls {
				content.Parts = append(content.Parts, toolCall(call))
			}
		}
		contents = append(contents, content)
	}
	return contents
}

func toolCall(c wire.Call) llms.ToolCall {
	return llms.ToolCall{ID: c.ID, Type: function, FunctionCall: &llms.FunctionCall{Name: c.Name, Arguments: c.Arguments}}
}

func call(c llms.ToolCall) wire.Call {
	f := cmp.Or(c.FunctionCall, &llms.FunctionCall{})
	return wire.Call{ID: c.ID, Name: f.Name, Arguments: f.Arguments}
}

// callOptions returns every setting of a request that langchaingo has an option for.
func callOptions(r wire.Request) []llms.CallOption {
	var options []llms.CallOption
	if r.MaxTokens > 0 {
		options = append(options, llms.WithMaxTokens(r.MaxTokens))
	}
	if r.Temperature != nil {
		options = append(options, llms.WithTemperature(*r.Temperature))
	}
	if r.Format != nil && r.Format.Schema == nil {
		options = append(options, llms.WithJSONMode())
	}
	var tools []llms.Tool
	for _, t := range r.Tools {
		definition := &llms.FunctionDefinition{Name: t.Name, Description: t.Description, Strict: t.Strict}
		if t.Parameters != nil {
			definition.Parameters = t.Parameters
		}
		tools = append(tools, llms.Tool{Type: function, Function: definition})
	}
	if tools != nil {
		options = append(options, llms.WithTools(tools))
	}
	if r.Choice.Tool != "" {
		options = append(options,
			llms.WithToolChoice(llms.ToolChoice{Type: function, Function: &llms.FunctionReference{Name: r.Choice.Tool}}))
	} else if r.Choice.Mode != "" {
		options = append(options, llms.WithToolChoice(string(r.Choice.Mode)))
	}
	return options
}

func apply(options []llms.CallOption) (settings llms.CallOptions) {
	for _, option := range options {
		option(&settings)
	}
	return settings
}

// request is the inverse of messageContents and callOptions.
func request(contents []llms.MessageContent, settings llms.CallOptions) (wire.Request, error) {
	r := wire.Request{MaxTokens: settings.MaxTokens, Stream: settings.StreamingFunc != nil, Choice: choice(settings.ToolChoice)}
	if settings.Temperature != 0 { // langchaingo cannot tell 0 from none
		r.Temperature = &settings.Temperature
	}
	if settings.JSONMode {
		r.Format = &wire.Format{}
	}
	for _, t := range settings.Tools {
		if t.Function == nil {
			return r, fmt.Errorf("a tool of type %q cannot be sent; only functions can", t.Type)
		}
		tool := wire.Tool{Name: t.Function.Name, Description: t.Function.Description, Strict: t.Function.Strict}
		if raw, ok := t.Function.Parameters.(json.RawMessage); ok || t.Function.Parameters == nil {
			tool.Parameters = raw
		} else if text, err := json.Marshal(t.Function.Parameters); err != nil {
			return r, fmt.Errorf("the parameters of %s: %w", tool.Name, err)
		} else {
			tool.Parameters = text
		}
		r.Tools = append(r.Tools, tool)
	}
	for _, content := range contents {
		if err := addMessage(&r, content); err != nil {
			return r, err
		}
	}
	return r, nil
}

func addMessage(r *wire.Request, content llms.MessageContent) error {
	m := wire.Message{Role: wire.User}
	results := 0
	for _, part := range content.Parts {
		switch p := part.(type) {
		case llms.TextContent:
			m.Text += p.Text
		case llms.ToolCall:
			m.Calls = append(m.Calls, call(p))
		case llms.ToolCallResponse:
			results++
			r.Messages = append(r.Messages, wire.Message{Role: wire.ToolResult, CallID: p.ToolCallID, Tool: p.Name, Text: p.Content})
		default:
			return fmt.Errorf("a %T cannot be sent; only text, calls and their results can", part)
		}
	}
	switch {
	case content.Role == llms.ChatMessageTypeSystem && r.System != "":
		r.System += "\n\n" + m.Text
	case content.Role == llms.ChatMessageTypeSystem:
		r.System = m.Text
	case content.Role == llms.ChatMessageTypeAI:
		m.Role = wire.Assistant
		r.Messages = append(r.Messages, m)
	case results < len(content.Parts):
		r.Messages = append(r.Messages, m)
	}
	return nil
}

// choice reads a tool choice, which is a word or anything that encodes as
// OpenAI's object.
func choice(v any) wire.Choice {
	text, _ := json.Marshal(v) // what does not encode is no choice
	parsed := gjson.ParseBytes(text)
	if name := parsed.Get("function.name").Str; name != "" {
		return wire.Choice{Mode: wire.ChoiceRequired, Tool: name}
	}
	if parsed.Str == "any" {
		return wire.Choice{Mode: wire.ChoiceRequired}
	}
	return wire.Choice{Mode: wire.ChoiceMode(parsed.Str)}
}

// reply joins the choices of a response, because the Anthropic client gives
// each block of one reply a choice of its own.
func reply(response *llms.ContentResponse) wire.Reply {
	r := wire.Reply{Message: wire.Message{Role: wire.Assistant}, Stop: wire.StopEnd}
	for _, c := range response.Choices {
		if c == nil {
			continue
		}
		r.Text += c.Content
		r.Reasoning += c.ReasoningContent
		for _, made := range c.ToolCalls {
			r.Calls = append(r.Calls, call(made))
		}
		r.InputTokens = cmp.Or(r.InputTokens, count(c, "PromptTokens"), count(c, "InputTokens"))
		r.OutputTokens = cmp.Or(r.OutputTokens, count(c, "CompletionTokens"), count(c, "OutputTokens"))
		switch strings.TrimPrefix(strings.ToLower(c.StopReason), "finishreason") {
		case "length", "max_tokens", "maxtokens":
			r.Stop = wire.StopLength
		case "content_filter", "refusal", "safety":
			r.Stop = wire.StopRefusal
		}
	}
	if r.Stop == wire.StopEnd && len(r.Calls) > 0 {
		r.Stop = wire.StopCalls
	}
	return r
}

func count(c *llms.ContentChoice, name string) int {
	n, _ := c.GenerationInfo[name].(int)
	return n
}

// contentResponse writes a reply as the OpenAI client would.
func contentResponse(r wire.Reply) *llms.ContentResponse {
	c := &llms.ContentChoice{
		Content: r.Text, ReasoningContent: r.Reasoning, StopReason: r.RawStop,
		GenerationInfo: map[string]any{
			"PromptTokens": r.InputTokens, "CompletionTokens": r.OutputTokens, "TotalTokens": r.InputTokens + r.OutputTokens,
		},
	}
	for _, made := range r.Calls {
		c.ToolCalls = append(c.ToolCalls, toolCall(made))
	}
	if len(c.ToolCalls) > 0 {
		c.FuncCall = c.ToolCalls[0].FunctionCall
	}
	return &llms.ContentResponse{Choices: []*llms.ContentChoice{c}}
}
