package httpapi

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/api"
)

func TestASecretIsReadAgainOnlyWhereAndByWhomItMayBe(t *testing.T) {
	t.Parallel()
	closed := newFixture(t)
	f := closed.peer(func(o *setup) { o.RevealSecrets = true })
	customer := f.asManager()
	reveal := func(f *fixture, path string) api.RevealedSecret {
		r := f.get(path + "/secret")
		assert.Equal(t, "no-store", r.header.Get("Cache-Control"))
		return decode[api.RevealedSecret](r, http.StatusOK)
	}
	for caller, may := range map[*fixture]bool{closed: false, f: true, customer: true, f.holding("read"): false} {
		assert.Equal(t, may, decode[api.Identity](caller.get("/v1/me"), http.StatusOK).RevealsSecrets)
	}

	e, path := f.createEndpoint(nowhere, "")
	assert.Contains(t, closed.get(path+"/secret").refused(http.StatusForbidden, api.CodeForbidden, "").Detail, "HOOKLINE_REVEAL_SECRETS")
	assert.Equal(t, e.Secret, reveal(customer, path).Secret)
	rotated := decode[api.RotatedSecret](f.post(path+"/secret/rotate", ``), http.StatusOK)
	f.patched(path, `{"locked":["secret"]}`)
	customer.get(path + "/secret").locked(api.LockSecret)
	assert.Equal(t, rotated.Secret, reveal(f, path).Secret)

	e = f.patched(path, `{"signature":"ed25519"}`)
	assert.Equal(t, api.RevealedSecret{PublicKey: e.PublicKey}, reveal(f, path))
	assert.Len(t, list[api.AuditEntry](f, "/v1/audit?action=endpoint.secret_revealed"), 2)
}
