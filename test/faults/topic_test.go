package faults

import (
	"net/http"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/broker"
	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/brokertest"
)

const topicName = "events"

// topic feeds a tenant. It has one partition, so that all of it has an order.
type topic struct {
	server brokertest.Server
	tenant string
	// away holds up the producers while the broker is down: they could not send again without doubling a record.
	away sync.RWMutex
	// numbers finds a message of the load by its data. The load's mutex guards it, and early.
	numbers map[string]int
	// early has the receipts that came before the broker's answer.
	early map[string][]Receipt
}

// addSource has a tenant consume the topic.
func addSource(tenant blackbox.Tenant, server brokertest.Server) {
	tenant.Post("/sources", J{
		"broker": J{"url": server.URL(), "topic": topicName}, "type": "order.paid", "ordering_key_header": "key",
	}).Expect(http.StatusCreated)
}

func recordOf(m Message) broker.Record {
	return broker.Record{Body: []byte(m.Data), Headers: []broker.Header{{Name: "key", Value: m.OrderingKey}}}
}

// addBroker adds a tenant whose producers publish to a broker.
func (r *rig) addBroker(server brokertest.Server) {
	l, tenant := r.load, r.nodes[0].Tenant(r.t)
	server.CreateTopic(topicName, 1)
	addSource(tenant, server)
	l.stopProducers()
	l.addTenant(tenant, blackbox.Plain)
	l.mu.Lock()
	l.topic = &topic{server: server, tenant: tenant.Name, numbers: map[string]int{}, early: map[string][]Receipt{}}
	l.mu.Unlock()
	l.start().catchUp()
}

// withoutBroker kills the broker as a burst is being consumed.
func (r *rig) withoutBroker(f fault, meanwhile func()) {
	topic := r.load.topic
	r.load.publish(topic.tenant, 2*burstSize)
	time.Sleep(f.delay / 20)
	defer hold(&topic.away)()
	topic.server.Kill()
	meanwhile()
	time.Sleep(f.span)
	topic.server.Start()
}

// produce counts the broker's answer as the acceptance.
func (l *load) produce(messages []Message) (accepted bool) {
	l.topic.away.RLock()
	defer l.topic.away.RUnlock()
	records := make([]broker.Record, len(messages))
	for i, m := range messages {
		records[i] = recordOf(m)
	}
	l.mu.Lock()
	sent := l.tick()
	l.unanswered[sent] = true
	l.mu.Unlock()
	err := l.topic.server.TryPublish(topicName, records...)
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.unanswered, sent)
	now := l.tick()
	for _, m := range messages {
		m.Sent, m.Accepted, m.Seen = sent, now, Never
		l.topic.numbers[m.Data], l.messages = len(l.messages), append(l.messages, m)
		for _, receipt := range l.topic.early[m.Data] {
			l.recognize(receipt)
		}
	}
	return assert.NoError(l.t, err)
}

// recognize gives a broker's message the id under which it arrives. Ids rise, and only the newest
// counts: the checker calls any other invented, unless a failover took it. The caller has the mutex.
func (l *load) recognize(receipt Receipt) {
	if l.topic == nil {
		return
	}
	if number, known := l.topic.numbers[receipt.Data]; known {
		m := &l.messages[number]
		m.ID, m.Seen = max(m.ID, receipt.ID), min(m.Seen, receipt.At)
	} else {
		l.topic.early[receipt.Data] = append(l.topic.early[receipt.Data], receipt)
	}
}
