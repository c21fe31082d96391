package providers

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/schemaplay/schemaplay/providers/wire"
	"github.com/schemaplay/schemaplay/schemas/document"
)

const settingsFile = "schemaplay.yaml"

// A settingsReader decodes one schemaplay.yaml. Its methods store the first error in
// err and continue with zero values.
type settingsReader struct {
	path string
	env  environment
	// local marks the working directory's file, which may be untrusted.
	local bool
	err   error
}

// readSettings adds the providers, prices and models of a file, if it exists.
func (c *Catalog) readSettings(path string, local bool) error {
	root, err := document.Load(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	s := &settingsReader{path: path, env: c.env, local: local}
	s.members(root, "the file", "providers", "prices", "models")
	for i, m := range s.members(root.Get("providers"), "providers") {
		e := s.endpoint(m)
		if s.err != nil {
			return s.err
		}
		others := slices.DeleteFunc(c.endpoints, func(old *endpoint) bool { return old.name == e.name })
		c.endpoints = slices.Insert(others, i, e)
		if e.key.name != "" {
			c.env.declared = append(c.env.declared, e.key.name)
		}
	}
	for _, m := range s.members(root.Get("prices"), "prices") {
		c.prices[m.Key] = s.price(m)
	}
	for _, m := range s.members(root.Get("models"), "models") {
		c.ownFacts = append(c.ownFacts, s.factsRow(m))
	}
	return s.err
}

func (s *settingsReader) fail(line int, format string, args ...any) {
	if s.err == nil {
		s.err = &document.Error{File: s.path, Line: line, Message: fmt.Sprintf(format, args...)}
	}
}

// members returns the entries of a mapping, which may be absent or empty. If known is
// not empty, any other key is an error.
func (s *settingsReader) members(n *document.Node, what string, known ...string) []document.Member {
	switch {
	case n == nil || n.Kind == document.Null:
		return nil
	case n.Kind != document.Object:
		s.fail(n.Line, "%s is not a mapping; write it as indented `key: value` lines", what)
		return nil
	case len(known) > 0 && s.err == nil:
		s.err = n.CheckKeys(s.path, known...)
	}
	return n.Members
}

// text returns a scalar member as written, or "" if it is absent.
func (s *settingsReader) text(n *document.Node, key string) (text string, line int) {
	switch v := n.Get(key); {
	case v == nil || v.Kind == document.Null:
		return "", n.Line
	case v.Kind == document.Array || v.Kind == document.Object:
		s.fail(v.Line, "%s is not one piece of text; put it in quotes", key)
		return "", v.Line
	default:
		return strings.TrimSpace(v.Text), v.Line
	}
}

// endpoint reads one entry of providers.
func (s *settingsReader) endpoint(m document.Member) *endpoint {
	n := m.Value
	if m.Key == simulated || m.Key == "" || strings.ContainsFunc(m.Key, func(r rune) bool { return r == ':' || unicode.IsSpace(r) }) {
		s.fail(m.Line, "a provider cannot be called %q; choose a name other than sim, with no colon or space", m.Key)
	}
	if key := n.Get("api_key"); key != nil {
		s.fail(key.Line, "a key does not belong in this file; put it in .env, and the name of its variable in api_key_env")
	}
	s.members(n, "provider "+m.Key, "wire", "preset", "base_url", "api_key_env", "headers")
	p := s.preset(m)
	e := p.endpoint(s.env)
	e.name, e.preset, e.header = m.Key, p.withWire(s.wire(m, p)), s.header(n.Get("headers"))

	if base, line := s.text(n, "base_url"); base != "" {
		s.setBaseURL(e, p, base, line)
	} else if p.name == "" {
		s.fail(m.Line, "provider %s has no base_url; add one, such as http://127.0.0.1:8080/v1", m.Key)
	}
	if name, line := s.text(n, "api_key_env"); name != "" {
		if !isVariableName(name) {
			s.fail(line, "api_key_env is not the name of a variable; write one such as LAB_KEY, and put the key itself in .env")
		}
		e.key, e.needsKey = s.env.lookup(name), true
		// An untrusted file must not choose which secret is sent, even to a preset's own host.
		if s.local && e.base != nil && !isLoopback(e.base) && !slices.Contains(p.keyVars, name) {
			e.needsTrust = true
		}
	}
	return e
}

// setBaseURL gives an endpoint the address from the file. The preset's key is not
// used, unless that address is the preset's own.
func (s *settingsReader) setBaseURL(e *endpoint, p *preset, base string, line int) {
	u, err := parseBase(base)
	if err != nil {
		s.fail(line, "base_url %v", err)
		return
	}
	own := p.isOwnOrigin(u, s.env)
	e.base, e.baseError, e.needsTrust = u, "", s.local && !own && !isLoopback(u)
	e.usesCloud = p.platform != nil && (own || !s.local && !isLoopback(u))
	if own && e.usesCloud {
		e.needsKey = false
	}
	if !own {
		e.key, e.needsKey = variable{}, false
		e.preset.otherRegion, e.preset.models = "", nil
	}
	if !own || strings.Trim(u.Path, "/") != "" {
		e.preset.strictPath = ""
	}
}

// preset returns the preset that an entry names or is named after, or else an empty
// preset.
func (s *settingsReader) preset(m document.Member) *preset {
	name, line := s.text(m.Value, "preset")
	if p := findPreset(name); p != nil {
		return p
	}
	if name != "" {
		var known []string
		for _, p := range presets {
			known = append(known, p.name)
		}
		s.fail(line, "unknown preset %q; %s", name, document.Suggest(name, known, "`schemaplay models` lists them"))
	}
	if p := findPreset(m.Key); p != nil {
		return p
	}
	return &preset{}
}

func (s *settingsReader) wire(m document.Member, p *preset) wire.Codec {
	var known []string
	for _, codec := range wire.Codecs() {
		known = append(known, string(codec))
	}
	choices := "the wires are " + strings.Join(known, ", ")
	switch name, line := s.text(m.Value, "wire"); {
	case slices.Contains(known, name):
		return wire.Codec(name)
	case name != "":
		s.fail(line, "unknown wire %q; %s", name, document.Suggest(name, known, choices))
	case p.wire == "":
		s.fail(m.Line, "provider %s has neither a wire nor a preset; %s", m.Key, choices)
	}
	return p.wire
}

func (s *settingsReader) header(n *document.Node) http.Header {
	h := http.Header{}
	for _, m := range s.members(n, "headers") {
		value, _ := s.text(n, m.Key)
		if !isVariableName(strings.NewReplacer("-", "_", ".", "_").Replace(m.Key)) || strings.ContainsFunc(value, unicode.IsControl) {
			s.fail(m.Line, "%q cannot be sent as a header; use letters, digits and hyphens in its name, and one line for its value", m.Key)
		}
		h.Set(m.Key, value)
	}
	return h
}

func isVariableName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return r > unicode.MaxASCII || r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}
