package svix

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEventTypesAreArchivedBroughtBackAndExpunged(t *testing.T) {
	t.Parallel()
	d := newDialect(t)
	const (
		path, own = "/event-type/archive.me", "/v1/event-types/archive.me"
		schemas   = `{"1":{"type":"object","examples":[{"id":1}]}}`
		body      = `{"name":"archive.me","description":"a","schemas":` + schemas + `}`
	)
	listed := func(query string) string {
		return d.Get("/event-type?limit=250&" + query).Expect(200).Get(`data.#(name=="archive.me").[archived,schemas]`).Raw
	}
	d.Patch(path, `{}`).Expect(404)
	d.Delete(path).Expect(404)
	for range 2 {
		d.WithHeader("idempotency-key", "once").Post("/event-type", body).Expect(201)
	}
	assert.Equal(t, "event_type_exists", d.Post("/event-type", body).Expect(409).Str("code"))
	assert.JSONEq(t, `{"id":1}`, d.Server.Admin(t).Get(own).Get("example").Raw)
	assert.JSONEq(t, `[false]`, listed(""))
	assert.JSONEq(t, `["a",true,`+schemas+`]`, d.Patch(path, `{"deprecated":true}`).Expect(200).Get("[description,deprecated,schemas]").Raw)

	d.Delete(path).Expect(204)
	assert.Empty(t, listed(""))
	assert.NotContains(t, string(d.Server.Admin(t).Get("/v1/event-types?limit=250").Expect(200).Body), "archive.me")
	assert.JSONEq(t, `[true,`+schemas+`]`, listed("include_archived=true&with_content=true"))
	assert.True(t, d.Get(path).Expect(200).Get("archived").Bool())

	assert.JSONEq(t, `[false,false]`, d.Post("/event-type", `{"name":"archive.me","description":"b"}`).Expect(201).Get("[archived,deprecated,schemas]").Raw)
	d.Delete(path + "?expunge=true").Expect(204)
	d.Get(path).Expect(404)
	d.Do(http.MethodPut, path, `{"description":"c"}`).Expect(201)
	d.Do(http.MethodPut, path, `{"description":"d"}`).Expect(200)
}
