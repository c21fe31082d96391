package schemas

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/schemaplay/schemaplay/schemas/document"
	"github.com/schemaplay/schemaplay/schemas/internal/spelling"
	"github.com/schemaplay/schemaplay/schemas/internal/subschema"
)

// Lint lists likely mistakes that matter on any provider: misspelt keywords, keywords
// on the wrong type, and names that are required but not declared.
func (s *Schema) Lint() []Issue { return lintTypos(s.Name(), s.root) }

// Lint lists every mistake in the schema (Error gives only the first), followed by
// what [Schema.Lint] would report.
func (e *InvalidError) Lint() []Issue {
	issues := lintTypos(e.Name, e.Schema)
	if len(issues) == 0 || issues[0].Severity != Refusal {
		issues = slices.Insert(issues, 0, Issue{Code: "schema-invalid", Severity: Refusal, Schema: e.Name, Message: e.Error()})
	}
	return issues
}

func lintTypos(name string, root *document.Node) []Issue {
	var issues []Issue
	mistaken := map[string]bool{}
	for _, m := range subschema.Mistakes(root) {
		mistaken[m.Path] = true
		wrong, next, _ := strings.Cut(m.Message, "; ")
		issues = append(issues,
			Issue{Code: "schema-invalid", Severity: Refusal, Schema: name, Path: m.Path, Message: sentence(wrong), Remedy: sentence(next)})
	}
	p := newTypoChecker(root)
	for path, n := range subschema.All(root) {
		for _, m := range n.Members {
			at := document.Pointer(path, m.Key)
			if code, wrong, next := p.check(n, m, at); code != "" && !mistaken[at] {
				issues = append(issues, Issue{Code: code, Severity: Warning, Schema: name, Path: at, Message: wrong, Remedy: next})
			}
		}
	}
	return issues
}

// sentence capitalises a clause and adds a full stop. A leading path is not
// capitalised.
func sentence(clause string) string {
	if first, _, _ := strings.Cut(clause, " "); first != "" && !strings.Contains(first, "/") {
		clause = strings.ToUpper(clause[:1]) + clause[1:]
	}
	if clause == "" || strings.HasSuffix(clause, "?") {
		return clause
	}
	return clause + "."
}

// A typoChecker holds the facts about a whole schema that tell a typo from a
// deliberate use.
type typoChecker struct {
	keywords []string
	// referred has each pointer that a $ref names or passes through.
	referred map[string]bool
	// partial has the subschemas that describe a value together with others, which may declare its properties.
	partial map[*document.Node]bool
}

func newTypoChecker(root *document.Node) typoChecker {
	p := typoChecker{subschema.Keywords(), map[string]bool{}, map[*document.Node]bool{}}
	for _, n := range subschema.All(root) {
		for pointer := subschema.LocalPointer(n); pointer != ""; pointer = pointer[:strings.LastIndexByte(pointer, '/')] {
			p.referred[pointer] = true
		}
		for part := range subschema.InPlace(n) {
			p.partial[part] = p.partial[n] || n.Get("properties") != nil || n.Get("$ref") != nil || n.Get("allOf") != nil
		}
	}
	return p
}

// check describes the mistake in the member m of n, whose pointer is at. The code is
// empty if there is none.
func (p typoChecker) check(n *document.Node, m document.Member, at string) (code, wrong, next string) {
	_, known := slices.BinarySearch(p.keywords, m.Key)
	switch declared := subschema.Text(n, "type"); {
	case !known && !isExtension(m.Key) && !p.referred[at]:
		return "keyword-unknown", fmt.Sprintf("%q is no keyword, so it has no effect.", m.Key), suggestKeyword(n, m, p.keywords)
	case m.Key == "nullable":
		return "nullable-keyword", "nullable is OpenAPI's keyword: schemaplay honours it, but most providers do not.",
			`Add "null" to the type.`
	case misplaced(m.Key, declared):
		return "keyword-misplaced", fmt.Sprintf("%s has no effect on %s.", m.Key, subschema.Article(declared)),
			"Use the keyword for that type, or change the type."
	case m.Key == "required" && !p.partial[n]:
		return undeclaredIn(n)
	case contradicts(n, m):
		return "schema-unsatisfiable", fmt.Sprintf("No value can satisfy %s together with the keywords beside it.", m.Key),
			"Correct one of them."
	}
	return "", "", ""
}

// isExtension reports whether a key is one that tools add on purpose.
func isExtension(key string) bool {
	return strings.HasPrefix(key, "x-") ||
		slices.Contains([]string{"discriminator", "example", "propertyOrdering", "markdownDescription"}, key)
}

func suggestKeyword(n *document.Node, m document.Member, keywords []string) string {
	if m.Value.Get("type") != nil && subschema.Text(n, "type") == "object" {
		return `If it is a property, move it into "properties".`
	}
	// Keywords of Pydantic and other libraries, which edit distance would not find.
	meant := map[string]string{
		"ge": "minimum", "min": "minimum", "le": "maximum", "max": "maximum", "gt": "exclusiveMinimum", "lt": "exclusiveMaximum",
		"regex": "pattern", "choices": "enum", "options": "enum", "fields": "properties", "desc": "description",
	}[m.Key]
	if meant == "" {
		meant = spelling.Nearest(m.Key, keywords)
	}
	if meant == "" {
		return "Remove it, or say it in the description."
	}
	return fmt.Sprintf("Did you mean %q?", meant)
}

// misplaced reports whether a keyword is for another type than the declared one.
func misplaced(keyword, declared string) bool {
	var home string
	switch keyword {
	case "minLength", "maxLength", "pattern":
		home = "string"
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf":
		home = "number integer"
	case "items", "prefixItems", "minItems", "maxItems", "uniqueItems":
		home = "array"
	case "properties", "required", "additionalProperties":
		home = "object"
	default:
		return false
	}
	return slices.Contains([]string{"string", "number", "integer", "boolean", "array", "object"}, declared) &&
		!strings.Contains(home, declared)
}

func undeclaredIn(n *document.Node) (code, wrong, next string) {
	// The properties may be declared in a neighbouring schema, or be the keys of a map.
	properties := cmp.Or(n.Get("properties"), new(document.Node))
	if properties.Kind == document.Null && (subschema.Text(n, "type") != "object" || n.Get("additionalProperties").Get("type") != nil) ||
		slices.ContainsFunc([]string{"$ref", "allOf", "anyOf", "oneOf", "patternProperties"},
			func(key string) bool { return n.Get(key) != nil }) {
		return "", "", ""
	}
	var names []string
	for _, p := range properties.Members {
		names = append(names, p.Key)
	}
	slices.Sort(names)
	var missing []string
	for _, name := range n.Get("required").Items {
		if _, found := slices.BinarySearch(names, name.Text); !found {
			missing = append(missing, name.Text)
		}
	}
	if missing == nil {
		return "", "", ""
	}
	next = `Declare it in "properties", or take it out of "required".`
	if near := spelling.Nearest(missing[0], names); near != "" {
		next = fmt.Sprintf("Did you mean %q?", near)
	}
	return "required-undeclared", fmt.Sprintf(`No property is named "%s", which is required.`, strings.Join(missing, `" or "`)), next
}

// contradicts reports whether a keyword leaves no value, given its siblings.
func contradicts(n *document.Node, m document.Member) bool {
	if rest, ok := strings.CutPrefix(m.Key, "min"); ok && n.Get("max"+rest) != nil {
		least, err1 := strconv.ParseFloat(m.Value.Text, 64)
		most, err2 := strconv.ParseFloat(n.Get("max"+rest).Text, 64)
		return err1 == nil && err2 == nil && least > most
	}
	declared := strings.Replace(subschema.Text(n, "type"), "integer", "number", 1)
	return m.Key == "enum" && m.Value.Kind == document.Array && slices.Contains([]string{"string", "number", "boolean"}, declared) &&
		!slices.ContainsFunc(m.Value.Items, func(v *document.Node) bool { return v.Kind.String() == declared })
}
