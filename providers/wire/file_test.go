package wire

import (
	"bytes"
	"testing"
)

func TestFilesSurviveEveryWireThatCarriesThem(t *testing.T) {
	png := File{MediaType: "image/png", Data: []byte("\x89PNG\r\n\x1a\n\xff\xfe")}
	pdf := File{MediaType: "application/pdf", Data: []byte("%PDF-1.4")}
	link := File{MediaType: "image/*", URL: "https://example.com/cat"}
	for _, c := range Codecs() {
		for _, f := range []File{png, pdf, link} {
			for _, messages := range [][]Message{
				{{Role: User, Text: "What is it?", Files: []File{f}}},
				{{Role: Assistant, Calls: []Call{{ID: "a", Name: "look", Arguments: "{}"}}},
					{Role: ToolResult, CallID: "a", Text: "ok", Files: []File{f}}},
			} {
				route, body, err := c.EncodeRequest(Request{Model: "m", Messages: messages}, Dialect{})
				if err != nil {
					t.Fatal(err)
				}
				back, _ := c.DecodeRequest(route, body)
				got := back.Messages[len(back.Messages)-1].Files
				if arrived := len(got) == 1 && bytes.Equal(got[0].Data, f.Data) && got[0].URL == f.URL; arrived != c.Carries(f) {
					t.Errorf("%s carries %s: %t, but sent %s", c, f.MediaType, c.Carries(f), body)
				}
			}
		}
	}
}
