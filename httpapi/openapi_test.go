package httpapi

import (
	"encoding/json"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hookline/hookline/engine"
)

func TestTheDocumentSuitsGenerators(t *testing.T) {
	t.Parallel()
	text, err := Document("")
	require.NoError(t, err)
	document := gjson.ParseBytes(text)
	schema := func(path string) gjson.Result {
		return document.Get("components.schemas." + strings.TrimPrefix(document.Get(path+`.content.application/json.schema.$ref`).Str, schemaPrefix))
	}
	for path, field := range map[string]string{
		`/v1/tenants/\{tenant\}/endpoints.post.requestBody`: "url", `/v1/tenants/\{tenant\}/endpoints.post.responses.201`: "secret",
		`/v1/tenants/\{tenant\}/tokens.post.responses.201`: "token", "/v1/tokens.post.responses.201": "token", "/v1/keys.post.responses.201": "token",
	} {
		assert.Contains(t, schema("paths."+path).Get("required").Value(), field, path)
	}
	assert.Equal(t, "false", schema("paths./v1/keys.post.requestBody").Get("additionalProperties").Raw, "the server refuses an unknown field")
	assert.False(t, schema("paths./v1/keys.post.responses.201").Get("additionalProperties").Exists(), "a client must not")

	manual, err := os.ReadFile("../docs/notices.md")
	require.NoError(t, err)
	for _, notice := range engine.NoticeTypes {
		name := string(notice.Type)
		body := schema("webhooks." + gjson.Escape(name) + ".post.requestBody")
		assert.Equal(t, []any{name}, body.Get("properties.type.enum").Value())
		assert.NotEmpty(t, body.Get("properties.data.$ref").Str, name)
		subject, event, _ := strings.Cut(name, ".")
		assert.True(t, regexp.MustCompile("`"+subject+"\\.(\\w+`.*`\\.)?"+event+"`").Match(manual), "docs/notices.md lacks %s", name)
	}
}

func TestTheDocumentIsServedAndShown(t *testing.T) {
	t.Parallel()
	f := newFixture(t).as("")
	served := f.get("/openapi.json").is(http.StatusOK).body
	printed, err := Document("")
	require.NoError(t, err)
	assert.JSONEq(t, strings.Replace(string(printed), `"url": "/"`, `"url": "https://hooks.example.com"`, 1), served)

	page := f.get("/docs").is(http.StatusOK)
	assert.Regexp(t, `^default-src 'none'; style-src 'sha256-[^' ]+';`, page.header.Get("Content-Security-Policy"))
	f.call(http.MethodGet, "/docs", "", "If-None-Match", page.header.Get("ETag")).is(http.StatusNotModified)
	assert.Len(t, f.get("/docs/").is(http.StatusOK).body, len(page.body))
	anchors := map[string]int{}
	for _, id := range regexp.MustCompile(` id="([^"]*)"`).FindAllStringSubmatch(page.body, -1) {
		anchors["#"+id[1]]++
	}
	for _, link := range regexp.MustCompile(` (?:href|src)="([^"]*)"`).FindAllStringSubmatch(page.body, -1) {
		if link[1] != "data:," && link[1] != "openapi.json" {
			assert.Equal(t, 1, anchors[link[1]], link[1])
		}
	}
	var document struct {
		Paths, Webhooks map[string]map[string]struct{ OperationID string }
	}
	require.NoError(t, json.Unmarshal([]byte(served), &document))
	for _, items := range []map[string]map[string]struct{ OperationID string }{document.Paths, document.Webhooks} {
		require.NotEmpty(t, items)
		for _, item := range items {
			for _, operation := range item {
				assert.Equal(t, 1, anchors["#"+operation.OperationID], operation.OperationID)
			}
		}
	}
}
