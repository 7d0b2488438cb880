// Package nats reads NATS JetStream, from version 2.9 on.
//
// The topic is a subject of one stream, with or without wildcards, or else a stream's name. A
// durable pull consumer keeps the position, and is made if there is none.
//
// JetStream sends new records while earlier ones are unacknowledged, as those are that went to a
// process which then died. But it numbers all that it sends. When a number is missing, a session
// reads what it has not seen from the stream itself before it goes on, and passes over those
// records when they are sent again.
package nats

import (
	"context"
	"regexp"
	"strings"

	"github.com/ThreeDotsLabs/watermill/message"
	natsgo "github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"

	"github.com/hookline/hookline/broker"
	"github.com/hookline/hookline/broker/internal/feed"
)

// Driver is the [broker.Driver] of nats:// URLs.
type Driver struct{}

// Scheme implements [broker.Driver].
func (Driver) Scheme() string { return "nats" }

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
		settings := settings
		settings.Topic = topic
		return dial(ctx, options, settings, watcher)
	}, watcher), nil
}

var (
	subjectForm  = regexp.MustCompile(`^(([^.*>\s\pC]+|\*)\.)*([^.*>\s\pC]+|\*|>)$`)
	consumerForm = regexp.MustCompile(`^[A-Za-z0-9_-]{1,200}$`)
)

func refuse(setting broker.Setting, reason string) error {
	return &broker.SettingError{Setting: setting, Reason: reason}
}

func (d Driver) options(settings broker.Settings) (natsgo.Options, error) {
	options := natsgo.GetDefaultOptions()
	// A new connection needs a new session, since the server may have forgotten what it sent.
	options.Name, options.AllowReconnect = "hookline", false
	options.Timeout, options.FlusherTimeout = feed.Timeout, feed.Timeout
	// Without a handler the client prints errors. A session reads them from LastError.
	options.AsyncErrorCB = func(*natsgo.Conn, *natsgo.Subscription, error) {}

	var err error
	if options.Servers, err = settings.Hosts(d.Scheme(), natsgo.DefaultPort); err != nil {
		return options, err
	}
	if len(settings.Topic) > 255 || !subjectForm.MatchString(settings.Topic) {
		return options, refuse(broker.SettingTopic, "must be a subject such as events or orders.>, or a stream's name, of at most 255 bytes and without spaces")
	}
	if !consumerForm.MatchString(settings.Consumer) {
		return options, refuse(broker.SettingConsumer, "must be 1 to 200 letters, digits, - and _")
	}
	if options.TLSConfig, err = settings.TLS.Config(); err != nil {
		return options, err
	}
	options.Secure = options.TLSConfig != nil
	err = signIn(&options, settings.Credentials)
	return options, err
}

func signIn(options *natsgo.Options, c broker.Credentials) error {
	switch {
	case c.Mechanism != "":
		return refuse(broker.SettingMechanism, "is only for Kafka")
	case c.Username == "" && c.Password != "":
		return refuse(broker.SettingUsername, "must be given with a password")
	case c.Token != "" && c.Username != "":
		return refuse(broker.SettingToken, "cannot be given with a username")
	case c.NKey != "" && (c.Token != "" || c.Username != ""):
		return refuse(broker.SettingNKey, "cannot be given with a username or a token")
	case c.NKey == "":
		options.User, options.Password, options.Token = c.Username, c.Password, c.Token
		return nil
	}
	text := []byte(strings.TrimSpace(c.NKey) + "\n")
	pair, err := nkeys.ParseDecoratedUserNKey(text)
	if err != nil {
		return refuse(broker.SettingNKey, "must be a user's seed, which begins with SU, or the whole text of a credentials file")
	}
	options.SignatureCB = pair.Sign
	if !strings.Contains(c.NKey, "BEGIN NATS USER JWT") {
		options.Nkey, err = pair.PublicKey()
		return err
	}
	options.UserJWT = func() (string, error) { return nkeys.ParseDecoratedJWT(text) }
	return nil
}
