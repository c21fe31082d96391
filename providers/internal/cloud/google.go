package cloud

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
)

// Google adds an OAuth token from Application Default Credentials.
type Google struct {
	// Transport carries the requests for tokens.
	Transport http.RoundTripper

	once   sync.Once
	tokens oauth2.TokenSource
	err    error
}

// Authorize implements [Source].
func (g *Google) Authorize(request *http.Request, _ []byte) ([]string, error) {
	const patience = 30 * time.Second
	g.once.Do(func() {
		ctx := context.WithValue(context.Background(), oauth2.HTTPClient, &http.Client{Transport: g.Transport, Timeout: patience})
		g.tokens, g.err = google.DefaultTokenSource(ctx, "https://www.googleapis.com/auth/cloud-platform")
	})
	var token *oauth2.Token
	err := g.err
	if err == nil {
		token, err = g.tokens.Token()
	}
	if err != nil {
		return nil, fmt.Errorf("no Google credentials could be used (%w); run `gcloud auth application-default login`", err)
	}
	token.SetAuthHeader(request)
	return []string{token.AccessToken}, nil
}

// VertexHost returns the host of a location.
func VertexHost(location string) string {
	switch location {
	case "global":
		return "aiplatform.googleapis.com"
	case "us", "eu":
		return "aiplatform." + location + ".rep.googleapis.com"
	}
	return location + "-aiplatform.googleapis.com"
}

// IsVertexHost reports whether a host is that of some location.
func IsVertexHost(host string) bool {
	location, regional := strings.CutSuffix(host, "-aiplatform.googleapis.com")
	return regional && IsName(location) || slices.Contains([]string{VertexHost("global"), VertexHost("us"), VertexHost("eu")}, host)
}
