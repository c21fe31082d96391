package python

import (
	"bufio"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/schemaplay/schemaplay/engine/internal/process"
)

//go:embed host/*.py
var hostFS embed.FS

// hostModules are the files of host/ that the boot script loads, in import order.
var hostModules = []string{
	"schemaplay_script", "schemaplay_load", "schemaplay_fallback", "schemaplay_classes", "schemaplay_tools", "schemaplay_serve",
}

// hostEnv turns off __pycache__ folders, output buffering and LangSmith tracing,
// and makes output UTF-8.
var hostEnv = []string{"PYTHONDONTWRITEBYTECODE=1", "PYTHONIOENCODING=utf-8", "PYTHONUNBUFFERED=1", "LANGSMITH_TRACING_V2=false"}

const (
	maxReply  = 32 << 20
	maxOutput = 600 // bytes of printed text kept to explain a crash or a hang
)

// An interpreter is one Python process. Requests and replies are lines of JSON.
type interpreter struct {
	kill   context.CancelFunc
	output process.Tail

	requests chan request
	lastID   atomic.Int64
	pending  sync.Map // by request ID, a chan reply with room for one

	done chan struct{} // closed when the process has ended and err is set
	err  error
}

type request struct {
	ID        int64    `json:"id"`
	Operation string   `json:"operation"`
	Arguments []string `json:"arguments"`
}

type reply struct {
	ID           int64
	Result       json.RawMessage
	Error        string
	BadArguments bool
}

func start(env []string) (*interpreter, error) {
	if env == nil {
		env = os.Environ()
	}
	ctx, kill := context.WithCancel(context.Background())
	in := &interpreter{kill: kill, output: process.Tail{Size: maxOutput}, requests: make(chan request), done: make(chan struct{})}
	program := findInterpreter(env)
	cmd := process.Command(ctx, []string{program, "-c", hostSource("schemaplay_boot")}, "", slices.Concat(env, hostEnv))
	replies, stdout := io.Pipe()
	cmd.Stdout, cmd.Stderr = stdout, &in.output
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		kill()
		return nil, fmt.Errorf("cannot start Python: %w; install Python 3.10 or later, "+
			"or set SCHEMAPLAY_PYTHON to your app's interpreter", err)
	}
	go in.write(stdin)
	go func() {
		_ = cmd.Wait() // the result is in cmd.ProcessState
		stdout.Close()
	}()
	go func() {
		defer close(in.done)
		if in.err = in.read(replies); in.err == nil {
			in.err = fmt.Errorf("%s ended (%s)%s", program, cmd.ProcessState, in.printedClause())
		}
		kill()
		_, _ = io.Copy(io.Discard, replies) // until Wait has returned
	}()
	return in, nil
}

func hostSource(module string) string {
	text, _ := hostFS.ReadFile("host/" + module + ".py") // cannot fail: the file is embedded
	return string(text)
}

// findInterpreter prefers $SCHEMAPLAY_PYTHON, then $VIRTUAL_ENV, then ./.venv.
func findInterpreter(env []string) string {
	vars := map[string]string{}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		vars[name] = value
	}
	if program := vars["SCHEMAPLAY_PYTHON"]; program != "" {
		return program
	}
	inVenv, onPath := "bin/python", "python3"
	if runtime.GOOS == "windows" {
		inVenv, onPath = "Scripts/python.exe", "python"
	}
	for _, venv := range []string{vars["VIRTUAL_ENV"], ".venv"} {
		program := filepath.Join(venv, inVenv)
		if _, err := os.Stat(program); venv != "" && err == nil {
			return program
		}
	}
	return onPath
}

// roundTrip sends a request and waits for its reply. It fails only if none arrives.
func (in *interpreter) roundTrip(ctx context.Context, operation string, arguments []string) (reply, error) {
	id, replied := in.lastID.Add(1), make(chan reply, 1)
	in.pending.Store(id, replied)
	defer in.pending.Delete(id)
	for requests := in.requests; ; {
		select {
		case requests <- request{id, operation, arguments}:
			requests = nil
		case r := <-replied:
			return r, nil
		case <-in.done:
			return reply{}, in.err
		case <-ctx.Done():
			return reply{}, fmt.Errorf("no answer from Python: %w%s", ctx.Err(), in.printedClause())
		}
	}
}

// write sends the host's modules and then each request, until the process ends.
// It is a goroutine of its own because a process that hangs may stop reading.
func (in *interpreter) write(stdin io.Writer) {
	var modules [][2]string
	for _, name := range hostModules {
		modules = append(modules, [2]string{name, hostSource(name)})
	}
	lines := json.NewEncoder(stdin)
	for err := lines.Encode(modules); err == nil; {
		select {
		case r := <-in.requests:
			err = lines.Encode(r)
		case <-in.done:
			return
		}
	}
}

// read hands each reply to its caller, until the process ends.
func (in *interpreter) read(replies io.Reader) error {
	lines := bufio.NewScanner(replies)
	lines.Buffer(nil, maxReply)
	for lines.Scan() {
		var r reply
		if json.Unmarshal(lines.Bytes(), &r) != nil {
			continue // other output, printed while Python started
		}
		if replied, ok := in.pending.LoadAndDelete(r.ID); ok {
			replied.(chan reply) <- r
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("the result is larger than %d MiB; return less", maxReply>>20)
	}
	return lines.Err()
}

func (in *interpreter) ended() bool {
	select {
	case <-in.done:
		return true
	default:
		return false
	}
}

func (in *interpreter) stop() {
	in.kill()
	<-in.done
}

// printedClause returns what the process last printed, as a clause for the end of an error message.
func (in *interpreter) printedClause() string {
	if text := strings.TrimSpace(in.output.String()); text != "" {
		return fmt.Sprintf(" after printing %q", text)
	}
	return ""
}
