//go:build unix

package process

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// TestMain lets the test binary play two more parts: a schemaplay that runs a
// script, and a program whose child has a session of its own.
func TestMain(m *testing.M) {
	var cmd interface{ Run() error }
	switch os.Getenv("PART") {
	case "runner":
		c := Command(context.Background(), []string{"sh", "-c", os.Args[1]}, "", nil)
		c.Stdout, cmd = os.Stdout, c
	case "detacher":
		c := exec.Command("sh", "-c", lingers)
		c.Stdout, c.SysProcAttr, cmd = os.Stdout, detached(), c
	default:
		os.Exit(m.Run())
	}
	_ = cmd.Run()
}

const lingers = "(sleep 20; echo survived) & echo started; wait"

// scripts start a grandchild that lingers.
func scripts() map[string]string {
	all := map[string]string{"in the same group": lingers}
	if _, err := exec.LookPath("ps"); err == nil {
		all["in a session of its own"] = fmt.Sprintf("PART=detacher '%s'", os.Args[0])
	}
	return all
}

// startLingering returns once the script has started its grandchild. The function
// that it returns checks that none of them is left.
func startLingering(t *testing.T, stdout *io.Writer, start func() error) (wantGone func()) {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	*stdout = w
	if err := start(); err != nil {
		t.Fatal(err)
	}
	w.Close()
	lines := bufio.NewReader(r)
	if _, err := lines.ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	return func() {
		// The pipe ends only when every process that holds it has.
		if rest, _ := io.ReadAll(lines); len(rest) > 0 {
			t.Errorf("a child lived to say %q", rest)
		}
	}
}

func TestCommandRunsInItsFolderAndEnvironment(t *testing.T) {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	t.Setenv("SECRET", "kept back")
	var out strings.Builder
	cmd := Command(t.Context(), []string{"sh", "-c", `echo "$(pwd -P) $GIVEN$SECRET"`}, dir, []string{"GIVEN=yes"})
	cmd.Stdout = &out
	if err, want := cmd.Run(), dir+" yes\n"; err != nil || out.String() != want {
		t.Fatalf("got %q, %v; want %q", &out, err, want)
	}
}

func TestCancellingKillsChildren(t *testing.T) {
	for name, script := range scripts() {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			cmd := Command(ctx, []string{"sh", "-c", script}, "", nil)
			wantGone := startLingering(t, &cmd.Stdout, cmd.Start)
			cancel()
			if cmd.Wait() == nil {
				t.Error("the killed program succeeded")
			}
			wantGone()
		})
	}
}

func TestChildrenDoNotOutliveThisProcess(t *testing.T) {
	for name, script := range scripts() {
		for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGQUIT} {
			t.Run(fmt.Sprint(name, ", ", signal), func(t *testing.T) {
				// The pause lets the runner tell its reaper.
				runner := exec.Command(os.Args[0], "sleep 0.2; "+script)
				runner.Env = append(os.Environ(), "PART=runner")
				wantGone := startLingering(t, &runner.Stdout, runner.Start)
				if err := runner.Process.Signal(signal); err != nil {
					t.Fatal(err)
				}
				_ = runner.Wait()
				wantGone()
			})
		}
	}
}

func TestChildrenDoNotOutliveTheProgram(t *testing.T) {
	cmd := Command(t.Context(), []string{"sh", "-c", strings.TrimSuffix(lingers, "; wait")}, "", nil)
	wantGone := startLingering(t, &cmd.Stdout, cmd.Start)
	if err := cmd.Wait(); err != nil {
		t.Fatal(err)
	}
	wantGone()
}

func TestAnInheritedPipeIsNotWaitedFor(t *testing.T) {
	cmd := Command(t.Context(), []string{"sh", "-c", "sleep 3600 & echo done"}, "", nil)
	cmd.Stdout = io.Discard
	if err := cmd.Run(); !errors.Is(err, exec.ErrWaitDelay) {
		t.Fatal(err)
	}
}

func TestTailKeepsWholeCharactersOfTheEnd(t *testing.T) {
	tail := &Tail{Size: 7}
	fmt.Fprint(tail, "in ")
	fmt.Fprint(tail, "湖南长沙")
	if got := tail.String(); got != "长沙" {
		t.Errorf("kept %q", got)
	}
}
