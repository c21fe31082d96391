package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/schemaplay/schemaplay/providers/wire"
)

// A listener is the address that serve or record answers on.
type listener struct {
	net.Listener
	host   string // as given in --addr
	public bool   // whether the address is reachable beyond loopback
}

// listen binds addr, and prints its URL alone on stdout, where a test harness
// can read it. An address with no host means loopback.
func (inv *invocation) listen(addr string) (*listener, error) {
	host, port, err := net.SplitHostPort(addr)
	if err != nil {
		return nil, fmt.Errorf("--addr %s: write it as HOST:PORT, such as 127.0.0.1:7878; port 0 picks a free one", addr)
	}
	if host == "" {
		host = "127.0.0.1"
	}
	socket, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another --addr (port 0 picks a free one)", err)
	}
	l := &listener{Listener: socket, host: host, public: !socket.Addr().(*net.TCPAddr).IP.IsLoopback()}
	inv.printf("%s\n", l.url())
	if l.public {
		inv.logf("Anyone who can reach this address can use it.")
	}
	return l, nil
}

func (l *listener) url() string { return "http://" + l.Addr().String() }

// advice says how to point the usual SDKs here.
func (l *listener) advice() string {
	return fmt.Sprintf("Set your app's base URL: OPENAI_BASE_URL=%s/v1 or ANTHROPIC_BASE_URL=%[1]s. Ctrl-C stops.", l.url())
}

// serve handles requests until ctx ends, and returns when all of them have finished.
func (l *listener) serve(ctx context.Context, handler http.Handler) error {
	var requests sync.RWMutex // each holds it for reading
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if requests.TryRLock() {
				defer requests.RUnlock()
				l.guard(handler, w, r)
			}
		}),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 30 * time.Second,
		ErrorLog:          log.New(io.Discard, "", 0), // it would write over the playground
	}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	err := server.Serve(l)
	server.Close()
	requests.Lock()
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

// guard rejects requests from web pages. A cross-origin request has an Origin header,
// and a DNS-rebinding request has the page's domain in its Host header.
func (l *listener) guard(next http.Handler, w http.ResponseWriter, r *http.Request) {
	var refusal string
	switch {
	case len(r.Header.Values("Origin")) > 0:
		refusal = "requests from a browser are refused"
	case !l.allowsHost((&url.URL{Host: r.Host}).Hostname()):
		refusal = "the Host header names another machine; use " + l.url()
	default:
		next.ServeHTTP(w, r)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusForbidden)
	_, _ = w.Write(wire.OpenAI.EncodeError(http.StatusForbidden, "schemaplay: "+refusal))
}

// allowsHost reports whether a host name is one that a web page cannot have registered.
// On a public address, that includes IP addresses and container names.
func (l *listener) allowsHost(host string) bool {
	host = strings.ToLower(host)
	if ip, err := netip.ParseAddr(host); err == nil {
		return l.public || ip.IsLoopback()
	}
	return host == "localhost" || strings.EqualFold(host, l.host) ||
		l.public && (!strings.Contains(host, ".") || strings.HasSuffix(host, ".internal"))
}
