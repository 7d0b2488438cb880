package httpapi

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/convert"
)

const (
	catalogue   = "/v1/event-types"
	paidExample = `{"total":12345678901234567890,"rate":1.10,"note":"<b>"}`
	paidEntry   = `{"description":"It was paid.","schema":{"type":"object","required":["total"]},"example":` + paidExample + `}`
)

func (f *fixture) putType(name, body string, headers ...string) *response {
	f.t.Helper()
	return f.call(http.MethodPut, catalogue+"/"+name, body, headers...)
}

// typeNames reads a list of event types to its end, and counts the pages.
func (f *fixture) typeNames(path string) (names []string, pages int) {
	f.t.Helper()
	for cursor := new(""); cursor != nil; pages++ {
		page := decode[api.List[api.EventType]](f.get(path+"&cursor="+*cursor), http.StatusOK)
		names, cursor = append(names, convert.Each(page.Data, func(t api.EventType) string { return string(t.Name) })...), page.NextCursor
	}
	return names, pages
}

func TestAnEventTypeIsPutWhole(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	const path = catalogue + "/invoice.paid"
	f.putType("invoice.paid", paidEntry, "If-Match", "gone").is(http.StatusPreconditionFailed)
	first := f.putType("invoice.paid", paidEntry).is(http.StatusCreated)
	assert.Contains(t, f.get(path).body, paidExample)
	assert.Equal(t, first.body, f.putType("invoice.paid", first.body).is(http.StatusOK).body, "sending it back changes nothing")
	f.publish(`{"type":"invoice.paid","data":"fits no schema"}`)

	for body, field := range map[string]string{
		`{"schema":{"required":["total"]},"example":{}}`: "example", `{"schema":{"type":1}}`: "schema", `{"name":"other"}`: "name",
		`{"description":"\u0000"}`: "description", `{"example":"` + strings.Repeat("x", 64<<10) + `"}`: "example",
	} {
		f.putType("invoice.paid", body).invalid(field)
	}
	f.putType("invoice.*", `{}`).invalid("name")
	f.get(catalogue + "/%00").notFound()

	replaced := decode[api.EventType](f.putType("invoice.paid", `{"deprecated":true,"schema":null}`, "If-Match", first.header.Get("ETag")), http.StatusOK)
	assert.Equal(t, api.EventType{Name: "invoice.paid", Deprecated: true, CreatedAt: replaced.CreatedAt, UpdatedAt: replaced.UpdatedAt}, replaced)
	f.putType("invoice.paid", paidEntry, "If-Match", first.header.Get("ETag")).is(http.StatusPreconditionFailed)
	f.delete(path).is(http.StatusNoContent)
	assert.Equal(t, []string{"event_type.deleted []", "event_type.updated [deprecated description example schema]", "event_type.created []"},
		convert.Each(list[api.AuditEntry](f, "/v1/audit"), func(e api.AuditEntry) string { return fmt.Sprint(e.Action, " ", e.Changed) }))
	f.delete(path).notFound()
	f.get(path).notFound()
}

func TestTheCatalogueAndItsPagesAreBounded(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	_, err := f.connect().Exec(t.Context(), `INSERT INTO hookline.event_types (name, deprecated, description, example)
		SELECT 't' || lpad(n::text, 4, '0'), false, '', CASE WHEN n <= 40 THEN convert_to('"' || repeat('x', 60000) || '"', 'UTF8') END
		FROM generate_series(1, $1::int) n`, engine.MaxEventTypes)
	require.NoError(t, err)
	f.putType("one.more", `{}`).invalid("name")
	f.putType("t0100", `{"deprecated":true}`).is(http.StatusOK)

	assert.Len(t, list[api.EventType](f, catalogue+"?limit=40"), 35)
	assert.Len(t, list[api.EventType](f, catalogue+"?limit=40&brief=true"), 40)
	names, pages := f.typeNames(catalogue + "?limit=250")
	assert.Len(t, names, engine.MaxEventTypes)
	assert.IsIncreasing(t, names)
	assert.Equal(t, 9, pages)
	names, _ = f.typeNames(catalogue + "?limit=250&order=desc&brief=true")
	assert.Len(t, names, engine.MaxEventTypes)
	assert.IsDecreasing(t, names)
	f.get(catalogue + "?cursor=junk").invalid("cursor")
}

func TestAnyTokenReadsTheCatalogue(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.putType("invoice.paid", paidEntry).is(http.StatusCreated)
	for _, scope := range []string{"publish", "read", "manage"} {
		token := f.as(f.createToken(acme, fmt.Sprintf(`{"scope":%q}`, scope)).Token)
		assert.Len(t, list[api.EventType](token, catalogue), 1)
		assert.Len(t, list[api.EventType](token, acme+"/event-types"), 1)
		token.get(catalogue + "/invoice.paid").is(http.StatusOK)
		token.get("/v1/tenants/other/event-types").is(http.StatusForbidden)
	}
	assert.Len(t, list[api.EventType](f.as(f.createToken("/v1", `{"scope":"publish"}`).Token), catalogue), 1)
	f.as("").get(catalogue).is(http.StatusUnauthorized)
}

func TestEndpointsAndTrafficAreHeldAgainstTheCatalogue(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	bodies := make(chan string, 1)
	const misspelt = `,"status":"paused","format":"raw","event_types":["invoice.*","invoice.piad"]`
	receiver := newReceiver(t, func(_ http.ResponseWriter, _ *http.Request, body []byte) { bodies <- string(body) })
	e, _ := f.createEndpoint(receiver, misspelt)
	assert.Empty(t, e.Warnings, "there is no catalogue")

	f.putType("invoice.paid", strings.ReplaceAll(paidEntry, ",", ",\n  ")).is(http.StatusCreated)
	e, path := f.createEndpoint(receiver, misspelt)
	assert.Equal(t, []api.Warning{{
		Field: "event_types[1]", Nearest: "invoice.paid", Detail: `"invoice.piad" matches no type in the catalogue: the nearest is "invoice.paid"`,
	}}, e.Warnings)
	assert.Empty(t, decode[api.Endpoint](f.patch(path, `{"name":"other"}`), http.StatusOK).Warnings)
	warned := f.patch(path, `{"event_types":["invoices.*"]}`)
	assert.Contains(t, warned.body, `"nearest":"invoice.*"`)
	f.patch(path, warned.body).is(http.StatusOK)

	for request, sent := range map[string]string{
		`{"type":"invoice.paid"}`: paidExample, `{"type":"invoice.paid","data":1}`: `1`, `{"type":"unlisted"}`: `{"endpoint_id":"` + e.ID.String() + `"}`,
	} {
		f.post(path+"/test", request).is(http.StatusOK)
		assert.Equal(t, sent, <-bodies)
	}

	for _, name := range []string{"invoice.paid", "a.rare", "b.common", "b.common"} {
		f.publish(`{"type":"` + name + `","data":{}}`)
	}
	const missing = "/v1/missing-event-types"
	want := api.MissingEventTypes{Data: []api.MissingEventType{{Name: "b.common", Messages: 2}, {Name: "a.rare", Messages: 1}}}
	assert.Equal(t, want, decode[api.MissingEventTypes](f.get(missing), http.StatusOK))
	_, err := f.setup.Store.Upkeep.RollUpStats(t.Context())
	require.NoError(t, err)
	assert.Equal(t, want, decode[api.MissingEventTypes](f.get(missing), http.StatusOK))
}

func TestNothingOfTheCatalogueShowsBeyondATenantsLimit(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for _, name := range []string{"invoice.paid", "invoice.secret", "order.placed"} {
		f.putType(name, paidEntry).is(http.StatusCreated)
	}
	f.call(http.MethodPut, acme, `{"notices":true,"limits":{"event_types":["invoice.paid","*.secrets","order.*","delivery.failed"]}}`).is(http.StatusCreated)
	token := f.as(f.createToken(acme, `{"scope":"manage"}`).Token)
	for caller, path := range map[*fixture]string{token: catalogue, f: acme + "/event-types"} {
		names, pages := caller.typeNames(path + "?limit=1")
		assert.Equal(t, []string{"invoice.paid", "order.placed"}, names)
		assert.Equal(t, 2, pages)
	}
	token.get(catalogue + "/invoice.secret").notFound()
	e, _ := token.createEndpoint(nowhere, `,"event_types":["invoice.secrets","delivery.failed"]`)
	require.Len(t, e.Warnings, 1, "a notice needs no entry")
	assert.Equal(t, api.TypePattern("invoice.paid"), e.Warnings[0].Nearest)
}
