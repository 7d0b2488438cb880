package deploy

import (
	"math"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/brokertest"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

var (
	// notSelector matches the parts of a query that hold words other than metrics: groupings, ranges, functions and operators.
	notSelector = regexp.MustCompile(`\b(by|without|on|ignoring) \([^)]*\)|\[[^\]]*\]|\w+\(|\b(sum|max|min|avg|count|and|or|unless)\b`)
	selector    = regexp.MustCompile(`\b[a-zA-Z_][\w:]*(\{[^}]*\})?`)
)

type prometheus struct {
	t   *testing.T
	api string
	// at, once set, is the time of all queries, so that a later scrape that times out empties none.
	at string
}

// startPrometheus uses the profile's own configuration, with this server's address and key, and less waiting.
func startPrometheus(t *testing.T, server *blackbox.Server) prometheus {
	t.Helper()
	program, err := exec.LookPath("prometheus")
	if err != nil {
		pgtest.SkipOutsideCI(t, "Prometheus is not installed")
	}
	dir, address := t.TempDir(), freeAddress(t)
	config := read(t, "prometheus/prometheus.yml")
	for shipped, local := range map[string]string{
		"hookline:8080":                     strings.TrimPrefix(server.URL(), "http://"),
		"/run/secrets/hookline_metrics_key": "key",
		"15s":                               "2s",
	} {
		require.Contains(t, config, shipped)
		config = strings.ReplaceAll(config, shipped, local)
	}
	for name, text := range map[string]string{
		"prometheus.yml": config, "alerts.yml": read(t, "prometheus/alerts.yml"), "key": server.Env["HOOKLINE_METRICS_KEY"],
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	var compose struct {
		Services map[string]struct{ Command []string }
	}
	require.NoError(t, yaml.Unmarshal([]byte(read(t, "../docker-compose.yml")), &compose))
	flags := []string{"--web.listen-address", address}
	for _, flag := range compose.Services["prometheus"].Command {
		flags = append(flags, strings.NewReplacer("=/etc/prometheus", "="+dir, "=/prometheus", "="+filepath.Join(dir, "data")).Replace(flag))
	}
	run(t, exec.Command(program, flags...), "http://"+address+"/-/ready")
	return prometheus{t: t, api: "http://" + address + "/api/v1/"}
}

// values fails the test if the query is refused.
func (p prometheus) values(query string) (values []float64) {
	p.t.Helper()
	reply := fetch(p.t, p.api+"query?time="+p.at+"&query="+url.QueryEscape(query))
	require.Equal(p.t, "success", reply.Get("status").String(), "%s: %s", query, reply.Get("error"))
	for _, value := range reply.Get("data.result.#.value.1").Array() {
		values = append(values, value.Float())
	}
	return values
}

// unknown returns the selectors of a query that match no series, through a wrong name or a wrong label.
func (p prometheus) unknown(query string) []string {
	p.t.Helper()
	selectors := selector.FindAllString(notSelector.ReplaceAllString(query, " "), -1)
	require.NotEmpty(p.t, selectors, query)
	return slices.DeleteFunc(selectors, func(s string) bool { return len(p.values(s)) > 0 })
}

// newOutbox returns the URL of an application's database, without which the outbox's metrics do not exist.
func newOutbox(t *testing.T) string {
	t.Helper()
	database := pgtest.NewDatabase(t)
	conn, err := pgx.Connect(t.Context(), database)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), blackbox.Command{Args: []string{"outbox", "sql"}}.Run(t).Stdout())
	require.NoError(t, err)
	return database
}

func TestEveryPanelAndAlertWorksOnWhatPrometheusScrapes(t *testing.T) {
	t.Parallel()
	collector := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(collector.Close)
	server := blackbox.Start(t, blackbox.Env{
		"HOOKLINE_OUTBOX_URL": newOutbox(t), "HOOKLINE_METRICS_KEY": blackbox.NewKey(), "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": collector.URL,
	})
	p := startPrometheus(t, server)
	tenant := server.Tenant(t)
	tenant.Endpoint(blackbox.NewReceiver(t, blackbox.Status(http.StatusOK)))
	tenant.Endpoint(blackbox.NewReceiver(t, blackbox.Status(http.StatusBadGateway)), blackbox.J{"breaker": blackbox.J{"failures": 1, "cooldown": "1h"}})
	kafka := brokertest.Kafka(t)
	kafka.CreateTopic("present", 1)
	for _, topic := range []string{"present", "missing"} {
		tenant.Post("/sources", blackbox.J{"type": "a", "broker": blackbox.J{"url": kafka.URL(), "topic": topic}}).Expect(http.StatusCreated)
	}
	blackbox.Wait(t, "two scrapes with deliveries between them", func() bool {
		tenant.Publish("order.paid", `{}`)
		scraped := p.values(`timestamp(hookline_backlog) and hookline_breakers_open == 1 and hookline_outbox_up == 1
			and on () hookline_broker_up == 0 and on () hookline_broker_parked == 0 and on () hookline_broker_lag == 0
			and rate(hookline_delivery_latency_seconds_count[5m]) > 0 and rate(hookline_api_publish_duration_seconds_count[5m]) > 0`)
		if len(scraped) > 0 {
			p.at = strconv.FormatFloat(scraped[0], 'f', 3, 64)
		}
		return p.at != ""
	})
	require.Equal(t, []string{"hookline_attempt_total", `hookline_attempts_total{outcome="ok"}`},
		p.unknown(`sum by (le) (rate(hookline_attempt_total[1m])) / hookline_attempts_total{outcome="ok"} and up`), "the check itself")

	panels := gjson.Get(read(t, "grafana/dashboards/delivery.json"), "panels").Array()
	require.NotEmpty(t, panels)
	for _, panel := range panels {
		queries := panel.Get("targets.#.expr").Array()
		assert.NotEmpty(t, queries, panel.Get("title").String())
		for _, expression := range queries {
			query := strings.ReplaceAll(expression.String(), "$__rate_interval", "5m")
			values := p.values(query)
			assert.Empty(t, p.unknown(query), query)
			assert.True(t, len(values) > 0 && !slices.ContainsFunc(values, math.IsNaN), "%s gives %v", query, values)
			t.Logf("panel %-30s %.3g", panel.Get("title"), values[:min(len(values), 4)])
		}
	}

	var traces []string
	for _, m := range tenant.List("/messages") {
		traces = append(traces, m.Get("trace_id").String())
	}
	withExemplars := gjson.Get(read(t, "grafana/dashboards/delivery.json"), "panels.#.targets.#(exemplar==true)#.expr|@flatten").Array()
	require.NotEmpty(t, withExemplars)
	label := dataSources(t)["prometheus"].JSONData.Exemplars[0].Name
	for _, expression := range withExemplars {
		query := strings.ReplaceAll(expression.String(), "$__rate_interval", "5m")
		exemplars := fetch(t, p.api+"query_exemplars?query="+url.QueryEscape(query)).Get("data.#.exemplars|@flatten").Array()
		assert.NotEmpty(t, exemplars, query)
		for _, exemplar := range exemplars {
			assert.Contains(t, traces, exemplar.Get("labels."+label).String(), query)
		}
	}

	var rules gjson.Result
	blackbox.Wait(t, "the open breaker to raise its alert", func() bool {
		rules = fetch(t, p.api+"rules").Get("data.groups.#.rules|@flatten")
		return rules.Get(`#(name=="HooklineBreakersOpen").state`).String() == "pending" && !rules.Get(`#(health=="unknown")`).Exists()
	})
	require.Len(t, rules.Array(), strings.Count(read(t, "prometheus/alerts.yml"), "- alert:"))
	for _, rule := range rules.Array() {
		query := rule.Get("query").String()
		assert.Equal(t, "ok", rule.Get("health").String(), "%s: %s", query, rule.Get("lastError"))
		assert.Empty(t, p.unknown(query), query)
		t.Logf("alert %-30s %s, %d series", rule.Get("name"), rule.Get("state"), len(p.values(query)))
	}
}
