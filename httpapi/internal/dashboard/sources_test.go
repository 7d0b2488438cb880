package dashboard_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestStaffManageSources(t *testing.T) {
	server, tenant := setUp(t)
	v, sources := signedIn(t, server, adminKey(server)), tenantPage(tenant)+"/sources"
	form := url.Values{"name": {markup}, "type": {"shop"}, "verify.scheme": {"hmac"}, "type_pointer": {"/kind"}}
	assert.Contains(t, v.post(sources+"/new", form).expect(http.StatusUnprocessableEntity).textAt("about-verify.header"), "Name the header")
	form.Set("verify.scheme", "token")
	form.Set("verify.header", "X-Key")
	form.Set("verify.prefix", "Token ")
	created := v.post(sources+"/new", form).expect(http.StatusOK)
	assert.Contains(t, created.textAt("caveat"), "until it has a secret")
	page, source := created.url.Path, tenant.List("/sources")[0]
	assert.Contains(t, created.textAt("address"), source.Get("path").Str)

	const secret = "the-secret-of-the-shop"
	form = created.form(page)
	form.Set("verify.secret", secret)
	assert.Contains(t, v.post(page, form).expect(http.StatusOK).text(), markup)
	assert.Contains(t, v.post(page, form).expect(http.StatusUnprocessableEntity).text(), "someone else has changed this")
	shown := v.get(page)
	assert.NotContains(t, shown.source, secret)
	form = shown.form(page)
	form.Set("type_pointer", "")
	v.post(page, form).expect(http.StatusOK)
	sender := server.Admin(t).WithHeader("Authorization", "").WithHeader("X-Key", "Token "+secret)
	assert.Equal(t, "shop", sender.Post(source.Get("path").Str, J{"kind": "sale"}).Expect(http.StatusAccepted).Str("type"))

	signedIn(t, server, newToken(tenant, "manage").Str("token")).get(sources).expect(http.StatusForbidden)
	v.post(page+"/delete", nil).expect(http.StatusOK)
	assert.Empty(t, tenant.List("/sources"))
}

func TestASenderAndItsSecretMakeASourceThatShowsWhatItRefuses(t *testing.T) {
	server, tenant := setUp(t)
	v, sources := signedIn(t, server, adminKey(server)), tenantPage(tenant)+"/sources"
	form := v.get(sources + "/new").form(sources + "/new")
	form.Set("preset", "railway")
	form.Set("verify.secret", "old")
	created := v.post(sources+"/new", form).expect(http.StatusOK)
	assert.Contains(t, created.text(), "?token=")
	page, in := created.url.Path, server.Admin(t).Under(tenant.List("/sources")[0].Get("path").Str)
	save := func(name, value string) {
		form := v.get(page).form(page)
		form.Set(name, value)
		v.post(page, form).expect(http.StatusOK)
	}

	save("verify.second_secret", "new")
	save("name", "Deploys")
	in.Post("?token=new", J{"type": "a"}).Expect(http.StatusAccepted)
	save("end_rotation", "yes")
	in.Post("?token=new", J{"type": "a"}).Expect(http.StatusUnauthorized)
	shown := v.get(page)
	assert.NotContains(t, shown.textAt("accepted"), "Never")
	assert.Contains(t, shown.textAt("refused"), "401: the query parameter token")
	assert.Contains(t, v.get(sources).text(), "401: the query parameter token")
}
