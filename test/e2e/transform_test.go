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

// An endpoint has 16 MiB for large payloads in flight.
func TestReshapedBodiesCountAsPayloadsInFlight(t *testing.T) {
	for name, c := range map[string]struct {
		transform         string
		dataBytes, count  int
		fewest, most, got int
	}{
		"large and doubled": {`[message.data, message.data]`, 1_000_000, 10, 4, 8, 2_000_003},
		"large and cut":     {`size(message.data)`, 1_000_000, 20, 20, 20, len("999998")},
		"small and grown":   {`[1, 2, 3, 4, 5, 6].map(i, message.data)`, 16_000, 200, 150, 174, 96_007},
	} {
		t.Run(name, func(t *testing.T) {
			tenant, receiver := setUp(t)
			held, release := blackbox.Hold(blackbox.Status(http.StatusOK))
			defer release()
			endpoint := tenant.Endpoint(receiver, J{"transform": c.transform, "ordering": "best_effort", "max_in_flight": 256, "timeout": "30s"})
			receiver.Script(held)
			for range c.count {
				tenant.Publish("a", `"`+strings.Repeat("x", c.dataBytes-2)+`"`)
			}
			receiver.WaitRequests(c.fewest)
			endpoint.Post("/preview", nil).Expect(http.StatusOK) // time for more to start, if they could
			require.LessOrEqual(t, receiver.Count(), c.most)
			release()
			for _, request := range receiver.WaitRequests(c.count) {
				require.Len(t, request.Body, c.got)
			}
		})
	}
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
