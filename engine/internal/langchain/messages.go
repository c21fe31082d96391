package langchain

import (
	"fmt"

	"github.com/schemaplay/schemaplay/providers/wire"
)

// String completes the sentence "LangChain would have …".
func (s Step) String() string {
	const endless = "an endless loop (until GraphRecursionError, at 9,999 steps)"
	switch s.Move {
	case ReturnsValue:
		return "returned this answer"
	case ReturnsNone:
		return "ended with no error and no structured_response (None, or a KeyError in older releases)"
	case Raises:
		return "raised " + s.Exception
	case RunsTools:
		return "run the tools and asked again, risking " + endless
	case FeedsBack:
		return "fed the error back and asked again, risking " + endless
	}
	return "asked again with no feedback, risking " + endless
}

// ValidationError returns the message that a model gets when a class rejects its
// answer. report is the text of the class's exception.
func ValidationError(class, report string) string {
	return fmt.Sprintf("Failed to parse structured output for tool '%s': Failed to parse data to %[1]s: %s.", class, report)
}

// InvalidCall returns the tool result for a call whose arguments [ParseArguments] cannot read.
func InvalidCall(c wire.Call) string {
	return fmt.Sprintf("Tool call %s with id %s could not be executed - arguments were malformed or truncated.", c.Name, c.ID)
}

// Unanswered is the placeholder in a transcript for a call that LangChain gives
// no result. [Shape] does not send it.
const Unanswered = "(LangChain leaves this call unanswered.)"
