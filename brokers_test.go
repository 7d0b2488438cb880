package hookline_test

import (
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline"
	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/broker"
	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

type j = blackbox.J

func newBrokerConfig(t *testing.T) (hookline.Config, *fakeBroker) {
	t.Helper()
	config, topic := newConfig(t), &fakeBroker{}
	config.Brokers = []broker.Driver{topic}
	return config, topic
}

// consume creates a source of acme, and returns its path below the tenant.
func (e *embedded) consume(fields j) string {
	all := j{"broker": j{"url": "fake://one", "topic": "events"}}
	maps.Copy(all, fields)
	return "/sources/" + e.tenant.Post("/sources", all).Expect(http.StatusCreated).Str("id")
}

func (e *embedded) waitConsumption(t *testing.T, source, field, want string) {
	t.Helper()
	blackbox.WaitEqual(t, want, "the source's "+field, func() string { return e.tenant.Get(source).Str("consumption." + field) })
}

// logged returns the data of a tenant's messages, in the order of the log.
func logged(t *testing.T, config hookline.Config, tenant string) string {
	t.Helper()
	return query(t, config, `SELECT coalesce(string_agg(convert_from(p.data, 'UTF8'), ' ' ORDER BY e.position), '')
		FROM hookline.events e JOIN hookline.payloads p ON p.message_id = e.id WHERE kind = 'message.published' AND tenant = '`+tenant+`'`)
}

func counting(count int) string {
	numbers := make([]string, count)
	for n := range numbers {
		numbers[n] = strconv.Itoa(n)
	}
	return strings.Join(numbers, " ")
}

func TestARecordBecomesOneMessage(t *testing.T) {
	t.Parallel()
	config, topic := newBrokerConfig(t)
	e, receiver := embed(t, config), blackbox.NewReceiver(t)
	e.tenant.Endpoint(receiver, j{"ordering": "strict"})
	const (
		awkward = `{"id":"a",  "z":12345678901234567890,"z":"<\u0000>"}`
		traceID = "4bf92f3577b34da6a3ce929d0e0e4736"
	)
	topic.add(awkward, "Type=orders/create", "key=order 7", ":key=forged", "traceparent=00-"+traceID+"-00f067aa0ba902b7-01")
	topic.add(`{"id":"a","but":"changed"}`, "type=other")
	topic.add(`1`, "type=plain", "key=\x00\xff", "traceparent=junk\x00")
	topic.add(`1`, "type=plain")
	source := e.consume(j{"type_header": "type", "id_pointer": "/id", "ordering_key_header": ":key"})
	topic.waitAcked(t)
	topic.add(`{"id":"a","but":"later"}`, "type=other")
	topic.add(`2`, "type=plain")
	topic.waitAcked(t)
	require.Equal(t, awkward+" 1 1 2", logged(t, config, "acme")) //nolint:testifylint // the bytes matter
	assert.Contains(t, string(receiver.WaitRequests(4)[0].Body), awkward)

	messages := e.tenant.List("/messages?order=asc")
	assert.Equal(t, []string{"orders/create", "order 7", traceID},
		[]string{messages[0].Get("type").Str, messages[0].Get("ordering_key").Str, messages[0].Get("trace_id").Str})
	assert.Len(t, messages[1].Get("ordering_key").Str, 64, "the hash of a binary key")
	e.waitConsumption(t, source, "state", "consuming")
	assert.NotEmpty(t, e.tenant.Get(source).Str("last_accepted_at"))
	e.admin.Post("/in/"+strings.TrimPrefix(source, "/sources/"), `{}`).Expect(http.StatusNotFound)

	require.NoError(t, e.Close(t.Context()))
	requireNothingLeft(t, config)
}

func TestAnUnfitRecordIsParkedOnceAndTheRestGoOn(t *testing.T) {
	t.Parallel()
	config, topic := newBrokerConfig(t)
	config.MaxPayload, config.ExplicitTenants = 100, true
	e := embed(t, config)
	for _, tenant := range []string{"acme", "gone"} {
		e.admin.Do(http.MethodPut, "/v1/tenants/"+tenant, j{}).Expect(http.StatusCreated)
	}
	large := `"` + strings.Repeat("x", 100) + `"`
	topic.add("\xff\x00", "tenant=gone", "type=a", "bin=\xfe")
	topic.add(large, "tenant=acme", "type=a")
	topic.add(`0`, "tenant=_system", "type=a")
	topic.add(`1`, "type=a", "customer=acme")
	topic.add(`2`, "tenant=a\x00b", "type=a")
	topic.add(`3`, "tenant=acme", "type=not a type")
	topic.add(`4`, "tenant=later", "type=a", "customer=later")
	topic.add(``, "tenant=acme", "type=a")
	topic.add(`5`, "tenant=acme", "type=a", "customer=acme")
	source := e.consume(j{"type_header": "type", "tenant_header": "tenant"})
	topic.waitAcked(t)
	require.Equal(t, "5", logged(t, config, "acme"))
	parked := e.tenant.List(source + "/parked?order=asc")
	require.Len(t, parked, 8)
	for i, reason := range []string{"UTF-8", "HOOKLINE_MAX_PAYLOAD", "_system", "nothing at tenant", "visible", "type:", "no such tenant", "one JSON value"} {
		assert.Contains(t, parked[i].Get("reason").Str, reason)
	}
	first := e.tenant.Get(source + "/parked/" + parked[0].Get("number").Raw)
	assert.Equal(t, base64.StdEncoding.EncodeToString([]byte("\xff\x00")), first.Str("body_base64"))
	assert.Equal(t, "/g==", first.Str(`headers.#(name=="bin").value_base64`))
	assert.Equal(t, large, e.tenant.Get(source+"/parked/"+parked[1].Get("number").Raw).Str("body"))
	assert.Contains(t, string(e.admin.Get("/metrics").Body), `source="`+strings.TrimPrefix(source, "/sources/")+`"} 8`)

	topic.with(func() { topic.acked = 0 })
	e.tenant.Patch(source, j{"name": "all again"}).Expect(http.StatusOK)
	topic.waitAcked(t)
	require.Equal(t, parked, e.tenant.List(source+"/parked?order=asc"))

	e.admin.Delete("/v1/tenants/gone").Expect(http.StatusNoContent)
	e.waitConsumption(t, source, "parked", "7")
	e.tenant.Post(source+"/parked/discard", j{"numbers": []int64{parked[1].Get("number").Int(), 999}}).Expect(http.StatusUnprocessableEntity)
	assert.Equal(t, 3, e.tenant.Post(source+"/parked/discard", j{"tenant": "acme"}).Int("rows"))

	// A retry goes by the present settings, under which a record may be another tenant's.
	topic.with(func() { topic.away = true })
	e.admin.Do(http.MethodPut, "/v1/tenants/later", j{}).Expect(http.StatusCreated)
	e.tenant.Patch(source, j{"tenant_header": "customer"}).Expect(http.StatusOK)
	assert.Equal(t, 4, e.tenant.Post(source+"/parked/retry", j{"all": true}).Int("rows"))
	e.waitConsumption(t, source, "waiting", "0")
	e.waitConsumption(t, source, "parked", "2")
	assert.Equal(t, []string{"5 1", "4"}, []string{logged(t, config, "acme"), logged(t, config, "later")})

	e.tenant.Delete(source).Expect(http.StatusNoContent)
	topic.waitSubscribers(t, 0)
	assert.Equal(t, "0", query(t, config, `SELECT count(*)::text FROM hookline.held_records`))
}

// A consumer learns of a change at its next poll, and may meet the retried record before that.
func TestARetryJustAfterAChangeGoesByTheNewSettings(t *testing.T) {
	t.Parallel()
	config, topic := newBrokerConfig(t)
	config.PollInterval = time.Second
	e := embed(t, config)
	e.admin.Do(http.MethodPut, "/v1/tenants/slow", j{"limits": j{"publish_rate": 0.01}}).Expect(http.StatusCreated)
	for range 3 { // while these wait, it looks ten times a second
		topic.add(`0`, "tenant=slow", "customer=slow")
	}
	topic.add(`1`, "customer=late")
	source := e.consume(j{"type": "a", "tenant_header": "tenant"})
	topic.waitAcked(t)
	e.tenant.Patch(source, j{"tenant_header": "customer"}).Expect(http.StatusOK)
	require.Equal(t, 1, e.tenant.Post(source+"/parked/retry", j{"all": true}).Int("rows"))
	blackbox.Wait(t, "the record to be judged", func() bool {
		return logged(t, config, "late") != "" || e.tenant.Get(source).Int("consumption.parked") > 0
	})
	require.Equal(t, "1", logged(t, config, "late"))
}

func TestARecordThatNamesAnExternalIDIsParked(t *testing.T) {
	t.Parallel()
	config, topic := newBrokerConfig(t)
	e := embed(t, config)
	e.admin.Do(http.MethodPut, "/v1/tenants/moved", j{"external_id": "customer-7"}).Expect(http.StatusCreated)
	topic.add(`1`, "tenant=customer-7")
	topic.add(`2`, "tenant=moved")
	source := e.consume(j{"type": "a", "tenant_header": "tenant"})
	topic.waitAcked(t)
	assert.Equal(t, []string{"", "2"}, []string{logged(t, config, "customer-7"), logged(t, config, "moved")})
	assert.Contains(t, e.tenant.Get(source+"/parked").Str("data.0.reason"), "external_id")
}

func TestATenantAtItsLimitKeepsItsOrderAndHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	config, topic := newBrokerConfig(t)
	e := embed(t, config)
	e.admin.Do(http.MethodPut, "/v1/tenants/slow", j{"limits": j{"publish_rate": 0.01}}).Expect(http.StatusCreated)
	add := func(from, to int) {
		for n := from; n < to; n++ {
			topic.add(strconv.Itoa(n), "tenant=slow")
			topic.add(strconv.Itoa(n), "tenant=quick")
		}
	}
	add(0, 200)
	source := e.consume(j{"type": "a", "tenant_header": "tenant"})
	topic.waitAcked(t)
	require.Equal(t, counting(200), logged(t, config, "quick"))
	done := len(strings.Fields(logged(t, config, "slow")))
	require.Less(t, done, 3)

	// The next node finds what waits, and is handed all of it again.
	require.NoError(t, e.Close(t.Context()))
	e = embed(t, config)
	e.admin.Do(http.MethodPut, "/v1/tenants/slow", j{"limits": j{"publish_rate": 1000}}).Expect(http.StatusOK)
	add(200, 400)
	topic.waitAcked(t)
	e.waitConsumption(t, source, "waiting", "0")
	require.Equal(t, counting(400), logged(t, config, "slow"))
	require.Equal(t, counting(400), logged(t, config, "quick"))
}

// fill gives each source 100,001 records of a tenant, which is past any whole number of steps.
func fill(t *testing.T, config hookline.Config, tenant, reason string) {
	t.Helper()
	query(t, config, `WITH filled AS (
		INSERT INTO hookline.held_records (source, place, tenant, type, reason, headers, body)
		SELECT id, '`+tenant+`' || n, '`+tenant+`', 'a', nullif('`+reason+`', ''), '[]', '{"for":"`+tenant+`"}'
		FROM hookline.sources, generate_series(0, 100000) n) SELECT ''`)
}

func TestNoNumberOfHeldRecordsStopsASharedTopic(t *testing.T) {
	t.Parallel()
	config, topic := newBrokerConfig(t)
	e := embed(t, config)
	e.admin.Do(http.MethodPut, "/v1/tenants/slow", j{"limits": j{"publish_rate": 0.01}}).Expect(http.StatusCreated)
	source := e.consume(j{"type": "a", "tenant_pointer": "/for"})
	fill(t, config, "slow", "")
	fill(t, config, "gone", "unfit")
	for _, body := range []string{`{"for":"slow"}`, `unfit`, `{"for":"quick"}`} {
		topic.add(body)
		topic.waitAcked(t)
	}
	require.JSONEq(t, `{"for":"quick"}`, logged(t, config, "quick"))
	consumption := e.tenant.Get(source)
	assert.Equal(t, 100_002, consumption.Int("consumption.parked"))
	assert.InDelta(t, 100_001, consumption.Int("consumption.waiting"), 1)
	assert.Equal(t, 100_001, e.tenant.Post(source+"/parked/discard", j{"tenant": "gone"}).Int("rows"))
}

func TestAnyNumberOfHeldRecordsGoesWithItsOwner(t *testing.T) {
	t.Parallel()
	config, _ := newBrokerConfig(t)
	e := embed(t, config)
	paused := j{"type": "a", "tenant_pointer": "/for", "broker": j{"url": "fake://one", "topic": "events", "paused": true}}
	left := func() string {
		return query(t, config, `SELECT coalesce(string_agg(tenant || ' ' || count, ','), '') FROM (SELECT tenant, count(*) FROM hookline.held_records GROUP BY 1) counts`)
	}
	source := e.consume(paused)
	fill(t, config, "gone", "")
	fill(t, config, "kept", "unfit")
	e.admin.Delete("/v1/tenants/gone").Expect(http.StatusNoContent)
	require.Equal(t, "kept 100001", left())
	e.tenant.Delete(source).Expect(http.StatusNoContent)
	require.Empty(t, left())
}

func TestTheRecordsOfASourcesOnlyTenantWaitInTheBroker(t *testing.T) {
	t.Parallel()
	config, topic := newBrokerConfig(t)
	e := embed(t, config)
	source := e.consume(j{"type": "a"})
	e.admin.Do(http.MethodPut, "/v1/tenants/acme", j{"limits": j{"publish_rate": 0.01}}).Expect(http.StatusOK)
	blackbox.Wait(t, "the limit to hold", func() bool {
		return e.tenant.Post("/messages", `{"type":"a","data":null}`).Status == http.StatusTooManyRequests
	})
	topic.add(`1`)
	topic.add(`unfit`)
	e.waitConsumption(t, source, "parked", "1")
	assert.Equal(t, []int{2, 0}, []int{topic.unacked(), e.tenant.Get(source).Int("consumption.waiting")})
}

func TestOrderHoldsThroughALostReplyAndAHandover(t *testing.T) {
	t.Parallel()
	config, topic := newBrokerConfig(t)
	proxy, proxied := pgtest.NewProxy(t, config.DatabaseURL), config
	proxied.DatabaseURL = proxy.URL()
	first := embed(t, proxied)
	source := first.consume(j{"type": "a"})
	topic.waitSubscribers(t, 1)
	second := embed(t, config)
	swallowed := proxy.SwallowReply("hookline.append")
	for n := range 300 {
		topic.add(strconv.Itoa(n))
	}
	<-swallowed
	proxy.Cut()
	topic.waitAcked(t)
	topic.waitSubscribers(t, 1)

	require.NoError(t, first.Close(t.Context()))
	topic.add("300")
	topic.waitAcked(t)
	require.Equal(t, counting(301), logged(t, config, "acme"))
	second.waitConsumption(t, source, "state", "consuming")
}

func TestASourceShowsWhyItDoesNotConsume(t *testing.T) {
	t.Parallel()
	config, topic := newBrokerConfig(t)
	e := embed(t, config)
	source := e.consume(j{"type": "a"})
	up := func() string {
		_, rest, _ := strings.Cut(string(e.admin.Get("/metrics").Body), "\nhookline_broker_up{")
		line, _, _ := strings.Cut(rest, "\n")
		return line[strings.LastIndex(line, " ")+1:]
	}
	topic.with(func() { topic.away = true })
	e.waitConsumption(t, source, "problem", "connection refused")
	assert.Equal(t, "0", up())
	topic.with(func() { topic.away = false })
	e.waitConsumption(t, source, "state", "consuming")
	assert.Equal(t, "1", up())

	assert.Equal(t, "paused", e.tenant.Patch(source, j{"broker": j{"paused": true}}).Str("consumption.state"))
	topic.waitSubscribers(t, 0)
	e.tenant.Patch(source, j{"broker": j{"paused": false}}).Expect(http.StatusOK)
	topic.waitSubscribers(t, 1)

	require.NoError(t, e.Close(t.Context()))
	query(t, config, `UPDATE hookline.sources SET settings = jsonb_set(settings, '{broker,url}', '"kafka://one"') RETURNING ''`)
	e = embed(t, config)
	e.waitConsumption(t, source, "state", "failing")
	assert.Contains(t, e.tenant.Get(source).Str("consumption.problem"), "kafka.Driver{} in Config.Brokers")
	e.tenant.Patch(source, j{"broker": j{"paused": true}}).Expect(http.StatusOK)
}

func TestABrokersCredentialsStaySecretAndWithTheirURL(t *testing.T) {
	t.Parallel()
	config, topic := newBrokerConfig(t)
	e := embed(t, config)
	source := e.consume(j{"type": "a", "broker": j{
		"url": "fake://canary1:canary%402@one,fake://canary1:canary%402@two", "topic": "events", "start": "now", "tls": j{"key": "canary3"},
	}})
	topic.waitSubscribers(t, 1)
	var given broker.Settings
	topic.with(func() { given = topic.settings })
	assert.Equal(t, broker.Credentials{Username: "canary1", Password: "canary@2"}, given.Credentials)
	assert.Equal(t, []string{"fake://one,fake://two", "canary3"}, []string{given.URL, given.TLS.Key})
	assert.NotZero(t, given.Since)

	read := e.tenant.Get(source)
	assert.Equal(t, api.Mask, read.Str("broker.password"))
	assert.Equal(t, read.Str("updated_at"), e.tenant.Patch(source, string(read.Body)).Expect(http.StatusOK).Str("updated_at"), "sent back as it was read")
	for _, refused := range []struct {
		field string
		patch j
	}{
		{"broker.username", j{"broker": j{"url": "fake://other"}}},
		{"broker.username", j{"broker": j{"tls": nil}}},
		{"broker.tls.key", j{"broker": j{"url": "fake://a:b@other"}}},
		{"broker.url", j{"broker": j{"url": "fake://a:can@ary@other"}}},
		{"broker.tls", j{"broker": j{"tls": j{"certificate": "-----BEGIN PRIVATE KEY-----"}}}},
		{"broker", j{"broker": nil}},
		{"broker", j{"verify": j{"secret": "s"}}},
		{"type", j{"type": nil}},
		{"id_header", j{"id_header": ":id"}},
	} {
		assert.Equal(t, refused.field, e.tenant.Patch(source, refused.patch).Expect(http.StatusUnprocessableEntity).Str("field"), refused.patch)
	}
	for _, url := range []string{"fake://one/path", "nats://one", "one:9092", "canary4@one", ""} {
		reply := e.tenant.Post("/sources", j{"type": "a", "broker": j{"url": url, "topic": "t"}}).Expect(http.StatusUnprocessableEntity)
		assert.Equal(t, "broker.url", reply.Str("field"), url)
		assert.NotContains(t, string(reply.Body), "canary")
	}
	e.tenant.Post("/sources", j{"preset": "github", "tenant_header": "X-Tenant"}).Expect(http.StatusUnprocessableEntity)
	e.tenant.Patch(source, j{"broker": j{"url": "fake://canary5@other", "username": nil, "password": nil, "tls": nil}}).Expect(http.StatusOK)
	blackbox.WaitEqual(t, broker.Credentials{Token: "canary5"}, "the new credentials", func() (c broker.Credentials) {
		topic.with(func() { c = topic.settings.Credentials })
		return c
	})
	for _, table := range []string{"sources", "audit", "sealed"} {
		stored := query(t, config, fmt.Sprintf(`SELECT string_agg(r::text, '') FROM hookline.%s r`, table))
		assert.NotContains(t, stored, "canary")
		assert.NotContains(t, stored, fmt.Sprintf("%x", "canary"))
	}
	assert.NotContains(t, string(read.Body), "canary")
}
