package broker_test

import (
	"fmt"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/broker"
	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/brokertest"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	topic      = "events"
	partitions = 3
)

// numbered returns records whose bodies are their numbers, spread over some partitions.
func numbered(from, to, partitions int) (records []broker.Record) {
	for n := from; n < to; n++ {
		records = append(records, broker.Record{Partition: int32(n % partitions), Body: []byte(strconv.Itoa(n))})
	}
	return records
}

// store does as Hookline does: it keeps each place once, in the order in which they first come.
type store struct {
	places  map[string]bool
	records []broker.Record
	repeats int
}

func newStore() *store { return &store{places: map[string]bool{}} }

func (s *store) add(page *message.Message) {
	for _, record := range broker.Records(page) {
		if s.places[record.Place] {
			s.repeats++
			continue
		}
		s.places[record.Place], s.records = true, append(s.records, record)
	}
}

// requireNumbers wants each number of a range once, and rising in each partition.
func (s *store) requireNumbers(t *testing.T, from, to int) {
	t.Helper()
	require.Equal(t, to-from, len(s.records)) //nolint:testifylint // Len would print them all.
	after, seen := map[int32]int{}, map[int]bool{}
	for _, record := range s.records {
		n, err := strconv.Atoi(string(record.Body))
		require.NoError(t, err)
		if n < max(from, after[record.Partition]) || n >= to || seen[n] {
			t.Fatalf("got %d after %d in partition %d", n, after[record.Partition]-1, record.Partition)
		}
		after[record.Partition], seen[n] = n+1, true
	}
}

// consumer is a subscription, and its watcher.
type consumer struct {
	t *testing.T
	message.Subscriber
	pages <-chan *message.Message

	mu      sync.Mutex
	state   string
	away    error
	dropped int64
}

func consume(t *testing.T, server brokertest.Server, changes ...func(*broker.Settings)) *consumer {
	t.Helper()
	settings := server.Settings(topic, "hookline")
	for _, change := range changes {
		change(&settings)
	}
	c := &consumer{t: t}
	var err error
	c.Subscriber, err = server.Driver().Open(settings, c)
	require.NoError(t, err)
	t.Cleanup(c.close)
	c.pages, err = c.Subscribe(t.Context(), settings.Topic)
	require.NoError(t, err)
	return c
}

func (c *consumer) close() { require.NoError(c.t, c.Close()) }

func (c *consumer) Reached(lag int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.state, c.away = fmt.Sprint("lag ", lag), nil
}

func (c *consumer) Away(cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.state, c.away = "away: "+cause.Error(), cause
}

func (c *consumer) Dropped(records int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.dropped += records
}

func locked[T any](c *consumer, field *T) T {
	c.mu.Lock()
	defer c.mu.Unlock()
	return *field
}

func (c *consumer) waitLag(lag int) {
	c.t.Helper()
	blackbox.WaitEqual(c.t, fmt.Sprint("lag ", lag), "the lag", func() string { return locked(c, &c.state) })
}

func (c *consumer) waitAway() (cause error) {
	c.t.Helper()
	blackbox.Wait(c.t, "the broker to be away", func() bool { cause = locked(c, &c.away); return cause != nil })
	return cause
}

func (c *consumer) page() *message.Message {
	c.t.Helper()
	select {
	case page := <-c.pages:
		require.NotEmpty(c.t, broker.Records(page))
		return page
	case <-time.After(blackbox.Timeout):
		c.t.Fatalf("no page came; the state is %q", locked(c, &c.state))
		return nil
	}
}

// fill stores and acknowledges pages until the store has that many records.
func (c *consumer) fill(s *store, records int) *store {
	c.t.Helper()
	for len(s.records) < records {
		page := c.page()
		s.add(page)
		page.Ack()
	}
	return s
}

// drain stores and acknowledges pages until the broker has none left.
func (c *consumer) drain(s *store, records int) {
	c.t.Helper()
	c.fill(s, records)
	c.Reached(-1)
	blackbox.WaitEqual(c.t, "lag 0", "the lag", func() string {
		select {
		case page := <-c.pages:
			s.add(page)
			page.Ack()
		default:
		}
		return locked(c, &c.state)
	})
}

// withTopic runs a test on each kind of broker, which has an empty topic.
func withTopic(t *testing.T, partitions int, test func(*testing.T, brokertest.Server)) {
	t.Helper()
	t.Parallel()
	brokertest.Each(t, func(t *testing.T, start brokertest.Start) {
		server := start(t)
		server.CreateTopic(topic, partitions)
		test(t, server)
	})
}
