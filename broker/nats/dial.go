package nats

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	natsgo "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/hookline/hookline/broker"
	"github.com/hookline/hookline/broker/internal/feed"
)

// ackWait is short, because records that were read from the stream can be acknowledged only when
// one has been sent again. Nothing is sent while a page waits, since nothing is asked for.
const ackWait = 2 * time.Second

// dialer ends with a context, and keeps the cause that the client would leave out.
type dialer struct {
	ctx     context.Context
	failure error
	keep    []func() bool
}

func (d *dialer) Dial(network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: feed.Timeout}).DialContext(d.ctx, network, address)
	if d.failure = err; err == nil {
		d.keep = append(d.keep, context.AfterFunc(d.ctx, func() { conn.Close() }))
	}
	return conn, err
}

func dial(ctx context.Context, options natsgo.Options, settings broker.Settings, watcher broker.Watcher) (feed.Session, error) {
	d := &dialer{ctx: ctx}
	options.CustomDialer, options.SkipHostLookup = d, true
	conn, err := options.Connect()
	for _, keep := range d.keep {
		keep()
	}
	if errors.Is(err, natsgo.ErrNoServers) && d.failure != nil {
		err = d.failure
	}
	if err != nil {
		return nil, fmt.Errorf("connecting to NATS: %w", err)
	}
	s := &session{conn: conn, watcher: watcher}
	if err := s.attach(ctx, settings); err != nil {
		defer conn.Close()
		return nil, s.explain(err)
	}
	return s, nil
}

// attach finds the stream, and finds or makes the consumer.
func (s *session) attach(ctx context.Context, settings broker.Settings) error {
	ctx, cancel := context.WithTimeout(ctx, feed.Timeout)
	defer cancel()
	js, err := jetstream.New(s.conn)
	if err != nil {
		return err
	}
	stream, filter, err := findStream(ctx, js, settings.Topic)
	if err != nil {
		return err
	}
	config := stream.CachedInfo().Config
	s.stream, s.filter = stream, filter
	s.whole = filter == "" || slices.Equal(config.Subjects, []string{filter})
	s.keepsAcked = config.Retention == jetstream.LimitsPolicy

	s.consumer, err = stream.Consumer(ctx, settings.Consumer)
	if errors.Is(err, jetstream.ErrConsumerNotFound) {
		s.consumer, err = stream.CreateConsumer(ctx, newConsumer(settings, filter, config.Retention))
	}
	if err != nil {
		return fmt.Errorf("opening the consumer %s of the stream %s: %w", settings.Consumer, config.Name, err)
	}
	s.info = s.consumer.CachedInfo()
	switch c := s.info.Config; {
	case c.AckPolicy == jetstream.AckNonePolicy || c.HeadersOnly:
		return fmt.Errorf("the consumer %s takes no acknowledgements or sends no bodies: name another", settings.Consumer)
	case len(c.FilterSubjects) > 0 || c.FilterSubject != filter && (c.FilterSubject != "" || !s.whole):
		return fmt.Errorf("the consumer %s reads other subjects than %s: name another, or delete it", settings.Consumer, settings.Topic)
	}
	s.next, s.sent = s.info.AckFloor.Stream+1, s.info.Delivered.Consumer
	s.resume(s.info)
	return nil
}

// findStream returns no filter if the topic means all of the stream.
func findStream(ctx context.Context, js jetstream.JetStream, topic string) (stream jetstream.Stream, filter string, err error) {
	list := js.StreamNames(ctx, jetstream.WithStreamListSubject(topic))
	var names []string
	for name := range list.Name() {
		names = append(names, name)
	}
	switch err := list.Err(); {
	case errors.Is(err, natsgo.ErrNoResponders):
		return nil, "", errors.New("JetStream is not enabled on this server or for this account")
	case err != nil:
		return nil, "", fmt.Errorf("looking for the stream: %w", err)
	case len(names) > 1:
		return nil, "", fmt.Errorf("the subject %s spans the streams %s: make a source for each", topic, strings.Join(names, ", "))
	case len(names) == 0:
		names = []string{topic}
	case topic != ">":
		filter = topic
	}
	stream, err = js.Stream(ctx, names[0])
	if errors.Is(err, jetstream.ErrStreamNotFound) || errors.Is(err, jetstream.ErrInvalidStreamName) {
		err = fmt.Errorf("no stream has the subject or the name %s", topic)
	}
	return stream, filter, err
}

func newConsumer(settings broker.Settings, filter string, retention jetstream.RetentionPolicy) jetstream.ConsumerConfig {
	config := jetstream.ConsumerConfig{
		Durable: settings.Consumer, Description: "Hookline", FilterSubject: filter,
		AckPolicy: jetstream.AckAllPolicy, AckWait: ackWait, MaxAckPending: -1,
	}
	switch {
	case retention == jetstream.WorkQueuePolicy:
		// A work queue allows no other policy, and no later start.
		config.AckPolicy = jetstream.AckExplicitPolicy
	case !settings.Since.IsZero():
		config.DeliverPolicy, config.OptStartTime = jetstream.DeliverByStartTimePolicy, &settings.Since
	}
	return config
}
