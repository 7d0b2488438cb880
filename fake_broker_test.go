package hookline_test

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"

	"github.com/hookline/hookline/broker"
	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/wait"
)

const fakePage = 50

// fakeBroker is a driver with one topic in memory. Like a broker that has lost its
// position, it hands each new subscriber all records again.
type fakeBroker struct {
	mu      sync.Mutex
	records []broker.Record
	// acked is how far the latest subscriber has got.
	acked, subscribers int
	settings           broker.Settings
	away               bool
}

func (*fakeBroker) Scheme() string { return "fake" }

func (*fakeBroker) Check(s broker.Settings) error {
	_, err := s.Hosts("fake", 1)
	return err
}

func (b *fakeBroker) Open(s broker.Settings, watcher broker.Watcher) (message.Subscriber, error) {
	b.with(func() { b.settings, b.acked, b.subscribers = s, 0, b.subscribers+1 })
	return &fakeSubscriber{broker: b, watcher: watcher}, nil
}

func (b *fakeBroker) with(do func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	do()
}

// add takes headers as "name=value", and the key as the header "key".
func (b *fakeBroker) add(body string, headers ...string) {
	record := broker.Record{Topic: "events", Body: []byte(body)}
	for _, header := range headers {
		if name, value, _ := strings.Cut(header, "="); name == "key" {
			record.Key = []byte(value)
		} else {
			record.Headers = append(record.Headers, broker.Header{Name: name, Value: value})
		}
	}
	b.with(func() {
		record.Offset, record.Place = int64(len(b.records)), strconv.Itoa(len(b.records))
		b.records = append(b.records, record)
	})
}

func (b *fakeBroker) unacked() (count int) {
	b.with(func() { count = len(b.records) - b.acked })
	return count
}

func (b *fakeBroker) waitAcked(t *testing.T) {
	t.Helper()
	blackbox.WaitEqual(t, 0, "the records to be acknowledged", b.unacked)
}

func (b *fakeBroker) waitSubscribers(t *testing.T, want int) {
	t.Helper()
	blackbox.WaitEqual(t, want, "the subscribers", func() (count int) {
		b.with(func() { count = b.subscribers })
		return count
	})
}

type fakeSubscriber struct {
	broker  *fakeBroker
	watcher broker.Watcher
	stop    context.CancelFunc
	running sync.WaitGroup
}

func (s *fakeSubscriber) Subscribe(ctx context.Context, _ string) (<-chan *message.Message, error) {
	ctx, s.stop = context.WithCancel(ctx)
	pages := make(chan *message.Message)
	s.running.Go(func() {
		defer close(pages)
		for b, next := s.broker, 0; wait.Sleep(ctx, 2*time.Millisecond); {
			var (
				records []broker.Record
				away    bool
			)
			if b.with(func() { records, away = b.records[next:], b.away }); away {
				s.watcher.Away(errors.New("connection\nrefused"))
				continue
			}
			s.watcher.Reached(int64(len(records)))
			if records = records[:min(len(records), fakePage)]; len(records) > 0 && handOver(ctx, pages, broker.NewPage(records)) {
				next += len(records)
				b.with(func() { b.acked = next })
			}
		}
	})
	return pages, nil
}

func handOver(ctx context.Context, pages chan<- *message.Message, page *message.Message) bool {
	select {
	case pages <- page:
	case <-ctx.Done():
	}
	select {
	case <-page.Acked():
		return true
	case <-ctx.Done():
		return false
	}
}

func (s *fakeSubscriber) Close() error {
	s.stop()
	s.running.Wait()
	s.broker.with(func() { s.broker.subscribers-- })
	return nil
}
