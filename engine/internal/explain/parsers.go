package explain

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/schemaplay/schemaplay/engine/internal/finding"
	"github.com/schemaplay/schemaplay/engine/internal/xslices"
	"github.com/schemaplay/schemaplay/engine/internal/xstrings"
)

// These rules read the errors of JSON libraries, which seldom show the text itself. They cover
// Python, JavaScript, Go, Java (Jackson and Gson), .NET and Rust (serde).

// endsEarly matches what JSON parsers say of a text that stops in the middle of a value.
var endsEarly = xstrings.Pattern(`EOF while parsing|Unterminated string|(?i:unexpected end of JSON)|Unexpected end-of-input|` +
	`EOFException: End of input|but instead reached end of data|Expected depth to be zero`)

// modelWords matches a sign that an error is about a model's answer, and not some other JSON.
const modelWords = `((?i:\b(llm|model|ai\b|gpt|agent|tool|structured|output|object generated))|[a-z](Output|Tool|Agent))`

// unexpected returns a pattern for a parser that met one of these characters where a value should begin.
func unexpected(characters string) string {
	c := "'[" + characters + "]'"
	return `Unexpected token '?[` + characters + `]|invalid character ` + c + ` looking for beginning|Unexpected character \(` + c +
		`[^\n]*(valid value|column: 1\b)|` + c + ` is an invalid start of a value|encountered while parsing value: [` + characters + `]\.`
}

var parserErrors = sync.OnceValue(func() []sign {
	re := regexp.MustCompile
	return []sign{
		{re(`No content to map due to end-of-input|does not contain any JSON tokens|EOF while parsing a value at line 1 column 0`),
			finding.EmptyReply, "Suspected: the model gave no answer, since the parser was given no text."},
		{endsEarly(), finding.Truncated, "Suspected: the reply was cut off, since its JSON ends in the middle of a value."},
		{re(unexpected("`")), finding.FencedJSON, "The JSON is inside a Markdown fence."},
		{re(unexpected("<")), finding.ThinkInContent,
			"Suspected: the text begins with the model's reasoning in a tag. A web page from a wrong base URL gives the same error."},
		{re(`Extra data: line|trailing characters at line|Unexpected non-whitespace character after JSON|after top-level value|` +
			`is invalid after a single JSON value|Additional text encountered after finished|Trailing token`),
			finding.TextAroundJSON, "More follows the JSON: text, or a second value."},
		{re(`Expecting (property name|',' delimiter|':' delimiter)|Invalid (control character|\\+escape)|` +
			`Invalid JSON: (key must|expected .[,:]|control|invalid|trailing comma)|(Expected|Bad) .{0,50} in JSON at position|` +
			`invalid character .{3,6} (after (object|array)|in string|looking for beginning of object key)|` +
			`was expecting (comma|double-quote|a colon)|Illegal unquoted character|Unrecognized character escape|MalformedJsonException|` +
			`is an invalid start of a property name|is invalid (after|within) a`),
			finding.InvalidJSON, "The model's text is not valid JSON."},
		{re(unexpected(`\pL*#`) + `|Unrecognized token '`),
			finding.InvalidJSON, "Suspected: the model wrote prose, since the text does not begin as JSON."},
		{re(`(?s)` + modelWords + `.*Expecting value: line 1 column 1 |Expected BEGIN_\w+ but was STRING at line 1 column 1 `),
			finding.InvalidJSON, "Suspected: the model's text does not begin as JSON. Paste the text, to tell a fence from reasoning or prose."},
	}
})

// parserError names the cause of a text that is not JSON.
func parserError(text string) []finding.Finding {
	s := xslices.Find(parserErrors(), func(s sign) bool { return s.pattern.MatchString(text) })
	if s.pattern == nil {
		return nil
	}
	return []finding.Finding{newFinding(s.code, s.message, lineOf(text, s.pattern))}
}

// wrongTypes match a decoder's complaint about a type, and capture what it got and what it wanted.
var wrongTypes = sync.OnceValue(func() []*regexp.Regexp {
	re := regexp.MustCompile
	return []*regexp.Regexp{
		re(`cannot unmarshal (?P<got>\w+) into Go (?:struct field \S+|value) of type (?P<want>\S+)`),
		re("Cannot deserialize (?:value of type|instance of) `?(?P<want>[^` ]+)`? (?:from|out of) (?P<got>\\w+)"),
		re("Cannot construct instance of `(?P<want>[^`]+)`.{0,200}deserialize from (?P<got>\\w+) value"),
		re(`Expected (?P<want>BEGIN_\w+) but was (?P<got>\w+)`),
		re(`invalid type: (?P<got>\w+).*, expected (?P<want>a sequence|a map|a boolean|struct|[iuf]\d+)`),
		receivedType(),
	}
})

var (
	listType   = xstrings.Pattern(`(?i)^\[|list\b|array|sequence|\bset\b`)
	scalarType = xstrings.Pattern(`(?i)(^|[. *])(u?int(eger|\d*)|float\d*|double|long|number|bool(ean)?|[iuf]\d+)$`)
	otherType  = xstrings.Pattern(`(?i)string$|^(null|undefined|date)$|enum`)
)

// shapeCause returns the likely cause of a value of the wrong type.
func shapeCause(got, want string) finding.Code {
	gotText := strings.HasSuffix(strings.ToLower(got), "string")
	wantsList, wantsScalar := listType().MatchString(want), scalarType().MatchString(want)
	wantsObject := !wantsList && !wantsScalar && !otherType().MatchString(want)
	switch {
	case gotText && wantsList:
		return finding.ArrayAsString
	case gotText && wantsScalar:
		return finding.ScalarAsString
	case gotText && wantsObject:
		return finding.DoubleEncoded
	case listType().MatchString(got) && wantsObject:
		return finding.WrappedInList
	}
	return finding.SchemaViolation
}

var (
	extraMember   = xstrings.Pattern("UnrecognizedPropertyException|json: unknown field \"|unknown field `\\w+`, expected")
	brokenSchema  = xstrings.Pattern("missing field `|response did not match schema|not one of the values accepted for Enum|is a required property")
	aboutTheWire  = xstrings.Pattern(`(?i)\b(messages|choices|tool_calls|candidates|usage|delta)\b|\w(Request|Response|Completion|Chunk)\w*\b`)
	aboutAnAnswer = xstrings.Pattern(modelWords)
)

// decoderError names the cause of JSON that does not fit the app's type. A decoder says the same
// of any JSON, so the paste must mention a model, and the error must not be about the wire's own fields.
func decoderError(text string) []finding.Finding {
	patterns := append(slices.Clip(wrongTypes()), extraMember(), brokenSchema())
	pattern := xslices.Find(patterns, func(p *regexp.Regexp) bool { return p.MatchString(text) })
	if pattern == nil || !aboutAnAnswer().MatchString(text) {
		return nil
	}
	m, line, code := pattern.FindStringSubmatch(text), lineOf(text, pattern), finding.SchemaViolation
	if aboutTheWire().MatchString(line) {
		return nil
	}
	if got := pattern.SubexpIndex("got"); got > 0 {
		code = shapeCause(m[got], m[pattern.SubexpIndex("want")])
	} else if pattern == extraMember() {
		code = finding.ExtraField
	}
	return []finding.Finding{suspected(violation(code, nil, "The value does not fit the app's type", line), "Suspected: ")}
}

// suspected marks a finding as a guess.
func suspected(f finding.Finding, prefix string) finding.Finding {
	f.Message = prefix + strings.ToLower(f.Message[:1]) + f.Message[1:]
	return f
}
