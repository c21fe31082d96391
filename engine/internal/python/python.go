// Package python loads and calls the user's Python classes and functions.
//
// Begin with [Host], which keeps one interpreter running and sends it requests.
// The Python side is in host/, and its entry point is schemaplay_serve.py.
package python

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"
)

// loadTimeout limits an import or a validator. A tool call uses its caller's timeout.
const loadTimeout = time.Minute

// A Host runs the user's Python. It is safe for concurrent use, and calls run in parallel.
//
// Its methods name an object by its file and its name at that file's top level.
// The file is imported once, and again after it or a module of the user's that
// it imports has changed. Errors name the file, and the line where there is one.
type Host struct {
	env []string

	mu      sync.Mutex
	current *interpreter
	// calls counts the calls in progress on each running interpreter.
	calls  map[*interpreter]int
	closed bool
}

// New returns a host whose interpreter gets the environment env (nil is this
// process's). Nothing starts before the first call.
func New(env []string) *Host { return &Host{env: env, calls: map[*interpreter]int{}} }

// Close stops Python and its children. Calls in progress, and later ones, fail.
func (h *Host) Close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.closed = true
	for in := range h.calls {
		in.stop()
	}
}

// A Class is a Pydantic model, a dataclass or a TypedDict.
type Class struct {
	Name string
	// Description is the class's __doc__, which LangChain sends unchanged.
	Description string
	Schema      json.RawMessage
}

// Classes describes a class, or each member of a union.
func (h *Host) Classes(ctx context.Context, file, name string) ([]Class, error) {
	return callWithTimeout[[]Class](ctx, h, "classes", file, name)
}

// A Ruling is the result of validating an answer with a class.
type Ruling struct {
	// Value is the answer after coercions and defaults, and Repr is Python's
	// str() of it. Both are empty if the answer is invalid.
	Value json.RawMessage
	Repr  string
	// Errors say why the answer is invalid, and Report is the exception's text.
	Errors []RulingError
	Report string
}

// A RulingError is one validation error in a [Ruling].
type RulingError struct {
	// Path is a JSON Pointer into the answer.
	Path    string
	Message string
}

// Judge validates an answer with class, which is name itself or a member of that
// union. An invalid answer is reported in the result, not as an error.
func (h *Host) Judge(ctx context.Context, file, name, class string, answer json.RawMessage) (Ruling, error) {
	return callWithTimeout[Ruling](ctx, h, "judge", file, name, class, string(answer))
}

// A Tool is a function or a LangChain tool, as a model sees it.
type Tool struct {
	Name        string
	Description string
	// Parameters is a JSON Schema that leaves out injected arguments.
	Parameters json.RawMessage
}

// Tool describes a tool.
func (h *Host) Tool(ctx context.Context, file, name string) (Tool, error) {
	return callWithTimeout[Tool](ctx, h, "tool", file, name)
}

// An ArgumentsError reports arguments that do not match a tool's signature.
type ArgumentsError struct {
	// Problems has a "dotted.path: message" line for each problem.
	Problems string
}

func (e *ArgumentsError) Error() string { return e.Problems }

// Call runs a tool and returns its result as text. A ToolRuntime argument
// carries runContext, a JSON object that may be nil. The error is an
// [*ArgumentsError] if the arguments are at fault.
func (h *Host) Call(ctx context.Context, file, name string, arguments, runContext json.RawMessage) (string, error) {
	return call[string](ctx, h, "call", file, name, string(arguments), string(runContext))
}

func callWithTimeout[T any](ctx context.Context, h *Host, operation, file, name string, rest ...string) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	result, err := call[T](ctx, h, operation, file, name, rest...)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf(`%w; if the file starts work on import, move that under if __name__ == "__main__"`, err)
	}
	return result, err
}

func call[T any](ctx context.Context, h *Host, operation, file, name string, rest ...string) (result T, err error) {
	in, err := h.acquire(ctx)
	if err != nil {
		return result, fmt.Errorf("%s: %w", file, err)
	}
	answer, err := in.roundTrip(ctx, operation, append([]string{file, name}, rest...))
	h.release(in, err != nil)
	switch {
	case err != nil:
		return result, fmt.Errorf("%s: %s: %w", file, name, err)
	case answer.BadArguments:
		return result, &ArgumentsError{Problems: answer.Error}
	case answer.Result == nil:
		return result, errors.New(answer.Error)
	}
	err = json.Unmarshal(answer.Result, &result)
	return result, err
}

// acquire returns the interpreter that takes new calls, starting one if needed.
func (h *Host) acquire(ctx context.Context) (*interpreter, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		return nil, errors.New("the Python interpreter has been closed")
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if h.current == nil || h.current.ended() {
		in, err := start(h.env)
		if err != nil {
			return nil, err
		}
		h.current = in
	}
	h.calls[h.current]++
	return h.current, nil
}

// release ends a call. Python cannot stop a thread, so an interpreter that left a
// call unanswered gets no new calls, and is stopped once its other calls are done.
func (h *Host) release(in *interpreter, unanswered bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if unanswered && h.current == in {
		h.current = nil
	}
	if h.calls[in]--; h.calls[in] == 0 && h.current != in {
		delete(h.calls, in)
		in.stop()
	}
}
