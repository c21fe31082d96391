package wire

import (
	"crypto/rand"
	"maps"
	"slices"
	"strings"
)

// liveEvents is how a wire writes a reply while it is still arriving. Each
// method gets the reply so far, whose parts are text and calls.
type liveEvents interface {
	begin(s *Stream) []object
	openPart(s *Stream, index int) []object
	addToPart(s *Stream, index int, text string) []object
	closePart(s *Stream, index int) []object
}

// A Stream writes a reply on one wire while its deltas arrive from another.
// It leaves out reasoning, which no provider takes from another.
type Stream struct {
	protocol protocol
	codec    Codec
	model    string
	id       string

	parts []part
	texts []*strings.Builder
	// openText is the index of the text part that is being written, or -1.
	openText int
	// calls holds the index of each call's part by the call's number, and names the names of all calls.
	calls map[int]int
	names map[int]string
	said  int // bytes of text

	out   []byte
	count int
}

// NewStream returns a stream for one reply of a model. c must be one of the [Codecs].
func (c Codec) NewStream(model string) *Stream {
	return &Stream{
		protocol: c.protocol(), codec: c, model: model, id: "resp_" + rand.Text(),
		openText: -1, calls: map[int]int{}, names: map[int]string{},
	}
}

// ContentType is the type of the stream's body.
func (s *Stream) ContentType() string { return s.protocol.framing().contentType }

// Add returns the bytes that carry a delta. There may be none.
func (s *Stream) Add(d Delta) []byte {
	s.addText(d.Text)
	if d.Name != "" {
		s.names[d.Call] = d.Name
	}
	// A call's part opens with its first arguments, because its name may come in pieces.
	if d.Call > 0 && d.Arguments != "" && s.names[d.Call] != "" {
		s.add(s.call(d.Call), d.Arguments)
	}
	return s.take()
}

// End returns the bytes that finish the stream, with whatever of the whole reply
// no delta had. It also returns the reply as the stream's reader now has it.
func (s *Stream) End(r Reply) (rest []byte, sent Reply) {
	if r.Failure != nil {
		if r.Failure.Kind != Cut {
			s.write(s.protocol.encodeError(r.Failure.Status, r.Failure.Message))
		}
		return s.take(), r
	}
	s.addText(r.Text[min(s.said, len(r.Text)):])
	for i, call := range r.Calls {
		s.names[i+1] = call.Name
		index := s.call(i + 1)
		if more, ok := strings.CutPrefix(call.Arguments, s.texts[index].String()); ok && more != "" {
			s.add(index, more)
		}
	}
	s.closeText()
	for _, index := range slices.Sorted(maps.Values(s.calls)) {
		s.close(index)
	}

	sent = s.reply()
	sent.Stop, sent.InputTokens, sent.OutputTokens = r.Stop, r.InputTokens, r.OutputTokens
	_, ending := s.protocol.encodeStream(s.model, sent)
	s.write(ending...)
	return append(s.take(), s.protocol.framing().terminator...), sent
}

func (s *Stream) reply() Reply {
	return Reply{ID: s.id, Message: (&original{codec: s.codec, parts: s.parts}).message()}
}

func (s *Stream) addText(text string) {
	if text == "" {
		return
	}
	if s.openText < 0 {
		s.openText = s.open(part{kind: textPart})
	}
	s.said += len(text)
	s.add(s.openText, text)
}

func (s *Stream) closeText() {
	if s.openText >= 0 {
		s.close(s.openText)
		s.openText = -1
	}
}

// call returns the index of a call's part, and opens it if it is new. Calls stay
// open to the end, since their fragments may alternate.
func (s *Stream) call(number int) int {
	if _, ok := s.calls[number]; !ok {
		s.closeText()
		s.calls[number] = s.open(part{kind: callPart, id: "call_" + rand.Text(), name: s.names[number]})
	}
	return s.calls[number]
}

// callIndex counts the calls before a part.
func (s *Stream) callIndex(index int) int {
	return len(slices.DeleteFunc(slices.Clone(s.parts[:index]), func(p part) bool { return p.kind != callPart }))
}

func (s *Stream) open(p part) int {
	s.parts, s.texts = append(s.parts, p), append(s.texts, new(strings.Builder))
	s.write(s.protocol.openPart(s, len(s.parts)-1)...)
	return len(s.parts) - 1
}

func (s *Stream) add(index int, text string) {
	s.texts[index].WriteString(text)
	s.write(s.protocol.addToPart(s, index, text)...)
}

func (s *Stream) close(index int) {
	s.parts[index].text = s.texts[index].String()
	s.write(s.protocol.closePart(s, index)...)
}

func (s *Stream) write(events ...object) {
	if s.count == 0 {
		events = append(s.protocol.begin(s), events...)
	}
	for _, event := range events {
		if event.get("sequence_number") != nil {
			event = event.with("sequence_number", s.count)
		}
		s.out = append(s.out, s.protocol.framing().frame(event)...)
		s.count++
	}
}

func (s *Stream) take() (out []byte) {
	out, s.out = s.out, nil
	return out
}
