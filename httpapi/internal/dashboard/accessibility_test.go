package dashboard_test

import (
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

// seriousFaults has axe-core examine the page with everything unfolded, and again for contrast in the dark theme.
// It keeps only the first rows of a chart's numbers, whose cells are many and all alike.
const seriousFaults = `(async () => {
	document.querySelectorAll(".numbers tbody tr:nth-child(n + 3)").forEach((row) => row.remove());
	document.querySelectorAll("details").forEach((details) => details.open = true);
	const dialogs = document.querySelectorAll("dialog");
	dialogs.forEach((dialog) => { dialog.open = true; dialog.style.position = "static"; });
	const faults = [];
	for (const [theme, options] of [["light", {}], ["dark", {runOnly: ["color-contrast"]}]]) {
		document.documentElement.dataset.theme = theme;
		getComputedStyle(document.body).color;
		document.getAnimations().forEach((animation) => animation.finish());
		const {violations} = await axe.run({...options, resultTypes: ["violations"], preload: false});
		for (const {id, impact, nodes} of violations) {
			if (impact == "serious" || impact == "critical") faults.push([theme, id, nodes[0].html, nodes[0].failureSummary].join(": "));
		}
	}
	dialogs.forEach((dialog) => dialog.open = false);
	return faults.join("\n");
})()`

const overflow = "document.documentElement.scrollWidth - document.documentElement.clientWidth"

func readAxe(t *testing.T) string {
	t.Helper()
	if os.Getenv("AXE_CORE") == "" {
		require.Empty(t, os.Getenv("CI"), "CI needs AXE_CORE")
		t.Skip("set AXE_CORE to the axe.min.js of the npm package axe-core")
	}
	source, err := os.ReadFile(os.Getenv("AXE_CORE"))
	require.NoError(t, err)
	return string(source)
}

var idInPath = regexp.MustCompile(`/[a-z]+_[0-9a-z]{26}`)

func TestInABrowserEveryPageIsAccessibleAndFitsAPhone(t *testing.T) {
	axe := readAxe(t)
	_, _, b := setUpBrowser(t)
	long := strings.Repeat("unbroken", 30)
	outbox, runSQL := newOutbox(t)
	runSQL(`SELECT hookline_outbox.publish('` + long + `', '` + long + `', NULL)`)
	server := blackbox.Start(t, companyEnv(t), outbox, blackbox.Env{"HOOKLINE_PORTAL_NAME": long})
	tenant := server.TenantNamed(t, long[:64])
	endpoint := furnish(t, server, tenant, long)
	tenant.Post("/sources", J{"type": "shop", "broker": J{"url": unfitTopic(t, long).URL(), "topic": "events"}}).Expect(http.StatusCreated)
	awaitParked(t, tenant)

	examine := func(link string) {
		b.open(link)
		b.evaluate("document.querySelectorAll('[data-live]').forEach((element) => delete element.dataset.live)") // hold still
		run(b, chromedp.Evaluate[bool](axe+";true"))
		assert.Empty(t, run(b, chromedp.Evaluate[string](seriousFaults, chromedp.EvalAwaitPromise)), link)
		for _, width := range []int64{360, 390, 800, 1280} {
			run(b, chromedp.EmulateViewport(width, 740))
			assert.Equal(t, "0", b.evaluate(overflow), "%s at %d", link, width)
		}
	}
	// Of the pages that differ only in their ids one is examined: the one with the long names, if there is one.
	kinds := map[string]bool{}
	weight := func(link string) int { return strings.Count(link, tenant.Name) + strings.Count(link, endpoint.ID) }
	examineAll := func(key string) {
		b.open("/ui/sign-in")
		b.fill("key", key)
		b.pressEnter()
		links := map[string]string{}
		for path, p := range signedIn(t, server, key).crawl("/ui") {
			kind := idInPath.ReplaceAllString(strings.Replace(p.url.Path, "_system", tenant.Name, 1), "/ID")
			if !kinds[kind] && strings.HasPrefix(p.header.Get("Content-Type"), "text/html") && (links[kind] == "" || weight(path) > weight(links[kind])) {
				links[kind] = p.url.RequestURI()
			}
		}
		require.GreaterOrEqual(t, len(links), 5)
		for kind, link := range links {
			kinds[kind] = true
			examine(link)
		}
	}
	examine("/ui/sign-in")
	b.evaluate("document.querySelector('label').remove()")
	require.Contains(t, run(b, chromedp.Evaluate[string](seriousFaults, chromedp.EvalAwaitPromise)), "light: label:", "a fault would be found")
	examine("/ui/portal?token=hlp_gone")
	examineAll(newToken(tenant, "manage").Str("token"))
	examine("/ui/find?q=" + long[:20])
	examineAll(adminKey(server))
	examine("/ui/tenants/unknown")

	require.Equal(t, http.StatusOK, b.open("/ui/tenants"))
	run(b, chromedp.KeyEvent(kb.Tab))
	run(b, chromedp.KeyEvent(kb.Enter))
	run(b, chromedp.KeyEvent(kb.Tab))
	assert.Equal(t, "true", b.evaluate("document.activeElement.matches('main :focus-visible')"), "the first link skips to the content")
}

func TestInABrowserTheAPIReferenceIsAccessibleAndFitsAPhone(t *testing.T) {
	axe := readAxe(t)
	_, _, b := setUpBrowser(t)
	b.open("/docs")
	assert.Equal(t, "sticky", b.evaluate("getComputedStyle(document.querySelector('nav')).position"), "its policy admits its style")
	run(b, chromedp.EmulateViewport(360, 740))
	assert.Equal(t, "0", b.evaluate(overflow))
	// It repeats the same few parts, so axe-core gets only its start and its end.
	b.evaluate("document.querySelectorAll('main > :nth-child(n + 4):nth-last-child(n + 2), nav li:nth-child(n + 3)').forEach((part) => part.remove())")
	run(b, chromedp.Evaluate[bool](axe+";true"))
	assert.Empty(t, run(b, chromedp.Evaluate[string](seriousFaults, chromedp.EvalAwaitPromise)))
}
