package providers_test

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/schemaplay/schemaplay/providers"
	"github.com/schemaplay/schemaplay/providers/wire"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line is parsed later, and wins
	goleak.VerifyTestMain(m)
}

const key = "sk-lab-5f2a9c0d7e31"

type files map[string]string

// A sandbox is a user's working directory, configuration folder and shell. Its
// transport answers in memory, so any host may be named and none is contacted.
type sandbox struct {
	t         *testing.T
	dir, home string
	environ   []string
	answer    func(*http.Request) (*http.Response, error)

	mu   sync.Mutex
	sent []sent
}

type sent struct {
	url, body string
	header    http.Header
}

// newSandbox writes the files; a name that begins with ~/ is in the configuration folder.
func newSandbox(t *testing.T, contents files, environ ...string) *sandbox {
	t.Helper()
	d := &sandbox{t: t, dir: t.TempDir(), home: t.TempDir()}
	d.environ = append([]string{"XDG_CONFIG_HOME=" + d.home}, environ...)
	d.answers(respond(200, says("Hot.")))
	for name, content := range contents {
		d.write(name, content)
	}
	return d
}

// labSandbox has one provider, lab, with a key.
func labSandbox(t *testing.T, codec wire.Codec, base string) *sandbox {
	t.Helper()
	return newSandbox(t, files{"~/schemaplay.yaml": fmt.Sprintf("providers: {lab: {wire: %s, base_url: %q, api_key_env: LAB_KEY}}", codec,
		base)}, "LAB_KEY="+key)
}

func (d *sandbox) write(name, content string) {
	d.t.Helper()
	path := filepath.Join(d.dir, name)
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		path = filepath.Join(d.home, "schemaplay", rest)
	}
	must(d.t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(d.t, os.WriteFile(path, []byte(content), 0o600))
}

func (d *sandbox) config() providers.Config {
	return providers.Config{Dir: d.dir, Environ: d.environ, Transport: d}
}

func (d *sandbox) open() *providers.Catalog {
	d.t.Helper()
	c, err := providers.Open(d.config())
	must(d.t, err)
	return c
}

func (d *sandbox) RoundTrip(r *http.Request) (*http.Response, error) {
	var body []byte
	if r.Body != nil {
		body, _ = io.ReadAll(r.Body)
	}
	d.mu.Lock()
	d.sent = append(d.sent, sent{r.URL.String(), string(body), r.Header})
	d.mu.Unlock()
	return d.answer(r)
}

// answers makes the transport give these in turn, the last one for ever.
func (d *sandbox) answers(handlers ...http.HandlerFunc) *sandbox {
	turn := 0
	d.answer = func(r *http.Request) (*http.Response, error) {
		w := httptest.NewRecorder()
		handlers[min(turn, len(handlers)-1)](w, r)
		turn++
		return w.Result(), nil
	}
	return d
}

func (d *sandbox) last() sent {
	d.t.Helper()
	if len(d.sent) == 0 {
		d.t.Fatal("nothing was sent")
	}
	return d.sent[len(d.sent)-1]
}

func (d *sandbox) ask(name string, options providers.AskOptions) providers.Result {
	d.t.Helper()
	return model(d.t, d.open(), name).Ask(d.t.Context(), question(), options)
}

func model(t *testing.T, c *providers.Catalog, name string) providers.Model {
	t.Helper()
	m, err := c.Model(name)
	must(t, err)
	return m
}

func question() wire.Request {
	return wire.Request{Messages: []wire.Message{{Role: wire.User, Text: "Weather?"}}, MaxTokens: 99}
}

func respond(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func says(text string) string {
	_, chunks := wire.OpenAI.EncodeReply("m", wire.Reply{Message: wire.Message{Text: text}, Stop: wire.StopEnd}, false)
	return string(bytes.Join(chunks, nil))
}

func refusal(message string) string { return string(wire.OpenAI.EncodeError(400, message)) }

// event is one piece of text in a chat stream, and ending closes the stream.
func event(text string) string {
	return fmt.Sprintf("data: {\"choices\":[{\"delta\":{\"content\":%q}}]}\n\n", text)
}

const ending = "data: {\"choices\":[{\"delta\":{},\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n"

// stalls makes the transport give these bytes and then none, until the request ends.
func (d *sandbox) stalls(head string) {
	d.answer = func(r *http.Request) (*http.Response, error) {
		rest, w := io.Pipe()
		context.AfterFunc(r.Context(), func() { w.CloseWithError(r.Context().Err()) })
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(io.MultiReader(strings.NewReader(head), rest))}, nil
	}
}

// serve starts a real server on loopback, and returns a catalog in which it is lab.
func serve(t *testing.T, handler http.HandlerFunc) (*providers.Catalog, *httptest.Server) {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	config := labSandbox(t, wire.OpenAI, server.URL+"/v1").config()
	config.Transport = nil
	c, err := providers.Open(config)
	must(t, err)
	return c, server
}

func kind(r providers.Result) wire.FailureKind {
	if r.Reply.Failure == nil {
		return ""
	}
	return r.Reply.Failure.Kind
}

// stored is everything of an exchange that a session keeps.
func stored(x wire.Exchange) string {
	r := x.DecodeReply()
	return fmt.Sprintf("%s %s %s %v %v %v %s %s %v %v", x.Route, x.Request, x.Body, x.Fault, x.RequestHeader, x.ReplyHeader, r.Text,
		r.Reasoning, r.Calls, r.Failure)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in: %s", part, text)
		}
	}
}

func wantNone(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("found %q in: %s", part, text)
		}
	}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }
