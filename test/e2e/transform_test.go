package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func bodiesOf(requests []*blackbox.Request) (bodies []string) {
	for _, request := range requests {
		bodies = append(bodies, string(request.Body))
	}
	return bodies
}

func TestATransformGivesTheSameBytesUntilItIsEdited(t *testing.T) {
	server, tenant, receiver := setUpAlone(t)
	receiver.Script(blackbox.Status(http.StatusBadGateway), blackbox.Status(http.StatusOK))
	endpoint := tenant.Endpoint(receiver, J{
		"retry":     J{"schedule": []string{"10ms"}},
		"transform": `[message.id, message.timestamp, message.tenant, message.ordering_key, message.channels, message.data.map(k, {k: message.data[k]})]`,
	})
	receipt := tenant.Post("/messages", `{"type":"a","timestamp":"2026-01-02T03:04:05.123456789+01:00","ordering_key":"k","channels":["b","a"],
		"data":{"z":12345678901234567890,"a":1.10,"m":-0,"b":"\ud800\u0000"}}`).Expect(http.StatusAccepted)
	want := `["` + receipt.Str("id") + `","2026-01-02T02:04:05.123456Z","` + tenant.Name +
		`","k",["a","b"],[{"z":12345678901234567890},{"a":1.10},{"m":-0},{"b":"\ud800\u0000"}]]`
	endpoint.WaitDeliveries("succeeded")
	server.Stop()
	server.Restart()
	replay(t, endpoint, J{"select": "all"})
	endpoint.WaitDeliveries("succeeded", "succeeded")
	endpoint.Update(J{"transform": `message.data.a`})
	replay(t, endpoint, J{"select": "all"})
	deliveries := endpoint.WaitDeliveries("succeeded", "succeeded", "succeeded")
	require.Equal(t, []string{want, want, want, "1.10"}, bodiesOf(receiver.Requests()))

	endpoint.Update(J{"transform": nil})
	for i, request := range receiver.Requests()[1:] {
		shown := endpoint.Get("/deliveries/" + deliveries[i].ID + "/request").Expect(http.StatusOK)
		require.Equal(t, string(request.Body), shown.Str("body"))
		require.Equal(t, request.Header.Get("Webhook-Signature"), shown.Str(`headers.#(name=="webhook-signature").value`))
	}
}

func TestATransformsErrorFailsOnlyThatDelivery(t *testing.T) {
	tenant, receiver := setUp(t)
	tenant.Endpoint(blackbox.NewReceiver(t), J{"event_types": []string{"none"}}) // creates the tenant
	tenant.Patch("", J{"notices": true}).Expect(http.StatusOK)
	endpoint := tenant.Endpoint(receiver, J{
		"event_types": []string{"a", "delivery.failed"}, "ordering": "strict", "breaker": J{"failures": 1, "cooldown": "1h"},
		"transform": `{"n": int(message.data.n)}`,
	})
	other := tenant.Endpoint(blackbox.NewReceiver(t), J{"event_types": []string{"b"}, "transform": `int(message.data.n)`})
	tenant.Publish("b", `{"n":"PRIVATE"}`)
	const reason = "not sent: the transform failed at line 1, column 4: a value cannot be converted to that type"
	require.Equal(t, reason, other.WaitDeliveries("failed")[0].Attempts[0].Error)
	require.Equal(t, reason, receiver.WaitRequests(1)[0].Get("data.error").String(), "a notice arrives without the transform")

	endpoint.Update(J{"event_types": []string{"a"}})
	tenant.PublishAll(blackbox.Message{Type: "a", Data: `{"n":"PRIVATE"}`}, blackbox.Message{Type: "a", Data: `{"n":"2"}`})
	failed := endpoint.WaitDeliveries("succeeded", "failed", "succeeded")[1]
	require.Len(t, failed.Attempts, 1)
	require.Empty(t, endpoint.Read().Str("health.failing_since"))
	endpoint.Get("/deliveries/" + failed.ID + "/request").Expect(http.StatusNotFound)

	ping := endpoint.Post("/test", nil).Expect(http.StatusOK)
	require.True(t, ping.Get("success").Bool())
	require.Contains(t, ping.Str("untransformed"), `no field "n"`)
	require.Contains(t, endpoint.Post("/test", J{"data": J{}}).Str("error"), "not sent: the transform failed")
	endpoint.Post("/test", J{"transform": `[message.type]`}).Expect(http.StatusOK)

	endpoint.Update(J{"transform": `{"n": message.data.n}`})
	replay(t, endpoint, J{"select": "failed"})
	requests := receiver.WaitRequests(5)
	require.Equal(t, "test.ping", requests[2].Get("type").String())
	require.Equal(t, []string{`{"n":2}`, `["test.ping"]`, `{"n":"PRIVATE"}`}, bodiesOf(slices.Concat(requests[1:2], requests[3:])))
}

func TestReshapedBodiesCountAsPayloadsInFlight(t *testing.T) {
	held, release := blackbox.Hold(blackbox.Status(http.StatusOK))
	tenant, receiver := setUp(t, held)
	defer release()
	endpoint := tenant.Endpoint(receiver, J{
		"ordering": "best_effort", "max_in_flight": 64, "timeout": "30s",
		"transform": `(message.type == "large" ? [1, 2] : [1, 2, 3, 4, 5, 6]).map(i, message.data)`,
	})
	publish := func(count int, messageType string, bytes int) {
		tenant.PublishAll(slices.Repeat([]blackbox.Message{{Type: messageType, Data: `"` + strings.Repeat("x", bytes) + `"`}}, count)...)
	}
	// Of an endpoint's 16 MiB, the large ones keep 2 MB each for their bodies. The small ones grow to 96 kB, so 28 fit beside them.
	const large, small, fit = 7, 34, 28
	for range large {
		publish(1, "large", 1_000_000)
	}
	receiver.WaitRequests(large)
	publish(small, "small", 16_000)
	endpoint.WaitDeliveries(times(large+small, "in_flight")...)
	require.Len(t, receiver.WaitRequests(large+fit), large+fit)
	release()
	endpoint.WaitDeliveries(times(large+small, "succeeded")...)
}

func TestCommandsSetAndPreviewATransform(t *testing.T) {
	s := newShell(t)
	endpoint := s.Endpoint(blackbox.NewReceiver(t))
	id := s.Publish("a", `{"n":1.10}`)
	s.run(0, "endpoints", "transform", endpoint.ID, "@"+s.file("\ufeff// The amount\r\n{\"é\": message.data.n}\r\n"))
	require.Equal(t, `{"é":1.10}`, s.run(0, "endpoints", "preview", endpoint.ID, "--message", id).Stdout())
	require.Equal(t, `[-0]`, s.run(0, "endpoints", "preview", endpoint.ID, "--transform", "[message.data.n]", "--data", `{"n":-0}`).Stdout())
	require.Contains(t, s.run(1, "endpoints", "preview", endpoint.ID, "--data", `{}`).Stderr(), `line 2, column 19: the message has no field "n"`)
	require.Contains(t, s.run(1, "endpoints", "transform", endpoint.ID, "@"+s.file("\n")).Stderr(), "is empty")
	s.run(0, "endpoints", "transform", endpoint.ID, "")
	require.Equal(t, "null", endpoint.Read().Get("transform").Raw)
}
