package failure

import (
	"regexp"
	"sync"

	"github.com/schemaplay/schemaplay/engine/internal/finding"
	"github.com/schemaplay/schemaplay/providers/wire"
)

// A refusal recognises one reason for a 4xx, in a lower-case error text.
type refusal struct {
	code    finding.Code
	message string
	// sign must match, and so must also and must not unless, where they are set.
	sign, also, unless *regexp.Regexp
	// needsFormat limits the rule to requests that had a format.
	needsFormat bool
}

func (r refusal) matches(text string, request wire.Request) bool {
	return (!r.needsFormat || request.Format != nil) && r.sign.MatchString(text) &&
		(r.also == nil || r.also.MatchString(text)) && (r.unless == nil || !r.unless.MatchString(text))
}

const (
	formatWords = `response[ _]?(format|schema)|mime[ _]?type|json[ _](mode|object)|json_schema|jsonschema\b|structured[ _]outputs?|` +
		`output_(config|format)|text\.format|grammar constraints|guided[ _]|controlled generation`
	// Some keywords mean nothing else, and some are ordinary words too.
	sureKeywords = `\$(ref|defs|schema|id|anchor)|\b(any|one|all)of\b|additional_?properties|(min|max)_?(length|items|properties|contains)|` +
		`exclusive_?m(in|ax)imum|multiple_?of|(unique|prefix|unevaluated)_?items|(pattern|unevaluated)_?properties|property_?names|` +
		`dependent(required|schemas)`
	plainKeywords = `minimum|maximum|pattern|const|enum|items|contains|nullable`
)

// refusals are tried in order, and the first that matches names the cause.
var refusals = sync.OnceValue(func() []refusal {
	re := regexp.MustCompile
	return []refusal{
		// This one's text quotes the model, and could match any other.
		{code: finding.GenerationRejected, message: "The provider threw away what the model wrote.",
			sign: re(`tool_use_failed|json_validate_failed|malformed_function_call|failed_generation`)},
		{code: finding.ToolChoiceRejected, message: "The provider refused the forced tool choice.",
			sign: re(`tool[ _]?choice`)},
		{code: finding.FormatWithToolsRejected, message: "The provider refused tools and a format in one request.",
			sign: re(formatWords + `|\bformat\b.{0,40}(together|combined|same time)`), also: re(`\btools?\b|function[ _]call|\bfunctions\b`),
			unless: re(`invalid (json )?schema|too (large|many|complex)|input_schema|tools[.\[]\d`)},
		{code: finding.JSONWordMissing, message: `The provider wants the word "json" in the prompt.`,
			sign: re(`(word|contain|include|mention)s? \W?json\b`)},
		{code: finding.SchemaNotStrict, message: "The provider wants closed objects, with every property required.",
			sign: re(`additionalproperties.{0,80}false|required.{0,80}(every key|all (the )?(properties|keys|fields))|` +
				`(all|every) (object )?(propert|field|key).{0,40}required|must be listed in .?required`)},
		{code: finding.SchemaTooComplex, message: "The schema is too large or too intricate for the provider.",
			sign: re(`(grammar|schema) is too (large|big)|too complex|too many (states|optional|strict|union|enum|properties|parameters)|` +
				`nesting (depth|levels)|levels of nesting|too deep|schema.{0,120}exceeds (the )?(limit|maximum)|(at most|up to) [\d,]+ (enum|` +
				`properties)`)},
		{code: finding.SchemaKeywordRejected, message: "The provider refused part of the schema.",
			sign: re(sureKeywords + `|invalid (json )?schema|recursi|circular|self-referenc|` +
				`['"\x60](` + plainKeywords + `|not|if|default)['"\x60]|(schema|parameters).{0,200}(\b(` + plainKeywords +
				`)\b|['"\x60]format['"\x60])|` +
				`(root|top.level|schema|parameters).{0,80}(must|should).{0,40}\bobject\b`)},
		{code: finding.NativeFormatRejected, message: "The provider refused the native format.",
			sign: re(formatWords + `|invalid format`)},
		{code: finding.NativeFormatRejected, message: "The provider refused the request without a reason; the format that was sent is the " +
			"likely one.",
			sign: re(`^invalid[ _]param(s|eters?)?[^a-z\n]*\n`), needsFormat: true},
		{code: finding.ReasoningNotReturned, message: "The provider wants the model's earlier reasoning sent back.",
			sign:   re(`reasoning_(content|details)|signature|thinking.{0,40}block|expected .?thinking|.reasoning. item`),
			unless: re(`unsupported|not supported|not permitted|unknown field`)},
		{code: finding.ToolResultUnpaired, message: "The history has a call without its result, or a result without its call.",
			sign: re(`tool[ _](use|call)[ _](id|result)|tool[ _]result|role .tool.|no tool (output|call) found|function response|function calls ` +
				`and responses`)},
	}
})
