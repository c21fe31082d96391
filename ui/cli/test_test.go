package cli

import (
	"context"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
)

func TestAnInterruptedLiveTestStopsAndReplacesNothing(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	setUpProvider(t, func(n int64, w http.ResponseWriter, r *http.Request) {
		if n > 2 {
			interrupt()
			<-r.Context().Done()
			return
		}
		replyWith(w, "{}")
	})
	command(ctx, t, 0, io.Discard, "run s.yaml --save fixtures/a.json")
	command(ctx, t, 0, io.Discard, "run s.yaml --save fixtures/b.json")
	before, _ := os.ReadFile("fixtures/a.json")

	log := command(ctx, t, 3, io.Discard, "test fixtures --live --update")
	after, _ := os.ReadFile("fixtures/a.json")
	if string(after) != string(before) || !strings.Contains(log, "Interrupted after 1 of 2 sessions") {
		t.Errorf("changed: %t; it said:\n%s", string(after) != string(before), log)
	}
}
