package dashboard_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

const sessionCookie = "hookline_session"

func sessionOf(t *testing.T, p *page) *http.Cookie {
	t.Helper()
	for _, cookie := range (&http.Response{Header: p.header}).Cookies() {
		if cookie.Name == sessionCookie {
			return cookie
		}
	}
	require.FailNow(t, "no session was started", p.text())
	return nil
}

func TestSigningInLeadsToThePageThatWasAskedFor(t *testing.T) {
	server, tenant := setUp(t)
	v := newVisitor(t, server)
	assert.Equal(t, "/ui/sign-in", v.get("/").url.Path)

	wanted := tenantPage(tenant) + "/endpoints?status=paused"
	form := v.get(wanted).form("/ui/sign-in")
	for key, complaint := range map[string]string{"wrong": "not a valid key", newToken(tenant, "publish").Str("token"): "only publish"} {
		form.Set("key", key)
		refused := v.post("/ui/sign-in", form).expect(http.StatusUnauthorized)
		assert.Contains(t, refused.textAt("about-key"), complaint)
		assert.NotContains(t, refused.source, key)
	}
	form.Set("key", " "+adminKey(server)+"\n")
	assert.Equal(t, wanted, v.post("/ui/sign-in", form).expect(http.StatusOK).url.RequestURI())

	v.post("/ui/sign-out", nil)
	assert.Equal(t, "/ui/sign-in", v.get(wanted).url.Path)
}

func TestSigningInNeverLeadsOutOfTheDashboard(t *testing.T) {
	server, _ := setUp(t)
	for _, next := range []string{"https://example.com/ui/", "//example.com", "/ui/../healthz", `/ui/..\..\/example.com`, "/ui/%2e%2e//example.com", "/uix"} {
		reply := newVisitor(t, server).stayPut().post("/ui/sign-in", url.Values{"key": {adminKey(server)}, "next": {next}})
		assert.Equal(t, "/ui", reply.header.Get("Location"), next)
	}
}

func TestASessionIsASealedCookieThatAnyNodeAccepts(t *testing.T) {
	t.Parallel()
	server := blackbox.Start(t)
	signIn := func(at *blackbox.Server) *http.Cookie {
		return sessionOf(t, newVisitor(t, at).stayPut().post("/ui/sign-in", url.Values{"key": {adminKey(at)}}))
	}
	cookie := signIn(server)
	assert.True(t, cookie.HttpOnly)
	assert.Equal(t, http.SameSiteLaxMode, cookie.SameSite)
	assert.Equal(t, "/ui", cookie.Path)
	assert.Equal(t, 7*24*60*60, cookie.MaxAge, "it outlasts the session, to explain its end")
	assert.False(t, cookie.Secure, "a browser would drop it over plain HTTP")

	statusWith := func(at *blackbox.Server, value string) int {
		v := newVisitor(t, at).stayPut()
		v.header.Set("Cookie", sessionCookie+"="+value)
		return v.get("/ui").status
	}
	peer := server.Peer(blackbox.Env{"HOOKLINE_PUBLIC_URL": "https://hooks.example.com"})
	assert.Equal(t, http.StatusOK, statusWith(peer, cookie.Value))
	assert.Equal(t, http.StatusSeeOther, statusWith(peer, cookie.Value[4:]))
	assert.Equal(t, http.StatusSeeOther, statusWith(peer, adminKey(server)))
	assert.True(t, signIn(peer).Secure)
	overHTTP := newVisitor(t, peer)
	overHTTP.header = http.Header{"Origin": {"http://hookline.internal"}, "Sec-Fetch-Site": {"same-origin"}}
	assert.Contains(t, overHTTP.post("/ui/sign-in", url.Values{"key": {adminKey(peer)}}).textAt("about-key"), "https://hooks.example.com/ui")

	otherAdminKey := server.Peer(blackbox.Env{"HOOKLINE_API_KEY": blackbox.NewKey()})
	assert.Equal(t, http.StatusSeeOther, statusWith(otherAdminKey, cookie.Value))
}

func TestAPortalLinkWorksWithACookieJarAlone(t *testing.T) {
	server, tenant := setUp(t)
	token := newToken(tenant, "read")

	first := newVisitor(t, server).stayPut().get(token.Str("portal_url")).expect(http.StatusSeeOther)
	assert.Equal(t, tenantPage(tenant), first.header.Get("Location"))
	assert.Equal(t, "no-referrer", first.header.Get("Referrer-Policy"))
	assert.Equal(t, "no-store", first.header.Get("Cache-Control"))

	v := newVisitor(t, server)
	home := v.get(token.Str("portal_url")).expect(http.StatusOK)
	assert.Equal(t, tenantPage(tenant), home.url.RequestURI())
	assert.NotContains(t, home.source, token.Str("token"))
	messages := tenantPage(tenant) + "/messages"
	assert.Equal(t, messages, v.get(token.Str("portal_url")+"&next="+messages).url.Path)

	tenant.Delete("/tokens/" + token.Str("id")).Expect(http.StatusNoContent)
	assert.Contains(t, v.get(messages).expect(http.StatusUnauthorized).text(), "was withdrawn")
	for _, link := range []string{token.Str("portal_url"), "/ui/portal", "/ui/portal?token=" + adminKey(server)} {
		refused := v.get(link).expect(http.StatusUnauthorized)
		assert.Equal(t, "/ui/sign-in?reason=link", refused.url.RequestURI())
	}
	assert.NotContains(t, server.Output(), token.Str("token"))
	_, secret, _ := strings.Cut(token.Str("portal_url"), "token=")
	assert.NotContains(t, server.Output()+home.source, secret)
}

func TestPostsFromAnotherSiteAreRefused(t *testing.T) {
	server, tenant := setUp(t)
	endpoint := tenant.Endpoint(blackbox.NewReceiver(t))
	v := signedIn(t, server, adminKey(server))
	for _, header := range []http.Header{
		{"Sec-Fetch-Site": {"cross-site"}}, {"Sec-Fetch-Site": {"same-site"}}, {"Origin": {"https://example.com"}}, {"Origin": {"null"}},
	} {
		v.header = header
		for _, action := range []string{endpointPage(tenant, endpoint) + "/delete", "/ui/sign-out", "/ui/sign-in"} {
			assert.Contains(t, v.post(action, nil).expect(http.StatusForbidden).text(), "another site")
		}
	}
	v.header = http.Header{"Origin": {server.URL()}}
	v.get(endpointPage(tenant, endpoint) + "/delete").expect(http.StatusNotFound)
	endpoint.Read()

	v.post(endpointPage(tenant, endpoint)+"/delete", nil).expect(http.StatusOK)
	endpoint.Get("").Expect(http.StatusNotFound)
}

func TestEveryPageKeepsToTheStrictPolicyAndShowsMarkupAsText(t *testing.T) {
	t.Parallel()
	server := blackbox.Start(t)
	const markup = `"'></textarea></title><marquee onstart=alert(1)>`
	populate(t, server.Tenant(t), markup)
	v := signedIn(t, server, adminKey(server))
	pages := v.crawl("/ui")
	require.GreaterOrEqual(t, len(pages), 16)
	pages["search"] = v.get("/ui/find?q=" + url.QueryEscape(markup))
	pages["sign-in"] = newVisitor(t, server).get("/ui/sign-in?next=" + url.QueryEscape("/ui/"+markup))
	pages["missing"] = v.get("/ui/nowhere").expect(http.StatusNotFound)

	for path, p := range pages {
		policy := p.header.Get("Content-Security-Policy")
		for _, directive := range []string{"default-src 'none'", "script-src 'self';", "style-src 'self';", "frame-ancestors 'none'", "form-action 'self'"} {
			assert.Contains(t, policy, directive, path)
		}
		assert.Equal(t, "no-store", p.header.Get("Cache-Control"), path)
		assert.Empty(t, p.elements("marquee"), path)
		assert.Empty(t, p.elements("style"), path)
		assert.NotContains(t, p.source, "ZgotmplZ", "html/template refused a value in %s", path)
		for node := range p.root.Descendants() {
			for _, a := range node.Attr {
				assert.False(t, a.Key == "style" || strings.HasPrefix(a.Key, "on"), "%s has the attribute %s", path, a.Key)
				if a.Key == "src" || a.Key == "href" {
					assert.Regexp(t, `^(/ui|#)`, a.Val, path)
				}
			}
		}
	}
}

func TestAReadTokenIsOfferedNothingThatItCannotDo(t *testing.T) {
	server, tenant := setUp(t)
	endpoint, message := populate(t, tenant, "text")
	v := signedIn(t, server, newToken(tenant, "read").Str("token"))
	pages := v.crawl("/ui")
	require.Contains(t, pages, tenantPage(tenant)+"/messages/"+message)
	for path, p := range pages {
		for _, form := range p.elements("form") {
			if attribute(form, "method") == "post" {
				assert.Equal(t, "/ui/sign-out", attribute(form, "action"), path)
			}
		}
	}

	base := endpointPage(tenant, endpoint)
	form := url.Values{"status": {"paused"}, "name": {"changed"}, "message": {message}}
	for _, action := range []string{"/status", "/settings", "/test", "/rotate", "/retry", "/replays", "/delete"} {
		v.post(base+action, form).expect(http.StatusForbidden)
	}
	for _, link := range []string{base + "/settings", tenantPage(tenant) + "/endpoints/new", tenantPage(tenant) + "/portal"} {
		v.get(link).expect(http.StatusForbidden)
	}
}

func TestCookiesAreSecureBehindAnHTTPSProxyWithoutAPublicURL(t *testing.T) {
	server, tenant := setUp(t)
	link := newToken(tenant, "manage").Str("portal_url")
	for secure, headers := range map[bool][]http.Header{
		true: {
			{"X-Forwarded-Proto": {"https"}}, {"X-Forwarded-Proto": {"HTTPS, http"}}, {"Forwarded": {`for="[::1]";Proto="https", proto=http`}},
			{"Origin": {"https://hooks.example.com"}, "Sec-Fetch-Site": {"same-origin"}},
		},
		false: {{"X-Forwarded-Proto": {"http"}}, {"Forwarded": {"proto=http;host=https.example.com"}}, {"Origin": {server.URL()}}},
	} {
		for _, header := range headers {
			v := newVisitor(t, server).stayPut()
			v.client.Jar, v.header = nil, header
			session := sessionOf(t, v.post("/ui/sign-in", url.Values{"key": {adminKey(server)}}))
			assert.Equal(t, []bool{secure, secure}, []bool{session.Secure, sessionOf(t, v.get(link)).Secure}, header)

			v.header.Set("Cookie", sessionCookie+"="+session.Value)
			notice, err := http.ParseSetCookie(v.post(tenantPage(tenant)+"/portal", url.Values{"scope": {"read"}, "expires_in": {"1h"}}).header.Get("Set-Cookie"))
			require.NoError(t, err)
			assert.Equal(t, secure, notice.Secure, header)
		}
	}
}
