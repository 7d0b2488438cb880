package dashboard_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

// middleOf returns where an element is in the window.
func (b *browser) middleOf(selector string) (x, y float64) {
	b.t.Helper()
	at := run(b, chromedp.Evaluate[[2]float64](fmt.Sprintf(
		"(({x, y, width, height}) => [x + width / 2, y + height / 2])(document.querySelector(%q).getBoundingClientRect())", selector)))
	return at[0], at[1]
}

func (b *browser) pointAt(x, y float64) {
	b.t.Helper()
	run(b, chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y))
}

// detour leads the browser through a proxy. While a handler is stored, that answers in the server's place.
func (b *browser) detour() *atomic.Pointer[http.HandlerFunc] {
	b.t.Helper()
	target, err := url.Parse(b.base)
	require.NoError(b.t, err)
	instead, server := new(atomic.Pointer[http.HandlerFunc]), httputil.NewSingleHostReverseProxy(target)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if handler := instead.Load(); handler != nil {
			(*handler)(w, r)
		} else {
			server.ServeHTTP(w, r)
		}
	}))
	b.t.Cleanup(func() { _ = proxy.Config.Close() })
	b.base = proxy.URL
	return instead
}

func TestInABrowserSettingsDoOnlyWhatWasMeant(t *testing.T) {
	server, tenant, b := setUpBrowser(t)
	saved, typed := blackbox.NewReceiver(t), blackbox.NewReceiver(t).SkipVerifying()
	const filter = "true && // a comment\n  true"
	endpoint := tenant.Endpoint(saved, J{"filter": filter})
	instead := b.detour()
	b.signIn(adminKey(server))
	b.open(endpointPage(tenant, endpoint) + "/settings")

	b.click("[command=show-modal][commandfor=rotate]")
	x, y := b.middleOf("#endpoint-switch button")
	run(b, chromedp.MouseClickXY(x, y))
	assert.Equal(t, "rotate", b.evaluate("document.querySelector(':modal').id"))
	run(b, chromedp.KeyEvent(kb.Escape))

	b.fill("url", typed.URL)
	b.click("#test")
	b.waitText("#test-result", "not saved yet")
	assert.Equal(t, []int{0, 1}, []int{saved.Count(), typed.Count()})

	var held atomic.Bool
	instead.Store(new(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_ = r.ParseForm() // only then is a hang-up noticed
		held.Store(true)
		<-r.Context().Done()
	})))
	b.click("#save")
	blackbox.Wait(t, "the save to be under way", held.Load)
	run(b, chromedp.Stop())
	instead.Store(nil)
	blackbox.Wait(t, "the form to be usable", func() bool { return b.evaluate("document.getElementById('settings').ariaBusy") == "null" })
	b.fill("name", "By Enter")
	require.Equal(t, http.StatusOK, b.pressEnter())
	assert.Equal(t, []any{"By Enter", typed.URL, "active", filter}, endpoint.Read().Get("[name,url,status,filter]").Value())
}

func TestInABrowserALivePageHoldsStillAndSaysWhenItIsStale(t *testing.T) {
	server, tenant, b := setUpBrowser(t)
	endpoint := tenant.Endpoint(blackbox.NewReceiver(t, broken), noRetries)
	tenant.Publish("first", `{}`)
	endpoint.WaitDeliveries("failed")
	instead := b.detour()
	b.signIn(adminKey(server))
	b.open(endpointPage(tenant, endpoint) + "/deliveries")

	x, y := b.middleOf("#deliveries .action button")
	b.pointAt(x, y)
	endpoint.Update(J{"status": "paused"})
	tenant.Publish("second", `{}`) // which adds a row, and a note above the table
	endpoint.WaitDeliveries("failed", "paused")
	b.waitText("#endpoint-badge", "Paused")
	b.waitText("#live", "Updates wait")
	assert.Contains(t, b.evaluate(fmt.Sprintf("document.elementFromPoint(%f, %f).closest('tr:has(button:hover)').innerText", x, y)), "first")
	b.pointAt(0, 0)
	b.waitText("#backlog", "1 delivery is pending")
	b.waitText("#deliveries", "second")

	instead.Store(new(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })))
	b.waitText("#live", "Not updated since")
	instead.Store(nil)

	endpoint.Delete("").Expect(http.StatusNoContent)
	b.waitText("#endpoint-condition", "was deleted")
	b.waitText("#deliveries", "Cancelled")
	assert.NotRegexp(t, `pending\.|waiting|Resume|Test|Settings`, b.text("main"))
	assert.Empty(t, b.text("#live"))
}
