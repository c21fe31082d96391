package providers_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/schemaplay/schemaplay/providers/wire"
)

func TestListReadsEveryPage(t *testing.T) {
	for name, c := range map[string]struct {
		codec wire.Codec
		pages map[string]string
	}{
		"one page":    {wire.OpenAI, map[string]string{"/models": `{"data":[{"id":"b"},{"id":"a"}]}`}},
		"a bare list": {wire.OpenAI, map[string]string{"/models": `[{"id":"b"},{"id":"a"}]`}},
		"both shapes": {wire.OpenAI, map[string]string{"/models": `{"data":[{"id":"a"},{"id":"b"}],"models":[{"name":"a"}]}`}},
		"tags":        {wire.Ollama, map[string]string{"/api/tags": `{"models":[{"name":"a"},{"name":"b"}]}`}},
		"after an id": {wire.Anthropic, map[string]string{
			"/models":            `{"data":[{"id":"b"}],"has_more":true,"last_id":"b"}`,
			"/models?after_id=b": `{"data":[{"id":"a"}],"has_more":false}`}},
		"an ignored cursor": {wire.OpenAI, map[string]string{
			"/models":         `{"data":[{"id":"a"},{"id":"b"}],"has_more":true}`,
			"/models?after=b": `{"data":[{"id":"a"},{"id":"b"}],"has_more":true}`}},
		"page tokens": {wire.Gemini, map[string]string{
			"/models": `{"models":[{"name":"models/a","supportedGenerationMethods":["generateContent"]}],` +
				`"nextPageToken":"x="}`,
			"/models?pageToken=x%3D": `{"models":[{"name":"models/b"},{"name":"models/e","supportedGenerationMethods":["embedContent"]}]}`}},
	} {
		d := labSandbox(t, c.codec, "https://lab.test").answers(func(w http.ResponseWriter, r *http.Request) {
			respond(200, c.pages[r.URL.RequestURI()])(w, r)
		})
		if ids, err := d.open().List(t.Context(), "lab"); err != nil || !slices.Equal(ids, []string{"a", "b"}) ||
			!strings.Contains(fmt.Sprint(d.last()), key) {
			t.Errorf("%s: %v, %v", name, ids, err)
		}
	}
}

func TestAnEmptyListIsNoError(t *testing.T) {
	// Ollama answers so before any model is pulled.
	for _, body := range []string{`{"models":[]}`, `{"object":"list","data":null}`} {
		if ids, err := labSandbox(t, wire.OpenAI, "https://lab.test").answers(respond(200, body)).open().List(t.Context(),
			"lab"); err != nil || len(ids) > 0 {
			t.Errorf("%s: %v, %v", body, ids, err)
		}
	}
}

func TestListSaysWhatToDoWhenThereIsNone(t *testing.T) {
	for want, answer := range map[string]http.HandlerFunc{
		"(HTTP 401): Wrong key; check LAB_KEY":                      respond(401, refusal("Wrong key.")),
		"its answer is no list; type the model's name as lab:MODEL": respond(200, "<html>"),
		"(HTTP 200): insufficient balance": respond(200,
			`{"base_resp":{"status_code":1008,"status_msg":"insufficient balance"}}`),
		"goes on past 100 pages": func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintf(w, `{"models":[],"nextPageToken":"x%s"}`, r.URL.Query().Get("pageToken"))
		},
	} {
		_, err := labSandbox(t, wire.OpenAI, "https://lab.test").answers(answer).open().List(t.Context(), "lab")
		wantAll(t, fmt.Sprint(err), want)
	}
}
