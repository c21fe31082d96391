package schemas_test

import (
	"bytes"
	"testing"
)

func TestSamplesAreBelievable(t *testing.T) {
	for schema, want := range map[string]string{
		`{"properties":{"fullName":{},"work_email":{},"phone":{},"city":{},"age":{"type":"integer"},"confidence":{"type":"number",` +
			`"minimum":0,"maximum":1}}}`: `{"fullName":"Maya Lind","work_email":"maya.lind@example.com","phone":"+1 202 555 0143",` +
			`"city":"Lisbon","age":34,"confidence":0.86}`,
		`{"properties":{"a":{"description":"所在的城市"},"weather":{},"tags":{"items":{}}}}`: `{"a":"杭州",` +
			`"weather":"晴，有微风","tags":["旅行","户外"]}`,
		`{"properties":{"a":{"const":1},"b":{"examples":["x"]},"c":{"enum":["p","q"],"default":"q"},"d":{"type":["null","boolean"],` +
			`"default":null}}}`: `{"a":1,"b":"x","c":"q","d":true}`,
		`{"type":"object","properties":{}}`: `{}`,
	} {
		if got := mustParse(t, schema).Sample(0); string(got) != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestSamplesOfAwkwardSchemasAreValid(t *testing.T) {
	for _, schema := range []string{
		expression, report,
		`{"type":"string","pattern":"^1[3-9]\\d{9}$"}`,
		`{"type":"string","pattern":"^(\\w+) \\1$"}`,
		`{"type":"string","pattern":"^[a-z]+(-[a-z]+)*$","minLength":40,"maxLength":44}`,
		`{"type":"string","pattern":"^(?=.*[a-z])(?=.*[A-Z])(?=.*\\d)(?=.*[@$!%*?&])[A-Za-z\\d@$!%*?&]{8,}$"}`,
		`{"type":"string","format":"email","pattern":"@corp\\.test$"}`,
		`{"type":"string","maxLength":0}`,
		`{"type":"number","exclusiveMinimum":0.001,"exclusiveMaximum":0.002}`,
		`{"type":"integer","exclusiveMinimum":-2,"exclusiveMaximum":0}`,
		`{"allOf":[{"type":"integer","multipleOf":4},{"multipleOf":0.6,"maximum":-100}]}`,
		`{"type":"array","minItems":30,"uniqueItems":true,"items":{"type":"string"}}`,
		`{"type":"array","minItems":30,"uniqueItems":true,"items":{"type":"integer","minimum":1,"maximum":40}}`,
		`{"type":"array","minItems":3,"uniqueItems":true,"items":{"enum":["a","b","c"],"default":"a"}}`,
		`{"type":"array","contains":{"const":7},"minContains":2,"items":{"type":"integer"}}`,
		`{"type":"object","minProperties":3,"propertyNames":{"pattern":"^[A-Z]{2}$"}}`,
		`{"properties":{"a":{},"b":{}},"oneOf":[{"required":["a"]},{"required":["b"]}]}`,
		`{"required":["a"],"properties":{"a":{"enum":[1,2]}},"if":{"properties":{"a":{"const":1}}},"then":{"required":["b"]},` +
			`"else":{"required":["c"]}}`,
		`{"required":["a"],"dependentSchemas":{"a":{"required":["b"],"properties":{"b":{"const":3}}}}}`,
		`{"type":"object","required":["l","r"],"properties":{"l":{"anyOf":[{"$ref":"#"},{"type":"null"}]},"r":{"type":"array",` +
			`"items":{"$ref":"#"}}}}`,
		`{"type":"array","minItems":1,"items":{"type":"object","required":["kind"],"properties":{"kind":{"enum":[` + joined(20, `"k%d"`) +
			`]}},"allOf":[` +
			joined(20, `{"if":{"properties":{"kind":{"const":"k%d"}}},"then":{"required":["size"],"properties":{"size":{"const":%[1]d}}}}`) +
			`]}}`,
		`{"oneOf":[` +
			joined(20, `{"type":"object","required":["op","l","r"],"properties":{"op":{"const":%d},"l":{"$ref":"#"},"r":{"$ref":"#"}}}`) +
			`,{"type":"object","required":["leaf"]}]}`,
		`{"not":{"type":["string","number"]}}`,
	} {
		s := mustParse(t, schema)
		for seed := -1; seed < 12; seed++ {
			if sample := s.Sample(seed); s.Validate(sample) != nil || !bytes.Equal(sample, s.Sample(seed)) {
				t.Errorf("%s, seed %d: %s has %v, or varies", schema, seed, sample, s.Validate(sample))
				break
			}
		}
	}
}

func TestSamplingEndsWhenNoValueIsValid(t *testing.T) {
	for _, schema := range []string{
		`false`, `{"type":"string","minLength":1e9}`, `{"type":"array","minItems":1e9}`, `{"type":"object","minProperties":1e9}`,
		`{"type":"object","required":["a","b"],"properties":{"a":{"$ref":"#"},"b":{"$ref":"#"}}}`,
		`{"type":"array","minItems":1000,"items":{"type":"array","minItems":1000,"items":{"type":"string","minLength":50000}}}`,
	} {
		s := mustParse(t, schema)
		if problems := s.Validate(s.Sample(0)); problems == nil || problems[0].Code != "schema-violation" {
			t.Errorf("the sample of %s has %v", schema, problems)
		}
	}
}
