package kafka

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// A commit names its topic's id, since it may arrive after the topic was made anew, where it
// would skip records.
const markPrefix = "hookline:"

func (s *session) mark() string { return markPrefix + s.id.String() }

func (s *session) isOfFormerTopic(mark string) bool {
	return strings.HasPrefix(mark, markPrefix) && mark != s.mark() && mark != markPrefix+kadm.TopicID{}.String()
}

// positions returns the first unacknowledged offset of each partition.
func (s *session) positions(ctx context.Context) (map[int32]kgo.EpochOffset, error) {
	var starts kadm.ListedOffsets
	var err error
	if s.since.IsZero() {
		starts, err = s.admin.ListStartOffsets(ctx, s.topic)
	} else {
		starts, err = s.admin.ListOffsetsAfterMilli(ctx, s.since.UnixMilli(), s.topic)
	}
	if err != nil {
		return nil, fmt.Errorf("asking where the topic %s starts: %w", s.topic, err)
	}
	commits, err := s.admin.FetchOffsets(ctx, s.group)
	if err == nil {
		err = commits.Error()
	}
	if err != nil && !isNewGroup(err) {
		return nil, fmt.Errorf("asking for the offsets of the group %s: %w", s.group, err)
	}
	positions := map[int32]kgo.EpochOffset{}
	for partition, start := range starts[s.topic] {
		if c, found := commits.Lookup(s.topic, partition); found && c.At >= 0 && !s.isOfFormerTopic(c.Metadata) {
			positions[partition] = kgo.EpochOffset{Epoch: c.LeaderEpoch, Offset: c.At}
		} else if start.Err == nil {
			positions[partition] = kgo.EpochOffset{Epoch: -1, Offset: start.Offset}
		} else {
			return nil, fmt.Errorf("asking where partition %d of %s starts: %w", partition, s.topic, start.Err)
		}
	}
	return positions, nil
}

func isNewGroup(err error) bool { return errors.Is(err, kerr.GroupIDNotFound) }

// startAtPositions runs after each rebalance.
func (s *session) startAtPositions(ctx context.Context, assigned map[string]map[int32]kgo.Offset) (map[string]map[int32]kgo.Offset, error) {
	positions, err := s.positions(ctx)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.next = map[int32]int64{}
	for partition := range assigned[s.topic] {
		if at, found := positions[partition]; found {
			assigned[s.topic][partition], s.next[partition] = kgo.NewOffset().At(at.Offset).WithEpoch(at.Epoch), at.Offset
		}
	}
	return assigned, nil
}

// commit is the last record that was read of some partitions, and as whom.
type commit struct {
	member     string
	generation int32
	last       map[int32]kgo.EpochOffset
}

func (s *session) commit(ctx context.Context, c commit) error {
	topic := kmsg.NewOffsetCommitRequestTopic()
	topic.Topic, topic.TopicID = s.topic, s.id
	for partition, last := range c.last {
		p := kmsg.NewOffsetCommitRequestTopicPartition()
		p.Partition, p.Offset, p.LeaderEpoch, p.Metadata = partition, last.Offset+1, last.Epoch, new(s.mark())
		topic.Partitions = append(topic.Partitions, p)
	}
	request := kmsg.NewPtrOffsetCommitRequest()
	request.Group, request.MemberID, request.Generation = s.group, c.member, c.generation
	request.Topics = append(request.Topics, topic)
	reply, err := request.RequestWith(ctx, s.member)
	if err != nil {
		return fmt.Errorf("committing offsets: %w", err)
	}
	for _, topic := range reply.Topics {
		for _, p := range topic.Partitions {
			// After a rebalance the records are read and committed again.
			if err := kerr.ErrorForCode(p.ErrorCode); err != nil && !rebalanced(err) {
				return fmt.Errorf("committing offsets: %w", err)
			}
		}
	}
	return nil
}

func (s *session) Lag(ctx context.Context) (int64, error) {
	lag, err := s.lag(ctx)
	return lag, explain(err)
}

func (s *session) lag(ctx context.Context) (lag int64, err error) {
	if id, err := s.topicID(ctx); err != nil {
		return 0, err
	} else if id != s.id {
		return 0, s.errMadeAnew()
	}
	positions, err := s.positions(ctx)
	if err != nil {
		return 0, err
	}
	starts, err := s.admin.ListStartOffsets(ctx, s.topic)
	if err != nil {
		return 0, fmt.Errorf("asking where the topic %s starts: %w", s.topic, err)
	}
	ends, err := s.admin.ListCommittedOffsets(ctx, s.topic)
	if err == nil {
		err = ends.Error()
	}
	if err != nil {
		return 0, fmt.Errorf("asking where the topic %s ends: %w", s.topic, err)
	}
	for partition, end := range ends[s.topic] {
		lag += max(0, end.Offset-max(positions[partition].Offset, starts[s.topic][partition].Offset))
	}
	return lag, nil
}
