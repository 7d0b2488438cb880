// Package reference shows the OpenAPI document as one page, which has no script and loads nothing.
package reference

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"net/http"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
)

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	style string
)

// Handler serves the page, which it makes at the first request, with the operations in the given order.
// The document must not change any more.
func Handler(document *huma.OpenAPI, operations []*huma.Operation) http.Handler {
	type file struct {
		text []byte
		etag string
	}
	render := sync.OnceValues(func() (file, error) {
		var text bytes.Buffer
		err := template.Must(template.New("").Parse(layout)).Execute(&text, newPage(document, operations))
		return file{text.Bytes(), `"` + digest(text.Bytes()) + `"`}, err
	})
	policy := "default-src 'none'; style-src 'sha256-" + digest([]byte(style)) + "'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page, err := render()
		if err != nil {
			panic(err) // the page depends on no request, so this is a fault in the template
		}
		header := w.Header()
		header.Set("Content-Type", "text/html; charset=utf-8")
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-cache")
		header.Set("ETag", page.etag)
		r = r.Clone(r.Context())
		r.Header.Del("Range") // thousands of ranges would cost far more than the page
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(page.text))
	})
}

func digest(text []byte) string {
	sum := sha256.Sum256(text)
	return base64.StdEncoding.EncodeToString(sum[:])
}
