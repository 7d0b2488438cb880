package nats

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	natsgo "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/hookline/hookline/broker"
	"github.com/hookline/hookline/broker/internal/feed"
)

const pullWait = time.Second

type session struct {
	conn     *natsgo.Conn
	watcher  broker.Watcher
	stream   jetstream.Stream
	consumer jetstream.Consumer
	// info is of the session's start.
	info   *jetstream.ConsumerInfo
	filter string
	// whole says that each record of the stream is for this consumer.
	whole bool
	// keepsAcked says that an acknowledgement does not remove its record.
	keepsAcked bool

	// next is the stream's first sequence that has not been read, and missed the last one that the
	// consumer has sent to someone else.
	next, missed uint64
	// sent is the number of the consumer's last delivery, and pending counts the records after it.
	sent, pending uint64
	// starved says that the last pull brought nothing, as when the next record is over its limit in bytes.
	starved bool
}

func (s *session) Read(ctx context.Context) (batch feed.Batch, err error) {
	if s.next <= s.missed {
		batch, err = s.readMissed(ctx)
	} else {
		batch, err = s.pull(ctx)
	}
	return batch, s.explain(err)
}

// pull takes the consumer's next deliveries, as far as none is missing.
func (s *session) pull(ctx context.Context) (batch feed.Batch, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// A pull waits until it is full, so it asks for what is there. For one record it sets no limit
	// in bytes, which a large one would never pass.
	count, options := 1, []jetstream.FetchOpt{jetstream.FetchMaxWait(pullWait)}
	if s.pending > 1 && !s.starved {
		count = int(min(s.pending, s.longestPull()))
		options = append(options, jetstream.FetchMaxBytes(broker.PageBytes))
	}
	pulled, err := s.consumer.Fetch(count, options...)
	if err != nil {
		return batch, err
	}
	var taken []string // the deliveries' reply subjects
	unbroken := true
	for unbroken {
		var m jetstream.Msg
		select {
		case m = <-pulled.Messages():
		case <-ctx.Done():
			return batch, ctx.Err()
		}
		if m == nil {
			break
		}
		at, err := m.Metadata()
		if err != nil {
			return batch, err
		}
		if unbroken = at.Sequence.Consumer == s.sent+1; !unbroken {
			break
		}
		if at.Sequence.Stream >= s.next {
			s.noteDropped(at.Sequence.Stream-s.next, at.NumPending+1)
			s.next = at.Sequence.Stream + 1
			batch.Records = append(batch.Records, s.record(m.Subject(), at.Sequence.Stream, at.Timestamp, m.Headers(), m.Data()))
		}
		s.sent, s.pending = at.Sequence.Consumer, at.NumPending
		taken = append(taken, m.Reply())
	}
	if s.starved = len(taken) == 0; !s.starved {
		if s.info.Config.AckPolicy == jetstream.AckAllPolicy {
			taken = []string{ackThrough(taken[len(taken)-1], s.next-1)}
		}
		batch.Ack = func(context.Context) error { return s.explain(s.ackEach(taken)) }
	}
	if unbroken && !s.starved {
		return batch, nil
	}
	return batch, s.resync(ctx, pulled.Error())
}

// longestPull heeds the limits of a consumer that someone else made, or that an account imposes.
func (s *session) longestPull() uint64 {
	longest := broker.PageRecords
	for _, limit := range []int{s.info.Config.MaxRequestBatch, s.info.Config.MaxAckPending / 2} {
		if limit > 0 {
			longest = min(longest, limit)
		}
	}
	return uint64(longest)
}

// ackThrough makes a delivery's reply subject name a sequence of the stream. So a single
// redelivery acknowledges all that was read from the stream, however slowly the rest would come.
func ackThrough(reply string, sequence uint64) string {
	const shortForm, place, longPlace = 9, 5, 7 // the long form has a domain and an account too
	tokens := strings.Split(reply, ".")
	if text := strconv.FormatUint(sequence, 10); len(tokens) == shortForm {
		tokens[place] = text
	} else {
		tokens[longPlace] = text
	}
	return strings.Join(tokens, ".")
}

func (s *session) ackEach(replies []string) error {
	for _, reply := range replies {
		if err := s.conn.Publish(reply, []byte("+ACK")); err != nil {
			return fmt.Errorf("acknowledging: %w", err)
		}
	}
	return nil
}

// resync asks the consumer what it has sent, after a pull that brought nothing or lacked something.
func (s *session) resync(ctx context.Context, pullErr error) error {
	ctx, cancel := context.WithTimeout(ctx, feed.Timeout)
	defer cancel()
	info, err := s.ask(ctx)
	if err != nil {
		return err
	}
	if info.Delivered.Consumer == s.sent {
		// The server tells of a forbidden pull only on the side.
		if err := cmp.Or(pullErr, s.conn.LastError()); err != nil {
			return fmt.Errorf("pulling from the consumer %s: %w", s.info.Name, err)
		}
		// A purge moves the consumer without a delivery.
		s.noteDropped(max(info.Delivered.Stream+1, s.next)-s.next, info.NumPending)
		s.next = max(s.next, info.Delivered.Stream+1)
	}
	s.resume(info)
	return nil
}

func (s *session) resume(info *jetstream.ConsumerInfo) {
	s.next = max(s.next, info.AckFloor.Stream+1)
	if info.NumAckPending == 0 {
		s.next = max(s.next, info.Delivered.Stream+1)
	}
	s.missed, s.sent, s.pending = info.Delivered.Stream, info.Delivered.Consumer, info.NumPending
}

// noteDropped is for sequences that the consumer has skipped. Where they may be of other
// subjects, only a fall in the count of pending records shows a loss.
func (s *session) noteDropped(skipped, pending uint64) {
	if !s.whole {
		skipped = max(s.pending, pending) - pending
	}
	// A new consumer may count from before the stream's first record.
	if skipped > 0 && s.next > 1 {
		s.watcher.Dropped(int64(skipped))
	}
}

// record tells streams apart by the time at which the server stored it, in nanoseconds.
func (s *session) record(subject string, sequence uint64, stored time.Time, headers natsgo.Header, body []byte) broker.Record {
	record := broker.Record{
		Place: strconv.FormatUint(sequence, 10) + "@" + strconv.FormatInt(stored.UnixNano(), 10),
		Topic: subject, Offset: int64(sequence), Body: body,
	}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		for _, value := range headers[name] {
			record.Headers = append(record.Headers, broker.Header{Name: name, Value: value})
		}
	}
	return record
}

func (s *session) ask(ctx context.Context) (*jetstream.ConsumerInfo, error) {
	consumer, err := s.stream.Consumer(ctx, s.info.Name)
	if err != nil {
		return nil, fmt.Errorf("asking for the consumer %s of the stream %s: %w", s.info.Name, s.info.Stream, err)
	}
	info := consumer.CachedInfo()
	if !info.Created.Equal(s.info.Created) {
		return nil, fmt.Errorf("the consumer %s was made anew", s.info.Name)
	}
	return info, nil
}

func (s *session) Lag(ctx context.Context) (int64, error) {
	info, err := s.ask(ctx)
	if err != nil {
		return 0, s.explain(err)
	}
	// NATS 2.9 can go on counting records below the floor, which are acknowledged.
	aboveFloor := max(int64(info.Delivered.Stream)-int64(info.AckFloor.Stream), 0)
	return int64(info.NumPending) + min(int64(info.NumAckPending), aboveFloor), nil
}

// explain names the cause where the client gives only its effect.
func (s *session) explain(err error) error {
	switch last := s.conn.LastError(); {
	case err == nil:
		return nil
	case s.conn.IsClosed():
		return fmt.Errorf("the connection to NATS was lost: %w", cmp.Or(last, err))
	case errors.Is(last, natsgo.ErrPermissionViolation):
		return last
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("NATS did not answer in time: %w", err)
	}
	return err
}

func (s *session) Close() {
	// The reply shows that the last acknowledgement has arrived.
	_ = s.conn.FlushTimeout(time.Second)
	s.conn.Close()
}
