package cli

import "github.com/schemaplay/schemaplay/schemas/document"

// checkWritable returns an error if a file could not be written, so that it is known
// before any request is paid for. It changes no file, and passes over an empty path.
func checkWritable(paths ...string) error {
	for _, path := range paths {
		if path == "" {
			continue
		}
		if err := document.CheckWrite(path); err != nil {
			return err
		}
	}
	return nil
}
