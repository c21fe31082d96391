package langchain

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/schemaplay/schemaplay/schemas/document"
)

// Repr renders a JSON value as Python prints it: {'city': 'Oslo', 'dry': True}.
func Repr(n *document.Node) string {
	return render(n, func(n *document.Node) string {
		switch {
		case n.Kind == document.String:
			return quote(n.Text)
		case n.Kind == document.Null:
			return "None"
		case n.Kind == document.Number:
			return number(n.Text)
		case n.Text == "true":
			return "True"
		}
		return "False"
	})
}

// Dumps renders a JSON value as json.dumps does with ensure_ascii=False.
func Dumps(n *document.Node) string {
	return render(n, func(n *document.Node) string {
		if n.Kind == document.Number {
			return strings.Replace(number(n.Text), "inf", "Infinity", 1)
		}
		return string(n.JSON())
	})
}

// str renders a JSON value as Python's str does.
func str(n *document.Node) string {
	if n.Kind == document.String {
		return n.Text
	}
	return Repr(n)
}

func render(root *document.Node, scalar func(*document.Node) string) string {
	var b strings.Builder
	var walk func(*document.Node)
	comma := func(i int) {
		if i > 0 {
			b.WriteString(", ")
		}
	}
	walk = func(n *document.Node) {
		switch n.Kind {
		case document.Array:
			b.WriteByte('[')
			for i, item := range n.Items {
				comma(i)
				walk(item)
			}
			b.WriteByte(']')
		case document.Object:
			b.WriteByte('{')
			for i, m := range n.Members {
				comma(i)
				b.WriteString(scalar(document.NewString(m.Key)) + ": ")
				walk(m.Value)
			}
			b.WriteByte('}')
		default:
			b.WriteString(scalar(n))
		}
	}
	walk(root)
	return b.String()
}

// number rewrites a JSON number as Python prints the int or float that it reads.
func number(literal string) string {
	if literal == "-0" {
		return "0"
	} else if !strings.ContainsAny(literal, ".eE") {
		return literal
	}
	f, _ := strconv.ParseFloat(literal, 64) // out of range is infinite in Python too
	switch size := math.Abs(f); {
	case math.IsInf(f, 0):
		return strings.TrimPrefix(strings.ToLower(fmt.Sprint(f)), "+")
	case size >= 1e16 || size != 0 && size < 1e-4:
		return strconv.FormatFloat(f, 'e', -1, 64)
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', 1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

func quote(s string) string {
	delimiter := '\''
	if strings.Contains(s, "'") && !strings.Contains(s, `"`) {
		delimiter = '"'
	}
	var b strings.Builder
	b.WriteRune(delimiter)
	for _, r := range s {
		switch {
		case r == delimiter || r == '\\':
			b.WriteString(`\` + string(r))
		case unicode.IsPrint(r):
			b.WriteRune(r)
		case r <= 0xff && r != '\n' && r != '\r' && r != '\t':
			fmt.Fprintf(&b, `\x%02x`, r)
		default: // Go escapes these as Python does
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	b.WriteRune(delimiter)
	return b.String()
}

// ParseArguments reads a call's arguments as LangChain does: no text and null
// mean {}, and a string may hold a raw newline. It returns nil for a call that
// LangChain would treat as invalid.
func ParseArguments(text string) *document.Node {
	n, err := document.ParseJSON(escapeControls(text))
	switch {
	case text == "" || err == nil && isFalsy(n):
		return &document.Node{Kind: document.Object}
	case err != nil || n.Kind != document.Object:
		return nil
	}
	return n
}

func isFalsy(n *document.Node) bool {
	switch Repr(n) {
	case "None", "False", "0", "0.0", "''", "[]", "{}":
		return true
	}
	return false
}

// escapeControls escapes the control characters inside a JSON text's strings.
func escapeControls(text string) []byte {
	out := make([]byte, 0, len(text))
	inString, escaped := false, false
	for _, c := range []byte(text) {
		if inString && c < ' ' {
			out = fmt.Appendf(out, `\u%04x`, c)
		} else {
			out = append(out, c)
		}
		inString = inString != (c == '"' && !escaped)
		escaped = c == '\\' && !escaped
	}
	return out
}
