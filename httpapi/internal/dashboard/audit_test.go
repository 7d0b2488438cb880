package dashboard_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/api"
)

func TestAKeyIsMadeSignsInAndIsRevoked(t *testing.T) {
	server, tenant := setUp(t)
	const name = `<b>Ada</b>`
	admin := signedIn(t, server, adminKey(server))
	assert.Contains(t, admin.post("/ui/keys", url.Values{"role": {"admin"}, "expires_in": {"never"}}).expect(http.StatusUnprocessableEntity).textAt("about-name"), "required")
	made := admin.post("/ui/keys", url.Values{"name": {name}, "role": {"admin"}, "expires_in": {"never"}}).expect(http.StatusOK)
	assert.Contains(t, made.text(), name)

	ada := signedIn(t, server, made.textAt("secret"))
	link := ada.post(tenantPage(tenant)+"/portal", url.Values{"scope": {"read"}, "expires_in": {"1h"}}).expect(http.StatusOK).textAt("secret")
	assert.Regexp(t, `Made a token or link tok_\w+ `+name, ada.get(tenantPage(tenant)+"/audit").expect(http.StatusOK).text())

	customer := newVisitor(t, server)
	trail := customer.get(link + "&next=" + tenantPage(tenant) + "/audit").expect(http.StatusOK).text()
	assert.Regexp(t, `Signed in tok_\w+ .* Made a token or link tok_\w+ the sender`, trail)
	assert.NotContains(t, trail, "Ada")

	entries := server.Admin(t).Get("/v1/audit?action=token.created&tenant=" + tenant.Name)
	admin.post("/ui/keys/"+entries.Str("data.0.actor.id")+"/revoke", nil).expect(http.StatusOK)
	ada.get("/ui/keys").expect(http.StatusUnauthorized)
}

func TestAKeyWithoutPayloadsOpensEveryPageAndChangesNothing(t *testing.T) {
	server, tenant := setUp(t)
	endpoint, _ := populate(t, tenant, "plain")
	const canary = "canary-in-a-payload"
	message := tenant.Publish("order.paid", `"`+canary+`"`)
	key := server.Admin(t).Post("/v1/keys", J{"name": "Support", "role": "read"}).Expect(http.StatusCreated).Str("token")
	support := signedIn(t, server, key)

	pages := support.crawlWithin(tenantPage(tenant), tenantPage(tenant))
	require.Contains(t, pages, endpointPage(tenant, endpoint)+"/history")
	for _, path := range []string{"/ui", "/ui/tenants", "/ui/keys", "/ui/audit", "/ui/find?q=" + message} {
		pages[path] = support.get(path).expect(http.StatusOK)
	}
	for path, page := range pages {
		assert.NotContains(t, page.source, canary, path)
		for _, form := range page.elements("form") {
			if action := attribute(form, "action"); attribute(form, "method") == "post" && action != "/ui/sign-out" {
				for node := range form.Descendants() {
					assert.NotEqual(t, "button", node.Data, "%s offers %s", path, action)
				}
			}
		}
	}
	assert.Contains(t, pages[tenantPage(tenant)+"/messages"].text(), api.Mask)
	support.get(tenantPage(tenant) + "/messages/" + message + "/payload").expect(http.StatusForbidden)
	support.get(endpointPage(tenant, endpoint) + "/export").expect(http.StatusForbidden)
}
