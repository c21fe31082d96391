package wire

import "cmp"

func (ollama) read(b *builder, v value) {
	message, last := v.Get("message"), v.Get("done").Bool()
	if !message.IsObject() && !last {
		return
	}
	b.begun, b.streaming = true, b.streaming || !last
	readOllamaMessage(b, message)
	if last {
		b.count(v, "prompt_eval_count", "eval_count")
		b.stop(v.Get("done_reason").Str)
		b.closed = true
	}
}

// readOllamaMessage reads a message or one line of it. Calls arrive whole.
func readOllamaMessage(b *builder, m value) {
	b.think(m.Get("thinking").Str)
	b.say(m.Get("content").Str)
	for _, call := range items(m.Get("tool_calls")) {
		p := part{kind: callPart, id: call.Get("id").Str, name: call.Get("function.name").Str, rest: except(call, "id", "function")}
		b.write(b.add("call", p), cmp.Or(argumentsOf(call.Get("function.arguments")), "{}"))
	}
}

var ollamaStops = map[Stop]string{StopEnd: "stop", StopLength: "length"}

func ollamaLine(model string, message object) object {
	return object{"model", model, "created_at", "1970-01-01T00:00:00Z", "message", message, "done", false}
}

func (ollama) encodeReply(model string, r Reply) object {
	return ollamaLine(model, ollamaMessage(r.Message)).with(
		"done", true, "done_reason", stopWord(Ollama, r, ollamaStops),
		"prompt_eval_count", r.InputTokens, "eval_count", r.OutputTokens,
	)
}

func (p ollama) encodeStream(model string, r Reply) (events, ending []object) {
	empty := object{"role", "assistant", "content", ""}
	for _, piece := range pieces(r.Reasoning) {
		events = append(events, ollamaLine(model, empty.with("thinking", piece)))
	}
	for _, piece := range pieces(r.Text) {
		events = append(events, ollamaLine(model, empty.with("content", piece)))
	}
	if calls := ollamaMessage(r.Message).get("tool_calls"); calls != nil {
		events = append(events, ollamaLine(model, empty.with("tool_calls", calls)))
	}
	return events, []object{p.encodeReply(model, r).with("message", empty)}
}

func (ollama) encodeError(_ int, message string) object {
	return object{"error", message}
}

func (ollama) begin(*Stream) []object { return nil }

func (ollama) openPart(*Stream, int) []object { return nil }

func (ollama) addToPart(s *Stream, index int, text string) []object {
	if s.parts[index].kind == callPart { // the wire has only whole calls
		return nil
	}
	return []object{ollamaLine(s.model, ollamaMessage(Message{Text: text}))}
}

func (ollama) closePart(s *Stream, index int) []object {
	p := s.parts[index]
	if p.kind != callPart {
		return nil
	}
	return []object{ollamaLine(s.model, ollamaMessage(Message{Calls: []Call{{ID: p.id, Name: p.name, Arguments: p.text}}}))}
}
