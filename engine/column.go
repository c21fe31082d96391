package engine

import (
	"github.com/schemaplay/schemaplay/engine/internal/client"
	"github.com/schemaplay/schemaplay/engine/internal/column"
	"github.com/schemaplay/schemaplay/engine/internal/remedy"
)

type (
	// A Column is a model with its own settings. A zero field takes the scenario's
	// value. Remedies that are empty but not nil turn all remedies off.
	Column = column.Column
	// Options shape each request. A zero field takes the scenario's value, or else the default.
	Options = column.Options
	// A Strategy is a way to ask a model for structured output.
	Strategy = column.Strategy
	// A Remedy is an optional change to requests or replies that helps a model.
	Remedy = column.Remedy
	// A Client is the library whose requests are sent.
	Client = column.Client
)

// The strategies.
const (
	// Auto is [Provider] where the model is known to support it and the output
	// is no union, else [Tool].
	Auto = column.Auto
	// Tool offers each output as a tool, and forces some call on every turn.
	Tool = column.Tool
	// Provider sends the wire's native schema format.
	Provider = column.Provider
	// JSON turns on JSON mode and puts the schema in the system prompt.
	JSON = column.JSON
	// Prompt only puts the schema in the system prompt.
	Prompt = column.Prompt
)

// The remedies.
const (
	Instruct   = remedy.Instruct   // list the tools in the system prompt, and demand the output tool last
	Nudge      = remedy.Nudge      // answer a reply with no call by asking for the output tool
	Repair     = remedy.Repair     // accept a value that is valid after listed repairs
	Adapt      = remedy.Adapt      // rewrite the sent schema into the provider's subset
	Unforced   = remedy.Unforced   // do not force a call
	TwoPhase   = remedy.TwoPhase   // tools first with no format, then the format with no tools
	NoThinking = remedy.NoThinking // send the provider's switch that turns thinking off
)

// The clients.
const (
	Raw         = client.Raw         // the schema as written
	LangChain   = client.LangChain   // what Python LangChain sends, ending where it would
	LangChainGo = client.LangChainGo // langchaingo's own clients
)

// Strategies lists every strategy.
func Strategies() []Strategy { return column.Strategies() }

// Remedies lists every remedy.
func Remedies() []Remedy { return remedy.Names() }

// Clients lists every client.
func Clients() []Client { return client.Names() }
