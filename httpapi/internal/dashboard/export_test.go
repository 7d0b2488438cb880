package dashboard_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestAReaderDownloadsWhatWasSentInThePeriodShown(t *testing.T) {
	server, tenant := setUp(t)
	endpoint := tenant.Endpoint(blackbox.NewReceiver(t, blackbox.Text(http.StatusOK, "=thanks")))
	id := tenant.Publish("order.paid", `{}`)
	endpoint.WaitDeliveries("succeeded")
	v, link := signedIn(t, server, newToken(tenant, "read").Str("token")), endpointPage(tenant, endpoint)
	download := func(filter, format string) *page {
		form := url.Values{"format": {format}}
		for _, input := range v.get(link + "/deliveries?" + filter).elements("input") {
			if attribute(input.Parent, "action") == link+"/export" {
				form.Set(attribute(input, "name"), attribute(input, "value"))
			}
		}
		return v.get(link + "/export?" + form.Encode())
	}

	assert.Regexp(t, id+`,order\.paid,.*,'=thanks,`, download("since=2020-01-01T00:00", "csv").expect(http.StatusOK).source)
	empty := download("until=2020-01-01T00:00", "jsonl").expect(http.StatusOK)
	assert.Empty(t, empty.source)
	assert.Equal(t, `attachment; filename="`+endpoint.ID+`.jsonl"`, empty.header.Get("Content-Disposition"))
	assert.Contains(t, download("", "xlsx").expect(http.StatusUnprocessableEntity).header.Get("Content-Type"), "text/html")
}
