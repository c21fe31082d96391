package subset

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/schemaplay/schemaplay/schemas/document"
)

// keywordFeature returns a feature of single keywords, which are moved into the
// description when it is removed. what describes an occurrence, or returns "" if the
// keyword is not one.
func keywordFeature(keywords string, what func(s site, key string, value *document.Node) string) Feature {
	keys := strings.Fields(keywords)
	return Feature{
		Advice: "Say it in the description",
		stage:  constraints,
		find: func(s site) (hits []Hit) {
			for _, m := range s.Members {
				if slices.Contains(keys, m.Key) {
					name := what(s, m.Key, m.Value)
					hits = append(hits, s.keyword(name != "", m.Key, name)...)
				}
			}
			return hits
		},
		fix: func(r *rewriter, s site, h Hit) {
			value := s.Get(h.key)
			if names := valueTypes(s.Node); (h.key == "enum" || h.key == "const") && s.Get("type") == nil && names != nil {
				setTypes(s.Node, names)
			}
			s.Delete(h.key)
			if h.key == "default" && value.Kind == document.Null {
				r.note(s.path, "removed default: null")
				return
			}
			describeKeyword(s.Node, h.key, value)
			r.note(s.path, "moved "+h.key+" into the description")
		},
	}
}

func when(found bool, what string) string {
	if !found {
		return ""
	}
	return what
}

// Keywords is any use of the keywords, which are separated by spaces.
func Keywords(keywords string) Feature {
	return keywordFeature(keywords, func(_ site, key string, _ *document.Node) string { return key })
}

// KeywordsOn is the keywords in a schema of one type.
func KeywordsOn(typeName, keywords string) Feature {
	return keywordFeature(keywords, func(s site, key string, _ *document.Node) string {
		return when(hasType(s.Node, typeName), key+" on type "+typeName)
	})
}

// KeywordsBeside is the keywords in a schema that has one of the others.
func KeywordsBeside(keywords, others string) Feature {
	return keywordFeature(keywords, func(s site, key string, _ *document.Node) string {
		other := firstOf(s.Node, strings.Fields(others)...)
		return when(other != "", key+" beside "+other)
	})
}

// KeywordsAbove is the keywords with a value over the limit.
func KeywordsAbove(limit int, keywords string) Feature {
	return keywordFeature(keywords, func(_ site, key string, value *document.Node) string {
		return when(number(value) > float64(limit), fmt.Sprintf("%s above %d", key, limit))
	})
}

// FormatsExcept is any format other than those listed, except on a number.
func FormatsExcept(formats string) Feature {
	known := strings.Fields(formats)
	return keywordFeature("format", func(s site, _ string, value *document.Node) string {
		numeric := hasType(s.Node, "integer") || hasType(s.Node, "number")
		return when(!numeric && !slices.Contains(known, value.Text), fmt.Sprintf("the format %q", value.Text))
	})
}

// ValuesExcept is an enum or const with a value whose type is not listed.
func ValuesExcept(typeNames string) Feature {
	allowed := strings.Fields(typeNames)
	return keywordFeature("enum const", func(s site, key string, _ *document.Node) string {
		for _, name := range valueTypes(s.Node) {
			if !slices.Contains(allowed, name) {
				return fmt.Sprintf("a value of type %s in %s", name, key)
			}
		}
		return ""
	})
}

// MixedEnum is an enum with values of several types.
func MixedEnum() Feature {
	return keywordFeature("enum", func(s site, _ string, _ *document.Node) string {
		return when(len(valueTypes(s.Node)) > 1, "an enum of several types")
	})
}

// valueTypes lists the types in a schema's enum or const.
func valueTypes(schema *document.Node) []string {
	values := items(schema.Get("enum"))
	if only := schema.Get("const"); only != nil {
		values = []*document.Node{only}
	}
	var names []string
	for _, value := range values {
		if name := typeOf(value); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if slices.Contains(names, "number") {
		names = slices.DeleteFunc(names, func(name string) bool { return name == "integer" })
	}
	return names
}

// EmptyList is an enum or anyOf with nothing to choose from.
func EmptyList() Feature {
	f := keywordFeature("enum anyOf", func(_ site, key string, value *document.Node) string {
		return when(is(value, document.Array) && len(value.Items) == 0, "an empty "+key)
	})
	f.Advice, f.fix = "List at least one choice", nil
	return f
}

// Const is the const keyword, which an enum of one value can replace.
func Const() Feature {
	f := Keywords("const")
	f.Advice, f.stage = "Use an enum of one value", shape
	f.fix = func(r *rewriter, s site, _ Hit) {
		s.Set("enum", array(s.Get("const")))
		s.Delete("const")
		r.note(s.path, "turned const into an enum")
	}
	return f
}

// A Syntax is a construct of regular expressions.
type Syntax struct {
	name  string
	signs string
}

// The constructs that some providers' regular expression engines lack.
var (
	Lookaround    = Syntax{"lookaround", `(?= (?! (?<= (?<!`}
	Backreference = Syntax{"a backreference", `\1 \2 \3 \4 \5 \6 \7 \8 \9 \k<`}
	WordBoundary  = Syntax{"a word boundary", `\b \B`}
	UnicodeClass  = Syntax{"a Unicode class", `\p{ \P{`}
	InlineFlags   = Syntax{"inline flags", `(?i (?m (?s (?x`}
)

// PatternWith is a pattern that uses one of the constructs.
func PatternWith(constructs ...Syntax) Feature {
	literals := strings.NewReplacer(`\\`, "_", `\(`, "_")
	return keywordFeature("pattern", func(_ site, _ string, value *document.Node) string {
		pattern := literals.Replace(value.Text)
		for _, c := range constructs {
			for sign := range strings.FieldsSeq(c.signs) {
				if strings.Contains(pattern, sign) {
					return c.name + " in a pattern"
				}
			}
		}
		return ""
	})
}

// RepeatAbove is a pattern with a {n,m} over the limit.
func RepeatAbove(limit int) Feature {
	repeat := regexp.MustCompile(`\{(?:\d*,)?(\d+),?\}`)
	return keywordFeature("pattern", func(_ site, _ string, value *document.Node) string {
		return when(slices.ContainsFunc(repeat.FindAllStringSubmatch(value.Text, -1), func(match []string) bool {
			count, _ := strconv.Atoi(match[1]) // Out of range gives the largest int.
			return count > limit
		}), fmt.Sprintf("a repeat of over %d in a pattern", limit))
	})
}

// ShorthandClass is a pattern with \d, \w, \s or their opposites.
func ShorthandClass() Feature {
	f := PatternWith(Syntax{`a class such as \d`, `\d \D \w \W \s \S`})
	f.Advice = "Write the class out, as in [0-9]"
	return f
}

// UnanchoredPattern is a pattern that may match part of a string.
func UnanchoredPattern() Feature {
	f := keywordFeature("pattern", func(_ site, _ string, value *document.Node) string {
		return when(!strings.HasPrefix(value.Text, "^") || !strings.HasSuffix(value.Text, "$"), "a pattern without ^ and $")
	})
	f.Advice = "Write the pattern from ^ to $"
	return f
}

// PropertiesNamed is a property with one of the names.
func PropertiesNamed(names string) Feature {
	reserved := strings.Fields(names)
	return Feature{Advice: "Rename the property", find: func(s site) (hits []Hit) {
		for _, p := range members(s.Get("properties")) {
			if slices.Contains(reserved, p.Key) {
				hits = append(hits, s.property(p.Key, fmt.Sprintf("a property named %q", p.Key)))
			}
		}
		return hits
	}}
}

// Type is a use of one type.
func Type(name string) Feature {
	return Feature{Advice: "Use another type", find: func(s site) []Hit {
		return s.keyword(hasType(s.Node, name), "type", "the type "+name)
	}}
}

// Under limits a feature to the root and to the subschemas that are reached
// from it through the given keywords alone, each of which holds a list or a map.
func Under(keywords string, f Feature) Feature {
	keys, find := strings.Fields(keywords), f.find
	f.find = func(s site) []Hit {
		tokens := strings.Split(s.path, "/")
		for i := 1; i < len(tokens); i += 2 {
			if !slices.Contains(keys, tokens[i]) {
				return nil
			}
		}
		return find(s)
	}
	return f
}

// RootPropertyNotMatching is a property of the root whose name does not match a pattern.
func RootPropertyNotMatching(pattern string) Feature {
	allowed := regexp.MustCompile(pattern)
	return Feature{Advice: "Rename the property", find: atRoot(func(s site) (hits []Hit) {
		for _, p := range members(s.Get("properties")) {
			if !allowed.MatchString(p.Key) {
				hits = append(hits, s.property(p.Key, fmt.Sprintf("the property name %q, which does not match %s", p.Key, pattern)))
			}
		}
		return hits
	})}
}

// EnumWith is an enum with a value that holds a piece of text.
func EnumWith(piece string) Feature {
	return keywordFeature("enum", func(_ site, _ string, value *document.Node) string {
		found := slices.ContainsFunc(stringList(value), func(v string) bool { return strings.Contains(v, piece) })
		return when(found, fmt.Sprintf("%q in an enum value", piece))
	})
}
