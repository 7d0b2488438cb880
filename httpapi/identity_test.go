package httpapi

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/apitypes"
)

func TestAnyCallerMayAskWhoItIs(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	assert.Equal(t, apitypes.Identity{Admin: true}, decode[apitypes.Identity](f.get("/v1/me"), http.StatusOK))
	for _, token := range []apitypes.Token{
		f.createToken(acme, `{"scope":"read","expires_in":"1h"}`), f.createToken(acme, `{"scope":"manage"}`), f.createToken("/v1", `{"scope":"publish"}`),
	} {
		assert.Equal(t, apitypes.Identity{Scope: &token.Scope, Tenant: token.Tenant, ExpiresAt: token.ExpiresAt},
			decode[apitypes.Identity](f.as(token.Token).get("/v1/me"), http.StatusOK))
	}
	for _, key := range []string{"", tokenPrefix + "madeup"} {
		f.as(key).get("/v1/me").refused(http.StatusUnauthorized, apitypes.CodeUnauthorized, "")
	}
}

func TestTheAdminFindsAMessageWithoutItsTenant(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id := f.publish(plainMessage).ID
	assert.Equal(t, apitypes.MessageLocation{ID: id, Tenant: "acme"}, decode[apitypes.MessageLocation](f.get("/v1/messages/"+id.String()), http.StatusOK))
	f.get("/v1/messages/" + engine.MessageID{1}.String()).notFound()
}
