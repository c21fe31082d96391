package client

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/schemaplay/schemaplay/engine/internal/column"
	"github.com/schemaplay/schemaplay/engine/internal/jsonvalue"
	"github.com/schemaplay/schemaplay/engine/internal/langchain"
	"github.com/schemaplay/schemaplay/providers"
	"github.com/schemaplay/schemaplay/providers/wire"
	"github.com/schemaplay/schemaplay/schemas"
)

// Raw sends the schema as it was written.
const Raw column.Client = "raw"

type raw struct{}

func (raw) Name() column.Client { return Raw }

func (raw) Traits() Traits { return Traits{} }

func (raw) Model(catalog *providers.Catalog, name string) (providers.Model, error) {
	return catalog.Model(name)
}

func (raw) Inspect(Agent, column.Column, wire.Request) (string, error) { return "", nil }

func (raw) Shape(_ Agent, r wire.Request) wire.Request { return r }

func (raw) Lint(wire.Codec, wire.Request) []schemas.Issue { return nil }

func (raw) ReadCall(c wire.Call) (wire.Call, string) { return c, "" }

func (raw) Next(langchain.Turn) (langchain.Step, bool) { return langchain.Step{}, false }

func (raw) Quote(value json.RawMessage, _ string) string { return string(value) }

func (raw) HandBack(e Ending) string {
	switch {
	case e.Value != nil && !e.Structured:
		return e.Attempt
	case e.Value != nil:
		return string(jsonvalue.ParseOrString(string(e.Value)).JSON())
	}
	text := strings.TrimSpace(fmt.Sprintf("Error: the subagent %s gave no valid value. %s", e.Name, e.Cause))
	if said := strings.TrimSpace(e.Last.Reply.Text); said != "" {
		text += " Its last words were: " + said
	}
	return text
}

func (raw) ChooseStrategy(a Agent) (column.Strategy, string) {
	model := a.Model
	id := strings.ToLower(model.ID)
	local := slices.Contains([]string{"ollama", "llamacpp", "vllm", "lmstudio"}, model.Preset) && !strings.HasSuffix(id, "cloud")
	switch {
	case len(a.Outputs) > 1:
		return column.Tool, "the output is a union"
	case local && (model.Wire == wire.Anthropic || model.Wire == wire.OpenAIResponses && model.Preset == "llamacpp"):
		return column.Tool, "this server is not known to enforce a native schema on the " + string(model.Wire) + " wire"
	case !local && !nativeModels().MatchString(id):
		return column.Tool, model.ID + " is not known to take a native schema"
	case a.HasTools && (local || strings.Contains(id, "gemini-2")):
		return column.Tool, model.ID + " cannot call tools while it follows a native schema"
	case local:
		return column.Provider, "this server enforces a native schema"
	default:
		return column.Provider, model.ID + " takes a native schema"
	}
}

// nativeModels matches the models that are documented to take a native schema.
var nativeModels = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|[/:.])(gpt-(4\.1|4o|[5-9])|o[34]($|-)|grok-[4-9]|gemini-(2\.5|[3-9])|` +
		`claude-((haiku|sonnet|opus)-(4[-.][5-9]|[5-9])|fable|mythos))`)
})
