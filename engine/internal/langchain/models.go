package langchain

import (
	"regexp"
	"strings"
	"sync"

	"github.com/schemaplay/schemaplay/providers/wire"
)

// Model capabilities as LangChain records them, from its fallback list and from the profiles
// in langchain-openai and langchain-anthropic.
var (
	nativeByName = lazyPattern(`(^|[/:.])(` +
		`gpt-(4\.1|4o|5|5\.[135]|5\.2-(chat|codex)|5\.4-(mini|nano)|6-(astra|luna|sol))($|[-/:])|` +
		`gpt-5\.[24](-\d{4}-\d{2}-\d{2})?($|[/:])|` +
		`claude-((fable|mythos)-5|haiku-4-5|opus-4-[5-8]|sonnet-4-[56])(-\d{8})?(-v\d(:\d)?)?($|[/:])|` +
		`grok-4($|[-.:/])|grok-build($|[-/:]))`)
	nativeOnOpenAI = lazyPattern(`^gpt-(5\.6(-luna|-sol|-terra)?|6\.(1-sol|1-terra|2-astra|2-sol|3-astra)(-healthcare)?|` +
		`daybreak-(blue|red)-latest)$`)
	nativeOnAnthropic = lazyPattern(`^claude-(fable-5-[12]|mythos-5-2|(opus|sonnet)-5(-[56])?)$`)

	maxOutput64k  = lazyPattern(`^claude-(haiku-4-5(-20251001)?|opus-4-5(-20251101)?)$`)
	maxOutput128k = lazyPattern(`^claude-(fable-5(-[12])?|haiku-5-5|mythos-5-2|opus-4-[678]|sonnet-4-6|(opus|sonnet)-5(-[56])?)$`)

	alwaysThinks      = lazyPattern(`^claude-(fable-5|mythos-5-2|opus-5-6|sonnet-5-6)`)
	usesDeveloperRole = lazyPattern(`^o\d`)
)

func lazyPattern(pattern string) func(string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	return func(s string) bool { return compiled().MatchString(s) }
}

// PrefersProvider reports whether LangChain, given a bare schema, picks the
// provider strategy for a model. It decides by the model's name alone.
func PrefersProvider(codec wire.Codec, model string, hasTools bool) bool {
	name := strings.ToLower(model)
	switch {
	case nativeByName(name):
		return true
	case isOpenAI(codec):
		return nativeOnOpenAI(model)
	case codec == wire.Anthropic:
		return nativeOnAnthropic(model)
	}
	return codec == wire.Gemini && (strings.Contains(name, "gemini-3") || !hasTools && strings.Contains(name, "gemini"))
}

// defaultMaxTokens is the max_tokens that ChatAnthropic sends by default, or 0
// if it is the same as ours.
func defaultMaxTokens(model string) int {
	switch {
	case maxOutput128k(model):
		return 128_000
	case maxOutput64k(model):
		return 64_000
	}
	return 0
}

// temperature returns what LangChain sends for the requested temperature.
func temperature(codec wire.Codec, model string, requested *float64) *float64 {
	name, openAI := strings.ToLower(model), isOpenAI(codec)
	switch {
	case openAI && requested == nil && strings.HasPrefix(name, "o1"):
		return new(1.0)
	case openAI && requested != nil && *requested != 1 && strings.HasPrefix(name, "gpt-5") && !strings.Contains(name, "chat"):
		return nil
	case codec == wire.Anthropic && alwaysThinks(model):
		return nil
	}
	return requested
}
