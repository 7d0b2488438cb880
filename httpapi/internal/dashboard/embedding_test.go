package dashboard_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/security"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

// balancer ends HTTPS, rewrites the Host header, and gives each request to the next node.
type balancer struct {
	nodes    []*blackbox.Server
	requests atomic.Int64
	// thirdPartyCookies counts the returns of an ordinary cookie that it gives to every frame.
	thirdPartyCookies atomic.Int64
}

func (b *balancer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Sec-Fetch-Dest") == "iframe" {
		b.thirdPartyCookies.Add(int64(len(r.CookiesNamed("tracker"))))
		http.SetCookie(w, &http.Cookie{Name: "tracker", Value: "1", Path: "/", Secure: true, SameSite: http.SameSiteNoneMode})
	}
	node, _ := url.Parse(b.nodes[int(b.requests.Add(1))%len(b.nodes)].URL())
	(&httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(node); r.SetXForwarded() },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}).ServeHTTP(w, r)
}

// inFrame evaluates an expression in one of the page's frames. It returns "" while that is between two pages.
func (b *browser) inFrame(number int, expression string) string {
	tree, err := chromedp.Call(b.tab, cdppage.GetFrameTree, cdp.Empty{})
	if err != nil || len(tree.FrameTree.ChildFrames) <= number {
		return ""
	}
	world, err := chromedp.Call(b.tab, cdppage.CreateIsolatedWorld, cdppage.CreateIsolatedWorldParams{FrameID: tree.FrameTree.ChildFrames[number].Frame.ID})
	if err != nil {
		return ""
	}
	result, _ := chromedp.Run(b.tab, chromedp.Evaluate[string]("String("+expression+")", func(p *runtime.EvaluateParams) { p.ContextID = world.ExecutionContextID }))
	return result
}

func (b *browser) waitFrameText(number int, want string) {
	b.t.Helper()
	blackbox.Wait(b.t, fmt.Sprintf("%q in frame %d", want, number), func() bool {
		return strings.Contains(b.inFrame(number, "document.readyState == 'complete' && document.body.innerText"), want)
	})
}

func TestInABrowserThePortalIsEmbeddedFromTwoNodesBehindHTTPSWithoutThirdPartyCookies(t *testing.T) {
	proxy, sitePages := new(balancer), http.NewServeMux()
	front, site := httptest.NewUnstartedServer(proxy), httptest.NewUnstartedServer(sitePages)
	t.Cleanup(front.Close) // after the tab has closed, which may still be fetching an icon
	t.Cleanup(site.Close)
	_, _, b := setUpBrowser(t)
	_, err := chromedp.Call(b.tab, security.SetIgnoreCertificateErrors, security.SetIgnoreCertificateErrorsParams{Ignore: true})
	require.NoError(t, err)
	_, err = chromedp.Call(b.tab, network.SetCookieControls, network.SetCookieControlsParams{EnableThirdPartyCookieRestriction: true})
	require.NoError(t, err)

	quiet := log.New(io.Discard, "", 0) // Chromium drops its first handshake with a certificate that it does not know
	front.Config.ErrorLog, site.Config.ErrorLog = quiet, quiet
	site.StartTLS()
	company := strings.Replace(site.URL, "127.0.0.1", "localhost", 1) // to browsers, another site
	b.base = "https://" + front.Listener.Addr().String()
	server := blackbox.Start(t, blackbox.Env{"HOOKLINE_PUBLIC_URL": b.base, "HOOKLINE_PORTAL_ORIGINS": company})
	proxy.nodes = []*blackbox.Server{server, server.Peer()}
	front.StartTLS()

	first, second := server.Tenant(t), server.Tenant(t)
	endpoint := first.Endpoint(blackbox.NewReceiver(t), J{"name": "First's"})
	second.Endpoint(blackbox.NewReceiver(t), J{"name": "Second's"})
	token := newToken(first, "manage")
	sitePages.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><iframe name="first" src="%s&next=%s"></iframe><iframe src="%s&next=%s/endpoints"></iframe>`+
			`<form method="post" target="first"><button>Forge</button></form>`,
			token.Str("portal_url"), endpointPage(first, endpoint), newToken(second, "read").Str("portal_url"), tenantPage(second))
	})

	b.signIn(adminKey(server))
	b.open(company)
	b.waitFrameText(0, "First's")
	b.waitFrameText(1, "Second's")
	address := b.inFrame(0, "location.href")
	assert.NotContains(t, b.inFrame(0, "document.body.innerText"), "Sign out")

	b.inFrame(0, "document.querySelector('#test').click()")
	b.waitFrameText(0, "The test arrived")
	b.inFrame(0, "document.querySelector('#endpoint-switch button').click()")
	b.waitFrameText(0, "Resume")
	assert.NotEmpty(t, b.inFrame(0, "document.querySelector('.notice')?.innerText ?? ''"), "one node's notice is shown by the other")

	b.evaluate(fmt.Sprintf("document.forms[0].action = %q", address+"/delete"))
	b.click("button")
	b.waitFrameText(0, "sent from another site")
	assert.Equal(t, "paused", endpoint.Read().Str("status"))

	assert.Equal(t, "First's", run(b, chromedp.Evaluate[string](fmt.Sprintf(
		"fetch(%q, {headers: {Authorization: %q}}).then((reply) => reply.json()).then((list) => list.data[0].name)",
		b.base+"/v1/tenants/"+first.Name+"/endpoints", "Bearer "+token.Str("token")), chromedp.EvalAwaitPromise)))

	first.Delete("/tokens/" + token.Str("id")).Expect(http.StatusNoContent)
	b.inFrame(0, fmt.Sprintf("location.href = %q", address))
	b.waitFrameText(0, "Your session has ended")
	b.inFrame(1, `document.querySelector('.tabs a[href$="/messages"]').click()`)
	b.waitFrameText(1, "No messages yet")
	assert.Zero(t, proxy.thirdPartyCookies.Load())

	require.Equal(t, http.StatusOK, b.open("/ui/tenants"))
	assert.Contains(t, b.text("main"), second.Name, "the admin is still signed in")
	held, err := chromedp.Call(b.tab, network.GetCookies, network.GetCookiesParams{})
	require.NoError(t, err)
	require.NotEmpty(t, held.Cookies)
	for _, cookie := range held.Cookies {
		assert.True(t, cookie.Secure && cookie.HTTPOnly, cookie.Name)
	}
}
