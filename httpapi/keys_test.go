package httpapi

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/api"
)

func (f *fixture) createKey(body string) api.Key {
	f.t.Helper()
	return decode[api.Key](f.post("/v1/keys", body), http.StatusCreated)
}

//nolint:thelper // the functions given to run are subtests
func TestKeys(t *testing.T) {
	t.Parallel()
	const metricsKey = "the-metrics-key-of-these-tests"
	run := newFixture(t, withDashboard, func(o *setup) { o.MetricsKey = metricsKey }).subtests(t)

	run("one is shown once, stored hashed, and notes its use", func(t *testing.T, f *fixture) {
		key := f.createKey(`{"name":"Ada","role":"read","expires_in":"1h"}`)
		secret, path := key.Token, "/v1/keys/"+key.ID.String()
		assert.Equal(t, time.Hour, key.ExpiresAt.Sub(key.CreatedAt))
		assert.False(t, key.Payloads)
		assert.Nil(t, key.LastUsedAt)
		key.Token = ""
		assert.Equal(t, []api.Key{key}, list[api.Key](f, "/v1/keys"))
		var row string
		require.NoError(t, f.connect().QueryRow(t.Context(), `SELECT t::text || encode(hash, 'escape') FROM hookline.tokens t`).Scan(&row))
		assert.NotContains(t, row, strings.TrimPrefix(secret, "hlk_"))

		assert.Equal(t, api.Identity{Role: api.RoleRead, Name: "Ada", NoPayloads: true, ExpiresAt: key.ExpiresAt},
			decode[api.Identity](f.as(secret).get("/v1/me"), http.StatusOK))
		assert.NotNil(t, decode[api.Key](f.get(path), http.StatusOK).LastUsedAt)
	})

	run("keys and tokens are not taken for each other", func(t *testing.T, f *fixture) {
		key, token := f.createKey(`{"name":"Ada","role":"admin"}`), f.createToken("/v1", `{"scope":"publish"}`)
		assert.Len(t, list[api.Token](f, "/v1/tokens"), 1)
		f.delete("/v1/tokens/tok_" + key.ID.String()[len("key_"):]).notFound()
		f.delete("/v1/keys/key_" + token.ID.String()[len("tok_"):]).notFound()
		assert.Empty(t, f.openLink("/ui/portal?token="+key.Token))
	})

	run("a request that is not clear is refused", func(_ *testing.T, f *fixture) {
		for body, field := range map[string]string{
			`{"role":"read"}`: "name", `{"name":" ","role":"read"}`: "name", `{"name":"\u0000","role":"read"}`: "name", `{"name":"a"}`: "role",
			`{"name":"a","role":"root"}`: "role", `{"name":"a","role":"read","expires_in":"0s"}`: "expires_in",
			`{"name":"a","role":"admin","payloads":false}`: "payloads", `{"name":"a","role":"portal","payloads":true}`: "payloads",
		} {
			f.post("/v1/keys", body).invalid(field)
		}
	})

	run("an expired one is told so, and stays listed", func(t *testing.T, f *fixture) {
		key := f.createKey(`{"name":"Ada","role":"admin","expires_in":"1us"}`)
		f.as(key.Token).get("/v1/me").refused(http.StatusUnauthorized, api.CodeTokenExpired, "")
		_, err := f.connect().Exec(t.Context(), `UPDATE hookline.tokens SET expires_at = now() - interval '1 year' WHERE expires_at < now()`)
		require.NoError(t, err)
		f.createToken(acme, `{"scope":"read"}`) // which clears expired tokens away
		assert.Nil(t, decode[api.Key](f.get("/v1/keys/"+key.ID.String()), http.StatusOK).LastUsedAt)
	})

	run("revoking ends it and its sessions everywhere", func(t *testing.T, here *fixture) {
		elsewhere, key := here.peer(), here.createKey(`{"name":"Ada","role":"read"}`)
		session := here.signIn(key.Token)
		assert.True(t, elsewhere.admits(session))
		here.delete("/v1/keys/" + key.ID.String()).is(http.StatusNoContent)
		assert.False(t, elsewhere.admits(session))
		here.as(key.Token).get("/v1/me").is(http.StatusUnauthorized)
		time.Sleep(time.Second) // the promise itself
		elsewhere.as(key.Token).get("/v1/me").is(http.StatusUnauthorized)
	})

	run("only keys that read sign in", func(t *testing.T, f *fixture) {
		assert.Empty(t, f.signIn(f.createKey(`{"name":"links","role":"portal"}`).Token))
		assert.Empty(t, f.signIn(metricsKey))
		assert.Empty(t, f.openLink("/ui/portal?token="+metricsKey))
	})

	run("a portal key gets links and no more", func(t *testing.T, f *fixture) {
		minter := f.as(f.createKey(`{"name":"links","role":"portal"}`).Token)
		// Nor does it get the admin's reply by using the same idempotency key.
		mint := func(by *fixture) api.Token {
			return decode[api.Token](by.call(http.MethodPost, acme+"/tokens", `{"scope":"manage","subject":"u_1"}`, keyHeader, "same"), http.StatusCreated)
		}
		require.NotEmpty(t, mint(f).Token)
		link := mint(minter)
		assert.Empty(t, link.Token)
		assert.Equal(t, link, mint(minter))
		assert.Equal(t, 7*24*time.Hour, link.ExpiresAt.Sub(link.CreatedAt))
		assert.True(t, f.admits(f.openLink(link.PortalURL)))

		minter.post(acme+"/tokens", `{"scope":"publish"}`).is(http.StatusForbidden)
		minter.post("/v1/tenants/_system/tokens", `{"scope":"read"}`).is(http.StatusForbidden)
		minter.post(acme+"/tokens", `{"scope":"read","expires_in":"169h"}`).invalid("expires_in")
		f.createToken("/v1/tenants/gone", `{"scope":"read"}`)
		f.delete("/v1/tenants/gone").is(http.StatusNoContent)
		minter.post("/v1/tenants/gone/tokens", `{"scope":"read"}`).refused(http.StatusGone, api.CodeTenantDeleted, "")
		f.post("/v1/tenants/gone/messages", plainMessage).is(http.StatusGone)
	})
}
