package sessions

import (
	"net/http"
	"sync"

	"github.com/schemaplay/schemaplay/engine"
	"github.com/schemaplay/schemaplay/providers"
	"github.com/schemaplay/schemaplay/providers/wire"
	"github.com/schemaplay/schemaplay/sessions/internal/infer"
)

// A Recorder is a proxy for another program's requests to one provider. It
// passes every byte on as it comes, and makes a run of each conversation.
type Recorder struct {
	proxy    http.Handler
	catalog  *providers.Catalog
	provider string
	seen     func(Recorded)

	mu            sync.Mutex
	conversations infer.Conversations
}

// Recorded is an update on one conversation.
type Recorded struct {
	// Index counts conversations from 0, in the order of their first replies.
	Index int
	// Run is all of the conversation so far. It does not change: the next update
	// with this Index replaces it.
	Run *engine.Run
	// Open says that the program has tool calls to answer, so the verdict is
	// only what it would be if the program stopped here.
	Open bool
}

// NewRecorder returns a recorder in front of the named provider. If seen is not
// nil it is called after each exchange, one call at a time, and must not wait
// for the recorder.
func NewRecorder(catalog *providers.Catalog, provider string, seen func(Recorded)) (*Recorder, error) {
	r := &Recorder{catalog: catalog, provider: provider, seen: seen}
	var err error
	if r.proxy, err = catalog.Proxy(provider, r.add); err != nil {
		return nil, err
	}
	return r, nil
}

// ServeHTTP forwards a request with the caller's own key.
func (r *Recorder) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.proxy.ServeHTTP(w, request)
}

// Session returns the conversations so far.
func (r *Recorder) Session() *Session {
	r.mu.Lock()
	defer r.mu.Unlock()
	return &Session{Runs: r.conversations.Runs()}
}

func (r *Recorder) add(e wire.Exchange) {
	request, _ := e.DecodeRequest() // an invalid request is recorded too, since the provider's error explains it
	turn := &engine.Turn{Model: r.info(request.Model, e.Codec), Exchanges: []wire.Exchange{e}, Request: request, Reply: e.DecodeReply()}

	r.mu.Lock()
	defer r.mu.Unlock()
	index, run := r.conversations.Add(turn)
	if r.seen != nil {
		r.seen(Recorded{Index: index, Run: run, Open: infer.Open(run)})
	}
}

func (r *Recorder) info(id string, codec wire.Codec) providers.Info {
	if id == "" {
		id = "unnamed"
	}
	info := providers.Info{Name: r.provider + ":" + id, Provider: r.provider, ID: id}
	for _, name := range []string{id, info.Name} { // the simulator takes its models' full names too
		if m, err := r.catalog.Model(name); err == nil && m.Info().Provider == r.provider && (name != id || m.Info().Simulated) {
			info = m.Info()
			break
		}
	}
	info.Wire = codec
	return info
}
