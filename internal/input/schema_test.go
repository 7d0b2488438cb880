package input

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnExampleIsHeldToItsSchema(t *testing.T) {
	const invoice = `{"type":"object","required":["total"],"properties":{"total":{"$ref":"#/$defs/money"},"parent":{"$ref":"#"}},"$defs":{"money":{"type":"integer"}}}`
	const draft7 = `{"$schema":"http://json-schema.org/draft-07/schema#","properties":{"at":{"$ref":"#/definitions/day"}},"definitions":{"day":{"format":"date"}}}`
	for _, c := range []struct{ schema, example, complaint string }{
		{invoice, `{"total":12345678901234567890,"parent":{"total":1}}`, ""},
		{invoice, `{"total":"1"}`, "example: it does not fit the schema: at '/total': got string, want integer"},
		{invoice, `{}`, "example: it does not fit the schema: missing property 'total'"},
		{draft7, `{"at":"2026-01-31"}`, ""},
		{draft7, `{"at":"soon"}`, "is not valid date"},
		{`{"$id":"https://example.com/invoice.json","items":{"$ref":"https://example.com/invoice.json"}}`, `[[]]`, ""},
		{`true`, `1`, ""},
		{`{"type":"text"}`, `1`, "schema: it is no JSON Schema: at '/type'"},
		{`{"properties":{"a":{"required":true}}}`, `1`, "at '/properties/a/required'"},
		{`{"description":null}`, `1`, "at '/description'"},
		{`"object"`, `1`, "schema: it is no JSON Schema"},
		{`{"$ref":"#/$defs/none"}`, `1`, `"#/$defs/none" not found`},
		{`{"$ref":"#"}`, `1`, "cycle"},
		{`{"pattern":"(?=a)"}`, `1`, "is not valid regex"},
		{`{"minimum":0}`, `1e99999999`, "example: use numbers"},
		{strings.Repeat(`{"not":`, 70) + `{}` + strings.Repeat(`}`, 70), `1`, "schema: nest at most 64"},
		{`{"anyOf":[{}` + strings.Repeat(`,{}`, 20_000) + `]}`, `1`, "schema: use at most"},
	} {
		err := CheckSchema(t.Context(), []byte(c.schema), []byte(c.example))
		if c.complaint == "" {
			require.NoError(t, err, c.schema)
		} else {
			require.ErrorContains(t, err, c.complaint, "%.100s", c.schema)
		}
	}
}

func TestASchemaFetchesNothing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the schema was fetched") }))
	defer server.Close()
	folder := t.TempDir()
	t.Chdir(folder)
	require.NoError(t, os.WriteFile("other.json", []byte(`{}`), 0o600))
	for _, place := range []string{server.URL + "/other.json", "file://" + filepath.Join(folder, "other.json"), "other.json"} {
		for _, keyword := range []string{"$ref", "$dynamicRef", "$schema"} {
			err := CheckSchema(t.Context(), fmt.Appendf(nil, `{%q:%q}`, keyword, place), nil)
			assert.ErrorContains(t, err, "nothing is fetched", "%s %s", keyword, place)
		}
	}
}

func TestReferencesThatDoubleTheWorkAreStopped(t *testing.T) {
	for _, draft := range []string{"https://json-schema.org/draft/2020-12/schema", "http://json-schema.org/draft-07/schema#"} {
		var levels strings.Builder
		for i := range 60 {
			fmt.Fprintf(&levels, `"%d":{"allOf":[{"$ref":"#/definitions/%d"},{"$ref":"#/definitions/%[2]d"}]},`, i, i+1)
		}
		schema := fmt.Appendf(nil, `{"$schema":%q,"allOf":[{"$ref":"#/definitions/0"}],"definitions":{%s"60":{}}}`, draft, levels.String())
		assert.ErrorContains(t, CheckSchema(t.Context(), schema, []byte(`1`)), "takes too long", draft)
	}
}
