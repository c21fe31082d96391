package sessions_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schemaplay/schemaplay/providers/wire"
	"github.com/schemaplay/schemaplay/sessions"
)

func FuzzAnyFileIsRefusedOrUsable(f *testing.F) {
	for _, name := range []string{"error", "subagent"} {
		seed, err := os.ReadFile("../testdata/format-1/" + name + ".json")
		if err != nil {
			f.Fatal(err)
		}
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		path := filepath.Join(t.TempDir(), "s.json")
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		s, err := sessions.Load(path)
		if err != nil {
			if !strings.Contains(err.Error(), "s.json") {
				t.Errorf("the error does not name the file: %v", err)
			}
			return
		}
		_, _ = sessions.Tester{}.Test(t.Context(), s)
		for _, run := range s.Runs {
			for _, turn := range run.Turns {
				serveAsGemini(s, turn.Request)
			}
		}
		for _, as := range []string{"python", "curl", "markdown", "html"} {
			_ = s.Export(new(bytes.Buffer), as, nil)
		}
	})
}

func serveAsGemini(s *sessions.Session, request wire.Request) {
	if route, body, err := wire.Gemini.EncodeRequest(request, wire.Dialect{}); err == nil {
		r, _ := http.NewRequest(http.MethodPost, "/v1beta"+route, bytes.NewReader(body))
		if r != nil {
			s.Handler().ServeHTTP(httptest.NewRecorder(), r)
		}
	}
}
