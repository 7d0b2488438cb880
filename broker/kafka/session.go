package kafka

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/hookline/hookline/broker"
	"github.com/hookline/hookline/broker/internal/feed"
)

type session struct {
	topic, group string
	since        time.Time
	watcher      broker.Watcher

	// admin is a client of its own, whose requests never wait behind the joining of a group.
	admin  *kadm.Client
	member *kgo.Client
	abort  context.CancelFunc
	// id is zero before Kafka 2.8.
	id kadm.TopicID

	mu sync.Mutex
	// next is the offset that each partition should bring next.
	next map[int32]int64
}

func (s *session) dial(ctx context.Context, options []kgo.Opt) (err error) {
	if s.admin, err = kadm.NewOptClient(options...); err != nil {
		return err
	}
	if s.id, err = s.topicID(ctx); err == nil {
		// This fails at once if the group is forbidden.
		_, err = s.positions(ctx)
	}
	if err != nil {
		s.admin.Close()
		return explain(err)
	}
	var alive context.Context
	alive, s.abort = context.WithCancel(context.Background())
	s.member, err = kgo.NewClient(append(slices.Clip(options),
		kgo.WithContext(alive), kgo.ConsumeTopics(s.topic), kgo.ConsumerGroup(s.group),
		kgo.Balancers(kgo.RangeBalancer()), kgo.BlockRebalanceOnPoll(), kgo.DisableAutoCommit(),
		kgo.SessionTimeout(sessionTimeout), kgo.HeartbeatInterval(sessionTimeout/6), kgo.RebalanceTimeout(2*sessionTimeout),
		kgo.AdjustFetchOffsetsFn(s.startAtPositions), kgo.MetadataMaxAge(30*time.Second),
	)...)
	if err != nil {
		s.abort()
		s.admin.Close()
	}
	return err
}

func (s *session) topicID(ctx context.Context) (kadm.TopicID, error) {
	topics, err := s.admin.ListTopicsWithInternal(ctx, s.topic)
	if err == nil {
		err = topics[s.topic].Err
	}
	if errors.Is(err, kerr.UnknownTopicOrPartition) {
		return kadm.TopicID{}, fmt.Errorf("there is no topic %s", s.topic)
	}
	if err != nil {
		return kadm.TopicID{}, fmt.Errorf("asking Kafka for the topic %s: %w", s.topic, err)
	}
	return topics[s.topic].ID, nil
}

func (s *session) errMadeAnew() error { return fmt.Errorf("the topic %s was made anew", s.topic) }

func (s *session) Read(ctx context.Context) (batch feed.Batch, err error) {
	// No rebalance comes between the poll and the reading of the generation.
	fetches := s.member.PollRecords(ctx, broker.PageRecords)
	defer s.member.AllowRebalance()
	read := commit{last: map[int32]kgo.EpochOffset{}}
	read.member, read.generation = s.member.GroupMetadata()

	for _, failed := range fetches.Errors() {
		if !mendsItself(failed.Err) {
			return batch, explain(fmt.Errorf("reading the topic %s: %w", s.topic, failed.Err))
		}
	}
	for _, fetch := range fetches {
		for _, topic := range fetch.Topics {
			if topic.TopicID != [16]byte{} && topic.TopicID != s.id {
				return batch, s.errMadeAnew()
			}
			topic.EachPartition(s.noteDropped)
		}
	}
	for r := range fetches.RecordsAll() {
		read.last[r.Partition] = kgo.EpochOffset{Epoch: r.LeaderEpoch, Offset: r.Offset}
		if !r.Attrs.IsControl() {
			batch.Records = append(batch.Records, s.record(r))
		}
	}
	if len(read.last) > 0 {
		batch.Ack = func(ctx context.Context) error { return explain(s.commit(ctx, read)) }
	}
	return batch, nil
}

// mendsItself is true of a log that was cut short, where the client goes back, and of a lost place in the group.
func mendsItself(err error) bool {
	var cutShort *kgo.ErrDataLoss
	return errors.As(err, &cutShort) || rebalanced(err)
}

func rebalanced(err error) bool {
	return errors.Is(err, kerr.RebalanceInProgress) || errors.Is(err, kerr.IllegalGeneration) || errors.Is(err, kerr.UnknownMemberID)
}

// noteDropped counts only offsets below the log's start, since compaction and transactions leave gaps too.
func (s *session) noteDropped(p kgo.FetchPartition) {
	if len(p.Records) == 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if next, known := s.next[p.Partition]; known {
		if dropped := min(p.LogStartOffset, p.Records[0].Offset) - next; dropped > 0 {
			s.watcher.Dropped(dropped)
		}
	}
	s.next[p.Partition] = p.Records[len(p.Records)-1].Offset + 1
}

// record has a place that differs when an offset is given out again: by a new topic, by a leader
// that lacked the log's end, or by a broker that is too old for ids.
func (s *session) record(r *kgo.Record) broker.Record {
	record := broker.Record{
		Place: fmt.Sprintf("%d/%d@%x.%x.%x", r.Partition, r.Offset, s.id[:8], uint32(r.LeaderEpoch), uint64(r.Timestamp.UnixMilli())),
		Topic: r.Topic, Partition: r.Partition, Offset: r.Offset, Key: r.Key, Body: r.Value,
	}
	for _, header := range r.Headers {
		record.Headers = append(record.Headers, broker.Header{Name: header.Key, Value: string(header.Value)})
	}
	return record
}

// explain adds the usual reasons for which Kafka hangs up without a word.
func explain(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%w (Kafka hung up: it may be stopping, or want TLS or other credentials)", err)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%w (Kafka did not answer in time: check the address, and whether it speaks TLS)", err)
	}
	return err
}

func (s *session) Close() {
	// Leaving spares the next member the wait for this one's timeout.
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = s.member.LeaveGroupContext(ctx)
	s.abort()
	s.member.Close()
	s.admin.Close()
}
