package providers

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/schemaplay/schemaplay/providers/wire"
	"github.com/schemaplay/schemaplay/schemas/document"
)

// A Grant is the user's agreement that the files in the folder Dir may send the
// shell's Variable to Origin. It covers every provider with that origin and variable.
// With no Variable, it lets them send files from outside Dir to Origin.
type Grant struct {
	Provider string
	Dir      string
	Origin   string
	Variable string
}

// Pending returns the agreements that providers are waiting for.
func (c *Catalog) Pending() []Grant {
	var pending []Grant
	for _, e := range c.endpoints {
		if g, missing := c.pendingGrant(e, e.key); missing {
			pending = append(pending, g)
		}
	}
	return pending
}

// PendingFiles returns the agreements that providers need before they are sent a file from outside the folder.
func (c *Catalog) PendingFiles() []Grant {
	var pending []Grant
	for _, e := range c.endpoints {
		if g, missing := c.pendingGrant(e, variable{fromShell: true}); missing {
			pending = append(pending, g)
		}
	}
	return pending
}

// Trust records an agreement in the user's configuration folder. If that fails,
// the agreement still holds for this catalog.
func (c *Catalog) Trust(g Grant) error {
	c.granted.Store(g.text(), true)
	path := c.grantPath(g)
	if path == "" {
		return errors.New("cannot store the agreement: there is no configuration folder; set HOME or XDG_CONFIG_HOME")
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return fmt.Errorf("cannot store the agreement: %w; set XDG_CONFIG_HOME to a folder that you can write to", err)
	}
	return document.Write(path, []byte(g.text()), 0o600)
}

// text returns the contents of a grant's file. The file is named after the hash of
// this text, so the format must never change.
func (g Grant) text() string {
	return fmt.Sprintf("folder: %q\norigin: %q\nvariable: %q\n", g.Dir, g.Origin, g.Variable)
}

// grantPath returns the file of a grant. Each grant has its own file, so that two
// processes cannot overwrite each other's, and deleting the file revokes it.
func (c *Catalog) grantPath(g Grant) string {
	dir := c.env.configDir()
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, "trust", fmt.Sprintf("%x.yaml", sha256.Sum256([]byte(g.text()))))
}

// pendingGrant returns the grant that is needed to send key to e, and whether it is
// still missing.
func (c *Catalog) pendingGrant(e *endpoint, key variable) (Grant, bool) {
	if !e.needsTrust || !key.fromShell {
		return Grant{}, false
	}
	g := Grant{Provider: e.name, Dir: c.dir, Origin: origin(e.base), Variable: key.name}
	if resolved, err := filepath.EvalSymlinks(c.dir); err == nil {
		g.Dir = resolved
	}
	if _, ok := c.granted.Load(g.text()); ok {
		return g, false
	}
	_, err := os.Stat(c.grantPath(g))
	return g, err != nil
}

// checkReady returns the reason why nothing may be sent to e, or nil.
func (c *Catalog) checkReady(e *endpoint) *wire.Failure {
	if e.base == nil {
		return &wire.Failure{Kind: wire.Unreachable, Message: e.baseError}
	}
	if e.needsKey && e.key.value == "" {
		return &wire.Failure{Kind: wire.NoKey,
			Message: fmt.Sprintf("%s has no key; set %s in the shell or in .env", e.name, e.key.name)}
	}
	if strings.ContainsFunc(e.key.value, unicode.IsControl) {
		return &wire.Failure{Kind: wire.NoKey,
			Message: fmt.Sprintf("%s has a line break or another control character; set it to the key alone", e.key.name)}
	}
	if g, missing := c.pendingGrant(e, e.key); missing {
		return &wire.Failure{Kind: wire.Untrusted, Message: g.message()}
	}
	return nil
}

// message tells the user how to give the grant. Sessions store it, so it names no
// host.
func (g Grant) message() string {
	return fmt.Sprintf("this folder's files would send your shell's %s to an endpoint that they chose for %s; "+
		"run `schemaplay trust` to see it and agree", g.Variable, g.Provider)
}
