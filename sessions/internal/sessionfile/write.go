package sessionfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/schemaplay/schemaplay/engine"
	"github.com/schemaplay/schemaplay/providers"
	"github.com/schemaplay/schemaplay/schemas/document"
	"github.com/schemaplay/schemaplay/sessions/internal/mask"
)

// Permissions are those of a new file and of any folders that are made for it.
type Permissions struct{ File, Dir fs.FileMode }

// The permissions of a fixture, and of the history.
var (
	Public  = Permissions{0o644, 0o755}
	Private = Permissions{0o600, 0o700}
)

// Write replaces the file at path in one step, with the catalog's keys masked.
func Write(path string, runs []*engine.Run, catalog *providers.Catalog, perm Permissions) error {
	f := store(runs, filepath.Dir(path))
	if err := cmp.Or(f.check(), f.mask(catalog)); err != nil {
		return fmt.Errorf("%s: not saved: %w", path, err)
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(f); err != nil {
		return fmt.Errorf("%s: not saved: %w", path, err)
	}
	if out.Len() > maxFileSize {
		return fmt.Errorf("%s: not saved: a session holds at most 1 GiB; save fewer runs", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), perm.Dir); err != nil {
		return fmt.Errorf("%s: not saved: %w", path, err)
	}
	return document.Write(path, out.Bytes(), perm.File)
}

// mask hides the keys that the user wrote into a scenario, there and in every
// field that quotes it. Exchanges and tool results were masked as they were made.
func (f *file) mask(catalog *providers.Catalog) error {
	for i, s := range f.Scenarios {
		masked := mask.JSON(s.Resolved, catalog)
		if bytes.Equal(masked, s.Resolved) {
			continue
		}
		if _, err := engine.Restore("", masked); err != nil {
			return fmt.Errorf("the scenario holds a key where asterisks cannot stand for it (%w); take the key out", err)
		}
		f.Scenarios[i].Resolved = masked
	}
	for i := range f.Runs {
		r := &f.Runs[i]
		r.Case, r.Value = catalog.Mask(r.Case), mask.JSON(r.Value, catalog)
		r.Options.ExtraBody = mask.JSON(r.Options.ExtraBody, catalog)
		for j := range r.Findings {
			found := &r.Findings[j]
			for _, text := range []*string{&found.Message, &found.Evidence, &found.Remedy, &found.Rule} {
				*text = catalog.Mask(*text)
			}
		}
		for _, turn := range r.Turns {
			for j, note := range turn.Notes {
				turn.Notes[j].Text = catalog.Mask(note.Text)
			}
		}
	}
	return nil
}
