package wire

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

// A builder gathers an assistant's message from the values that carry it.
type builder struct {
	reply    Reply
	original original
	onDelta  func(Delta)

	drafts []*draft
	// slots finds a draft by the wire's index or ID for it. Being a map, it
	// costs the same whatever number a server sends.
	slots map[string]*draft
	calls int
	// details are the chat wire's reasoning_details.
	details []*draft

	streaming bool // the body is events, or an array of them
	begun     bool // something of the wire's shape has come
	ended     bool // a reason to stop has come
	closed    bool // the wire's last word has come
	refused   bool
}

// A draft is a part that is still arriving.
type draft struct {
	part    // its text stands only if nothing is written
	written strings.Builder
	// number counts calls from 1.
	number    int
	signature strings.Builder
	// restarts holds where the latest fragments that begin with a brace began.
	restarts []int
	// settled means that the wire has given the part in full; continued, that
	// a call went on after repeating its name.
	settled, continued bool
}

func newBuilder(c Codec) *builder {
	return &builder{original: original{codec: c}, slots: map[string]*draft{}}
}

// add begins a part and files it under key.
func (b *builder) add(key string, p part) *draft {
	d := &draft{part: p}
	b.drafts = append(b.drafts, d)
	b.slots[key] = d
	if p.kind == callPart {
		b.calls++
		d.number = b.calls
		b.emit(Delta{Call: d.number, Name: p.name})
	}
	return d
}

// slot returns the part filed under key, or begins one if that is not of kind.
func (b *builder) slot(key string, kind partKind) *draft {
	if d := b.slots[key]; d != nil && d.kind == kind {
		return d
	}
	return b.add(key, part{kind: kind})
}

// write adds to a part's text.
func (b *builder) write(d *draft, text string) {
	if text == "" {
		return
	}
	if d.kind == callPart && text[0] == '{' && d.written.Len() > 0 {
		d.restarts = append(d.restarts[max(len(d.restarts)-maxRestarts, 0):], d.written.Len())
	}
	d.written.WriteString(text)
	switch d.kind {
	case textPart:
		b.emit(Delta{Text: text})
	case reasoningPart:
		b.emit(Delta{Reasoning: text})
	case callPart:
		b.emit(Delta{Call: d.number, Arguments: text})
	}
}

// say and think write to the one text and the one reasoning of a wire that has
// no more.
func (b *builder) say(text string) {
	if text != "" {
		b.write(b.slot("text", textPart), text)
	}
}

func (b *builder) think(text string) {
	if text != "" {
		b.write(b.slot("reasoning", reasoningPart), text)
	}
}

func (b *builder) emit(d Delta) {
	if b.onDelta != nil && b.streaming {
		b.onDelta(d)
	}
}

// count notes token counts. Where a stream repeats them, the last stand. cached names
// the counts of a wire that leaves cached tokens out of its input.
func (b *builder) count(usage value, input, output string, cached ...string) {
	if n := first(usage, input); n.Exists() {
		b.reply.InputTokens = int(n.Int())
		for _, name := range cached {
			b.reply.InputTokens += int(usage.Get(name).Int())
		}
	}
	if n := first(usage, output); n.Exists() {
		b.reply.OutputTokens = int(n.Int())
	}
	if !usage.IsObject() {
		return
	}
	if n := first(usage, "completion_tokens_details.reasoning_tokens", "output_tokens_details.reasoning_tokens", "thoughtsTokenCount",
		"total_thought_tokens"); n.Int() > 0 {
		// Gemini, and xAI on the chat wire, count thinking only in the total.
		r := &b.reply
		r.ReasoningTokens = int(n.Int())
		r.ReasoningIsExtra = first(usage, "total_tokens", "totalTokenCount").Int() >= int64(r.InputTokens+r.OutputTokens+r.ReasoningTokens)
	}
}

// stop notes the provider's word for why the reply ended. The words of all the
// wires are in one list, because gateways pass one wire's on to another.
func (b *builder) stop(word string) {
	if word == "" {
		return
	}
	stop := StopEnd
	switch strings.ToLower(word) {
	case "null", "finish_reason_unspecified":
		return
	case "tool_calls", "tool_call", "tool_use", "function_call", "requires_action":
		stop = StopCalls
	case "length", "model_length", "max_tokens", "max_output_tokens", "model_context_window_exceeded", "continuation", "incomplete",
		"budget_exceeded":
		stop = StopLength
	case "refusal", "content_filter", "sensitive", "safety", "recitation", "language", "blocklist", "prohibited_content", "spii",
		"guardrail_intervened", "content_filtered", "image_safety", "image_prohibited_content", "model_armor":
		stop = StopRefusal
	case "malformed_function_call", "malformed_response", "unexpected_tool_call", "too_many_tool_calls",
		"schema_enforcement_failed", "malformed_model_output", "malformed_tool_use":
		stop = StopDiscarded
	case "error", "failed", "abort", "cancelled", "network_error", "insufficient_system_resource", "missing_thought_signature":
		stop = ""
		b.fail(&Failure{Kind: Reported, Code: word, Message: "the provider ended the reply with " + word})
	}
	b.begun, b.ended = true, true
	// A trailing plain stop does not take back a more telling reason.
	if b.reply.Stop == "" || stop != StopEnd {
		b.reply.Stop, b.reply.RawStop = stop, word
	}
}

// fail keeps the first failure, which is the cause of any later one.
func (b *builder) fail(f *Failure) {
	b.reply.Failure = cmp.Or(b.reply.Failure, f)
}

// quirk notes a breach of the wire, once for each code.
func (b *builder) quirk(code, format string, args ...any) {
	for _, q := range b.reply.Quirks {
		if q.Code == code {
			return
		}
	}
	b.reply.Quirks = append(b.reply.Quirks, Quirk{Code: code, Evidence: fmt.Sprintf(format, args...)})
}

// finished returns the part as it now stands.
func (d *draft) finished() part {
	p := d.part
	p.text = cmp.Or(d.written.String(), p.text)
	if d.signature.Len() > 0 {
		p.rest = p.rest.with("signature", d.signature.String())
	}
	return p
}

// maxRestarts keeps the cost of [draft.withoutRestart] linear.
const maxRestarts = 32

// withoutRestart returns a call's arguments if its fragments do not join, because
// the server sent them twice, began again, or added an empty object. Otherwise it returns "".
func (d *draft) withoutRestart() string {
	joined := d.written.String()
	if d.restarts == nil || json.Valid([]byte(joined)) {
		return ""
	}
	previous := 0
	for _, at := range d.restarts {
		before, after := joined[:at], joined[at:]
		if after == "{}" && json.Valid([]byte(before)) {
			return before
		}
		if (before == "{}" || strings.HasPrefix(after, before) || strings.HasPrefix(after, joined[previous:at])) && json.Valid([]byte(after)) {
			return after
		}
		previous = at
	}
	return ""
}

// message returns what has been gathered. It is called once, at the end.
func (b *builder) message() Message {
	o := b.original
	for _, d := range b.drafts {
		p := d.finished()
		if whole := d.withoutRestart(); whole != "" {
			b.quirk("stream-arguments-broken", "the fragments of the call to %s join as %s", p.name, excerpt(p.text))
			p.text = whole
		}
		o.parts = append(o.parts, p)
	}
	if len(b.details) > 0 {
		o.rest = o.rest.with("reasoning_details", joinDetails(b.details))
	}
	return o.message()
}

// finish returns the reply, with an ID for every call and a Stop that agrees
// with the message.
func (b *builder) finish() Reply {
	c := b.original.codec
	b.reply.Message = b.message()
	r := &b.reply
	ids := idSet{}
	for i, call := range r.Calls {
		r.Calls[i].ID = ids.claim(call)
		switch {
		case c == Gemini || c == Ollama || r.Calls[i].ID == call.ID:
		case call.ID == "":
			b.quirk("tool-call-id-bad", "the call to %s has no id", call.Name)
		default:
			b.quirk("tool-call-id-bad", "two calls have the id %q", call.ID)
		}
	}
	switch called := len(r.Calls) > 0; {
	case b.refused && r.Stop != StopLength:
		r.Stop = StopRefusal
	case r.Stop == StopEnd && called:
		r.Stop = StopCalls
		if c == OpenAI || c == Anthropic || c == Bedrock { // The others have no word for it.
			b.quirk("finish-reason-mismatch", "the reply has calls but ended with %q", r.RawStop)
		}
	case r.Stop == StopCalls && !called:
		r.Stop = StopEnd
		b.quirk("finish-reason-mismatch", "the reply has no call but ended with %q", r.RawStop)
	}
	return *r
}

// stopWord returns a wire's word for why r ended: r's own if it came from that
// wire, else the one in words.
func stopWord(c Codec, r Reply, words map[Stop]string) string {
	if _, native := r.on(c); native && r.RawStop != "" {
		return r.RawStop
	}
	stop := r.Stop
	if len(r.Calls) > 0 && (stop == "" || stop == StopEnd) {
		stop = StopCalls
	}
	return cmp.Or(words[stop], words[StopEnd])
}
