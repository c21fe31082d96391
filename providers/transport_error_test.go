package providers_test

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/schemaplay/schemaplay/providers"
	"github.com/schemaplay/schemaplay/providers/wire"
)

func TestNetworkFaultsNameTheProviderAndNotTheHost(t *testing.T) {
	address := &net.TCPAddr{IP: net.IPv4(192, 0, 2, 7), Port: 443}
	for _, c := range []struct {
		err      error
		says     string
		attempts int
	}{
		{&net.OpError{Op: "dial", Addr: address, Err: syscall.ECONNREFUSED}, "refused", 1},
		{&net.OpError{Op: "dial", Err: &net.DNSError{Name: "lab.test", Err: "no such host"}}, "host name was not found", 1},
		{&tls.CertificateVerificationError{Err: errors.New("not valid for lab.test")}, "certificate is not trusted", 1},
		{tls.RecordHeaderError{}, "does not speak TLS", 1},
		{&net.OpError{Op: "read", Addr: address, Err: syscall.ECONNRESET}, "reset", 2},
		{io.EOF, "connection was closed", 2},
		{errors.New("lab.test dislikes " + key), "its host dislikes ***", 2},
	} {
		synctest.Test(t, func(t *testing.T) {
			d := labSandbox(t, wire.OpenAI, "https://lab.test")
			d.answer = func(*http.Request) (*http.Response, error) { return nil, c.err }
			result := d.ask("lab:m", providers.AskOptions{HTTPRetries: 1})
			if kind(result) != wire.Unreachable || len(result.Exchanges) != c.attempts {
				t.Errorf("%v: %v after %d attempts", c.err, result.Reply.Failure, len(result.Exchanges))
			}
			wantAll(t, stored(result.Exchanges[0]), "cannot reach lab: ", c.says)
			wantNone(t, stored(result.Exchanges[0]), "lab.test", "192.0.2.7", key)
		})
	}
}

func TestAConnectionThatResetsKeepsWhatArrived(t *testing.T) {
	arrived := make(chan struct{})
	c, server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, event("Hot and"))
		control := http.NewResponseController(w)
		_ = control.Flush()
		<-arrived
		conn, _, _ := control.Hijack()
		_ = conn.(*net.TCPConn).SetLinger(0)
		conn.Close()
	})
	result := model(t, c, "lab:m").Ask(t.Context(), question(), providers.AskOptions{OnDelta: func(wire.Delta) { close(arrived) }})
	if kind(result) != wire.Cut || result.Reply.Text != "Hot and" {
		t.Errorf("text %q, failure %v", result.Reply.Text, result.Reply.Failure)
	}
	wantNone(t, fmt.Sprint(stored(result.Exchanges[0]), result.Reply.Failure), server.Listener.Addr().String())
}

func TestAStalledReplyTimesOutAndIsNotRetried(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := labSandbox(t, wire.OpenAI, "https://lab.test")
		d.stalls(event("Hot and"))
		result := d.ask("lab:m", providers.AskOptions{Timeout: time.Minute, HTTPRetries: 2})
		if x := result.Exchanges[0]; kind(result) != wire.TimedOut || result.Reply.Text != "Hot and" || len(d.sent) != 1 ||
			x.Timing.Total != time.Minute {
			t.Errorf("text %q, failure %v after %v", result.Reply.Text, result.Reply.Failure, x.Timing.Total)
		}
		wantAll(t, stored(result.Exchanges[0]), "lab sent no whole reply within 1m0s")
	})
}

func TestAServerThatLingersAfterItsReplyIsNotWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, start := labSandbox(t, wire.OpenAI, "https://lab.test"), time.Now()
		d.stalls(event("Hot.") + ending)
		result := d.ask("lab:m", providers.AskOptions{Timeout: time.Minute})
		if result.Reply.Failure != nil || result.Exchanges[0].Fault != nil || time.Since(start) > time.Second {
			t.Errorf("failure %v after %v", result.Reply.Failure, time.Since(start))
		}
	})
}

// A trickle gives a byte each second, until its context ends.
type trickle struct {
	ctx  context.Context
	rest io.Reader
}

func (t trickle) Read(p []byte) (int, error) {
	select {
	case <-time.After(time.Second):
		return iotest.OneByteReader(t.rest).Read(p)
	case <-t.ctx.Done():
		return 0, t.ctx.Err()
	}
}

func TestATrickleCanBeCancelledAfterAnyByte(t *testing.T) {
	body := event("长") + event("沙") + ending
	synctest.Test(t, func(t *testing.T) {
		d := labSandbox(t, wire.OpenAI, "https://lab.test")
		d.answer = func(r *http.Request) (*http.Response, error) {
			return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(trickle{r.Context(), strings.NewReader(body)})}, nil
		}
		m := model(t, d.open(), "lab:m")
		for n := range len(body) + 1 {
			ctx, cancel := context.WithCancel(t.Context())
			time.AfterFunc(time.Duration(n)*time.Second+time.Millisecond, cancel)
			result := m.Ask(ctx, question(), providers.AskOptions{HTTPRetries: 2})
			x, whole := result.Exchanges[0], n >= len(strings.TrimSpace(body))
			if whole != (kind(result) == "") || !whole && kind(result) != wire.Cancelled || len(result.Exchanges) != 1 ||
				!strings.HasPrefix(body, string(x.Body)) || x.DecodeReply().Text != result.Reply.Text {
				t.Errorf("after %d bytes: %v, kept %q", n, result.Reply.Failure, x.Body)
			}
			if first := time.Duration(len(event("长"))-1) * time.Second; whole && x.Timing.FirstToken != first {
				t.Errorf("the first token took %v, want %v", x.Timing.FirstToken, first)
			}
			time.Sleep(time.Second)
		}
	})
}

func TestAnEndlessStreamIsStoppedAtTheLimit(t *testing.T) {
	padding := ": " + strings.Repeat("x", 1<<20) + "\n"
	c, _ := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		for _, err := io.WriteString(w, event("Hot and")); err == nil; {
			_, err = io.WriteString(w, padding)
		}
	})
	result := model(t, c, "lab:m").Ask(t.Context(), question(), providers.AskOptions{HTTPRetries: 2})
	if kind(result) != wire.TooLarge || result.Reply.Text != "Hot and" || len(result.Exchanges) != 1 ||
		len(result.Exchanges[0].Body) != 64<<20 {
		t.Errorf("text %q, failure %v", result.Reply.Text, result.Reply.Failure)
	}
}

func TestParallelRunsKeepTheirConnections(t *testing.T) {
	const jobs, rounds = 16, 4
	var clients sync.Map
	var connections atomic.Int32
	var together sync.WaitGroup
	c, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if _, known := clients.LoadOrStore(r.RemoteAddr, true); !known {
			connections.Add(1)
		}
		together.Done()
		together.Wait()
		_, _ = io.WriteString(w, event("Hot.")+ending)
	})
	m := model(t, c, "lab:m")
	for range rounds {
		together.Add(jobs)
		var runs sync.WaitGroup
		for range jobs {
			runs.Go(func() { m.Ask(t.Context(), question(), providers.AskOptions{}) })
		}
		runs.Wait()
	}
	if n := connections.Load(); n >= 2*jobs {
		t.Errorf("%d connections for %d jobs", n, jobs)
	}
}
