package langchaingo

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/schemaplay/schemaplay/providers/wire"
	"github.com/schemaplay/schemaplay/schemas/document"
)

// dropped returns a unified diff of two requests, or "" if they would mean the
// same to a model.
func dropped(asked, sent wire.Request) string {
	// With one line of context, a loss reads the same in every turn.
	before := outline(asked)
	// cannot fail: the edits were computed from before
	diff, _ := udiff.ToUnified("asked", "sent", before, udiff.Lines(before, outline(sent)), 1)
	return diff
}

// outline writes a request in a canonical form for diffing, with one setting on each
// line and the likeliest causes of a failure first.
func outline(r wire.Request) string {
	var b strings.Builder
	line := func(when bool, format string, args ...any) {
		if when {
			fmt.Fprintf(&b, format+"\n", args...)
		}
	}
	line(r.Choice.Mode != "", "tool_choice: %s", cmp.Or(r.Choice.Tool, string(r.Choice.Mode)))
	b.WriteString(yaml(r.Extra, ""))
	if r.Temperature != nil {
		line(true, "temperature: %v", float32(*r.Temperature)) // the Ollama client keeps no more
	}
	line(r.MaxTokens > 0, "max_tokens: %d", r.MaxTokens)
	if f := r.Format; f != nil {
		line(f.Schema == nil, "format: JSON mode")
		line(f.Schema != nil, "format: native schema")
		line(f.Strict, "  strict: true")
		b.WriteString(yaml(f.Schema, "  "))
	}
	for _, t := range r.Tools {
		line(true, "tool: %s", t.Name)
		line(t.Strict, "  strict: true")
		line(t.Description != "", "  description: %q", t.Description)
		b.WriteString(yaml(t.Parameters, "  "))
	}
	line(r.System != "", "system: %q", r.System)
	for _, m := range r.Messages {
		line(m.Reasoning != "", "reasoning: %q", m.Reasoning)
		line(m.Text != "", "%s: %q", m.Role, m.Text)
		line(m.IsError, "  is_error: true")
		for _, c := range m.Calls {
			line(true, "call: %s %s", c.Name, sorted(c.Arguments))
		}
	}
	return b.String()
}

// yaml writes a JSON object as indented lines.
func yaml(object json.RawMessage, indent string) string {
	n, err := document.ParseJSON(object)
	if err != nil || len(n.Members) == 0 {
		return ""
	}
	n.SortKeywords()
	var b strings.Builder
	for line := range strings.Lines(string(n.YAML())) {
		b.WriteString(indent + line)
	}
	return b.String()
}

// sorted returns arguments with their keys in order and their numbers as written.
func sorted(arguments string) string {
	n, err := document.ParseJSON([]byte(arguments))
	if err != nil {
		return arguments
	}
	text, _ := json.Marshal(n.Value()) // it has just been decoded
	return string(text)
}
