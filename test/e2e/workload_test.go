package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

// workload does everything that the API offers, at random from a seed.
type workload struct {
	t        *testing.T
	random   *rand.Rand
	receiver *blackbox.Receiver
	tenants  []*busyTenant
}

type busyTenant struct {
	blackbox.Tenant
	endpoints []blackbox.Endpoint
	messages  []string
	replays   []string
}

func newWorkload(t *testing.T, server *blackbox.Server, seed uint64) *workload {
	t.Helper()
	t.Logf("seed %d", seed)
	w := &workload{t: t, random: rand.New(rand.NewPCG(seed, 0))}
	// A message's data says how it is answered, so the seed decides that too.
	w.receiver = blackbox.NewReceiver(t, func(response http.ResponseWriter, r *blackbox.Request) {
		status := int(r.Get("data.status").Int())
		if r.Try > int(r.Get("data.failures").Int()) {
			status = http.StatusOK
		}
		time.Sleep(time.Duration(r.Get("data.ms").Int()) * time.Millisecond)
		blackbox.Text(status, "an answer")(response, r)
	}).SkipVerifying()
	for range 3 {
		tenant := &busyTenant{Tenant: server.Tenant(t)}
		w.tenants = append(w.tenants, tenant)
		w.create(tenant)
	}
	return w
}

func pick[T any](w *workload, choices ...T) T { return choices[w.random.IntN(len(choices))] }

func (w *workload) run(steps int) {
	for range steps {
		tenant := pick(w, w.tenants...)
		if len(tenant.endpoints) == 0 {
			w.create(tenant)
		}
		if len(tenant.messages) == 0 {
			w.publish(tenant)
		}
		endpoint, message := pick(w, tenant.endpoints...), pick(w, tenant.messages...)
		switch roll := w.random.IntN(100); {
		case roll < 34:
			w.publish(tenant)
		case roll < 36:
			endpoint.Post("/deliveries/cancel", J{"event_types": []string{pick(w, "*", "order.*")}}).Expect(http.StatusAccepted)
		case roll < 39:
			endpoint.Post("/deliveries/send-now", nil).Expect(http.StatusAccepted)
		case roll < 40:
			tenant.Post("/erasures", J{"ordering_key": "a"}).Expect(http.StatusAccepted)
		case roll < 46:
			w.create(tenant)
		case roll < 56:
			endpoint.Update(w.settings())
		case roll < 70:
			endpoint.Update(J{"status": pick(w, "active", "active", "active", "paused", "disabled")})
		case roll < 72:
			endpoint.Post("/secret/rotate", J{}).Expect(http.StatusOK)
		case roll < 75:
			endpoint.Delete("").Expect(http.StatusNoContent)
			tenant.endpoints = slices.DeleteFunc(tenant.endpoints, func(e blackbox.Endpoint) bool { return e.ID == endpoint.ID })
		case roll < 83:
			request := J{"select": pick(w, "failed", "missed", "all"), "resume": pick(w, true, false)}
			id := endpoint.Post("/replays", request).Expect(http.StatusAccepted).Str("id")
			tenant.replays = append(tenant.replays, "/endpoints/"+endpoint.ID+"/replays/"+id)
		case roll < 87 && len(tenant.replays) > 0:
			w.allow(tenant.Delete(tenant.replays[len(tenant.replays)-1]), http.StatusOK, http.StatusNotFound)
		case roll < 94:
			w.allow(endpoint.Post("/replays", J{"message_ids": []string{message}}), http.StatusAccepted, http.StatusUnprocessableEntity)
		case roll < 99:
			w.allow(tenant.Delete("/messages/"+message+"/payload"), http.StatusNoContent, http.StatusNotFound)
		default:
			tenant.Delete("").Expect(http.StatusNoContent)
			*tenant = busyTenant{Tenant: tenant.Tenant}
		}
	}
}

// allow is for requests about what may be erased, deleted or past retention by now.
func (w *workload) allow(reply *blackbox.Reply, statuses ...int) {
	require.Contains(w.t, statuses, reply.Status, "%s", reply.Body)
}

func (w *workload) settings() J {
	ordering := pick(w, "best_effort", "strict", "key")
	inFlight := pick(w, 1, 8)
	if ordering == "strict" {
		inFlight = 1
	}
	return J{
		"ordering": ordering, "max_in_flight": inFlight,
		"event_types": pick(w, []string{"*"}, []string{"*"}, []string{"order.*"}),
		"filter":      pick[any](w, nil, nil, "message.data.failures < 2", "message.data.absent > 0 || message.data.ms == 0"),
		"breaker":     J{"failures": pick(w, 0, 2, 5), "cooldown": "100ms"},
		"retry": J{
			"schedule":    pick(w, []string{}, []string{"10ms", "10ms"}, []string{"10ms", "1h"}, []string{"1h"}),
			"stop_on_4xx": pick(w, true, false), "disable_on_exhaustion": pick(w, false, false, false, true),
		},
	}
}

func (w *workload) create(tenant *busyTenant) {
	tenant.endpoints = append(tenant.endpoints, tenant.Endpoint(w.receiver, w.settings()))
}

func (w *workload) publish(tenant *busyTenant) {
	messages := make([]blackbox.Message, 1+w.random.IntN(8))
	for i := range messages {
		messages[i] = blackbox.Message{
			Type: pick(w, "order.paid", "user.created"), OrderingKey: pick(w, "", "a", "b", "c"),
			Data: fmt.Sprintf(`{"failures":%d,"status":%d,"ms":%d}`,
				pick(w, 0, 0, 0, 1, 1, 2, 3), pick(w, 500, 500, 500, 500, 503, 503, 404, 404, 302, 429, 410), pick(w, 0, 0, 0, 20)),
		}
		if w.random.IntN(4) == 0 { // equal messages get equal keys, so some are duplicates
			messages[i].IdempotencyKey = messages[i].JSON()
		}
	}
	tenant.messages = append(tenant.messages, tenant.PublishAll(messages...)...)
}
