package providers

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/schemaplay/schemaplay/providers/internal/sim"
	"github.com/schemaplay/schemaplay/providers/wire"
)

// hopHeaders are not forwarded. Accept-Encoding is included so that the body arrives
// uncompressed, and Content-Length so that the caller sees the body end only after the
// exchange has been reported.
var hopHeaders = []string{
	"Connection", "Keep-Alive", "Proxy-Authenticate", "Proxy-Authorization", "Proxy-Connection",
	"Te", "Trailer", "Transfer-Encoding", "Upgrade", "Expect", "Accept-Encoding", "Content-Length",
}

// Proxy returns a handler that passes requests on to a provider, and replies
// back as they arrive. It forwards the caller's key and never adds one.
//
// It calls seen with each exchange on a wire's route, with keys masked, before the
// caller sees the body end. Parallel requests call seen in parallel. Other routes,
// such as embeddings, are forwarded and not reported.
func (c *Catalog) Proxy(provider string, seen func(wire.Exchange)) (http.Handler, error) {
	if provider == simulated {
		return &proxy{c, simulatedEndpoint(wire.OpenAI), sim.Transport(c.pace), seen}, nil
	}
	e, err := c.endpoint(provider)
	if err != nil {
		return nil, err
	}
	if fault := c.checkReady(e); fault != nil && fault.Kind != wire.NoKey {
		return nil, errors.New(fault.Message)
	}
	return &proxy{c, e, c.transport, seen}, nil
}

type proxy struct {
	catalog   *Catalog
	endpoint  *endpoint
	transport http.RoundTripper
	seen      func(wire.Exchange)
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	codec, route, known := wire.Route(r.URL.RequestURI())
	if known = known && r.Method == http.MethodPost; !known {
		codec = p.endpoint.preset.wire
	}
	refuse := func(status int, message string) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = w.Write(codec.EncodeError(status, "schemaplay: "+message))
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if err != nil {
		refuse(http.StatusRequestEntityTooLarge, "the request is too large or incomplete")
		return
	}
	keys := credentials(r.Header, r.URL)
	request, err := p.outgoing(r, body, keys)
	if err != nil {
		refuse(http.StatusForbidden, err.Error())
		return
	}
	a := newAttempt(p.endpoint, p.catalog.secrets.with(keys...), withoutKeys(route), body)
	a.Codec = codec
	if known {
		defer func() { p.seen(a.Exchange) }()
	}
	response, err := a.send(p.transport, request)
	if err != nil {
		refuse(http.StatusBadGateway, a.Fault.Message)
		return
	}
	defer response.Body.Close()
	maps.Copy(w.Header(), endToEnd(response.Header))
	w.WriteHeader(response.StatusCode)
	_ = http.NewResponseController(w).Flush() // send the headers now: the first byte may take long
	forwarded := &relay{from: response.Body, to: w}
	if known {
		a.finish(a.read(r.Context(), forwarded, nil))
	}
	if _, err := io.Copy(io.Discard, forwarded); err != nil {
		panic(http.ErrAbortHandler) // break the caller's connection, as the provider broke ours
	}
}

// outgoing returns the request to send to the provider, or an error if none may be
// sent.
func (p *proxy) outgoing(r *http.Request, body []byte, keys []string) (*http.Request, error) {
	e, base := p.endpoint, withoutCredentials(p.endpoint.base)
	if err := p.checkTrust(keys); err != nil {
		return nil, err
	}
	// The variable that points the app at this proxy may also have changed the preset's
	// address. Use the built-in address in that case.
	if isListenAddress(r, base) {
		builtIn, err := parseBase(e.preset.base)
		if err != nil || e.name != e.preset.name || len(e.preset.baseVars) == 0 || isListenAddress(r, builtIn) {
			return nil, fmt.Errorf("the base URL of %s is this recorder; point it at the provider", e.name)
		}
		base = builtIn
	}
	// A base URL ends in its own version, except for Ollama's.
	route := r.URL.RequestURI()
	version, rest, _ := strings.Cut(strings.TrimPrefix(route, "/"), "/")
	if strings.HasPrefix(version, "v1") && e.preset.wire != wire.Ollama {
		route = rest
	}
	request, err := http.NewRequestWithContext(r.Context(), r.Method, joinURL(base, route), bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("the request's path cannot be passed on")
	}
	request.Header = endToEnd(r.Header)
	for name, values := range e.header {
		if !isCredential(name) && request.Header[name] == nil {
			request.Header[name] = values
		}
	}
	return request, nil
}

// checkTrust refuses to forward a key from the shell to an endpoint that the working
// directory's files chose, unless the user has agreed.
func (p *proxy) checkTrust(keys []string) error {
	e := p.endpoint
	if !e.needsTrust {
		return nil
	}
	for _, entry := range p.catalog.env.entries {
		name, _, _ := strings.Cut(entry, "=")
		v := p.catalog.env.inShell(name)
		// The endpoint's own key was agreed to before the proxy started.
		if len(v.value) < minKeyLength || v.value == e.key.value || !slices.Contains(keys, v.value) {
			continue
		}
		if _, missing := p.catalog.pendingGrant(e, v); missing {
			return fmt.Errorf("this folder's files chose the endpoint of %s, and the request carries your shell's %s; "+
				"to allow it, name that variable in the provider's api_key_env and run `schemaplay trust`", e.name, name)
		}
	}
	return nil
}

// isListenAddress reports whether u is the loopback address that r came in on.
func isListenAddress(r *http.Request, u *url.URL) bool {
	local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return ok && isLoopback(u) && u.Port() == fmt.Sprint(local.Port)
}

// withoutKeys drops the credentials from a route's query.
func withoutKeys(route string) string {
	u, err := url.Parse(route)
	if err != nil || u.RawQuery == "" {
		return route
	}
	return withoutCredentials(u).String()
}

func endToEnd(h http.Header) http.Header {
	h = h.Clone()
	for _, name := range hopHeaders {
		h.Del(name)
	}
	return h
}

// A relay is a reader that also writes and flushes what it reads to the caller.
type relay struct {
	from io.Reader
	to   http.ResponseWriter
	err  error
}

func (r *relay) Read(p []byte) (n int, err error) {
	if r.err != nil {
		return 0, r.err
	}
	if n, r.err = r.from.Read(p); n > 0 {
		// A caller that has gone cancels the request, which ends the reading.
		_, _ = r.to.Write(p[:n])
		_ = http.NewResponseController(r.to).Flush()
	}
	return n, r.err
}
