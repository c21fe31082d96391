//go:build shared

package schemas_test

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schemaplay/schemaplay/schemas"
	"github.com/schemaplay/schemaplay/schemas/document"
)

// TestOfficialSuite runs the JSON Schema Test Suite, less the groups that need
// remote documents or leave format unasserted, and one that jsonschema/v5 gets wrong.
func TestOfficialSuite(t *testing.T) {
	suite := filepath.Join(cmp.Or(os.Getenv("SCHEMAPLAY_SHARED"), "../../shared"), "data", "json-schema-suite")
	for fileLoader, draft := range map[string]string{
		"draft7": "http://json-schema.org/draft-07/schema#", "draft2020-12": "https://json-schema.org/draft/2020-12/schema",
	} {
		files, _ := filepath.Glob(filepath.Join(suite, fileLoader, "*.json"))
		if len(files) == 0 {
			t.Fatalf("no tests in %s", suite)
		}
		for _, file := range files {
			groups, err := document.Load(file)
			if err != nil {
				t.Fatal(err)
			}
			for _, group := range groups.Items {
				name, schema := fileLoader+"/"+filepath.Base(file)+"/"+group.Get("description").Text, group.Get("schema")
				if strings.Contains(name, "/format.json") || strings.Contains(string(schema.JSON()), "localhost:1234") ||
					strings.HasSuffix(name, "skips over intermediate resources - direct reference") {
					continue
				}
				if schema.Kind == document.Object && schema.Get("$schema") == nil {
					schema.Set("$schema", document.NewString(draft))
				}
				t.Run(name, func(t *testing.T) { checkGroup(t, schema, group.Get("tests").Items) })
			}
		}
	}
}

func checkGroup(t *testing.T, schema *document.Node, tests []*document.Node) {
	s, err := schemas.New(schema, "")
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range tests {
		value, valid := test.Get("data").JSON(), test.Get("valid").Text == "true"
		if problems := s.Validate(value); valid != (problems == nil) {
			t.Errorf("%s: valid is %t, but the problems are %v", value, valid, problems)
		}
		if sample := s.Sample(0); valid && s.Validate(sample) != nil {
			t.Fatalf("the sample %s is invalid", sample)
		}
	}
}
