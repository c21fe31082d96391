package providers_test

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/schemaplay/schemaplay/providers"
	"github.com/schemaplay/schemaplay/providers/wire"
)

var stars = strings.Repeat("*", len(key))

func TestNoRecordHoldsAKeyOrAHost(t *testing.T) {
	const header, query, password, other = "header/secret+1", "query-secret", "url-password", "another-providers-key"
	all := strings.Join([]string{key, header, `header\/secret+1`, "header%2Fsecret%2B1", query, password, other}, " ")
	d := newSandbox(t, files{
		"~/schemaplay.yaml": lab("wire: openai, api_key_env: LAB_KEY, headers: {X-Auth: Bearer " + header + "}, base_url: 'https://me:" +
			password + "@lab.test/v1?key=" + query + "'"),
		".env": "GROQ_API_KEY=" + other,
	}, "LAB_KEY="+key)
	d.answers(respond(401, `{"error":{"message":"wrong: `+all+`"}}`, "X-Request-Id", key, "Set-Cookie", "session=1", "Openai-Organization",
		"acme"))
	c, r := d.open(), question()
	r.System = "My key is " + key

	result := model(t, c, "lab:m").Ask(t.Context(), r, providers.AskOptions{})
	_, err := c.List(t.Context(), "lab")
	record := fmt.Sprint(stored(result.Exchanges[0]), result.Reply.Failure, err, c.Mask(all))
	wantNone(t, record, key, "secret", password, other, "lab.test", "session=1", "acme")
	wantNone(t, fmt.Sprint(c.Providers()), key, "secret", password, other)
	wantAll(t, record, "wrong: "+stars, "My key is "+stars)
	wantAll(t, d.sent[0].body, "My key is "+key)
}

func TestKeysInOtherPartsOfAURLAreMasked(t *testing.T) {
	d := newSandbox(t, files{"~/schemaplay.yaml": lab("wire: openai, base_url: 'https://a-token-alone@lab.test/" + key + "/v1'")},
		"GROQ_API_KEY="+key)
	d.answers(func(w http.ResponseWriter, r *http.Request) {
		respond(401, "a-token-alone "+r.Header.Get("Authorization"))(w, r)
	})
	record := stored(d.ask("lab:m", providers.AskOptions{}).Exchanges[0])
	wantAll(t, record, "Basic ***")
	wantNone(t, fmt.Sprint(record, d.open().Providers()), key, "a-token-alone")
}

func TestAnExcerptHoldsNoPartOfAKey(t *testing.T) {
	d := labSandbox(t, wire.OpenAI, "https://lab.test").answers(respond(401, strings.Repeat("x", 485)+key))
	_, err := d.open().List(t.Context(), "lab")
	wantAll(t, fmt.Sprint(err), "x***")
}

func TestAPlaceholderIsNotMasked(t *testing.T) {
	d := newSandbox(t, nil, "OPENAI_API_KEY=ollama").answers(respond(200, says("Run ollama serve.")))
	wantAll(t, d.ask("openai:m", providers.AskOptions{}).Reply.Text, "Run ollama serve.")
}

func TestAKeyBehindEscapesIsMasked(t *testing.T) {
	d := labSandbox(t, wire.OpenAI, "https://lab.test").answers(respond(200, strings.ReplaceAll(says(key), "-", `\u002d`)))
	if result := d.ask("lab:m", providers.AskOptions{}); result.Reply.Text != stars || result.Exchanges[0].DecodeReply().Text != stars {
		t.Errorf("text %q", result.Reply.Text)
	}
}

func TestAKeyThatAModelStreamsIsMaskedOnEveryWire(t *testing.T) {
	for _, codec := range wire.Codecs() {
		t.Run(string(codec), func(t *testing.T) {
			said := wire.Message{Reasoning: "It is " + key, Text: "Use " + key + ".",
				Calls: []wire.Call{{ID: "c", Name: "f", Arguments: `{"k":"` + key + `"}`}}}
			_, chunks := codec.EncodeReply("m", wire.Reply{Message: said, Stop: wire.StopCalls}, true)
			var shown string
			result := labSandbox(t, codec, "https://lab.test").answers(respond(200, string(bytes.Join(chunks, nil)))).
				ask("lab:m", providers.AskOptions{OnDelta: func(d wire.Delta) { shown += d.Reasoning + d.Text + d.Arguments }})
			if want := strings.ReplaceAll(said.Reasoning+said.Text+said.Calls[0].Arguments, key, stars); shown != want {
				t.Errorf("showed %q", shown)
			}
			wantNone(t, fmt.Sprint(stored(result.Exchanges[0]), result.Reply), key[:8], key[8:])
			wantAll(t, result.Reply.Text, "Use "+stars+".")
		})
	}
}

func TestHoweverAStreamIsCutOnlyKeysChange(t *testing.T) {
	d := labSandbox(t, wire.OpenAI, "https://lab.test")
	m := model(t, d.open(), "lab:m")
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{key, key[:6], key[6:], "s", " 长沙 ", `"`}), 1, 8).Draw(t, "words"),
			"")
		var body, shown string
		for rest := []rune(text); len(rest) > 0; {
			n := rapid.IntRange(1, len(rest)).Draw(t, "piece")
			body, rest = body+event(string(rest[:n])), rest[n:]
		}
		d.answers(respond(200, body+ending))
		result := m.Ask(t.Context(), question(), providers.AskOptions{OnDelta: func(d wire.Delta) { shown += d.Text }})
		want, x := strings.ReplaceAll(text, key, stars), result.Exchanges[0]
		if shown != want || result.Reply.Text != want || x.DecodeReply().Text != want || want == text && string(x.Body) != body+ending {
			t.Fatalf("showed %q, read %q, kept %s", shown, result.Reply.Text, x.Body)
		}
	})
}

func TestAShortKeyIsMasked(t *testing.T) {
	for key, want := range map[string]string{"s3cr": "Key ****, not as3cr.", "1234": "Key 1234, not a1234."} {
		echo := "Key " + key + ", not a" + key + "."
		d := newSandbox(t, nil, "OPENAI_API_KEY="+key).answers(respond(200, says(echo)), respond(401, refusal(echo)))
		if got := d.ask("openai:m", providers.AskOptions{}).Reply.Text; got != want {
			t.Errorf("the answer is %q, want %q", got, want)
		}
		refused := d.ask("openai:m", providers.AskOptions{})
		wantAll(t, refused.Reply.Failure.Message, "Key ****, not a"+key)
		wantAll(t, string(refused.Exchanges[0].Body), "Key ****,")
	}
}
