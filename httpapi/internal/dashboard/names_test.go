package dashboard_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/awkward"
	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestEveryPageTakesAwkwardNames(t *testing.T) {
	t.Parallel()
	server := blackbox.Start(t) // the catalogue is the whole server's
	staff := signedIn(t, server, adminKey(server))
	for _, name := range awkward.Names {
		tenant := server.TenantNamed(t, name.Tenant)
		assert.Contains(t, staff.post("/ui/new-tenant", url.Values{"id": {name.Tenant}}).expect(http.StatusOK).text(), name.Tenant+" was created.")
		assert.Contains(t, staff.post("/ui/new-event-type", url.Values{"name": {name.Type}}).expect(http.StatusOK).text(), "The event type was saved.")
		endpoint, _ := populate(t, tenant, "text")
		tenant.Publish(name.Type, `{}`)
		endpoint.WaitDeliveries("failed", "failed", "failed")
		assert.Equal(t, "/ui/tenants/"+name.Tenant, staff.get("/ui/find?q="+url.QueryEscape(name.Tenant)).expect(http.StatusOK).url.Path)
		for _, form := range []string{"/test", "/settings/test"} {
			path := endpointPage(tenant, endpoint)
			requireLinksEscaped(staff.post(path+form, staff.get(path+"/settings").form(path+"/settings")).expect(http.StatusOK))
		}

		// Beside the staff's session, the portal's takes a seat of its own.
		home := staff.get(newToken(tenant, "manage").Str("portal_url")).expect(http.StatusOK).url.EscapedPath()
		require.True(t, strings.HasPrefix(home, "/ui/tab-"), home)
		pages := staff.crawlWithin(home, home)
		require.Contains(t, pages, home+"/event-types/"+url.PathEscape(name.Type))
		for _, p := range pages {
			assert.Contains(t, textOf(p.elements("title")[0]), name.Tenant, p.url)
		}
	}

	pages := staff.crawl("/ui")
	for _, p := range pages {
		requireLinksEscaped(p)
	}
	for _, name := range awkward.Names {
		path := "/ui/event-types/" + url.PathEscape(name.Type)
		require.Contains(t, pages, path+"/edit")
		require.Contains(t, pages, "/ui/tenants/"+url.PathEscape(name.Tenant)+"/sources/new")
		assert.Contains(t, staff.post(path+"/delete", pages[path+"/edit"].form(path+"/delete")).text(), "The event type was deleted.")
	}
}

// requireLinksEscaped also looks at forms, which a crawl does not follow.
func requireLinksEscaped(p *page) {
	p.t.Helper()
	for node := range p.root.Descendants() {
		link := attribute(node, "href") + attribute(node, "action") + attribute(node, "formaction")
		if rest, ok := strings.CutPrefix(link, "/ui/tenants/"); ok {
			segment, _, _ := strings.Cut(strings.ReplaceAll(rest, "?", "/"), "/")
			tenant, err := url.PathUnescape(segment)
			require.NoError(p.t, err)
			require.NotContains(p.t, tenant, "%", "%s has %s", p.url, link)
			require.Equal(p.t, url.PathEscape(tenant), segment, p.url)
		}
	}
}
