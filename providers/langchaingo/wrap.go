package langchaingo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/tmc/langchaingo/llms"

	"github.com/schemaplay/schemaplay/providers"
	"github.com/schemaplay/schemaplay/providers/wire"
)

// Wrap returns m as a model for the engine, under a name such as "mine:gpt".
//
// Its HTTP traffic cannot be seen, so each exchange is recorded as if it had used the
// openai wire, and retrying is left to m. [providers.Result.Dropped] shows what
// [llms.Model] has no option for, such as a native schema. Replies are not streamed,
// because the stock clients can panic and log while streaming.
func Wrap(name string, m llms.Model) providers.Model {
	provider, id, found := strings.Cut(name, ":")
	if !found {
		provider, id = "langchaingo", name
	}
	return wrapped{providers.Info{Name: name, Provider: provider, ID: id, Wire: wire.OpenAI}, m}
}

type wrapped struct {
	info  providers.Info
	model llms.Model
}

func (w wrapped) Info() providers.Info { return w.info }

func (w wrapped) Ask(ctx context.Context, asked wire.Request, options providers.AskOptions) providers.Result {
	if options.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, options.Timeout)
		defer cancel()
	}
	asked.Model, asked.Stream = w.info.ID, false
	messages, settings := messageContents(asked), callOptions(asked)
	x := wire.Exchange{Codec: wire.OpenAI, Timing: wire.Timing{Start: time.Now()}}
	sent, err := request(messages, apply(settings))
	if err == nil {
		// The llms options cannot hold these two exactly, and they must not show up in the
		// diff.
		sent.Model, sent.Temperature = asked.Model, asked.Temperature
		x.Route, x.Request, err = x.Codec.EncodeRequest(sent, wire.Dialect{})
	}
	if err != nil {
		x.Fault = refused("the request cannot be written: " + err.Error())
		return recorded(x)
	}

	response, err := generate(ctx, w.model, messages, settings)
	x.Timing.Total = time.Since(x.Timing.Start)
	switch {
	case ctx.Err() != nil: // some clients call a cancelled reply a success
		x.Fault = w.interrupted(ctx.Err())
	case err != nil:
		x.Fault = w.failure(err)
	case response == nil || len(response.Choices) == 0:
		x.Fault = &wire.Failure{Kind: wire.Garbled, Message: w.info.Name + " returned neither a reply nor an error"}
	default:
		_, chunks := x.Codec.EncodeReply(w.info.ID, reply(response), false)
		x.Status, x.Body = http.StatusOK, bytes.Join(chunks, nil)
	}
	result := recorded(x)
	result.Dropped = dropped(asked, sent)
	return result
}

func (w wrapped) interrupted(err error) *wire.Failure {
	if errors.Is(err, context.DeadlineExceeded) {
		return &wire.Failure{Kind: wire.TimedOut, Message: w.info.Name + " sent no whole reply in time"}
	}
	return &wire.Failure{Kind: wire.Cancelled, Message: "the request to " + w.info.Name + " was cancelled"}
}

// failure classifies a client's error. The stock clients give the HTTP status only in
// their message.
func (w wrapped) failure(err error) *wire.Failure {
	if _, isNet := errors.AsType[net.Error](err); isNet || strings.Contains(err.Error(), "network error") {
		// The error's own text names the host, and may have a key in its query.
		return &wire.Failure{Kind: wire.Unreachable, Message: "cannot reach " + w.info.Name}
	}
	f := &wire.Failure{Kind: wire.Reported, Status: http.StatusInternalServerError, Message: err.Error()}
	if _, after, found := strings.Cut(f.Message, "status code: "); found {
		_, _ = fmt.Sscanf(after, "%3d", &f.Status) // without a number it stays a server's error
	}
	// A provider may echo the key, which is most likely in a usual variable.
	if catalog, err := providers.Open(providers.Config{}); err == nil {
		f.Message = catalog.Mask(f.Message)
	}
	return f
}

// generate calls a model and turns its panic into an error.
func generate(
	ctx context.Context, m llms.Model, messages []llms.MessageContent, options []llms.CallOption,
) (_ *llms.ContentResponse, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("the client panicked: %v", p)
		}
	}()
	return m.GenerateContent(ctx, messages, options...)
}

// refused returns the failure for a request that was not sent because of its content.
func refused(message string) *wire.Failure {
	return &wire.Failure{Kind: wire.Reported, Status: http.StatusBadRequest, Message: message}
}

func recorded(x wire.Exchange) providers.Result {
	if x.Timing.Start.IsZero() {
		x.Timing.Start = time.Now()
	}
	return providers.Result{Exchanges: []wire.Exchange{x}, Reply: x.DecodeReply()}
}
