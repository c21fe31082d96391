package wire

import (
	"cmp"

	"github.com/tidwall/gjson"
)

func (interactions) read(b *builder, v value) {
	switch index := v.Get("index").Raw; v.Get("event_type").Str {
	case "interaction.created":
		b.begun, b.streaming, b.reply.ID = true, true, v.Get("interaction.id").Str
	case "step.start":
		b.begun = true
		readStep(b, index, v.Get("step"))
	case "step.delta":
		b.begun = true
		readStepDelta(b, index, v.Get("delta"))
	case "interaction.completed":
		endInteraction(b, v.Get("interaction"))
	case "":
		if v.Get("status").Type == gjson.String && (v.Get("steps").IsArray() || v.Get("object").Str == "interaction") {
			endInteraction(b, v)
		}
	}
}

// endInteraction reads a finished interaction. A stream's last event may repeat its steps.
func endInteraction(b *builder, v value) {
	b.begun, b.closed, b.reply.ID = true, true, cmp.Or(v.Get("id").Str, b.reply.ID)
	if len(b.drafts) == 0 {
		for _, step := range items(v.Get("steps")) {
			readStep(b, "", step)
		}
	}
	if message := v.Get("errors.0.message").Str; message != "" {
		b.fail(&Failure{Kind: Reported, Code: v.Get("errors.0.code").String(), Message: message})
	}
	b.count(v.Get("usage"), "total_input_tokens", "total_output_tokens")
	b.stop(v.Get("status").Str)
}

// readStep reads a whole step, or the start of a streamed one.
func readStep(b *builder, index string, v value) {
	switch v.Get("type").Str {
	case "model_output":
		b.write(b.add(index, part{kind: textPart}), textOf(v.Get("content")))
	case "thought":
		b.write(b.add(index, part{kind: reasoningPart, rest: except(v, "type", "summary")}), textOf(v.Get("summary")))
	case "function_call":
		b.add(index, part{
			kind: callPart, id: v.Get("id").Str, name: v.Get("name").Str, text: cmp.Or(argumentsOf(v.Get("arguments")), "{}"),
			rest: except(v, "type", "id", "name", "arguments"),
		})
	case "user_input":
	default:
		b.add(index, part{kind: opaquePart, rest: except(v)})
	}
}

func readStepDelta(b *builder, index string, delta value) {
	switch delta.Get("type").Str {
	case "text":
		b.write(b.slot(index, textPart), delta.Get("text").Str)
	case "thought_summary":
		b.write(b.slot(index, reasoningPart), delta.Get("content.text").Str)
	case "thought_signature":
		b.slot(index, reasoningPart).signature.WriteString(delta.Get("signature").Str)
	case "arguments_delta":
		if d := b.slots[index]; d != nil && d.kind == callPart {
			b.write(d, delta.Get("arguments").Str)
		} else {
			b.fail(&Failure{Kind: Garbled, Message: "arguments came for step " + excerpt(index) + ", which is no call"})
		}
	}
}

var interactionStops = map[Stop]string{StopEnd: "completed", StopCalls: "requires_action", StopLength: "incomplete"}

// interactionOf returns a reply without its steps.
func interactionOf(model string, r Reply) object {
	usage := object{"total_input_tokens", r.InputTokens, "total_output_tokens", r.OutputTokens, "total_tokens", r.InputTokens + r.OutputTokens}
	return object{
		"id", cmp.Or(r.ID, replyID("v1_", r)), "object", "interaction", "model", model, "status", stopWord(GeminiInteractions, r,
			interactionStops), "usage", usage,
	}
}

func (interactions) encodeReply(model string, r Reply) object {
	o, _ := r.on(GeminiInteractions)
	steps := []object{}
	for _, p := range o.parts {
		steps = append(steps, interactionStep(p))
	}
	return interactionOf(model, r).with("steps", steps)
}

func (w interactions) encodeStream(model string, r Reply) (events, ending []object) {
	o, _ := r.on(GeminiInteractions)
	whole := interactionOf(model, r)
	s := &Stream{model: model, id: whole.get("id").(string), parts: o.parts}
	events = w.begin(s)
	for i, p := range o.parts {
		events = append(events, w.openPart(s, i)...)
		for _, piece := range pieces(p.text) {
			events = append(events, w.addToPart(s, i, piece)...)
		}
		if signature := p.rest.get("signature"); signature != nil && p.kind == reasoningPart {
			events = append(events, stepEvent("step.delta", i, "delta", object{"type", "thought_signature", "signature", signature}))
		}
		events = append(events, w.closePart(s, i)...)
	}
	return events, []object{{"event_type", "interaction.completed", "interaction", whole}}
}

func stepEvent(kind string, index int, members ...any) object {
	return append(object{"event_type", kind, "index", index}, members...)
}

func (interactions) begin(s *Stream) []object {
	opening := object{"id", s.id, "object", "interaction", "model", s.model, "status", "in_progress"}
	return []object{{"event_type", "interaction.created", "interaction", opening}}
}

func (interactions) openPart(s *Stream, index int) []object {
	step := interactionStep(s.parts[index])
	switch s.parts[index].kind {
	case textPart, reasoningPart:
		step = step[:2]
	case callPart:
		step = step.with("arguments", object{})
	}
	return []object{stepEvent("step.start", index, "step", step)}
}

func (interactions) addToPart(s *Stream, index int, text string) []object {
	delta := object{"type", "text", "text", text}
	switch s.parts[index].kind {
	case callPart:
		delta = object{"type", "arguments_delta", "arguments", text}
	case reasoningPart:
		delta = object{"type", "thought_summary", "content", delta}
	}
	return []object{stepEvent("step.delta", index, "delta", delta)}
}

func (interactions) closePart(_ *Stream, index int) []object {
	return []object{stepEvent("step.stop", index)}
}

func (interactions) encodeError(status int, message string) object {
	return object{"event_type", "error", "error", object{"code", errorType(status), "message", message}}
}
