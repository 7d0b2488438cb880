package faults

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

const (
	producersPerTenant = 2
	producerPause      = 150 * time.Millisecond
	// burstSize is above the bound on repeats, so that a burst could break it.
	burstSize = 100
	// Of a hundred answers, a producer acts as if it had not heard so many.
	unheardPercent = 2
)

var orderingKeys = []string{"", "a", "b", "c", "d"}

// load is producers and flaky receivers that write down a history. Each tenant has an endpoint of each ordering.
type load struct {
	t       *testing.T
	tenants []string
	sinks   []*sink
	clock   atomic.Int64
	serial  atomic.Int64
	// resent counts requests that producers had to make again.
	resent atomic.Int64
	// Whoever locks one of these holds up the producers, or the receivers' answers.
	producing, answering sync.RWMutex

	// These belong to the test's goroutine.
	stopProducers func()
	// patience is how long the receivers may get nothing of what they are owed. After that, verdict is set.
	patience time.Duration
	verdict  *Report
	// arrived counts the first messages, which need no further look.
	arrived int

	mu       sync.Mutex
	doors    []blackbox.Client
	random   *rand.Rand
	messages []Message
	episodes []Episode
	// unanswered has the Sent of each publish that is under way.
	unanswered map[Tick]bool
	// topic, if there is one, takes the last tenant's messages.
	topic *topic
}

// newLoad creates the endpoints. Producers use any of the nodes. If those trust the receivers, two in three have TLS.
func newLoad(t *testing.T, tenants int, nodes ...*blackbox.Server) *load {
	t.Helper()
	l := &load{t: t, random: rand.New(rand.NewPCG(*seed, 0)), stopProducers: func() {}, patience: blackbox.Timeout, unanswered: map[Tick]bool{}}
	l.publishThrough(nodes...)
	protocols := []blackbox.Protocol{blackbox.Plain}
	if nodes[0].Env["SSL_CERT_FILE"] != "" {
		protocols = append(protocols, blackbox.TLS, blackbox.HTTP2)
	}
	for range tenants {
		l.addTenant(nodes[0].Tenant(t), protocols...)
	}
	return l
}

func (l *load) addTenant(tenant blackbox.Tenant, protocols ...blackbox.Protocol) {
	l.tenants = append(l.tenants, tenant.Name)
	for i, ordering := range []Ordering{Strict, ByKey, BestEffort} {
		l.sinks = append(l.sinks, l.newSink(tenant, ordering, protocols[(len(l.tenants)+i)%len(protocols)]))
	}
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

// start runs the producers until the test ends, or finish is called.
func (l *load) start() *load {
	ctx, cancel := context.WithCancel(l.t.Context())
	var producers sync.WaitGroup
	for _, tenant := range slices.Repeat(l.tenants, producersPerTenant) {
		producers.Go(func() {
			for accepted := true; accepted && ctx.Err() == nil; time.Sleep(time.Duration(l.draw(int(2 * producerPause)))) {
				l.producing.RLock()
				accepted = ctx.Err() == nil && l.publish(tenant, 1)
				l.producing.RUnlock()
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
	if l.topic != nil && l.topic.tenant == tenant {
		return l.produce(messages)
	}
	path, body, ids := "/messages", bodies[0], "[id]"
	if count > 1 {
		path, body, ids = "/messages/batch", `{"messages":[`+strings.Join(bodies, ",")+`]}`, "data.#.id"
	}
	l.mu.Lock()
	sent := l.tick()
	l.unanswered[sent] = true
	l.mu.Unlock()
	path = "/v1/tenants/" + tenant + path
	if l.draw(100) < unheardPercent {
		l.insist(http.MethodPost, path, body)
	}
	reply := l.insist(http.MethodPost, path, body)
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.unanswered, sent)
	if reply == nil || !assert.Len(l.t, reply.Get(ids).Array(), count, "answered %d: %s", reply.Status, reply.Body) {
		return false
	}
	now := l.tick()
	for i, id := range reply.Get(ids).Array() {
		messages[i].ID, messages[i].Sent, messages[i].Accepted = id.String(), sent, now
	}
	l.messages = append(l.messages, messages...)
	return true
}

func (l *load) anyDoor() blackbox.Client {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.doors[l.random.IntN(len(l.doors))]
}

// insist returns nil if the test has ended, or fails because no node would take the request.
func (l *load) insist(method, path, body string) *blackbox.Reply {
	for began := time.Now(); l.t.Context().Err() == nil; time.Sleep(50 * time.Millisecond) {
		reply, err := l.anyDoor().Try(method, path, body)
		if err == nil && reply.Status != http.StatusServiceUnavailable && reply.Status != http.StatusTooManyRequests {
			return reply
		}
		if time.Since(began) > 2*blackbox.Timeout {
			if err == nil {
				err = fmt.Errorf("%d %s", reply.Status, reply.Body)
			}
			l.t.Errorf("%s %s was refused for good: %v", method, path, err)
			break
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

// failedOver gives the open episode its loss, and marks the messages whose data the new primary has not stored.
// It counts those that had a 202.
func (l *load) failedOver(loss Loss, stored func() map[string]bool) (lost int) {
	l.t.Helper()
	blackbox.Wait(l.t, "the publishes from before the promotion to be accepted", func() bool {
		l.mu.Lock()
		defer l.mu.Unlock()
		return !slices.ContainsFunc(slices.Collect(maps.Keys(l.unanswered)), func(sent Tick) bool { return sent < loss.To })
	})
	present := stored()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.episodes[len(l.episodes)-1].Loss = loss
	for i, m := range l.messages {
		if loss.touches(m) && !present[m.Data] {
			l.messages[i].Lost = true
			if m.Seen == 0 { // A broker may give its message again.
				lost++
			}
		}
	}
	return lost
}
