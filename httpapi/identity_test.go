package httpapi

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
)

func TestAnyCallerMayAskWhoItIs(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	assert.Equal(t, api.Identity{Admin: true}, decode[api.Identity](f.get("/v1/me"), http.StatusOK))
	for _, token := range []api.Token{
		f.createToken(acme, `{"scope":"read","expires_in":"1h"}`), f.createToken(acme, `{"scope":"manage"}`), f.createToken("/v1", `{"scope":"publish"}`),
	} {
		assert.Equal(t, api.Identity{Scope: &token.Scope, Tenant: token.Tenant, ExpiresAt: token.ExpiresAt},
			decode[api.Identity](f.as(token.Token).get("/v1/me"), http.StatusOK))
	}
	for _, key := range []string{"", "hlt_madeup"} {
		f.as(key).get("/v1/me").refused(http.StatusUnauthorized, api.CodeUnauthorized, "")
	}
}

func TestTheAdminFindsAMessageWithoutItsTenant(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id := f.publish(plainMessage).ID
	assert.Equal(t, api.MessageLocation{ID: id, Tenant: "acme"}, decode[api.MessageLocation](f.get("/v1/messages/"+id.String()), http.StatusOK))
	f.get("/v1/messages/" + engine.MessageID{1}.String()).notFound()
}

func TestLinksWithoutAPublicURLLeadToTheAddressThatWasCalled(t *testing.T) {
	t.Parallel()
	f := newFixture(t, func(o *setup) { o.web.PublicURL = "" })
	assert.Regexp(t, "^"+f.url+"/ui/portal", f.createToken(acme, `{"scope":"read"}`).PortalURL)
	source := decode[api.Source](f.post(acme+"/sources", `{"type":"a","verify":{"scheme":"token"}}`), http.StatusCreated)
	assert.Equal(t, f.url+source.Path, source.URL)
}
