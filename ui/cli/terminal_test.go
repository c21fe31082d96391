//go:build unix

package cli

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"
)

func TestSilentTerminalIsNotQueried(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "schemaplay", "--version")
	cmd.Env = []string{"TERM=xterm-256color", "PATH=" + os.Getenv("PATH")}
	terminal, err := pty.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()

	shown, _ := io.ReadAll(terminal) // Linux ends a pty with an error
	if err := cmd.Wait(); err != nil {
		t.Fatal(err)
	}
	if !strings.HasPrefix(string(shown), "schemaplay ") || strings.Contains(string(shown), "\x1b") {
		t.Errorf("the terminal got %q, want the version and no query", shown)
	}
}

func TestTerminalShowsProgressUntilCtrlC(t *testing.T) {
	setUpProvider(t, func(n int64, w http.ResponseWriter, r *http.Request) {
		if n > 2 {
			<-r.Context().Done()
		}
		replyWith(w, "{}")
	})
	cmd := exec.CommandContext(t.Context(), "schemaplay", "run", "s.yaml", "-n", "8", "-j", "1")
	cmd.Env = append(os.Environ(), "TERM=xterm", "NO_COLOR=1")
	terminal, err := pty.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()

	var shown strings.Builder
	for !strings.Contains(shown.String(), "░ 2/8 · 2 pass") {
		if _, err := io.CopyN(&shown, terminal, 1); err != nil {
			t.Fatalf("%v after %q", err, &shown)
		}
	}
	if _, err := terminal.WriteString("\x03"); err != nil {
		t.Fatal(err)
	}
	rest, _ := io.ReadAll(terminal)
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 3 {
		t.Errorf("got %v, want exit status 3", err)
	}
	for _, want := range []string{"\r\x1b[Kmodel ", "2/2 100%", "Interrupted after 2 of 8 runs."} {
		if !strings.Contains(string(rest), want) {
			t.Errorf("%q lacks %q", rest, want)
		}
	}
}
