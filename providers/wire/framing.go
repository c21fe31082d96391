package wire

import (
	"cmp"
	"fmt"
)

// A framing is how a wire's events are laid out in a stream.
type framing struct {
	contentType string
	frame       func(event object) []byte
	// terminator follows the last event of a whole reply.
	terminator string
	// binary is set if the frames are not text. Each then begins with a zero byte.
	binary bool
}

var (
	serverSentEvents = framing{contentType: "text/event-stream", frame: serverSentEvent}
	jsonLines        = framing{contentType: "application/x-ndjson", frame: func(event object) []byte { return append(event.json(), '\n') }}
)

func serverSentEvent(event object) []byte {
	if name, ok := cmp.Or(event.get("type"), event.get("event_type")).(string); ok {
		return fmt.Appendf(nil, "event: %s\ndata: %s\n\n", name, event.json())
	}
	return fmt.Appendf(nil, "data: %s\n\n", event.json())
}
