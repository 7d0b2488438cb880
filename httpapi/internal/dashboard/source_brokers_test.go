package dashboard_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/broker"
	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/brokertest"
)

// unfitTopic returns a broker whose topic "events" has one record, which is not JSON.
func unfitTopic(t *testing.T, text string, options ...brokertest.Options) brokertest.Server {
	t.Helper()
	kafka := brokertest.Kafka(t, options...)
	kafka.CreateTopic("events", 1)
	kafka.Publish("events", broker.Record{Key: []byte("\xff"), Headers: []broker.Header{{Name: text, Value: text}}, Body: []byte(text)})
	return kafka
}

func awaitParked(t *testing.T, tenant blackbox.Tenant) {
	t.Helper()
	blackbox.WaitEqual(t, 1, "the record to be parked", func() int { return tenant.Get("/sources").Int("data.0.consumption.parked") })
}

func TestStaffManageABrokerSourceAndItsParkedRecords(t *testing.T) {
	server, tenant := setUp(t)
	kafka := unfitTopic(t, markup, brokertest.Options{TLS: true, Credentials: broker.Credentials{Username: "ops", Password: "the-password"}})
	tls := kafka.Settings("", "").TLS
	v, create := signedIn(t, server, adminKey(server)), tenantPage(tenant)+"/sources/new/broker"
	form := v.get(create).form(create)
	for name, value := range map[string]string{
		"broker.url": kafka.URL(), "broker.topic": "events", "type": "shop", "broker.username": "ops", "broker.password": "the-password",
		"broker.tls.ca": "no PEM", "broker.tls.certificate": tls.Certificate, "broker.tls.key": tls.Key,
	} {
		form.Set(name, value)
	}
	assert.Contains(t, v.post(create, form).expect(http.StatusUnprocessableEntity).textAt("about-broker.tls.ca"), "in PEM")
	form.Set("broker.tls.ca", tls.CA)
	page := v.post(create, form).expect(http.StatusOK).url.Path
	awaitParked(t, tenant)

	shown := v.get(page)
	assert.NotRegexp(t, "the-password|PRIVATE KEY", shown.source)
	assert.Contains(t, v.get(v.get(shown.linkTo("/parked")).linkTo("/parked/")).textAt("payload"), markup)
	assert.Contains(t, v.post(page+"/parked/discard", url.Values{"all": {"1"}}).text(), "1 record was discarded.")

	form = shown.form(page)
	form.Set("broker.paused", "yes")
	assert.Contains(t, v.post(page, form).expect(http.StatusOK).text(), "Paused")
	assert.Equal(t, api.Mask, tenant.Get("/sources").Str("data.0.broker.tls.key"))
	form = v.get(page).form(page)
	form.Set("broker.url", kafka.URL()+"/")
	assert.Contains(t, v.post(page, form).expect(http.StatusUnprocessableEntity).textAt("about-broker.username"), "do not follow")
	form.Set("forget", "yes")
	form.Set("broker.tls.certificate", "")
	v.post(page, form).expect(http.StatusOK)
	assert.NotContains(t, string(tenant.Get("/sources").Body), api.Mask)
}
