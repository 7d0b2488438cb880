package svix

import (
	"maps"
	"net/http"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/testkit/blackbox"
)

// testApp is an application that nobody else uses. Its paths start at /api/v1/app/{id}.
type testApp struct {
	blackbox.Client
	ID string
	// Own is the same as a tenant of Hookline's own API.
	Own blackbox.Tenant
}

func newApp(t *testing.T, d *dialect) testApp {
	t.Helper()
	id := d.Post("/app", blackbox.J{"name": t.Name()}).Expect(http.StatusCreated).Str("id")
	return testApp{d.Under("/app/" + id), id, d.Server.TenantNamed(t, id)}
}

// send creates a message with an empty payload, unless the fields give one.
func (a testApp) send(eventType string, fields blackbox.J) (id string) {
	body := blackbox.J{"eventType": eventType, "payload": blackbox.J{}}
	maps.Copy(body, fields)
	return a.Post("/msg", body).Expect(http.StatusAccepted).Str("id")
}

// endpoint creates one that retries by the given delays.
func (a testApp) endpoint(receiver *blackbox.Receiver, delays ...string) blackbox.Endpoint {
	e := a.Own.EndpointWithID(a.Post("/endpoint", receiver.Fields()).Expect(http.StatusCreated).Str("id"))
	e.Update(blackbox.J{"retry": blackbox.J{"schedule": append([]string{}, delays...)}})
	return e
}

// column returns one field of each item on a page.
func (a testApp) column(path, field string) []string {
	return columnOf(a.Get(path).Expect(http.StatusOK), field)
}

func columnOf(page *blackbox.Reply, field string) []string {
	return convert.Each(page.Get("data.#."+field).Array(), gjson.Result.String)
}
