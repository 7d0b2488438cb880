package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	collectorpb "go.opentelemetry.io/proto/otlp/collector/metrics/v1"
	"google.golang.org/protobuf/proto"

	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

// scrapeMetrics returns the value of each series, by its name and labels as they are written.
func scrapeMetrics(t *testing.T, server *blackbox.Server) map[string]float64 {
	t.Helper()
	// As Prometheus 3 asks, which would take names with dots.
	body := server.Admin(t).WithHeader("Accept", "text/plain;version=1.0.0;escaping=allow-utf-8,text/plain;version=0.0.4;escaping=allow-utf-8").
		Get("/metrics").Expect(http.StatusOK).Body
	series := map[string]float64{}
	for _, line := range regexp.MustCompile(`(?m)^(hookline_.*) (\S+)$`).FindAllStringSubmatch(string(body), -1) {
		value, err := strconv.ParseFloat(line[2], 64)
		require.NoError(t, err)
		series[line[1]] = value
	}
	return series
}

func waitMetrics(t *testing.T, server *blackbox.Server, want map[string]float64) {
	t.Helper()
	for name, value := range want {
		blackbox.WaitEqual(t, value, name, func() float64 {
			if got, present := scrapeMetrics(t, server)[name]; present {
				return got
			}
			return -1
		})
	}
}

func TestMetricsCountWhatHappened(t *testing.T) {
	server, tenant, receiver := setUpAlone(t, broken, ok)
	tenant.Endpoint(receiver, retries("10ms"))
	tenant.Endpoint(blackbox.NewReceiver(t, broken), retries(), noBreaker)
	tenant.Endpoint(blackbox.NewReceiver(t, broken), J{"breaker": J{"failures": 1, "cooldown": "1h"}})
	tenant.Endpoint(receiver, paused)
	message := blackbox.Message{Type: "order.paid", Data: "1", IdempotencyKey: "once"}
	tenant.PublishAll(message, message)
	tenant.PublishAll(message)
	message.Data = "2"
	tenant.Post("/messages", message.JSON()).Expect(http.StatusConflict)
	publishOne(server.Tenant(t))

	waitMetrics(t, server, map[string]float64{
		`hookline_messages_accepted_total`: 2, `hookline_messages_duplicate_total`: 2, `hookline_messages_unmatched_total`: 1,
		`hookline_messages_refused_total{reason="idempotency_conflict"}`: 1,
		`hookline_attempts_total{outcome="succeeded"}`:                   1,
		`hookline_attempts_total{outcome="retrying"}`:                    2,
		`hookline_attempts_total{outcome="failed"}`:                      1,
		`hookline_attempt_duration_seconds_count`:                        4, `hookline_delivery_latency_seconds_count`: 1,
		`hookline_backlog`: 2, `hookline_breakers_open`: 1, `hookline_router_lag_seconds`: 0,
		`hookline_leases_held`: 17, `hookline_leases_free`: 0, `hookline_database_up`: 1,
	})
	series := scrapeMetrics(t, server)
	assert.Positive(t, series[`hookline_backlog_age_seconds{status="active"}`])
	assert.Positive(t, series[`hookline_backlog_age_seconds{status="paused"}`])
	assert.Zero(t, series[`hookline_backlog_age_seconds{status="disabled"}`])
	for name := range series {
		assert.NotRegexp(t, "ep_|"+tenant.Name, name)
	}
	server.Admin(t).WithHeader("Authorization", "").Get("/metrics").Expect(http.StatusUnauthorized)
}

func TestAScrapeDoesNotWaitForASilentDatabase(t *testing.T) {
	t.Parallel()
	proxy := pgtest.NewProxy(t, pgtest.NewDatabase(t))
	server := blackbox.Start(t, Env{"HOOKLINE_DATABASE_URL": proxy.URL()})
	waitMetrics(t, server, map[string]float64{"hookline_database_up": 1})

	proxy.Stall()
	var series map[string]float64
	blackbox.Wait(t, "the database to show as away", func() bool {
		started := time.Now()
		series = scrapeMetrics(t, server)
		require.Less(t, time.Since(started), 8*time.Second, "a query is given up after ten seconds")
		return series["hookline_database_up"] == 0
	})
	assert.NotContains(t, series, "hookline_backlog", "an old value must not pass for the present one")
	assert.Contains(t, series, "hookline_messages_accepted_total")

	proxy.Resume()
	waitMetrics(t, server, map[string]float64{"hookline_database_up": 1, "hookline_backlog": 0})
}

func TestMetricsArriveOverOTLP(t *testing.T) {
	t.Parallel()
	var values sync.Map
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		var export collectorpb.ExportMetricsServiceRequest
		assert.NoError(t, proto.Unmarshal(body, &export))
		for _, resource := range export.GetResourceMetrics() {
			for _, scope := range resource.GetScopeMetrics() {
				for _, m := range scope.GetMetrics() {
					for _, point := range append(m.GetSum().GetDataPoints(), m.GetGauge().GetDataPoints()...) {
						values.Store(m.GetName(), point.GetAsDouble()+float64(point.GetAsInt()))
					}
				}
			}
		}
	}))
	t.Cleanup(collector.Close)
	server := blackbox.Start(t, Env{"OTEL_EXPORTER_OTLP_METRICS_ENDPOINT": collector.URL + "/v1/metrics", "OTEL_METRIC_EXPORT_INTERVAL": "100"})
	tenant := server.Tenant(t)
	tenant.Endpoint(blackbox.NewReceiver(t, ok), paused)
	publishMany(tenant, 3)

	for _, name := range []string{"hookline.messages.accepted", "hookline.backlog"} {
		blackbox.WaitEqual[any](t, 3.0, name, func() any { value, _ := values.Load(name); return value })
	}
}
