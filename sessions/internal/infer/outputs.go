package infer

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/schemaplay/schemaplay/engine"
	"github.com/schemaplay/schemaplay/providers/wire"
	"github.com/schemaplay/schemaplay/schemas"
)

// outputReplies begin what LangChain, pydantic-ai and instructor say to a call
// of an output tool.
var outputReplies = []string{
	"Returning structured response",
	"Error: Failed to parse structured output",
	"Failed to parse structured output",
	"Error: Model incorrectly returned multiple",
	"Final result processed",
	"Validation Error found",
}

// A traffic is one conversation's turns, with the tools and format that their requests offered.
type traffic struct {
	turns   []*engine.Turn
	tools   []wire.Tool
	outputs []wire.Tool // those of tools that carry the answer
	format  *wire.Format
	forced  bool
}

func read(turns []*engine.Turn) *traffic {
	c := &traffic{turns: turns}
	for _, turn := range turns {
		for _, t := range turn.Request.Tools {
			if c.tool(t.Name).Name == "" {
				c.tools = append(c.tools, t)
			}
		}
		if turn.Request.Format != nil {
			c.format = turn.Request.Format
		}
	}
	c.forced = turns[len(turns)-1].Request.Choice.Mode == wire.ChoiceRequired
	if c.format == nil {
		c.outputs = c.findOutputs()
	}
	return c
}

func (c *traffic) tool(name string) wire.Tool {
	if i := slices.IndexFunc(c.tools, named(name)); i >= 0 {
		return c.tools[i]
	}
	return wire.Tool{}
}

func (c *traffic) isOutput(name string) bool { return slices.ContainsFunc(c.outputs, named(name)) }

func named(name string) func(wire.Tool) bool { return func(t wire.Tool) bool { return t.Name == name } }

func (c *traffic) strategy() engine.Strategy {
	switch {
	case c.format == nil:
		return engine.Tool
	case c.format.Schema == nil:
		return engine.JSON
	}
	return engine.Provider
}

// findOutputs picks the output tools. A program that forces a call on every
// turn can only stop at a call that it does not answer, so they are among those.
// But a tool that the model had no use for goes unanswered too; the habits of
// libraries tell them apart, which name outputs as classes and offer them last.
func (c *traffic) findOutputs() []wire.Tool {
	last := c.turns[len(c.turns)-1]
	unanswered := slices.DeleteFunc(slices.Clone(c.tools), c.served)
	if i := slices.IndexFunc(unanswered, named(last.Request.Choice.Tool)); i >= 0 {
		return unanswered[i : i+1]
	}
	if !c.forced {
		return c.unforcedOutputs()
	}
	if classes := slices.DeleteFunc(slices.Clone(unanswered), func(t wire.Tool) bool { return !namedAsOutput(t) }); len(classes) > 0 {
		return classes
	}
	if calls := last.Reply.Calls; len(calls) > 1 { // one answer is enough, so these are work to be done
		unanswered = slices.DeleteFunc(unanswered, func(t wire.Tool) bool {
			return slices.ContainsFunc(calls, func(call wire.Call) bool { return call.Name == t.Name })
		})
	} else if len(calls) == 1 {
		if i := slices.IndexFunc(unanswered, named(calls[0].Name)); i >= 0 {
			return unanswered[i : i+1]
		}
	}
	return unanswered[max(0, len(unanswered)-1):]
}

// unforcedOutputs covers clients that drop the forced choice, as some do when
// thinking is on, and the Ollama wire, which has none. It asks for more proof:
// classes that come after functions.
func (c *traffic) unforcedOutputs() []wire.Tool {
	first := len(c.tools)
	for first > 0 && namedAsOutput(c.tools[first-1]) && !c.served(c.tools[first-1]) {
		first--
	}
	if first == 0 && c.turns[0].Model.Wire != wire.Ollama || slices.ContainsFunc(c.tools[:first], namedAsOutput) {
		return nil
	}
	return c.tools[first:]
}

func namedAsOutput(t wire.Tool) bool {
	initial, _ := utf8.DecodeRuneInString(t.Name)
	return unicode.IsUpper(initial) || hasPrefix(t.Name, "final_result", "response_format", "extract-")
}

// served reports whether the program ran the tool for the model. A complaint
// about a call is no such thing, nor is a receipt that ends the exchange.
func (c *traffic) served(t wire.Tool) bool {
	for i, turn := range c.turns {
		ends := i+1 == len(c.turns) || userSpeaks(c.turns[i+1].Request)
		for _, call := range turn.Reply.Calls {
			result, answered := resultOf(turn, call)
			if call.Name == t.Name && answered && !ends && !hasPrefix(result, outputReplies...) &&
				(!namedAsOutput(t) && !c.forced || valid(compile(t.Parameters), call.Arguments)) {
				return true
			}
		}
	}
	return false
}

func resultOf(turn *engine.Turn, call wire.Call) (string, bool) {
	if i := slices.IndexFunc(turn.Results, func(r engine.ToolResult) bool { return r.CallID == call.ID }); i >= 0 {
		return turn.Results[i].Text, true
	}
	return "", false
}

func hasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(text, p) })
}

// compile gives the schema or, if it is unusable, one that any JSON follows.
func compile(schema []byte) *schemas.Schema {
	s, err := schemas.Parse(schema)
	if err != nil {
		s, _ = schemas.Parse([]byte("{}"))
	}
	return s
}

func valid(s *schemas.Schema, text string) bool { return len(s.Validate(orEmpty(text))) == 0 }

// orEmpty reads no arguments as an empty object.
func orEmpty(arguments string) []byte { return []byte(cmp.Or(strings.TrimSpace(arguments), "{}")) }
