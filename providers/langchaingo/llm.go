package langchaingo

import (
	"context"
	"fmt"

	"github.com/tmc/langchaingo/llms"

	"github.com/schemaplay/schemaplay/providers"
	"github.com/schemaplay/schemaplay/providers/wire"
)

// LLM returns m as a model for programs written on langchaingo. It carries text,
// tools, the tool choice, JSON mode, the temperature and the token cap. A reply
// is one choice that has the text and every call, and a failure is an error.
func LLM(m providers.Model) llms.Model { return llm{m} }

type llm struct{ model providers.Model }

func (l llm) Call(ctx context.Context, prompt string, options ...llms.CallOption) (string, error) {
	return llms.GenerateFromSinglePrompt(ctx, l, prompt, options...)
}

func (l llm) GenerateContent(
	ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption,
) (*llms.ContentResponse, error) {
	settings := apply(options)
	r, err := request(messages, settings)
	if err != nil {
		return nil, err
	}
	r.Model = l.model.Info().ID
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	streamed := false
	stream := func(text string) {
		if settings.StreamingFunc == nil || text == "" || ctx.Err() != nil {
			return
		}
		streamed = true
		if err := settings.StreamingFunc(ctx, []byte(text)); err != nil {
			stop(err)
		}
	}
	answer := l.model.Ask(ctx, r, providers.AskOptions{OnDelta: func(d wire.Delta) { stream(d.Text) }}).Reply
	if !streamed && answer.Failure == nil {
		stream(answer.Text) // it came in one piece
	}
	switch f := answer.Failure; {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case f != nil && f.Kind == wire.Reported:
		return nil, fmt.Errorf("%s: status code: %d: %s", l.model.Info().Name, f.Status, f.Message)
	case f != nil:
		return nil, fmt.Errorf("%s: %s", l.model.Info().Name, f.Message)
	}
	return contentResponse(answer), nil
}
