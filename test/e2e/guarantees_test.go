package e2e

import (
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

func TestGuaranteeAcceptedMeansStored(t *testing.T) {
	t.Parallel()
	postgres := pgtest.NewServer(t)
	server := blackbox.Start(t, Env{"HOOKLINE_DATABASE_URL": postgres.URL()})
	tenant := server.Tenant(t)
	accepted := publishMany(tenant, 100)
	postgres.Crash()

	late := blackbox.Message{Type: "order.paid", Data: `{}`, IdempotencyKey: "late"}.JSON()
	refusal := tenant.Post("/messages", late).Expect(http.StatusServiceUnavailable)
	require.NotEmpty(t, refusal.Header.Get("Retry-After"))
	blackbox.WaitEqual(t, http.StatusServiceUnavailable, "/readyz", func() int { return server.Admin(t).Get("/readyz").Status })

	server.Kill() // Now neither process remembers anything.
	postgres.Start()
	server.Restart()
	accepted = append(accepted, tenant.Post("/messages", late).Expect(http.StatusAccepted).Str("id"))
	require.Equal(t, accepted, storedIDs(tenant))
}

func storedIDs(tenant blackbox.Tenant) []string {
	var ids []string
	for _, message := range tenant.List("/messages") {
		ids = append(ids, message.Get("id").String())
	}
	return ids
}

func TestGuaranteeNothingIsDroppedWhenKilledUnderLoad(t *testing.T) {
	const count = 2000
	server, tenant, first := setUpAlone(t)
	second := blackbox.NewReceiver(t)
	endpoints := []blackbox.Endpoint{tenant.Endpoint(first), tenant.Endpoint(second, J{"max_in_flight": 8})}

	accepted := produce(t, tenant, count)
	second.WaitRequests(count / 5)
	server.Kill()
	server.Restart()

	ids := accepted()
	first.WaitAccepted(ids...)
	second.WaitAccepted(ids...)
	requireOrder(t, slices.Sorted(slices.Values(ids)), slices.Sorted(slices.Values(storedIDs(tenant))))
	for _, endpoint := range endpoints {
		endpoint.WaitField("health.pending", "0")
		require.Len(t, endpoint.List("/deliveries?status=succeeded"), count)
	}
}

func TestGuaranteeAMessageGoesToTheEndpointsSubscribedAtItsPlace(t *testing.T) {
	tenant, receiver := setUp(t)
	type round struct {
		endpoint blackbox.Endpoint
		want     []string
	}
	var rounds []round
	for range 15 {
		publishOne(tenant)
		endpoint := tenant.Endpoint(receiver, J{"event_types": []string{"order.*"}})
		first := publishOne(tenant)
		tenant.Publish("user.created", `{}`)
		endpoint.Update(J{"event_types": []string{"user.*"}})
		publishOne(tenant)
		second := tenant.Publish("user.created", `{}`)
		endpoint.Update(J{"event_types": []string{"end"}})
		rounds = append(rounds, round{endpoint, []string{first, second}})
	}
	last := tenant.Publish("end", `{}`)
	for _, r := range rounds {
		require.Equal(t, append(r.want, last), messageIDs(r.endpoint.WaitDeliveries(times(3, "succeeded")...)))
	}
}

func TestGuaranteeBytesAreKeptThroughRetryRestartAndReplay(t *testing.T) {
	const data = `{"z":1,  "a":"<b>&","z":2}`
	server, tenant, receiver := setUpAlone(t, broken, blackbox.Hang, ok)
	endpoint := tenant.Endpoint(receiver, retries("10ms"), patient)
	id := tenant.Post("/messages", `{"type":"order.paid","timestamp":"2024-05-01T12:00:00+02:00","data":`+data+`}`).
		Expect(http.StatusAccepted).Str("id")

	receiver.WaitRequests(2)
	server.Kill()
	server.Restart()
	endpoint.WaitDeliveries("succeeded")
	replay(t, endpoint, J{"select": "all"})

	const body = `{"type":"order.paid","timestamp":"2024-05-01T10:00:00Z","data":` + data + `}`
	for _, request := range receiver.WaitRequests(4) {
		require.Equal(t, id, request.ID)
		require.Equal(t, body, string(request.Body)) //nolint:testifylint // Equal as JSON is not enough.
	}
}

// flaky fails one request in five, at random.
func flaky(seed uint64) blackbox.Answer {
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(seed, seed))
	return blackbox.StatusBy(func(*blackbox.Request) int {
		mu.Lock()
		defer mu.Unlock()
		if random.IntN(5) == 0 {
			return http.StatusInternalServerError
		}
		return http.StatusOK
	})
}

// deliverThroughTrouble sends 10,000 messages with 100 ordering keys to a flaky receiver, and kills
// the server twice. It returns their ids as published and as first accepted, and each one's key.
func deliverThroughTrouble(t *testing.T, ordering J) (published, accepted []string, keyOf map[string]string) {
	t.Helper()
	const count, keyCount = 10_000, 100
	server, tenant, receiver := setUpAlone(t, flaky(2))
	endpoint := tenant.Endpoint(receiver, ordering, noBreaker, retries(times(100, "10ms")...))
	keys := make([]string, count)
	random := rand.New(rand.NewPCG(1, 1))
	for i := range keys {
		keys[i] = strconv.Itoa(random.IntN(keyCount))
	}

	for messages := range slices.Chunk(keyed(keys...), count/3+1) {
		published = append(published, tenant.PublishAll(messages...)...)
		if len(published) < count {
			receiver.WaitRequests(len(published) - count/10)
			server.Kill()
			server.Restart()
		}
	}
	receiver.WaitAccepted(published...)
	endpoint.WaitField("health.pending", "0")
	require.Greater(t, receiver.Count(), count*6/5, "the receiver was meant to fail often")

	keyOf = map[string]string{}
	for i, id := range published {
		keyOf[id] = keys[i]
	}
	return published, receiver.Accepted(), keyOf
}

func TestGuaranteeStrictOrderIsKeptThroughFailuresAndKills(t *testing.T) {
	published, accepted, _ := deliverThroughTrouble(t, J{"ordering": "strict"})
	requireOrder(t, published, accepted)
}

func TestGuaranteeOrderPerKeyIsKeptThroughFailuresAndKills(t *testing.T) {
	published, accepted, keyOf := deliverThroughTrouble(t, J{"ordering": "key", "max_in_flight": 32})
	require.False(t, slices.Equal(published, accepted), "keys were meant to pass each other")
	byKey := func(a, b string) int { return strings.Compare(keyOf[a], keyOf[b]) }
	slices.SortStableFunc(published, byKey)
	slices.SortStableFunc(accepted, byKey)
	requireOrder(t, published, accepted)
}

func TestGuaranteeAReceiversTroubleIsItsOwn(t *testing.T) {
	const stuckEndpoints, inFlight = 50, 4
	_, tenant, hanging := setUpAlone(t, blackbox.Hang)
	for range stuckEndpoints {
		tenant.Endpoint(hanging, patient, J{"max_in_flight": inFlight})
	}
	dead := tenant.Endpoint(blackbox.NewReceiver(t, blackbox.Drop), J{"breaker": J{"failures": 1, "cooldown": "1h"}})
	publishMany(tenant, 100)
	dead.WaitField("health.breaker", "open")
	stuck := hanging.WaitRequests(stuckEndpoints * inFlight)

	healthy := blackbox.NewReceiver(t)
	tenant.Endpoint(healthy)
	healthy.WaitAccepted(publishMany(tenant, 100)...)
	for _, request := range stuck {
		require.NoError(t, request.Context().Err(), "the healthy endpoint had to wait for a hanging request to end")
	}
}

func TestGuaranteeOnlyTheTenantThatOutrunsRoutingIsRefused(t *testing.T) {
	server, greedy, receiver := setUpAlone(t)
	modest := server.Tenant(t)
	modest.Endpoint(receiver)
	for range 3 { // too many for a batch to be routed as it is stored
		greedy.Endpoint(receiver, paused)
	}

	release := blockRouter(t, server)
	batch := J{"messages": slices.Repeat([]J{{"type": "order.paid", "data": 0}}, 1000)}
	reply := greedy.Post("/messages/batch", batch)
	for sent := 1; reply.Status == http.StatusAccepted && sent < 50; sent++ {
		reply = greedy.Post("/messages/batch", batch)
	}
	require.NotEmpty(t, reply.Expect(http.StatusTooManyRequests).Header.Get("Retry-After"))
	receiver.WaitAccepted(publishOne(modest))

	release()
	publishMany(greedy, 1)
}

func TestGuaranteeAGracefulStopRepeatsNothing(t *testing.T) {
	const count = 600
	slow := func(w http.ResponseWriter, r *blackbox.Request) {
		time.Sleep(20 * time.Millisecond) // Each stop finds requests in flight.
		ok(w, r)
	}
	server, tenant, receiver := setUpAlone(t, slow)
	endpoint := tenant.Endpoint(receiver, J{"max_in_flight": 8})
	ids := publishMany(tenant, count)
	for range 2 {
		receiver.WaitRequests(min(count, receiver.Count()+50))
		server.Stop()
		server.Restart()
	}
	receiver.WaitAccepted(ids...)
	endpoint.WaitField("health.pending", "0")
	require.Equal(t, count, receiver.Count())
}

func TestGuaranteeACrashRepeatsABoundedNumber(t *testing.T) {
	const count, uncommitted, inFlight = 1000, 64, 8
	server, proxy := startBehindProxy(t)
	tenant := server.Tenant(t)
	// The database falls silent in mid-flow, so that the actor runs as far ahead as it ever will.
	stall := func(w http.ResponseWriter, r *blackbox.Request) {
		proxy.Stall()
		ok(w, r)
	}
	receiver := blackbox.NewReceiver(t, ok, ok, stall, ok)
	endpoint := tenant.Endpoint(receiver, paused, J{"max_in_flight": inFlight})
	ids := publishMany(tenant, count)
	endpoint.WaitField("health.pending", strconv.Itoa(count))
	_, _ = endpoint.Try(http.MethodPatch, "", active) // The stall may catch the reply.

	receiver.WaitRequests(3)
	blackbox.Wait(t, "sending to stop", func() bool {
		before := receiver.Count()
		time.Sleep(300 * time.Millisecond)
		return receiver.Count() == before
	})
	server.Kill()
	proxy.Cut()
	proxy.Resume()
	server.Restart()

	receiver.WaitAccepted(ids...)
	endpoint.WaitField("health.pending", "0")
	repeats := receiver.Count() - count
	require.Positive(t, repeats, "the crash was meant to lose outcomes")
	require.LessOrEqual(t, repeats, uncommitted+inFlight)
}
