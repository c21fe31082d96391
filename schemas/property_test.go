package schemas_test

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/schemaplay/schemaplay/schemas"
	"github.com/schemaplay/schemaplay/schemas/document"
	"github.com/schemaplay/schemaplay/schemas/internal/arbitrary"
)

func drawSchema(t *rapid.T) *schemas.Schema {
	s, err := schemas.Parse([]byte(arbitrary.Schema().Draw(t, "schema")))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// spoil returns a sample with some of its parts quoted, wrapped or replaced.
func spoil(t *rapid.T, n *document.Node) *document.Node {
	for i, item := range n.Items {
		n.Items[i] = spoil(t, item)
	}
	for i, m := range n.Members {
		n.Members[i].Value = spoil(t, m.Value)
	}
	switch rapid.IntRange(0, 12).Draw(t, "fault") {
	case 10:
		return document.NewString(string(n.JSON()))
	case 11:
		return &document.Node{Kind: document.Object, Members: []document.Member{{Key: "out", Value: n}}}
	case 12:
		return arbitrary.Value().Draw(t, "value")
	}
	return n
}

// checkPromises checks what holds for the judgement of any text by any schema.
func checkPromises(t rapid.TB, s *schemas.Schema, text string) {
	j := s.Judge(text)
	failing := slices.DeleteFunc(slices.Clone(j.Problems), func(p schemas.Problem) bool { return p.Code == "undeclared-field" })
	lasting := slices.ContainsFunc(failing, func(p schemas.Problem) bool { return !p.Repairable })
	switch {
	case !slices.Equal(j.Violations, s.Validate([]byte(text))):
		t.Fatalf("%s: Judge has %v, and Validate %v", text, j.Violations, s.Validate([]byte(text)))
	case j.Valid != (len(failing) == 0):
		t.Fatalf("%s: valid is %t, with %v", text, j.Valid, failing)
	case j.Valid && !bytes.Equal(j.Repaired, j.Value):
		t.Fatalf("the valid %s became %s", text, j.Repaired)
	case lasting != (j.Repaired == nil):
		t.Fatalf("%s became %s, with %v", text, j.Repaired, failing)
	case j.Repaired != nil && s.Validate(j.Repaired) != nil:
		t.Fatalf("%s became %s, which has %v", text, j.Repaired, s.Validate(j.Repaired))
	}
}

func TestSamplesAreValidAndSurviveAnyWrapping(t *testing.T) {
	arbitrary.Check(t, func(t *rapid.T) {
		s := drawSchema(t)
		sample := s.Sample(rapid.Int().Draw(t, "seed"))
		if problems := s.Validate(sample); problems != nil {
			t.Fatalf("%s has %v", sample, problems)
		}
		if filled := s.WithDefaults(sample); s.Validate(filled) != nil {
			t.Fatalf("defaults made %s of %s", filled, sample)
		}
		checkPromises(t, s, string(sample))
		if j := s.Judge("<think>Hm, {so}.</think>\nHere:\n" + fenced(string(sample))); !bytes.Equal(j.Repaired, sample) {
			t.Fatalf("%s came out as %s, with %v", sample, j.Repaired, j.Problems)
		}
	})
}

func TestRepairsAreValidAndInventNothing(t *testing.T) {
	arbitrary.Check(t, func(t *rapid.T) {
		s := drawSchema(t)
		sample, _ := document.ParseJSON(s.Sample(0))
		text := string(spoil(t, sample).JSON())
		checkPromises(t, s, text)
		j := s.Judge(text)
		if strings.Contains(causes(j.Problems), "default-filled") {
			return
		}
		for _, word := range strings.FieldsFunc(string(j.Repaired), func(r rune) bool { return strings.ContainsRune(`{}[]":,\`, r) }) {
			if !strings.Contains(text, word) {
				t.Fatalf("%s became %s, with %q from nowhere", text, j.Repaired, word)
			}
		}
	})
}

func TestAUnionAcceptsWhatItsMembersDo(t *testing.T) {
	arbitrary.Check(t, func(t *rapid.T) {
		a, b := drawSchema(t), drawSchema(t)
		union, err := schemas.Union(append(a.Variants(), b)...)
		if err != nil {
			t.Fatal(err)
		}
		for _, value := range []json.RawMessage{a.Sample(0), b.Sample(0), arbitrary.Value().Draw(t, "value").JSON()} {
			want := b.Validate(value) == nil ||
				slices.ContainsFunc(a.Variants(), func(v *schemas.Schema) bool { return v.Validate(value) == nil })
			if got := union.Validate(value) == nil; got != want || !got && a.Validate(value) == nil {
				t.Fatalf("%s: valid is %t by %s", value, got, union.JSON())
			}
		}
	})
}

func TestAnyJumbleOfKeywordsIsRefusedOrKeepsThePromises(t *testing.T) {
	arbitrary.Check(t, func(t *rapid.T) {
		s, err := schemas.Parse([]byte(arbitrary.Jumble().Draw(t, "schema")))
		if err != nil {
			if !strings.Contains(err.Error(), "; ") {
				t.Fatalf("no next step in: %v", err)
			}
			return
		}
		for _, variant := range s.Variants() {
			sample, _ := document.ParseJSON(variant.Sample(0))
			for _, value := range []*document.Node{sample.Clone(), spoil(t, sample), arbitrary.Value().Draw(t, "value")} {
				checkPromises(t, variant, string(variant.WithDefaults(value.JSON())))
				if problems := variant.Validate(value.JSON()); problems != nil && strings.Contains(problems[0].Message, "runtime error") {
					t.Fatal(problems)
				}
			}
		}
	})
}

func FuzzJudge(f *testing.F) {
	catalog, err := os.ReadFile("testdata/catalog-draft04.json")
	if err != nil {
		f.Fatal(err)
	}
	judges := []*schemas.Schema{mustParse(f, report), mustParse(f, expression), mustParse(f, string(catalog))}
	for _, seed := range []string{good, markup, report, "<think>[</think>" + fenced(`{'a': {town: "x", /* } */ "tags": "a，b",}}`),
		negated(3, `"1"`), `[1e9999]`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, s := range judges {
			checkPromises(t, s, text)
		}
	})
}

func FuzzSchema(f *testing.F) {
	for _, seed := range []string{
		report, expression, `{"oneOf":[{"$ref":"#/x"},{"nullable":true,"items":[true]}],"x":{"id":"#a","not":{"enum":[]}}}`,
		`{"$id":"urn:a","$dynamicAnchor":"n","items":{"$dynamicRef":"#n"},` +
			`"patternProperties":{"(?=a)":{"$ref":"#/patternProperties/(?=a)/not","not":false}}}`,
	} {
		f.Add(seed, good)
	}
	f.Fuzz(func(t *testing.T, schema, text string) {
		s, err := schemas.Parse([]byte(schema))
		if err != nil {
			return
		}
		if _, err := schemas.Union(append(s.Variants(), s)...); err != nil && !strings.Contains(schema, "Ref") {
			t.Fatalf("no union with itself: %v", err)
		}
		checkPromises(t, s, text)
		checkPromises(t, s, string(s.WithDefaults(s.Sample(0))))
	})
}
