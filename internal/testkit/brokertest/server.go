// Package brokertest runs brokers on loopback: the real nats-server, and franz-go's kfake for Kafka.
package brokertest

import (
	"testing"

	"github.com/hookline/hookline/broker"
)

// Server is a broker that keeps its records and its address through Kill and Start. It ends with the test.
type Server interface {
	URL() string
	Driver() broker.Driver
	// Settings let a consumer sign in and read a topic.
	Settings(topic, consumer string) broker.Settings
	// CreateTopic makes a Kafka topic, or a stream that has the name as its subject and one partition.
	CreateTopic(name string, partitions int)
	DeleteTopic(name string)
	// Publish fails the test unless TryPublish succeeds.
	Publish(topic string, records ...broker.Record)
	// TryPublish stores the records' Body and Headers in order, and in Kafka their Key and
	// Partition. After an error, some may be stored. It may run beside Kill and Start.
	TryPublish(topic string, records ...broker.Record) error
	// Trim drops the oldest records of a topic of one partition, as retention would.
	Trim(topic string, keep int)
	Kill()
	Start()
}

// Options say what a server demands of its clients.
type Options struct {
	Credentials broker.Credentials
	// TLS includes a client certificate.
	TLS bool
}

// Start is [NATS] or [Kafka].
type Start func(testing.TB, ...Options) Server

// Each runs a test on each kind of broker, in parallel.
func Each(t *testing.T, test func(*testing.T, Start)) {
	t.Helper()
	for name, start := range map[string]Start{"nats": NATS, "kafka": Kafka} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, start)
		})
	}
}

// access is how a server is reached.
type access struct {
	url         string
	credentials broker.Credentials
	tls         *broker.TLS
}

func newAccess(tb testing.TB, options []Options) (a access) {
	tb.Helper()
	for _, o := range options {
		a.credentials = o.Credentials
		if o.TLS {
			a.tls = NewTLS(tb)
		}
	}
	return a
}

func (a *access) URL() string { return a.url }

func (a *access) Settings(topic, consumer string) broker.Settings {
	return broker.Settings{URL: a.url, Topic: topic, Consumer: consumer, TLS: a.tls, Credentials: a.credentials}
}
