package terminal

import (
	"context"
	"time"
)

const keyboardDevice = "CONIN$"

// OnResize calls resized at once and after each change of the window's size, until ctx ends. Windows has no signal for that.
func (t *Terminal) OnResize(ctx context.Context, resized func()) {
	for width, height := -1, -1; ctx.Err() == nil; time.Sleep(time.Second / 4) {
		if w, h := t.Size(); w != width || h != height {
			width, height = w, h
			resized()
		}
	}
}
