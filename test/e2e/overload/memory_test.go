package overload

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestAFloodGets429AndLeavesRoomForAnotherTenant(t *testing.T) {
	t.Parallel()
	item := blackbox.Message{Type: "bulk", Data: payload(64 << 10)}.JSON()
	for name, flood := range map[string]struct {
		path, body string
		producers  int
	}{
		"batches":          {"/messages/batch", `{"messages":[` + strings.Join(slices.Repeat([]string{item}, 64), ",") + `]}`, 200},
		"largest messages": {"/messages", blackbox.Message{Type: "bulk", Data: payload(16 * mebibyte)}.JSON(), 50},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, database := startBehindProxy(t, Env{"HOOKLINE_MAX_PAYLOAD": "16MiB"})
			loud, quiet, receiver := server.Tenant(t), server.Tenant(t), blackbox.NewReceiver(t)
			quiet.Endpoint(receiver)

			// With the database silent nothing leaves, so the 800 MiB of the flood can only be held or refused.
			database.Stall()
			producers := startCrowd(t, flood.producers, loud.Client, http.MethodPost, flood.path, []byte(flood.body))
			blackbox.Wait(t, "most of the flood to be refused", func() bool { return producers.got(http.StatusTooManyRequests) > flood.producers/2 })
			message := blackbox.Message{Type: "order.paid", Data: payload(mebibyte), IdempotencyKey: "once"}.JSON()
			other := startCrowd(t, 8, quiet.Client, http.MethodPost, "/messages", []byte(message))
			blackbox.Wait(t, "the other tenant to be let in", func() bool {
				require.Zero(t, other.got(http.StatusTooManyRequests))
				return other.got(http.StatusServiceUnavailable) == 8 // the answer to one that has waited for the database
			})
			database.Resume()

			producers.Wait()
			require.Equal(t, flood.producers,
				producers.got(http.StatusTooManyRequests)+producers.got(http.StatusServiceUnavailable)+producers.got(http.StatusAccepted))
			var reply *blackbox.Reply
			blackbox.Wait(t, "the database to be back", func() bool {
				reply = quiet.Post("/messages", message)
				return reply.Status != http.StatusServiceUnavailable
			})
			receiver.WaitAccepted(reply.Expect(http.StatusAccepted).Str("id"))
			requirePeakMemory(t, server, 500)
		})
	}
}

func TestAFanOutSharesOneCopyOfThePayload(t *testing.T) {
	t.Parallel()
	const endpoints = 300
	server := blackbox.Start(t)
	tenant, slow, healthy := server.Tenant(t), newSlowReceiver(t), blackbox.NewReceiver(t)
	slow.subscribe(tenant, endpoints, "*", 1)
	tenant.Endpoint(healthy)

	data := payload(mebibyte)
	first := tenant.Publish("report.ready", data)
	waitAtLeast(t, endpoints, "requests to hang", &slow.arrived)
	healthy.WaitAccepted(first, tenant.Publish("report.ready", data))
	for _, request := range healthy.Requests() {
		require.True(t, request.Get("data").Raw == data, "the data arrives whole") //nolint:testifylint // Equal would print a mebibyte
	}
	requirePeakMemory(t, server, 200)
}

func TestLargePayloadsInFlightAreBoundedForEachTenant(t *testing.T) {
	t.Parallel()
	const endpoints, each, tenantMiB = 8, 20, 64
	server := blackbox.Start(t)
	loud, quiet := server.Tenant(t), server.Tenant(t)
	slow, small, large := newSlowReceiver(t), blackbox.NewReceiver(t), blackbox.NewReceiver(t)
	loud.Endpoint(small, J{"event_types": []string{"small"}})
	quiet.Endpoint(large)

	data := payload(mebibyte)
	var waiting []blackbox.Endpoint
	for n := range endpoints {
		messageType := fmt.Sprint("report.", n)
		endpoint := slow.subscribe(loud, 1, messageType, 256)
		endpoint.Update(J{"status": "paused"})
		for range each {
			loud.Publish(messageType, data)
		}
		waiting = append(waiting, endpoint)
	}
	for _, endpoint := range waiting {
		endpoint.Update(J{"status": "active"})
	}
	waitAtLeast(t, tenantMiB, "requests to hang", &slow.arrived)
	large.WaitAccepted(quiet.Publish("report.ready", data))
	small.WaitAccepted(loud.Publish("small", `{}`))
	require.LessOrEqual(t, slow.open.Load(), int64(tenantMiB))

	slow.release()
	waitAtLeast(t, endpoints*each, "the deliveries that waited for room", &slow.answered)
	requirePeakMemory(t, server, 500)
}
