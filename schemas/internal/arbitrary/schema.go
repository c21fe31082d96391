package arbitrary

import (
	"fmt"
	"strings"

	"pgregory.net/rapid"
)

// Schema draws the JSON of a schema that some value satisfies.
func Schema() *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		node := fmt.Sprintf(`{"type":"object","required":["v"],"properties":{"v":%s,"next":{"$ref":"#/$defs/Node"}}}`, pick(t, scalars...))
		return fmt.Sprintf(`{"$defs":{"Node":%s},%s`, node, schema(t, 3)[1:])
	})
}

var scalars = []string{
	`{"type":"string"}`, `{"type":"integer"}`, `{"type":"number"}`, `{"type":"boolean"}`, `{"type":["integer","null"]}`,
	`{"type":"string","minLength":30,"maxLength":31}`, `{"type":"string","format":"date-time"}`, `{"type":"string","nullable":true}`,
	`{"type":"string","pattern":"^(?!x)[A-Z]{2}-\\d+$"}`, `{"enum":["low",2,null]}`, `{"const":"cat"}`, `{"type":"integer","default":5}`,
	`{"type":"integer","exclusiveMinimum":100,"multipleOf":7}`, `{"type":"number","minimum":0,"maximum":1,"exclusiveMaximum":true}`,
}

func schema(t *rapid.T, depth int) string {
	if depth == 0 {
		return pick(t, scalars...)
	}
	below := func() string { return schema(t, depth-1) }
	switch pick(t, "object", "object", "array", "scalar", "tuple", "map", "anyOf", "oneOf", "allOf", "$ref") {
	case "object":
		return object(t, depth, pick(t, "", `"additionalProperties":false,`, `"unevaluatedProperties":false,`), keys...)
	case "array":
		return fmt.Sprintf(`{"type":"array",%s"items":%s}`, pick(t, "", `"minItems":1,`, `"uniqueItems":true,`), below())
	case "tuple":
		return fmt.Sprintf(`{"type":"array",%q:[%s,%s]}`, pick(t, "items", "prefixItems"), below(), below())
	case "map":
		return fmt.Sprintf(`{"type":"object","patternProperties":{"^(?=k)":%s},"additionalProperties":%s}`, below(), below())
	case "anyOf":
		return fmt.Sprintf(`{"anyOf":[%s,%s]}`, below(), below())
	case "oneOf":
		tagged := func(tag string) string {
			return object(t, depth, `"allOf":[{"required":["tag"],"properties":{"tag":{"const":"`+tag+`"}}}],`, keys...)
		}
		return fmt.Sprintf(`{"oneOf":[%s,%s]}`, tagged("cat"), tagged("dog"))
	case "allOf":
		return fmt.Sprintf(`{"allOf":[%s,%s]}`, object(t, depth, "", keys[:3]...), object(t, depth, "", keys[3:]...))
	case "$ref":
		return `{"$ref":"#/$defs/Node"}`
	}
	return pick(t, scalars...)
}

func object(t *rapid.T, depth int, extra string, names ...string) string {
	var properties, required []string
	for _, name := range rapid.SliceOfNDistinct(rapid.SampledFrom(names), 1, 3, rapid.ID).Draw(t, "names") {
		properties = append(properties, fmt.Sprintf("%q:%s", name, schema(t, depth-1)))
		if rapid.Bool().Draw(t, "required") {
			required = append(required, fmt.Sprintf("%q", name))
		}
	}
	return fmt.Sprintf(`{"type":"object",%s"properties":{%s},"required":[%s]}`, extra, strings.Join(properties, ","),
		strings.Join(required, ","))
}

// Jumble draws the JSON of any keywords in any combination. It may be no schema,
// or one that no value satisfies.
func Jumble() *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string { return jumble(t, 3) })
}

// In a keyword, @ stands for a subschema.
var keywords = []string{
	`"type":"object"`, `"type":["array","string"]`, `"type":"integer"`, `"nullable":true`, `"enum":[]`, `"enum":[1,"a",{}]`, `"const":[1]`,
	`"default":"2"`, `"minimum":1`, `"exclusiveMinimum":true`, `"pattern":"(?!a)"`, `"minItems":1`, `"uniqueItems":true`,
	`"required":["a",""]`,
	`"properties":{"a":@,"":@}`, `"patternProperties":{"(?=b)":@}`, `"additionalProperties":@`, `"unevaluatedProperties":@`,
	`"propertyNames":@`,
	`"dependencies":{"a":["b"],"b":@}`, `"items":@`, `"items":[@]`, `"prefixItems":[@]`, `"additionalItems":@`, `"unevaluatedItems":@`,
	`"contains":@`,
	`"allOf":[@,@]`, `"anyOf":[@,@]`, `"oneOf":[@,@]`, `"not":@`, `"if":@`, `"then":@`, `"else":@`, `"$defs":{"a":@}`, `"x":@`,
	`"$ref":"#"`, `"$ref":"#/$defs/a"`, `"$ref":"#/x"`, `"$ref":"#/$defs"`, `"$id":"a.json"`, `"$dynamicAnchor":"n"`, `"$dynamicRef":"#n"`,
	`"$schema":"http://json-schema.org/draft-07/schema#"`,
}

func jumble(t *rapid.T, depth int) string {
	if depth == 0 || rapid.IntRange(0, 5).Draw(t, "leaf") == 5 {
		return pick(t, "true", "false", `{"type":"integer"}`, `{"$ref":"#"}`)
	}
	name := func(keyword string) string { return strings.Split(keyword, ":")[0] }
	members := rapid.SliceOfNDistinct(rapid.SampledFrom(keywords), 1, 4, name).Draw(t, "keywords")
	parts := strings.Split("{"+strings.Join(members, ",")+"}", "@")
	for i := range len(parts) - 1 {
		parts[i] += jumble(t, depth-1)
	}
	return strings.Join(parts, "")
}
