package engine

import (
	"github.com/schemaplay/schemaplay/engine/internal/explain"
	"github.com/schemaplay/schemaplay/schemas"
)

// An Explanation says what a pasted text shows.
type Explanation = explain.Explanation

// Explain names the cause in an error body, a traceback, a reply, a stream, a model's
// text, a request with any of these, or a HAR file. It asks no model. The schema is
// what an answer should follow, and may be nil.
func Explain(text string, schema *schemas.Schema) Explanation { return explain.Text(text, schema) }
