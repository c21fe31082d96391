package providers

import (
	"strconv"
	"strings"
	"sync"

	"charm.land/catwalk/pkg/embedded"

	"github.com/schemaplay/schemaplay/schemas/document"
)

// A price is in US dollars for a million tokens.
type price struct{ input, output float64 }

// Price returns what a million tokens cost on provider:model, in US dollars. It uses
// the price in schemaplay.yaml, or else the list price if the preset's address has not
// been changed.
func (c *Catalog) Price(model string) (inputPerMillion, outputPerMillion float64, ok bool) {
	p, ok := c.prices[model]
	if !ok {
		p, ok = c.listPrice(model)
	}
	return p.input, p.output, ok
}

func (c *Catalog) listPrice(model string) (price, bool) {
	provider, id, _ := strings.Cut(model, ":")
	e, err := c.endpoint(provider)
	if err != nil || e.displayURL() != e.preset.base || catwalkIDs[e.preset.name] == "" {
		return price{}, false
	}
	p, ok := listPrices()[catwalkIDs[e.preset.name]+":"+id]
	return p, ok
}

// catwalkIDs maps a preset to its name in catwalk, which has no prices in dollars for
// the -cn presets.
var catwalkIDs = map[string]string{
	"openai": "openai", "openai-responses": "openai", "anthropic": "anthropic", "gemini": "gemini", "xai": "xai",
	"minimax": "minimax", "minimax-openai": "minimax", "qwen": "alibaba-singapore", "glm": "zai", "kimi": "moonshot",
	"deepseek": "deepseek", "groq": "groq", "openrouter": "openrouter", "cerebras": "cerebras",
	"gemini-interactions": "gemini", "xai-responses": "xai", "deepseek-responses": "deepseek",
}

// listPrices is decoded on first use, because decoding takes longer than a whole local
// run.
var listPrices = sync.OnceValue(func() map[string]price {
	prices := map[string]price{}
	for _, provider := range embedded.GetAll() {
		for _, m := range provider.Models {
			if m.CostPer1MOut > 0 { // 0 can mean unknown
				prices[string(provider.ID)+":"+m.ID] = price{m.CostPer1MIn, m.CostPer1MOut}
			}
		}
	}
	return prices
})

// price reads one entry of prices.
func (s *settingsReader) price(m document.Member) price {
	if !strings.Contains(m.Key, ":") {
		s.fail(m.Line, "%q names no provider; write a price as \"provider:model\": {input: 1.25, output: 10}", m.Key)
	}
	s.members(m.Value, "the price of "+m.Key, "input", "output")
	dollars := func(key string) float64 {
		text, line := s.text(m.Value, key)
		amount, err := strconv.ParseFloat(text, 64)
		if err != nil || !(amount >= 0 && amount < 1e9) {
			s.fail(line, "the %s price of %s is not a number; give US dollars for a million tokens, such as 1.25", key, m.Key)
		}
		return amount
	}
	return price{dollars("input"), dollars("output")}
}
