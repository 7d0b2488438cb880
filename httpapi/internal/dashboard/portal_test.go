package dashboard_test

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

const companyLogo = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><circle cx="16" cy="16" r="15" fill="#fc0"/></svg>`

// companyEnv has a colour that is hard to read on white.
func companyEnv(t *testing.T) blackbox.Env {
	t.Helper()
	logo := filepath.Join(t.TempDir(), "logo.svg")
	require.NoError(t, os.WriteFile(logo, []byte(companyLogo), 0o600))
	return blackbox.Env{
		"HOOKLINE_PORTAL_NAME": "Bee & Sons", "HOOKLINE_PORTAL_LOGO": logo, "HOOKLINE_PORTAL_COLOR": "#fc0",
		"HOOKLINE_PORTAL_RETURN_URL": "https://bee.example.com/", "HOOKLINE_PORTAL_ORIGINS": "https://bee.example.com",
	}
}

// furnish is populate for a server of the test's own, with a record of each kind, and endpoints in the states that have words of their own.
func furnish(t *testing.T, server *blackbox.Server, tenant blackbox.Tenant, text string) blackbox.Endpoint {
	t.Helper()
	tenant.Do(http.MethodPut, "", J{"name": text, "limits": J{"endpoints": 10, "rate_limit": 100}}).Expect(http.StatusCreated)
	tenant.Post("/sources", J{"name": text, "type": "shop", "verify": J{"scheme": "token"}}).Expect(http.StatusCreated)
	server.Admin(t).Post("/v1/keys", J{"name": text, "role": "read"}).Expect(http.StatusCreated)
	server.Admin(t).Do(http.MethodPut, "/v1/event-types/order."+text[:min(len(text), 100)], J{
		"description": text, "schema": J{"type": "object", "properties": J{text: J{"description": text}}}, "example": J{text: text}, "deprecated": true,
	}).Expect(http.StatusCreated)
	working := tenant.Endpoint(blackbox.NewReceiver(t))
	gone := tenant.Endpoint(blackbox.NewReceiver(t, blackbox.Status(http.StatusGone)))
	failing, _ := populate(t, tenant, text)
	working.WaitDeliveries("succeeded")
	gone.WaitField("status", "disabled")
	working.Delete("").Expect(http.StatusNoContent)
	tenant.Post("/replays", J{"select": "missed"}).Expect(http.StatusAccepted)
	return failing
}

var operatorsWords = regexp.MustCompile(`(?i).{0,60}(hookline|/v1/|openapi|admin key|\bcurl\b|\b(GET|POST|PUT|PATCH|DELETE) /).{0,60}`)

func TestThePortalIsTheCompanysOnEveryPage(t *testing.T) {
	t.Parallel()
	server := blackbox.Start(t, companyEnv(t))
	tenant := server.Tenant(t)
	endpoint := furnish(t, server, tenant, "text")
	token := tenant.Post("/tokens", J{"scope": "manage", "return_url": "https://bee.example.com/settings?tab=hooks"}).Expect(http.StatusCreated)
	v, stranger := newVisitor(t, server), newVisitor(t, server)
	home := v.get(token.Str("portal_url")).expect(http.StatusOK)
	assert.Equal(t, "https://bee.example.com/settings?tab=hooks", home.linkTo("bee.example"))
	assert.Equal(t, "https://bee.example.com/", stranger.get(newToken(tenant, "read").Str("portal_url")).linkTo("bee.example"))
	assert.Equal(t, companyLogo, v.get(attribute(home.elements("img")[0], "src")).source)
	assert.Contains(t, v.get(attribute(home.elements("link")[2], "href")).source, "--primary: light-dark(#ffcc00, #ffcc00)")

	pages := v.crawl("/ui")
	require.GreaterOrEqual(t, len(pages), 20)
	for path, p := range stranger.crawl("/ui") {
		pages["read only: "+path] = p
	}
	create := tenantPage(tenant) + "/endpoints/new"
	receiver := blackbox.NewReceiver(t).URL
	for name, value := range map[string]string{"url": strings.Replace(receiver, "http://127.0.0.1", "https://[::1]", 1), "external_id": "text", "headers": "Webhook-Id: 1"} {
		form := pages[create].form(create)
		form.Set("url", receiver)
		form.Set(name, value)
		pages["a wrong "+name] = v.post(create, form).expect(http.StatusUnprocessableEntity)
	}
	pages["the admin's"] = v.get("/ui/tenants").expect(http.StatusForbidden)
	pages["missing"] = v.get("/ui/nowhere").expect(http.StatusNotFound)
	pages["search"] = v.get("/ui/find?q=nothing")
	pages["test"] = v.post(endpointPage(tenant, endpoint)+"/test", nil)
	pages["signed out"] = stranger.post("/ui/sign-out", nil).expect(http.StatusOK)
	pages["dead link"] = stranger.get("/ui/portal?token=hlp_gone").expect(http.StatusUnauthorized)
	empty := newVisitor(t, server)
	empty.get(newToken(server.Tenant(t), "manage").Str("portal_url"))
	for path, p := range empty.crawl("/ui") {
		pages["empty: "+path] = p
	}
	tenant.Delete("/tokens/" + token.Str("id")).Expect(http.StatusNoContent)
	pages["ended"] = v.get("/ui").expect(http.StatusUnauthorized)
	assert.Equal(t, "https://bee.example.com/settings?tab=hooks", pages["ended"].linkTo("bee.example"))

	for name, p := range pages {
		assert.Empty(t, operatorsWords.FindAllString(p.source, 3), name)
		if strings.HasPrefix(p.header.Get("Content-Type"), "text/html") {
			assert.Contains(t, textOf(p.elements("title")[0]), "Bee & Sons", name)
			assert.Regexp(t, "frame-ancestors https://bee.example.com$", p.header.Get("Content-Security-Policy"), name)
		}
	}
	assert.Empty(t, operatorsWords.FindString(stranger.get("/ui").source), "the form to sign in")
	staff := signedIn(t, server, adminKey(server)).get(tenantPage(tenant))
	assert.Contains(t, staff.text(), "Hookline's own delay")
	assert.Contains(t, staff.header.Get("Content-Security-Policy"), "frame-ancestors 'none'")
}

func TestAnUnnamedPortalDoesNotNameTheProductButLeavesUsersTextAlone(t *testing.T) {
	server, tenant := setUp(t)
	const name = "From Hookline: see GET /v1/ and HOOKLINE_KEY"
	v := signedIn(t, server, newToken(tenant, "manage").Str("token"))
	assert.Empty(t, operatorsWords.FindString(v.get("/ui").source))
	assert.Empty(t, operatorsWords.FindString(newVisitor(t, server).get(tenantPage(tenant)).source), "a bookmark, without a session")
	endpoint := tenant.Endpoint(blackbox.NewReceiver(t), J{"name": name})
	endpoint.Update(J{"external_id": name})
	history := v.get(endpointPage(tenant, endpoint) + "/history")
	assert.Contains(t, textOf(history.elements("h1")[0]), name)
	assert.Contains(t, textOf(history.elements("ol")[0]), name)
}

func TestALinkSignsOutNeitherTheAdminNorAnotherTenant(t *testing.T) {
	server, tenant := setUp(t)
	const name = `x href="/ui/tenants"`
	endpoint, message := populate(t, tenant, name)
	v := signedIn(t, server, adminKey(server))
	other := v.get(newToken(server.Tenant(t), "read").Str("portal_url")).expect(http.StatusOK).url.Path
	home := v.get(newToken(tenant, "manage").Str("portal_url") + "&next=" + endpointPage(tenant, endpoint)).expect(http.StatusOK)
	seat, found := strings.CutSuffix(home.url.Path, strings.TrimPrefix(endpointPage(tenant, endpoint), "/ui"))
	require.True(t, found, home.url)
	assert.Contains(t, home.text(), name)

	pages := v.crawl(seat)
	require.Contains(t, pages, seat+"/tenants/"+tenant.Name+"/messages/"+message)
	for path, p := range pages {
		for _, link := range regexp.MustCompile(`="/ui[^"]*`).FindAllString(strings.ReplaceAll(p.source, `value="`, ""), -1) {
			assert.Regexp(t, `^="(/ui/assets/|`+seat+`)`, link, "%s leads out of its session", path)
		}
	}
	form := home.form(home.url.Path + "/status")
	form.Set("status", "paused")
	paused := v.post(home.url.Path+"/status", form).expect(http.StatusOK)
	assert.Equal(t, home.url.Path, paused.url.Path)
	assert.Contains(t, paused.source, "notice")
	assert.Equal(t, "paused", endpoint.Read().Str("status"))

	v.get(seat + "/tenants").expect(http.StatusForbidden)
	v.post(seat+"/sign-in", url.Values{"key": {adminKey(server)}}).expect(http.StatusNotFound)
	v.post(seat+"/sign-out", nil).expect(http.StatusOK)
	v.get(home.url.Path).expect(http.StatusUnauthorized)
	assert.Equal(t, other, v.get(other).expect(http.StatusOK).url.Path)
	assert.Equal(t, "/ui/tenants", v.get("/ui/tenants").expect(http.StatusOK).url.Path)
}

func TestAnEndedSessionIsExplainedEveryTime(t *testing.T) {
	server, tenant := setUp(t)
	token := newToken(tenant, "read")
	customer, admin := signedIn(t, server, token.Str("token")), newVisitor(t, server)
	tenant.Delete("/tokens/" + token.Str("id")).Expect(http.StatusNoContent)
	admin.post("/ui/sign-in", url.Values{"key": {adminKey(server)}})
	copied := newVisitor(t, server)
	copied.header.Set("Cookie", admin.client.Jar.Cookies(admin.get("/ui").url)[0].String())
	copied.post("/ui/sign-out", nil)
	for range 2 {
		for _, v := range []*visitor{customer, admin} {
			assert.Contains(t, v.get(tenantPage(tenant)).expect(http.StatusUnauthorized).text(), "Your session has ended")
			assert.Contains(t, v.post(tenantPage(tenant)+"/endpoints/new", nil).text(), "Your session has ended")
		}
	}
	ended := customer.get(tenantPage(tenant))
	assert.Empty(t, ended.elements("form"), "most customers have no key")
	assert.Equal(t, tenantPage(tenant), customer.get(ended.linkTo("/sign-in")).form("/ui/sign-in").Get("next"))
}

func TestSigningInKeepsThePeriod(t *testing.T) {
	server, tenant := setUp(t)
	for key, want := range map[string]string{adminKey(server): "/ui?range=7d", newToken(tenant, "read").Str("token"): tenantPage(tenant) + "?range=7d"} {
		v := newVisitor(t, server)
		form := v.get("/ui?range=7d").form("/ui/sign-in")
		form.Set("key", key)
		assert.Equal(t, want, v.post("/ui/sign-in", form).expect(http.StatusOK).url.RequestURI())
	}
}

func TestAnExpiredLinkDoesNotLookLive(t *testing.T) {
	server, tenant := setUp(t)
	newToken(tenant, "read")
	tenant.Post("/tokens", J{"scope": "read", "expires_in": "1ms"}).Expect(http.StatusCreated)
	rows := signedIn(t, server, adminKey(server)).get(tenantPage(tenant) + "/portal").elements("tr")
	require.Len(t, rows, 3)
	assert.Contains(t, textOf(rows[1]), "Expired")
	assert.NotContains(t, textOf(rows[1]), "Revoke")
	assert.Regexp(t, "Live.*Revoke", textOf(rows[2]))
}
