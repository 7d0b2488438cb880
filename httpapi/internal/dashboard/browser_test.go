package dashboard_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestInABrowserAnEndpointIsCreatedTestedSeenToFailAndReplayed(t *testing.T) {
	server, tenant, b := setUpBrowser(t)
	receiver := blackbox.NewReceiver(t, blackbox.Text(http.StatusOK, "pong"), blackbox.Text(http.StatusBadGateway, "out of order")).SkipVerifying()
	b.signIn(adminKey(server))
	assert.Empty(t, b.evaluate("document.cookie"))

	run(b, chromedp.KeyEvent("/"))
	assert.Equal(t, "search", b.evaluate("document.activeElement.id"))
	b.fill("q", tenant.Name)
	b.pressEnter()
	b.follow(".empty .button")
	b.fill("url", "no address")
	require.Equal(t, http.StatusUnprocessableEntity, b.follow("#save"))
	assert.Contains(t, b.text(".field:has([name=url]) .error"), "spaces")
	b.fill("url", receiver.URL)
	b.click("#advanced > summary")
	b.click("#advanced details:has([name='retry.schedule']) summary")
	b.fill("retry.schedule", "10ms")
	require.Equal(t, http.StatusOK, b.follow("#save"))
	secret := b.text("#secret")
	endpoint := tenant.EndpointWithID(path.Base(path.Dir(b.evaluate("location.pathname"))))

	b.click("#test")
	b.waitText("#test-result", "The test arrived")
	assert.Regexp(t, `200 OK in [\d.]+ m?s .*pong`, b.text("#test-result"))
	assert.Equal(t, secret, b.text("#secret"), "the result came without leaving the page")
	require.NoError(t, receiver.WaitRequests(1)[0].Verify(secret))

	b.follow(".heading .button")
	b.follow(".tabs.inner a[href$='/deliveries']")
	assert.Contains(t, b.text("#deliveries"), "No deliveries yet")
	id := tenant.Publish("invoice.paid", `{"amount":4200}`)
	b.waitText("#deliveries", "Gave up after 2 attempts")
	assert.Contains(t, b.text("#deliveries"), "502 Bad Gateway")

	receiver.Script(blackbox.Status(http.StatusOK))
	b.follow(".tabs.inner a[href$='/replays']")
	b.follow("#count")
	assert.Contains(t, b.text("#preview"), "1 message matches")
	assert.Len(t, endpoint.Deliveries(), 1, "a preview queues nothing")
	b.follow("#start")
	b.waitText("#replay", "Finished")
	assert.Contains(t, b.text("#replay"), "1 message was sent.")
	endpoint.WaitDeliveries("failed", "succeeded")

	b.fill("q", id)
	b.pressEnter()
	assert.Regexp(t, `Succeeded Replay.*Attempt 1 200 OK.*Recovered.*It failed, and a replay has delivered.*Hookline .*Queue .*Held .*Receiver .*Attempt 1 502.*Waiting to retry.*Attempt 2 502.*out of order`, b.text("#journeys"))

	b.open(endpointPage(tenant, endpoint))
	b.evaluate("document.querySelector('.chart .column').dispatchEvent(new PointerEvent('pointerover'))")
	assert.Equal(t, "Delivered 0", b.text(".chart .legend"))

	const background = "getComputedStyle(document.body).backgroundColor"
	before := b.evaluate(background)
	b.click("[data-theme-switch]")
	b.open(endpointPage(tenant, endpoint) + "/settings")
	assert.NotEqual(t, before, b.evaluate(background), "the chosen theme lasts")
	b.follow("#endpoint-switch button")
	assert.Equal(t, "paused", endpoint.Read().Str("status"))
	b.click("[command=show-modal][commandfor=delete]")
	b.follow("#delete .primary")
	assert.Contains(t, b.text("main"), "No endpoints yet")
	endpoint.Get("").Expect(http.StatusNotFound)
}

func TestInABrowserMarkupIsText(t *testing.T) {
	server, tenant, b := setUpBrowser(t)
	const markup = `<img src=x id=planted onerror=document.title='ran'><script>document.title='ran'</script>`
	endpoint := tenant.Endpoint(blackbox.NewReceiver(t, blackbox.Text(http.StatusInternalServerError, markup)), noRetries, J{"name": markup})
	message := tenant.Publish("order.paid", `"`+markup+`"`)
	endpoint.WaitDeliveries("failed")
	b.signIn(adminKey(server))

	b.open(tenantPage(tenant) + "/messages/" + message)
	assert.Equal(t, `"`+markup+`"`, b.text("#payload"))
	assert.Equal(t, markup, b.text(".response"))
	assert.Equal(t, "null", b.evaluate("document.getElementById('planted')"))

	b.open(endpointPage(tenant, endpoint))
	b.click("#test")
	b.waitText("#test-result", markup)
	assert.Equal(t, markup, b.text("h1 span"))
	assert.Equal(t, "null", b.evaluate("document.getElementById('planted')"))
}

func TestInABrowserAPortalLinkFromAnotherSiteOpensOneTenant(t *testing.T) {
	server, tenant, b := setUpBrowser(t)
	own, _ := populate(t, tenant, "Our own")
	other := server.Tenant(t)
	theirs, theirMessage := populate(t, other, "Somebody else's")
	token := newToken(tenant, "manage")
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><a href="%s">Your webhooks</a><form method="post" action="%s/delete"><button>Delete</button></form>`,
			token.Str("portal_url"), server.URL()+endpointPage(tenant, own))
	}))
	defer site.Close()
	anotherSite := strings.Replace(site.URL, "127.0.0.1", "localhost", 1)

	b.open(anotherSite)
	require.Equal(t, http.StatusOK, b.follow("a"))
	assert.Equal(t, server.URL()+tenantPage(tenant), b.evaluate("location.href"))
	assert.Contains(t, b.text("main"), "Our own")
	assert.NotContains(t, b.text("body"), "Somebody else's")

	for link, status := range map[string]int{
		"/ui": http.StatusOK, "/ui/tenants": http.StatusForbidden, "/ui/endpoints": http.StatusForbidden,
		tenantPage(other): http.StatusForbidden, endpointPage(other, theirs): http.StatusForbidden,
		tenantPage(other) + "/messages/" + theirMessage:  http.StatusForbidden,
		tenantPage(tenant) + "/messages/" + theirMessage: http.StatusNotFound,
		endpointPage(tenant, theirs):                     http.StatusNotFound,
		"/ui/find?q=" + theirMessage:                     http.StatusNotFound,
	} {
		assert.Equal(t, status, b.open(link), link)
		assert.NotContains(t, b.text("body"), "Somebody else's", link)
	}

	b.open(anotherSite)
	assert.Equal(t, http.StatusForbidden, b.follow("button"))
	own.Read()

	b.open(endpointPage(tenant, own) + "/deliveries")
	tenant.Delete("/tokens/" + token.Str("id")).Expect(http.StatusNoContent)
	blackbox.Wait(t, "the open page to notice that its token is revoked", func() bool {
		b.skipTimers()
		address, _ := chromedp.Run(b.tab, chromedp.Location()) // it fails while the page changes
		return strings.Contains(address, "/ui/sign-in?")
	})
}
