package svix

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// document is the OpenAPI document of Svix's open-source server, as its Go module has it.
type document struct {
	operations []*operation
	// problem is the body of an error for which an operation gives none.
	problem *jsonschema.Schema
}

type operation struct {
	// name is such as "GET /api/v1/app/{app_id}".
	name    string
	pattern *regexp.Regexp
	// replies are by status. One without a body has no schema.
	replies map[int]*jsonschema.Schema
}

func svixDocument(tb testing.TB) *document {
	tb.Helper()
	d, err := loadDocument()
	require.NoError(tb, err)
	return d
}

var loadDocument = sync.OnceValues(func() (*document, error) {
	module, err := exec.CommandContext(context.Background(), "go", "list", "-m", "-f={{.Dir}}", "github.com/svix/svix-webhooks").Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	text, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(module)), "server", "openapi.json"))
	if err != nil {
		return nil, err
	}
	return parseDocument(text)
})

func parseDocument(text []byte) (*document, error) {
	var outline struct {
		Paths map[string]map[string]struct {
			Responses map[string]struct{ Content map[string]any }
		}
	}
	if err := json.Unmarshal(text, &outline); err != nil {
		return nil, err
	}
	tree, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	allowNulls(tree)
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err := compiler.AddResource("urn:svix", tree); err != nil {
		return nil, err
	}
	d := &document{problem: compiler.MustCompile("urn:svix#/components/schemas/HttpErrorOut")}
	parameter := regexp.MustCompile(`\{\w+\}`)
	for path, methods := range outline.Paths {
		for method, described := range methods {
			name := strings.ToUpper(method) + " " + path
			o := &operation{name, regexp.MustCompile("^" + parameter.ReplaceAllString(name, "[^/]+") + "/?$"), map[int]*jsonschema.Schema{}}
			succeeds := false
			for code, reply := range described.Responses {
				status, _ := strconv.Atoi(code)
				o.replies[status], succeeds = nil, succeeds || status < http.StatusMultipleChoices
				if reply.Content["application/json"] != nil && method != "head" {
					o.replies[status] = compiler.MustCompile(fmt.Sprintf("urn:svix#/paths/%s/%s/responses/%s/content/application~1json/schema",
						strings.ReplaceAll(path, "/", "~1"), method, code))
				}
			}
			if !succeeds { // the document leaves out some replies without a body
				o.replies[http.StatusNoContent] = nil
			}
			d.operations = append(d.operations, o)
		}
	}
	return d, nil
}

// allowNulls rewrites OpenAPI 3.0's "nullable" as JSON Schema.
func allowNulls(node any) {
	switch node := node.(type) {
	case []any:
		for _, child := range node {
			allowNulls(child)
		}
	case map[string]any:
		for _, child := range node {
			allowNulls(child)
		}
		if node["nullable"] == true {
			otherwise := map[string]any{}
			for keyword, value := range node {
				otherwise[keyword] = value
				delete(node, keyword)
			}
			node["if"], node["else"] = map[string]any{"type": "null"}, otherwise
		}
	}
}

// find returns the operation of a request, or nil.
func (d *document) find(method, path string) *operation {
	for _, o := range d.operations {
		if o.pattern.MatchString(method + " " + path) {
			return o
		}
	}
	return nil
}

// checkReply says how a reply departs from the document. The path has no query.
func (d *document) checkReply(method, path string, status int, body []byte) error {
	var (
		schema *jsonschema.Schema
		listed bool
	)
	if o := d.find(method, path); o != nil {
		schema, listed = o.replies[status]
	}
	switch {
	case !listed && status < http.StatusBadRequest:
		return fmt.Errorf("the document has no such reply as %d", status)
	case method == http.MethodHead, listed && schema == nil:
		return nil
	case !listed:
		schema = d.problem
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(body))
	if err != nil {
		return err
	}
	return schema.Validate(value)
}

func TestTheDocumentRefusesWrongReplies(t *testing.T) {
	t.Parallel()
	d := svixDocument(t)
	assert.Len(t, d.operations, 47, "43 have an id of their own")
	const message = `{"id":"msg_1","eventType":"a","eventId":null,"payload":{},"timestamp":"2026-01-02T03:04:05Z"}`
	check := func(status int, body string) error {
		return d.checkReply(http.MethodPost, "/api/v1/app/a/msg", status, []byte(body))
	}
	require.NoError(t, check(202, message))
	require.NoError(t, check(503, `{"code":"busy","detail":"later"}`))
	require.Error(t, check(200, message))
	require.Error(t, check(202, strings.Replace(message, "null", `"a b"`, 1)))
	require.Error(t, check(202, strings.Replace(message, "T03", " 03", 1)))
	require.Error(t, check(202, strings.Replace(message, `"a"`, "null", 1)))
	require.Error(t, check(422, `{"code":"invalid","detail":"no"}`))
	require.Error(t, check(503, `{"title":"busy"}`))
}
