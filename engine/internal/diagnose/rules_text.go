package diagnose

import (
	"regexp"
	"strings"
	"sync"

	"github.com/schemaplay/schemaplay/engine/internal/finding"
	"github.com/schemaplay/schemaplay/engine/internal/xslices"
	"github.com/schemaplay/schemaplay/providers/wire"
)

func misplacedAnswer(r *Reading) []finding.Finding {
	m, reply := r.misplaced, r.Turn.Reply
	if m == nil {
		return nil
	}
	var f finding.Finding
	switch m.code {
	case finding.ToolCallLeaked:
		what := "call markup"
		if m.leak.Calls != nil {
			what = "a call to " + m.leak.Calls[0].Name
		}
		f = r.finding(m.code, m.leak.Evidence, "The model wrote %s into its %s, and the server did not parse it.", what, m.leakedIn)
	case finding.AnswerInReasoning:
		f = r.finding(m.code, string(m.found.usable()), "The reply has no text; the answer is in its reasoning.")
	case finding.EmptyReply:
		f = r.finding(m.code, orStop("", reply), "The reply has no text and no call.")
	case finding.OutputAsText:
		f = r.finding(m.code, reply.Text, "Wrote a valid answer as text; never called %s.", m.found.name)
	default:
		f = r.finding(m.code, reply.Text, "Answered in prose; never called %s.", r.outputChoice())
	}
	f.Repairable, f.Repaired = m.found.usable() != nil, r.answer != nil
	return []finding.Finding{f}
}

func toolChoiceIgnored(r *Reading) []finding.Finding {
	if !r.wantsValue() || r.misplaced == nil || r.Turn.Request.Choice.Mode != wire.ChoiceRequired {
		return nil
	}
	return r.one(finding.ToolChoiceIgnored, "a tool call was required", "A call was forced, and none came.")
}

// promptOmitsOutputTool quotes the line of a system prompt that names or counts
// the other tools, unless the prompt names an output tool too.
func promptOmitsOutputTool(r *Reading) []finding.Finding {
	system := r.Turn.Request.System
	if r.misplaced == nil || r.misplaced.code != finding.OutputToolNotCalled || len(r.Tools) == 0 || namesAny(system, r.OutputNames()) {
		return nil
	}
	for line := range strings.Lines(system) {
		if namesAny(line, r.ToolNames()) || toolCount().MatchString(line) {
			return r.one(finding.PromptOmitsOutputTool, line, "The system prompt tells of the tools, but not of %s.", r.outputChoice())
		}
	}
	return nil
}

// toolCount matches a count of tools, in English or Chinese.
var toolCount = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(one|two|three|four|five|six|seven|eight|nine|ten|single|both|\d+)\s+(\w+\s+)?(tools?|functions?)\b|` +
		`[一两二三四五六七八九十\d]\s*[个种项款]\p{Han}{0,4}?(工具|函数)`)
})

// namesAny says whether a text has one of the names as a whole word.
func namesAny(text string, names []string) bool {
	named, _ := regexp.MatchString(`(^|\W)(`+strings.Join(xslices.Map(names, regexp.QuoteMeta), "|")+`)($|\W)`, text)
	return named
}
