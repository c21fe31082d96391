//go:build !windows

package terminal

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

const keyboardDevice = "/dev/tty"

// OnResize calls resized at once and after each change of the window's size, until ctx ends.
func (t *Terminal) OnResize(ctx context.Context, resized func()) {
	changes := make(chan os.Signal, 1)
	signal.Notify(changes, syscall.SIGWINCH)
	defer signal.Stop(changes)
	for resized(); ; resized() {
		select {
		case <-changes:
		case <-ctx.Done():
			return
		}
	}
}
