//go:build shared

package wire_test

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/schemaplay/schemaplay/providers/wire"
)

// A recording is one real exchange, with what its reply should be read as.
type recording struct {
	Wire    wire.Codec
	Request json.RawMessage
	Status  int
	Body    string
	Expect  struct {
		Text, Reasoning, Error string
		Calls                  []recordedCall `json:"tool_calls"`
		InputTokens            int            `json:"input_tokens"`
		OutputTokens           int            `json:"output_tokens"`
	}
}

type recordedCall struct {
	Name      string
	Arguments any
}

func eachRecording(t *testing.T, test func(*testing.T, recording)) {
	folder := filepath.Join(cmp.Or(os.Getenv("SCHEMAPLAY_SHARED"), "../../../shared"), "data", "traffic")
	paths, _ := filepath.Glob(filepath.Join(folder, "*.json"))
	if len(paths) == 0 {
		t.Fatalf("no recordings in %s", folder)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var r recording
			text, err := os.ReadFile(path)
			if err := cmp.Or(err, json.Unmarshal(text, &r)); err != nil {
				t.Fatal(err)
			}
			test(t, r)
		})
	}
}

// parsed returns arguments as a value, so that spacing does not count.
func parsed(arguments any) any {
	if text, ok := arguments.(string); ok {
		_ = json.Unmarshal([]byte(cmp.Or(text, "null")), &arguments)
	}
	if arguments == nil {
		return map[string]any{}
	}
	return arguments
}

func (r recording) check(t *testing.T, reply wire.Reply) {
	t.Helper()
	got := r.Expect
	got.Text, got.Reasoning, got.InputTokens, got.OutputTokens = reply.Text, reply.Reasoning, reply.InputTokens, reply.OutputTokens
	got.Error, got.Calls = "", []recordedCall{}
	if reply.Failure != nil {
		got.Error, _, _ = strings.Cut(reply.Failure.Message, " It wrote: ") // Groq's failed_generation follows its message
	}
	for _, call := range reply.Calls {
		got.Calls = append(got.Calls, recordedCall{call.Name, parsed(call.Arguments)})
	}
	for i, call := range r.Expect.Calls {
		r.Expect.Calls[i].Arguments = parsed(call.Arguments)
	}
	if !reflect.DeepEqual(got, r.Expect) {
		t.Errorf("got  %+v\nwant %+v", got, r.Expect)
	}
}

// breaches are the recordings whose servers do break their wire. The last is
// how OpenAI ends a call that was forced by name.
var breaches = map[string]string{
	"openai-google-tool-1.json":             "tool-call-id-bad",
	"openai-huggingface-tool-stream-2.json": "tool-call-id-bad",
	"openai-openai-tool-1.json":             "finish-reason-mismatch",
}

func TestRecordedRepliesAreReadExactly(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording) {
		reply := r.Wire.ReadReply(r.Status, iotest.OneByteReader(strings.NewReader(r.Body)), nil)
		r.check(t, reply)
		var codes []string
		for _, q := range reply.Quirks {
			codes = append(codes, q.Code)
		}
		if want := breaches[filepath.Base(t.Name())]; strings.Join(codes, " ") != want {
			t.Errorf("quirks %v, want %q", reply.Quirks, want)
		}
		if strings.Contains(t.Name(), "-truncated-") && reply.Stop != wire.StopLength ||
			strings.Contains(t.Name(), "-refusal-") && reply.Stop != wire.StopRefusal {
			t.Errorf("stop = %q (%q)", reply.Stop, reply.RawStop)
		}
	})
}

func TestRecordedRepliesSurviveTheOtherStreamMode(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording) {
		reply := r.Wire.ReadReply(r.Status, strings.NewReader(r.Body), nil)
		if reply.Failure != nil {
			return
		}
		for _, stream := range []bool{false, true} {
			again := resend(r.Wire, reply, stream)
			r.check(t, again)
			if got, want := sentBack(t, r.Wire, again), sentBack(t, r.Wire, reply); got != want {
				t.Errorf("stream %t goes back as\n%s\nwant\n%s", stream, got, want)
			}
		}
	})
}

func TestRecordedRequestsAreRead(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording) {
		if string(r.Request) == "null" {
			return
		}
		request, err := r.Wire.DecodeRequest("/models/m:generateContent", r.Request)
		if err != nil || len(request.Messages) == 0 {
			t.Fatalf("got %+v, %v", request, err)
		}
		if len(r.Expect.Calls) > 0 && len(request.Tools) == 0 {
			t.Error("no tools, though the reply calls one")
		}
		for _, m := range request.Messages {
			if m.Role == wire.ToolResult && (m.Tool == "" || m.CallID == "" || m.Text == "") {
				t.Errorf("result %+v is not whole", m)
			}
		}
		again := reask(t, r.Wire, request)
		if len(again.Tools) != len(request.Tools) || (again.Format == nil) != (request.Format == nil) {
			t.Errorf("sent again, it has tools %v and format %v", again.Tools, again.Format)
		}
		// These gain defaults: a name for a format, a schema for a tool.
		again.Tools, again.Format = request.Tools, request.Format
		if got, want := described(again), described(request); got != want {
			t.Errorf("sent again, it is\n%s\nwant\n%s", got, want)
		}
	})
}
