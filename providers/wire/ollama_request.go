package wire

import "github.com/tidwall/gjson"

// ollama is Ollama's own chat API. It has no tool choice and no strict tools.
type ollama struct{ fixedRoute }

func (ollama) conventions() Conventions {
	return Conventions{KeyHeader: "Authorization", ThinkingOff: `{"think":false}`}
}

func (ollama) settings() settingPaths {
	return settingPaths{
		topP: "options.top_p", topK: "options.top_k", stop: "options.stop", seed: "options.seed",
		presence: "options.presence_penalty", frequency: "options.frequency_penalty",
	}
}

func (ollama) framing() framing { return jsonLines }

func (ollama) carries(f File) bool { return f.isImage() && f.Data != nil }

func ollamaImages(message value) (files []File) {
	for _, image := range items(message.Get("images")) {
		files = append(files, inlineFile("", "", image.Str))
	}
	return files
}

func (ollama) encodeRequest(r Request, _ Dialect) object {
	var messages, tools []object
	if r.System != "" {
		messages = append(messages, object{"role", "system", "content", r.System})
	}
	for _, m := range r.Messages {
		switch m.Role {
		case Assistant:
			messages = append(messages, ollamaMessage(m))
		case ToolResult:
			messages = append(messages, object{"role", "tool", "tool_name", m.Tool, "tool_call_id", givenID(m.CallID), "content", m.Text})
		default:
			var images []string
			for _, f := range m.Files {
				images = append(images, f.base64())
			}
			messages = append(messages, object{"role", "user", "content", m.Text, "images", nonempty(images)})
		}
	}
	for _, t := range r.Tools {
		tools = append(tools, object{"type", "function", "function", t.declaration("parameters")})
	}
	var format any
	if f := r.Format; f != nil && len(f.Schema) > 0 {
		format = f.Schema
	} else if f != nil {
		format = "json"
	}
	return object{
		"model", r.Model,
		"messages", messages,
		"tools", nonempty(tools),
		"format", format,
		"options", object{"temperature", nonzero(r.Temperature), "num_predict", nonzero(r.MaxTokens)}.orNil(),
		"stream", r.Stream, // Left unsaid, it is on.
	}
}

// ollamaMessage writes an assistant's message, for a request or a reply.
func ollamaMessage(m Message) object {
	var calls []object
	o, _ := m.on(Ollama)
	for _, p := range o.parts {
		if p.kind == callPart {
			function := object{"index", len(calls), "name", p.name, "arguments", asObject(p.text)}
			calls = append(calls, object{"id", givenID(p.id), "function", function}.with(p.rest...))
		}
	}
	return object{"role", "assistant", "content", m.Text, "thinking", nonzero(m.Reasoning), "tool_calls", nonempty(calls)}
}

func (ollama) decodeRequest(_ string, body value) (Request, error) {
	messages, err := historyOf(body, "messages")
	if err != nil {
		return Request{}, err
	}
	r := Request{
		Model:       body.Get("model").Str,
		Temperature: temperatureOf(body.Get("options.temperature")),
		MaxTokens:   int(body.Get("options.num_predict").Int()),
		Stream:      body.Get("stream").Type != gjson.False,
		Extra:       extraOf(body, "model", "messages", "tools", "format", "options.temperature", "options.num_predict", "stream"),
	}
	if format := body.Get("format"); format.IsObject() {
		r.Format = &Format{Schema: schemaOf(format)}
	} else if format.Str == "json" {
		r.Format = &Format{}
	}
	r.addChatHistory(Ollama, messages, readOllamaMessage)
	for _, t := range items(body.Get("tools")) {
		r.addTool(t.Get("function"), "parameters")
	}
	return r, nil
}
