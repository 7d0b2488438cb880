package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestMain(m *testing.M) { blackbox.Main(m) }

type (
	J   = blackbox.J
	Env = blackbox.Env
)

var (
	ok     = blackbox.Status(http.StatusOK)
	broken = blackbox.Status(http.StatusInternalServerError)

	paused    = J{"status": "paused"}
	active    = J{"status": "active"}
	raw       = J{"format": "raw"}
	noBreaker = J{"breaker": J{"failures": 0}}
	// patient keeps a held request open for as long as an endpoint may.
	patient = J{"timeout": "30s"}
)

// changeLag is how long after its acknowledgement a change may take to reach attempts.
const changeLag = time.Second

// setUp marks the test as parallel, and returns a tenant of the shared server and a receiver.
func setUp(t *testing.T, script ...blackbox.Answer) (blackbox.Tenant, *blackbox.Receiver) {
	t.Helper()
	t.Parallel()
	return blackbox.Shared(t).Tenant(t), blackbox.NewReceiver(t, script...)
}

// setUpAlone is setUp with a server of the test's own.
func setUpAlone(t *testing.T, script ...blackbox.Answer) (*blackbox.Server, blackbox.Tenant, *blackbox.Receiver) {
	t.Helper()
	t.Parallel()
	server := blackbox.Start(t)
	return server, server.Tenant(t), blackbox.NewReceiver(t, script...)
}

func retries(delays ...string) J { return J{"retry": J{"schedule": append([]string{}, delays...)}} }

func times(count int, text string) []string { return slices.Repeat([]string{text}, count) }

func publishMany(tenant blackbox.Tenant, count int) []string {
	return tenant.PublishAll(blackbox.Numbered("order.paid", count)...)
}

func publishOne(tenant blackbox.Tenant) string { return tenant.Publish("order.paid", `{}`) }

// keyed returns one message for each ordering key, with the key as its data.
func keyed(keys ...string) []blackbox.Message {
	messages := make([]blackbox.Message, len(keys))
	for i, key := range keys {
		messages[i] = blackbox.Message{Type: "order.paid", Data: fmt.Sprintf("%q", key), OrderingKey: key}
	}
	return messages
}

// failing answers 500 to messages whose data is the given string, and 200 to the rest.
func failing(data string) blackbox.Answer {
	return blackbox.StatusBy(func(r *blackbox.Request) int {
		if r.Get("data").String() == data {
			return http.StatusInternalServerError
		}
		return http.StatusOK
	})
}

func messageIDs(deliveries []blackbox.Delivery) []string {
	var ids []string
	for _, delivery := range deliveries {
		ids = append(ids, delivery.MessageID)
	}
	return ids
}

func statusCodes(delivery blackbox.Delivery) []int {
	var codes []int
	for _, attempt := range delivery.Attempts {
		codes = append(codes, attempt.StatusCode)
	}
	return codes
}

// requireOrder compares long lists, and reports only the first difference.
func requireOrder(t *testing.T, want, got []string) {
	t.Helper()
	for i := range min(len(want), len(got)) {
		if want[i] != got[i] {
			require.Failf(t, "out of order", "place %d has message number %d", i, slices.Index(want, got[i]))
		}
	}
	require.Zero(t, len(got)-len(want), "surplus over the %d expected", len(want))
}

// replay starts a replay and returns it once everything is queued.
func replay(t *testing.T, endpoint blackbox.Endpoint, request J) *blackbox.Reply {
	t.Helper()
	return waitReplay(t, endpoint, endpoint.Post("/replays", request).Expect(http.StatusAccepted).Str("id"))
}

func waitReplay(t *testing.T, endpoint blackbox.Endpoint, id string) *blackbox.Reply {
	t.Helper()
	var reply *blackbox.Reply
	blackbox.WaitEqual(t, "done", "the replay", func() string {
		reply = endpoint.Get("/replays/" + id).Expect(http.StatusOK)
		return reply.Str("status")
	})
	return reply
}
