package faults

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

const (
	producersPerTenant = 2
	producerPause      = 150 * time.Millisecond
	// burstSize is above the bound on repeats, so that a burst could break it.
	burstSize = 100
	// Of a hundred requests, a receiver refuses and drops so many.
	refusedPercent, droppedPercent = 4, 2
	slowestAnswer                  = 8 * time.Millisecond
)

var (
	orderingKeys = []string{"", "a", "b", "c", "d"}
	inFlight     = map[Ordering]int{Strict: 1, ByKey: 4, BestEffort: 8}
)

// load is producers and flaky receivers that write down a history. Each tenant has an endpoint of each ordering.
type load struct {
	t       *testing.T
	tenants []string
	sinks   []*sink
	clock   atomic.Int64
	serial  atomic.Int64
	// resent counts requests that producers had to make again.
	resent atomic.Int64

	stopProducers func()

	mu       sync.Mutex
	doors    []blackbox.Client
	random   *rand.Rand
	messages []Message
	episodes []Episode
}

// sink is an endpoint and its receiver. The load's mutex guards it.
type sink struct {
	Endpoint
	api      blackbox.Endpoint
	received map[string]bool
}

// newLoad creates the endpoints. Producers use any of the nodes.
func newLoad(t *testing.T, tenants int, nodes ...*blackbox.Server) *load {
	t.Helper()
	l := &load{t: t, random: rand.New(rand.NewPCG(*seed, 0)), stopProducers: func() {}}
	l.publishThrough(nodes...)
	for range tenants {
		tenant := nodes[0].Tenant(t)
		l.tenants = append(l.tenants, tenant.Name)
		for _, ordering := range []Ordering{Strict, ByKey, BestEffort} {
			s := &sink{Endpoint: Endpoint{Tenant: tenant.Name, Ordering: ordering, MaxInFlight: inFlight[ordering]}, received: map[string]bool{}}
			s.api = tenant.Endpoint(blackbox.NewReceiver(t, l.flaky(s)), J{
				"ordering": ordering, "max_in_flight": s.MaxInFlight, "format": "raw", "timeout": "30s",
				"retry": J{"schedule": slices.Repeat([]string{"20ms"}, 100)}, "breaker": J{"failures": 2, "cooldown": "100ms"},
			})
			l.sinks = append(l.sinks, s)
		}
	}
	return l
}

func (l *load) publishThrough(nodes ...*blackbox.Server) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.doors = nil
	for _, node := range nodes {
		l.doors = append(l.doors, node.Admin(l.t))
	}
}

func (l *load) tick() Tick { return Tick(l.clock.Add(1)) }

func (l *load) draw(below int) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.random.IntN(below)
}

func (l *load) flaky(s *sink) blackbox.Answer {
	return func(w http.ResponseWriter, request *blackbox.Request) {
		time.Sleep(time.Duration(l.draw(int(slowestAnswer))))
		switch luck := l.draw(100); {
		case luck < droppedPercent:
			blackbox.Drop(w, request)
		case luck < droppedPercent+refusedPercent:
			w.WriteHeader(http.StatusInternalServerError)
		default:
			l.mu.Lock()
			s.Receipts = append(s.Receipts, Receipt{ID: request.ID, Data: string(request.Body), At: l.tick()})
			s.received[request.ID] = true
			l.mu.Unlock()
			w.WriteHeader(http.StatusOK)
		}
	}
}

// start runs the producers until the test ends, or finish is called.
func (l *load) start() *load {
	ctx, cancel := context.WithCancel(l.t.Context())
	var producers sync.WaitGroup
	for _, tenant := range slices.Repeat(l.tenants, producersPerTenant) {
		producers.Go(func() {
			for ctx.Err() == nil && l.publish(tenant, 1) {
				time.Sleep(time.Duration(l.draw(int(2 * producerPause))))
			}
		})
	}
	l.stopProducers = func() { cancel(); producers.Wait() }
	l.t.Cleanup(l.stopProducers)
	return l
}

// publish sends the same request, to one node after another, until it is accepted. It is safe on any goroutine.
func (l *load) publish(tenant string, count int) (accepted bool) {
	messages, bodies := make([]Message, count), make([]string, count)
	for i := range messages {
		serial := l.serial.Add(1)
		m := Message{Tenant: tenant, Index: i, OrderingKey: orderingKeys[l.draw(len(orderingKeys))], Data: fmt.Sprintf(`{"n":  %d.0}`, serial)}
		messages[i] = m
		bodies[i] = blackbox.Message{Type: "order.paid", Data: m.Data, OrderingKey: m.OrderingKey, IdempotencyKey: fmt.Sprint(serial)}.JSON()
	}
	path, body, ids := "/messages", bodies[0], "[id]"
	if count > 1 {
		path, body, ids = "/messages/batch", `{"messages":[`+strings.Join(bodies, ",")+`]}`, "data.#.id"
	}
	sent := l.tick()
	reply := l.insist("/v1/tenants/"+tenant+path, body)
	if reply == nil || !assert.Len(l.t, reply.Get(ids).Array(), count, "answered %d: %s", reply.Status, reply.Body) {
		return false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	now := l.tick()
	for i, id := range reply.Get(ids).Array() {
		messages[i].ID, messages[i].Sent, messages[i].Accepted = id.String(), sent, now
	}
	l.messages = append(l.messages, messages...)
	return true
}

// insist returns nil if the test has ended.
func (l *load) insist(path, body string) *blackbox.Reply {
	for ; l.t.Context().Err() == nil; time.Sleep(50 * time.Millisecond) {
		l.mu.Lock()
		door := l.doors[l.random.IntN(len(l.doors))]
		l.mu.Unlock()
		reply, err := door.Try(http.MethodPost, path, body)
		if err == nil && reply.Status != http.StatusServiceUnavailable && reply.Status != http.StatusTooManyRequests {
			return reply
		}
		l.resent.Add(1)
	}
	return nil
}

// publishToAll gives every endpoint count more deliveries.
func (l *load) publishToAll(count int) {
	l.t.Helper()
	var answered atomic.Int64
	var publishers sync.WaitGroup
	l.t.Cleanup(publishers.Wait)
	for _, tenant := range l.tenants {
		publishers.Go(func() {
			l.publish(tenant, count)
			answered.Add(1)
		})
	}
	blackbox.WaitEqual(l.t, int64(len(l.tenants)), "messages to be accepted", answered.Load)
}

// begin opens an episode, to which repeats are charged from now on.
func (l *load) begin(name string, graceful bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.episodes = append(l.episodes, Episode{Name: name, Began: l.tick(), Graceful: graceful})
}

// catchUp publishes to every endpoint, and waits until all that has been accepted by then has arrived.
func (l *load) catchUp() {
	l.t.Helper()
	l.publishToAll(1)
	l.mu.Lock()
	owed := slices.Clone(l.messages)
	l.mu.Unlock()
	blackbox.WaitEqual(l.t, "", "the receivers to catch up", func() string {
		l.mu.Lock()
		defer l.mu.Unlock()
		for ; len(owed) > 0; owed = owed[1:] {
			for _, s := range l.sinks {
				if s.Tenant == owed[0].Tenant && !s.received[owed[0].ID] {
					return fmt.Sprintf("%s has not reached %s (%s)", owed[0].ID, s.api.ID, s.Ordering)
				}
			}
		}
		return ""
	})
}

// finish stops the producers and, once the server has nothing left to send, judges the history.
func (l *load) finish() Report {
	l.t.Helper()
	l.stopProducers()
	l.mu.Lock()
	door := l.doors[0]
	l.mu.Unlock()
	l.awaitQuiet(door)

	l.mu.Lock()
	defer l.mu.Unlock()
	history := History{Messages: l.messages, Episodes: l.episodes}
	for _, s := range l.sinks {
		history.Endpoints = append(history.Endpoints, s.Endpoint)
	}
	return Check(history)
}

// awaitQuiet waits for an empty backlog behind a last message, and leaves what is missing then to the checker.
func (l *load) awaitQuiet(door blackbox.Client) {
	l.t.Helper()
	l.publishToAll(1)
	for _, s := range l.sinks {
		blackbox.Wait(l.t, "the last message", func() bool {
			l.mu.Lock()
			defer l.mu.Unlock()
			return slices.ContainsFunc(l.messages[len(l.messages)-len(l.tenants):], func(m Message) bool { return s.received[m.ID] })
		})
		blackbox.WaitEqual(l.t, "0", "the backlog to empty", func() string {
			return door.Get("/v1/tenants/" + s.Tenant + "/endpoints/" + s.api.ID).Str("health.pending")
		})
	}
}

// requireSound finishes, and requires that every guarantee held.
func (l *load) requireSound() Report {
	l.t.Helper()
	report := l.finish()
	for guarantee, violations := range report.Violations {
		l.t.Errorf("%q was broken %d times:\n%s", guarantee, len(violations), strings.Join(violations[:min(len(violations), 10)], "\n"))
	}
	require.Equal(l.t, len(l.messages)*len(inFlight), report.Deliveries)
	return report
}
