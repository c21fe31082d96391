package engine

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/schemaplay/schemaplay/schemas"
	"github.com/schemaplay/schemaplay/schemas/document"
)

const editorSchemaPath = "../docs/scenario.schema.json"

func TestTheEditorSchemaJudgesScenarios(t *testing.T) {
	schema, err := schemas.Load(editorSchemaPath)
	if err != nil {
		t.Fatal(err)
	}
	problems := func(name string, text []byte) []schemas.Problem {
		doc, err := document.Parse(name, text)
		if err != nil {
			t.Fatal(err)
		}
		return schema.Validate(doc.JSON())
	}
	examples, _ := fs.Glob(exampleFS, "examples/*.yaml")
	scenes, _ := fs.Glob(exampleFS, "examples/*/*.yaml")
	for _, name := range append(examples, scenes...) {
		text, _ := exampleFS.ReadFile(name)
		if found := problems(name, text); len(found) > 0 {
			t.Errorf("%s: %+v", name, found)
		}
	}
	for text := range strings.Lines("promt: x\nstrategy: tools\nmodels: [good]\ntools: [{returns: x}]\nroute: {field: a, to: {b: {persona: " +
		"x}}}") {
		if len(problems("wrong.yaml", []byte(text))) == 0 {
			t.Errorf("accepted %s", text)
		}
	}
}
