package dashboard_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

// linkTo returns the last link of the page that has the text in its address, or "".
func (p *page) linkTo(text string) (found string) {
	for _, link := range p.elements("a") {
		if address := attribute(link, "href"); strings.Contains(address, text) {
			found = address
		}
	}
	return found
}

func TestABarLeadsToItsSlowestDeliveriesAndOnlyTheAdminToTheirTraces(t *testing.T) {
	t.Parallel()
	const trace = "4bf92f3577b34da6a3ce929d0e0e4736"
	server := blackbox.Start(t, blackbox.Env{"HOOKLINE_TRACE_URL": "https://traces.example.com/trace/{trace_id}?from=hookline"})
	tenant := server.Tenant(t)
	endpoint := tenant.Endpoint(blackbox.NewReceiver(t, broken, blackbox.Status(http.StatusOK)), J{"retry": J{"schedule": []string{"1s"}}})
	message := tenant.WithHeader("Traceparent", "00-"+trace+"-00f067aa0ba902b7-01").
		Post("/messages", J{"type": "order.paid", "data": J{}}).Expect(http.StatusAccepted).Str("id")
	endpoint.WaitDeliveries("succeeded")

	admin, customer := signedIn(t, server, adminKey(server)), signedIn(t, server, newToken(tenant, "read").Str("token"))
	since := "?since=" + time.Now().UTC().Add(-10*time.Minute).Format("2006-01-02T15:04")
	for _, start := range []struct {
		*visitor
		page, trace string
	}{
		{admin, "/ui?range=7d", "https://traces.example.com/trace/" + trace + "?from=hookline"},
		{customer, tenantPage(tenant) + since, ""},
		{customer, endpointPage(tenant, endpoint), ""},
	} {
		charts := start.get(start.page).expect(http.StatusOK)
		assert.Equal(t, start.visitor == admin, strings.Contains(charts.text(), "Dashed: Version"))
		bar := charts.linkTo("&until=")
		require.Contains(t, bar, "/slowest?")
		slowest := start.get(bar).expect(http.StatusOK)
		assert.Contains(t, slowest.textAt("slowest"), "Mostly held by a retry")
		shown := start.get(slowest.linkTo(message)).expect(http.StatusOK)
		assert.Contains(t, shown.textAt("journeys"), "Mostly held by a retry")
		assert.Equal(t, []string{start.trace, start.trace}, []string{slowest.linkTo("traces.example"), shown.linkTo("traces.example")})
	}
	assert.Contains(t, admin.get("/ui/groups?by=tenant&sort=latency").textAt("groups"), tenant.Name+" 1 1 1 ")
	assert.Contains(t, customer.get(tenantPage(tenant)+"/groups").textAt("groups"), "order.paid 1 1 1 ")
	customer.get("/ui/slowest").expect(http.StatusForbidden)
	assert.Contains(t, customer.get(tenantPage(tenant)+"?since=2999-01-01T00:00").expect(http.StatusOK).text(), "Choose a time within")
}
