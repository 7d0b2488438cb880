package httpapi

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestThePortalsOriginsMayCallTheAPIWithATenantsTokenAlone(t *testing.T) {
	t.Parallel()
	const listed = "https://app.example.com"
	f := newFixture(t, withDashboard, func(options *setup) { options.web.Portal.Origins = []string{listed} })
	ask := func(method, path, origin, key string) http.Header {
		request, err := http.NewRequest(method, f.url+path, nil)
		require.NoError(t, err)
		request.Header = http.Header{"Origin": {origin}, "Authorization": {"Bearer " + key}, "Access-Control-Request-Headers": {"authorization,if-match"}}
		answer, err := http.DefaultTransport.RoundTrip(request)
		require.NoError(t, err)
		require.NoError(t, answer.Body.Close())
		assert.Empty(t, answer.Header.Get("Access-Control-Allow-Credentials"))
		return answer.Header
	}
	token, global := f.createToken(acme, `{"scope":"manage"}`).Token, f.createToken("/v1", `{"scope":"publish"}`).Token
	for name, c := range map[string]struct{ method, path, origin, key, allowed string }{
		"a preflight":             {http.MethodOptions, acme + "/endpoints", listed, "", listed},
		"a token":                 {http.MethodGet, acme + "/endpoints", listed, token, listed},
		"a revoked token":         {http.MethodGet, acme + "/endpoints", listed, "hlt_gone", listed},
		"the admin key":           {http.MethodGet, acme + "/endpoints", listed, adminKey, ""},
		"a token for all tenants": {http.MethodGet, "/v1/me", listed, global, ""},
		"another origin":          {http.MethodGet, acme + "/endpoints", "https://example.com", token, ""},
		"its preflight":           {http.MethodOptions, acme + "/endpoints", "https://example.com", "", ""},
		"a page":                  {http.MethodGet, "/ui/sign-in", listed, token, ""},
	} {
		assert.Equal(t, c.allowed, ask(c.method, c.path, c.origin, c.key).Get("Access-Control-Allow-Origin"), name)
	}
	assert.Equal(t, "authorization,if-match", ask(http.MethodOptions, "/v1/me", listed, "").Get("Access-Control-Allow-Headers"))
	assert.Equal(t, "Origin", ask(http.MethodGet, "/v1/me", "", token).Get("Vary"))
}

func TestAReturnURLIsAWebAddressOfAPortalLink(t *testing.T) {
	t.Parallel()
	f := newFixture(t, withDashboard)
	longest := "https://app.example.com/?" + strings.Repeat("&", 999)
	token := f.createToken(acme, `{"scope":"read","return_url":"`+longest+`"}`)
	assert.Equal(t, longest, token.ReturnURL)
	assert.Contains(t, f.get(acme+"/tokens").body, "https://app.example.com/?")
	assert.Less(t, len(f.openLink(token.PortalURL)), 4000, "browsers drop a larger cookie")
	for _, wrong := range []string{"javascript:alert(1)", "/settings", "//example.com", "https://user:password@example.com", `https://example.com/#\u0000`, longest + "&"} {
		f.post(acme+"/tokens", `{"scope":"read","return_url":"`+wrong+`"}`).invalid("return_url")
	}
	f.post(acme+"/tokens", `{"scope":"publish","return_url":"https://example.com"}`).invalid("return_url")
}
