package httpapi

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/api"
)

func TestEveryRouteOfAnEndpointTakesItsExternalID(t *testing.T) {
	t.Parallel()
	s := newScene(newFixture(t, func(o *setup) { o.RevealSecrets = true }))
	document := decode[struct {
		Paths map[string]map[string]documentedOperation
	}](s.get("/openapi.json"), http.StatusOK)
	tried := 0
	for template, operations := range document.Paths {
		for method, operation := range operations {
			if !strings.HasPrefix(template, endpointPath) {
				continue
			}
			row := whoMay[operation.OperationID]
			parts := strings.Split(s.fill(template, method != "get" && row.audited != ""), "/")
			name := "crm/ä ?#%" + s.next()
			s.patch(strings.Join(parts[:6], "/"), `{"external_id":"`+name+`"}`).is(http.StatusOK)
			parts[5] = url.PathEscape(name)
			path, body := strings.Join(parts, "/")+row.query, strings.ReplaceAll(row.body, "#", s.next())

			s.call(strings.ToUpper(method), strings.Replace(path, "acme", "other", 1), body).notFound()
			r := s.call(strings.ToUpper(method), path, body)
			assert.Equal(t, 2, r.status/100, "%s: %s", r.request, r.body)
			tried++
		}
	}
	assert.Greater(t, tried, 15)
}

func TestAnExternalIDNeitherHidesAnIDNorOutlivesItsEndpoint(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	first, path := f.createEndpoint(nowhere, `,"external_id":"4711"`)
	f.createEndpoint(nowhere, `,"external_id":"`+first.ID.String()+`"`)
	assert.Equal(t, first.ID, decode[api.Endpoint](f.get(path), http.StatusOK).ID)

	f.delete(acme + "/endpoints/4711").is(http.StatusNoContent)
	for _, name := range []string{"4711", "%00", "%FF", strings.Repeat("a", 300)} {
		f.get(acme + "/endpoints/" + name).notFound()
	}
	second, _ := f.createEndpoint(nowhere, `,"external_id":"4711"`)
	assert.Equal(t, second.ID, decode[api.Endpoint](f.get(acme+"/endpoints/4711"), http.StatusOK).ID)
}

func TestATenantsReplayJobTakesExternalIDs(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.createEndpoint(nowhere, `,"external_id":"4711"`)
	other, _ := f.createEndpoint(nowhere, "")
	f.createEndpoint(nowhere, "")
	job := func(name string) string {
		return `{"select":"all","subscribed_only":true,"dry_run":true,"endpoints":{"ids":["` + other.ID.String() + `",` + name + `]}}`
	}
	assert.EqualValues(t, 2, decode[api.ReplayJobCount](f.post(acme+"/replays", job(`"4711"`)), http.StatusOK).Endpoints.Selected)
	f.post(acme+"/replays", job(`"4712"`)).invalid("endpoints.ids[1]")
	f.post(acme+"/replays", job(`null`)).invalid("endpoints.ids[1]")
	f.post("/v1/replays", job(`"4711"`)).invalid("endpoints.ids[1]")
	f.post(acme+"/replays", job(strings.Repeat(`"a",`, 1000)+`"a"`)).invalid("endpoints.ids")
}
