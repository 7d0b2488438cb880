// Jaeger takes long to build, so this test has a command of its own: check.sh.

//go:build jaeger

package deploy

import (
	"cmp"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestJaegerShowsARetryInOneTrace(t *testing.T) {
	t.Parallel()
	program := os.Getenv("JAEGER_BINARY")
	require.NotEmpty(t, program, "JAEGER_BINARY is not set: check.sh builds Jaeger and sets it")
	ui, otlp := freeAddress(t), freeAddress(t)
	jaeger := exec.Command(program, "--config", "jaeger.yml")
	jaeger.Env = []string{"JAEGER_UI_LISTEN=" + ui, "JAEGER_OTLP_LISTEN=" + otlp}
	run(t, jaeger, "http://"+ui+"/api/services")

	server := blackbox.Start(t, blackbox.Env{"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": "http://" + otlp + "/v1/traces"})
	tenant := server.Tenant(t)
	receiver := blackbox.NewReceiver(t, blackbox.Status(http.StatusServiceUnavailable), blackbox.Status(http.StatusOK))
	endpoint := tenant.Endpoint(receiver, blackbox.J{"retry": blackbox.J{"schedule": []string{"500ms"}}})
	trace := tenant.Get("/messages/" + tenant.Publish("order.paid", `{}`)).Str("trace_id")
	endpoint.WaitDeliveries("succeeded")
	server.Stop()

	want := []string{"publish", "append", "route", "wait", "wait", "attempt 503", "attempt 200"}
	var spans []gjson.Result
	blackbox.Wait(t, "the trace in Jaeger", func() bool {
		spans = fetch(t, "http://"+ui+"/api/traces/"+trace).Get("data.0.spans").Array()
		return len(spans) >= len(want)
	})
	slices.SortStableFunc(spans, func(a, b gjson.Result) int { return cmp.Compare(a.Get("startTime").Int(), b.Get("startTime").Int()) })
	t.Logf("trace %s", trace)
	var got []string
	for _, span := range spans {
		name := span.Get("operationName").String()
		if status := span.Get(`tags.#(key=="http.response.status_code").value`); status.Exists() {
			name += " " + status.String()
		}
		got = append(got, name)
		t.Logf("%-12s at %7.1f ms, for %7.1f ms", name, (span.Get("startTime").Float()-spans[0].Get("startTime").Float())/1000, span.Get("duration").Float()/1000)
	}
	require.ElementsMatch(t, want, got)
}
