//go:build python

package langchain

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"testing"

	"github.com/schemaplay/schemaplay/providers/wire"
)

const listProfiles = `
import json
from langchain.agents.factory import _supports_provider_strategy as native
from langchain_anthropic import ChatAnthropic
from langchain_anthropic.data._profiles import _PROFILES as anthropic
from langchain_openai import ChatOpenAI
from langchain_openai.data._profiles import _PROFILES as openai

rows = []
for wire, chat in (("openai", ChatOpenAI), ("anthropic", ChatAnthropic)):
    for name in [*openai, *anthropic, "x-ai/grok-4.1", "gpt-5-mini", "gpt-oss-20b", "claude-sonnet-4-5-20250929"]:
        model = chat(model=name, api_key="none")
        rows.append({"wire": wire, "model": name, "native": native(model), "cap": model.max_tokens})
print(json.dumps(rows))
`

func TestModelFactsAreThoseOfTheInstalledLangChain(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), cmp.Or(os.Getenv("SCHEMAPLAY_PYTHON"), "python3"), "-c", listProfiles)
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	var rows []struct {
		Wire   wire.Codec
		Model  string
		Native bool
		Cap    int
	}
	if err != nil || json.Unmarshal(out, &rows) != nil || len(rows) < 20 {
		t.Fatalf("%v: %s", err, out)
	}
	for _, row := range rows {
		wrongCap := row.Wire == wire.Anthropic && cmp.Or(defaultMaxTokens(row.Model), 4096) != row.Cap
		if wrongCap || PrefersProvider(row.Wire, row.Model, false) != row.Native {
			t.Errorf("LangChain has %+v", row)
		}
	}
}
