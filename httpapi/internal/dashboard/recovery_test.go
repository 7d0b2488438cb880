package dashboard_test

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

var healthy = blackbox.Status(http.StatusOK)

func TestALossNeedsAttentionBeforeWhatWasSwitchedOffUntilItIsReplayed(t *testing.T) {
	server, tenant := setUp(t)
	receiver := blackbox.NewReceiver(t, broken, broken, healthy)
	endpoint := tenant.Endpoint(receiver, noRetries, J{"name": "Shop"})
	tenant.PublishAll(blackbox.Numbered("a", 3)...)
	endpoint.WaitDeliveries("failed", "failed", "succeeded")
	off := tenant.Endpoints(8, func(int) J { return receiver.Fields(J{"status": "disabled"}) })
	v, base := signedIn(t, server, adminKey(server)), endpointPage(tenant, endpoint)

	overview := v.get(tenantPage(tenant))
	assert.Contains(t, overview.text(), "Pending Shop Losing messages 2 messages failed for good in the last 24 hours.")
	assert.Equal(t, 8, strings.Count(v.get(overview.linkTo("health=unhealthy")).text(), "Disabled All types"))

	preview := v.get(v.get(base).linkTo("select=failed"))
	receiver.Script(broken, healthy)
	tenant.Publish("late", "1")
	endpoint.WaitDeliveries("failed", "failed", "succeeded", "failed")
	replay := v.post(base+"/replays", preview.form(base+"/replays")).url.Path
	endpoint.WaitDeliveries("failed", "failed", "succeeded", "failed", "succeeded", "succeeded")
	assert.Equal(t, 2, strings.Count(v.get(base+"/history").text(), "Attempt 1 of a replay succeeded"))
	replayed := base + "/deliveries/" + endpoint.Deliveries()[4].ID + "/request"
	assert.Contains(t, v.get(replayed).textAt("headers"), "hookline-replay: rpl_")
	assert.NotContains(t, signedIn(t, server, newToken(tenant, "read").Str("token")).get(replayed).expect(http.StatusOK).text(), "hookline")
	cancelled := v.post(replay+"/cancel", nil)
	assert.Contains(t, cancelled.text(), "The replay had finished, so nothing was stopped. 2 messages were sent.")
	assert.NotRegexp(t, `Cancelled|%`, cancelled.textAt("replay"))
	for _, list := range []string{base, tenantPage(tenant)} {
		failed := v.get(list + "/deliveries?status=failed").textAt("deliveries")
		assert.Contains(t, failed, "late")
		assert.Equal(t, 1, strings.Count(failed, "msg_"))
	}

	stale := v.get(base + "/deliveries?status=failed").form(base + "/retry")
	v.post(base+"/retry", stale).expect(http.StatusOK)
	endpoint.WaitDeliveries("failed", "failed", "succeeded", "failed", "succeeded", "succeeded", "succeeded")
	asked := v.post(base+"/retry", stale)
	assert.Contains(t, asked.text(), "This message has arrived already.")
	assert.Len(t, endpoint.Deliveries(), 7)
	v.post(base+"/retry", asked.form(base+"/retry")).expect(http.StatusOK)
	receiver.WaitRequests(8)

	for _, each := range off {
		each.Delete("").Expect(http.StatusNoContent)
	}
	assert.Contains(t, v.get(tenantPage(tenant)).text(), "No endpoint needs attention")
	tenant.Delete("/messages/" + stale.Get("message") + "/payload").Expect(http.StatusNoContent)
	assert.Contains(t, v.post(base+"/retry", asked.form(base+"/retry")).expect(http.StatusOK).text(), "Nothing was queued: this message was erased")
}

func TestAfterAnOutageEachPlaceThatHasNothingOffersToSendNow(t *testing.T) {
	server, tenant := setUp(t)
	receiver := blackbox.NewReceiver(t, broken)
	endpoint := tenant.Endpoint(receiver, J{"retry": J{"schedule": []string{"10h"}}, "breaker": J{"failures": 2, "cooldown": "5m"}})
	ids := tenant.PublishAll(blackbox.Numbered("a", 3)...)
	endpoint.WaitDeliveries("retry", "retry", "breaker")
	v, base := signedIn(t, server, newToken(tenant, "manage").Str("token")), endpointPage(tenant, endpoint)

	retried := v.post(base+"/retry", url.Values{"message": {ids[0]}})
	assert.Regexp(t, `has to wait\. The breaker is open after repeated failures\. That lasts until \w+ \d+, [\d:]+ UTC\.`, retried.text())
	assert.Contains(t, retried.source, "callout warning notice")

	for _, scope := range []string{base, tenantPage(tenant)} {
		for _, empty := range []string{"/deliveries?status=failed", "/replays?select=failed", "/replays?select=missed"} {
			assert.Regexp(t, `3 deliveries are pending at \S+ Send now`, v.get(scope+empty).textAt("outage"), scope+empty)
		}
	}
	assert.NotContains(t, signedIn(t, server, newToken(tenant, "read").Str("token")).get(base+"/deliveries?status=failed").text(), "Send now")
	receiver.Script(healthy)
	v.post(base+"/send-now", v.get(tenantPage(tenant)).form(base+"/send-now")).expect(http.StatusOK)
	receiver.WaitAccepted(ids...)
}

func TestWhatArrivedAfterItsEndpointWasDeletedSaysSoAndKeepsItsBytes(t *testing.T) {
	server, tenant := setUp(t)
	held, release := blackbox.Hold(healthy)
	receiver := blackbox.NewReceiver(t, held)
	endpoint := tenant.Endpoint(receiver, J{"timeout": "30s"})
	ids := tenant.PublishAll(blackbox.Numbered("a", 2)...)
	sent := receiver.WaitRequests(1)[0]
	endpoint.Delete("").Expect(http.StatusNoContent)
	endpoint.WaitDeliveries("cancelled", "cancelled")
	release()
	blackbox.Wait(t, "the answer", func() bool { return len(endpoint.Deliveries()[0].Attempts) == 1 })
	v := signedIn(t, server, adminKey(server))

	assert.Regexp(t, ids[1]+` Cancelled .*`+ids[0]+` Arrived`, v.get(endpointPage(tenant, endpoint)+"/deliveries").textAt("deliveries"))
	request := v.get(v.get(tenantPage(tenant) + "/messages/" + ids[0]).linkTo("/request"))
	assert.Contains(t, request.textAt("headers"), "webhook-signature: "+sent.Header.Get("Webhook-Signature"))
	assert.Equal(t, string(sent.Body), v.get(request.linkTo("/body")).source)
	assert.Equal(t, string(sent.Body), server.Command("deliveries", "request", "-t", tenant.Name, endpoint.ID, endpoint.Deliveries()[0].ID).Run(t).Stdout())
}

func TestAResendAsksFirstAndTheNextAttemptIsInTheViewersZone(t *testing.T) {
	server, tenant, b := setUpBrowser(t)
	receiver := blackbox.NewReceiver(t, healthy, broken, healthy)
	endpoint := tenant.Endpoint(receiver, J{"retry": J{"schedule": []string{"2h35m"}}})
	tenant.PublishAll(blackbox.Numbered("a", 2)...)
	due := endpoint.WaitDeliveries("succeeded", "retry")[1].NextAttemptAt
	_, err := chromedp.Call(b.tab, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Asia/Kathmandu"})
	require.NoError(t, err)
	b.signIn(adminKey(server))
	b.open(endpointPage(tenant, endpoint) + "/deliveries")

	assert.Regexp(t, regexp.QuoteMeta(due.UTC().Format("Jan 2, 15:04:05"))+` UTC.* in 2 h [345]\d min`, b.text("#deliveries"))
	local := due.In(time.FixedZone("", (5*60+45)*60))
	assert.Regexp(t, local.Format(`(3|15):04`), b.evaluate(`document.querySelector("local-time").shadowRoot.textContent`))

	b.click("#deliveries [commandfor][aria-haspopup]")
	b.waitText("dialog:modal", "This message has arrived already.")
	assert.Len(t, endpoint.Deliveries(), 2)
	b.follow("dialog:modal .primary")
	endpoint.WaitDeliveries("succeeded", "retry", "succeeded")
}
