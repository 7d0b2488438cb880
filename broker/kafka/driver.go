// Package kafka reads a Kafka topic as a member of a consumer group. It reads only what
// transactions have committed.
//
// After each rebalance every partition starts again at its committed offset, and Kafka refuses a
// commit for what was read before. So a page may wait for any time without holding up the group.
package kafka

import (
	"context"
	"regexp"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/hookline/hookline/broker"
	"github.com/hookline/hookline/broker/internal/feed"
)

const (
	defaultPort = 9092
	// sessionTimeout is how long a member that died keeps its partitions. Kafka allows no less by default.
	sessionTimeout = 6 * time.Second
	largestBatch   = 64 << 20
)

// Driver is the [broker.Driver] of kafka:// URLs.
type Driver struct{}

// Scheme implements [broker.Driver].
func (Driver) Scheme() string { return "kafka" }

// Check implements [broker.Driver].
func (d Driver) Check(settings broker.Settings) error {
	_, err := d.options(settings)
	return err
}

// Open implements [broker.Driver].
func (d Driver) Open(settings broker.Settings, watcher broker.Watcher) (message.Subscriber, error) {
	options, err := d.options(settings)
	if err != nil {
		return nil, err
	}
	return feed.New(func(ctx context.Context, topic string) (feed.Session, error) {
		s := &session{topic: topic, group: settings.Consumer, since: settings.Since, watcher: watcher}
		return s, s.dial(ctx, options)
	}, watcher), nil
}

var nameForm = regexp.MustCompile(`^[A-Za-z0-9._-]{1,249}$`)

func refuse(setting broker.Setting, reason string) error {
	return &broker.SettingError{Setting: setting, Reason: reason}
}

func (d Driver) options(settings broker.Settings) ([]kgo.Opt, error) {
	hosts, err := settings.Hosts(d.Scheme(), defaultPort)
	if err != nil {
		return nil, err
	}
	const form = "must be 1 to 249 letters, digits, dots, - and _"
	if !nameForm.MatchString(settings.Topic) {
		return nil, refuse(broker.SettingTopic, form)
	}
	if !nameForm.MatchString(settings.Consumer) {
		return nil, refuse(broker.SettingConsumer, form)
	}
	options := []kgo.Opt{
		kgo.SeedBrokers(hosts...), kgo.ClientID("hookline"), kgo.DisableClientMetrics(),
		// Retries end before the request's time does, so that the error is the cause and not a timeout.
		kgo.DialTimeout(feed.Timeout / 2), kgo.RetryTimeout(time.Second), kgo.MetadataMinAge(250 * time.Millisecond),
		kgo.FetchMaxBytes(broker.PageBytes), kgo.MaxDecompressBatchBytes(largestBatch), kgo.FetchMaxWait(time.Second),
		// A transaction's marker has an offset, which must be committed for the lag to end.
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords(),
	}
	config, err := settings.TLS.Config()
	if err != nil {
		return nil, err
	}
	if config != nil {
		options = append(options, kgo.DialTLSConfig(config))
	}
	if settings.Credentials == (broker.Credentials{}) {
		return options, nil
	}
	mechanism, err := signIn(settings.Credentials)
	return append(options, kgo.SASL(mechanism)), err
}

func signIn(c broker.Credentials) (sasl.Mechanism, error) {
	switch {
	case c.Token != "":
		return nil, refuse(broker.SettingToken, "is only for NATS")
	case c.NKey != "":
		return nil, refuse(broker.SettingNKey, "is only for NATS")
	case c.Username == "":
		return nil, refuse(broker.SettingUsername, "must be given with a password or a mechanism")
	case c.Password == "":
		return nil, refuse(broker.SettingPassword, "must be given with a username")
	}
	switch c.Mechanism {
	case "", broker.Plain:
		return plain.Auth{User: c.Username, Pass: c.Password}.AsMechanism(), nil
	case broker.ScramSHA256:
		return scram.Auth{User: c.Username, Pass: c.Password}.AsSha256Mechanism(), nil
	case broker.ScramSHA512:
		return scram.Auth{User: c.Username, Pass: c.Password}.AsSha512Mechanism(), nil
	}
	return nil, refuse(broker.SettingMechanism, "must be plain, scram-sha-256 or scram-sha-512")
}
