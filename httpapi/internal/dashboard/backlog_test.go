package dashboard_test

import (
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

// With this poll, an endpoint is behind after a wait of 1.2 seconds.
func TestAnEndpointThatFallsBehindIsAnnouncedOnceAndMendedWithAClick(t *testing.T) {
	t.Parallel()
	const burst, answerAfter = 400, 200 * time.Millisecond
	server := blackbox.Start(t, blackbox.Env{"HOOKLINE_POLL_INTERVAL": "20ms"})
	receiver := blackbox.NewReceiver(t, blackbox.StatusBy(func(*blackbox.Request) int {
		time.Sleep(answerAfter)
		return http.StatusOK
	}))
	tenant, system := server.Tenant(t), server.TenantNamed(t, "_system")
	endpoint, own := tenant.Endpoint(receiver), system.Endpoint(receiver, J{"event_types": []string{"order.paid"}})
	notices := func(kind string) []gjson.Result { return system.List("/messages?type=" + kind) }
	system.PublishAll(blackbox.Numbered("order.paid", burst)...)
	tenant.PublishAll(blackbox.Numbered("order.paid", burst)...)

	blackbox.Wait(t, "the notice", func() bool { return len(notices("endpoint.behind")) > 0 })
	notice := notices("endpoint.behind")[0].Get("data")
	assert.Equal(t, endpoint.ID, notice.Get("endpoint_id").String())
	assert.Positive(t, notice.Get("pending").Int())
	blackbox.Wait(t, "both to be behind", func() bool { return len(server.Admin(t).List("/v1/endpoints?health=behind")) == 2 })

	server.Stop()
	server.Restart()
	var health gjson.Result
	blackbox.Wait(t, "the receiver's pace to show", func() bool {
		health = endpoint.Read().Get("health")
		return health.Get("limited_by").String() == "max_in_flight" && math.Abs(health.Get("drain_rate").Float()*answerAfter.Seconds()-1) < 0.2
	})
	rate := health.Get("drain_rate").Float()
	assert.InEpsilon(t, health.Get("pending").Float()/rate, time.Until(health.Get("caught_up_at").Time()).Seconds(), 0.3)
	assert.Regexp(t, `hookline_endpoints_behind(\{.*\})? 2\n`, string(server.Admin(t).Get("/metrics").Body))
	assert.Regexp(t, `warning +backlogs +2 endpoints are behind(?s:.*)`+endpoint.ID+`: \d+ pending, leaving at [\d.]{1,4}/s`, server.Command("doctor").Run(t).Stdout())
	assert.Regexp(t, endpoint.ID+` .*active \(behind\)`, server.Command("endpoints", "--health=behind", "--sort=backlog", "-t", tenant.Name).Run(t).Stdout())
	assert.Regexp(t, endpoint.ID+` .*order.paid +succeeded +1 +200`, server.Command("deliveries", "--status=succeeded", "-n1", "-t", tenant.Name).Run(t).Stdout())
	assert.Contains(t, server.Command("messages", "-t_system", "--ordering-key", endpoint.ID).Run(t).Stdout(), "endpoint.behind")
	verify := server.Command("rebuild", "--verify").Run(t)
	assert.Zero(t, verify.ExitCode(), verify.Output())
	assert.Regexp(t, `behind +2 `, verify.Stdout())

	v, base := signedIn(t, server, adminKey(server)), endpointPage(tenant, endpoint)
	assert.Contains(t, v.get("/ui/deliveries?status=pending&type=order.*").textAt("deliveries"), tenant.Name+" / 127.0.0.1:")
	assert.Contains(t, v.get("/ui/endpoints?health=behind&sort=backlog_age").text(), tenant.Name)
	var overview *page
	blackbox.Wait(t, "the remedy", func() bool {
		overview = v.get(tenantPage(tenant))
		return strings.Contains(overview.text(), "requests at once")
	})
	assert.Regexp(t, `Needs attention.*Behind.*will have caught up in \d+ \w+\..*Allow (16|32|64) requests at once`, overview.text())
	v.post(base+"/max-in-flight", overview.form(base+"/max-in-flight")).expect(http.StatusOK)
	require.Greater(t, endpoint.Read().Int("max_in_flight"), 1)

	own.Delete("").Expect(http.StatusNoContent)
	blackbox.Wait(t, "it to catch up", func() bool { return len(notices("endpoint.caught_up")) > 0 })
	endpoint.WaitField("health.pending", "0")
	assert.Len(t, notices("endpoint.behind"), 1)
	assert.Len(t, notices("endpoint.caught_up"), 1)
	assert.Empty(t, server.Admin(t).List("/v1/endpoints?health=unhealthy"))
	assert.Regexp(t, `behind +0 `, server.Command("rebuild", "--verify").Run(t).Stdout())
}
