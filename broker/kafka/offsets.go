package kafka

import (
	"cmp"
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

// position is a partition's first unacknowledged offset, and how many follow from there.
type position struct {
	kgo.EpochOffset
	lag int64
}

func (s *session) positions(ctx context.Context) (map[int32]position, error) {
	starts, err := s.list(s.admin.ListStartOffsets(ctx, s.topic))
	if err != nil {
		return nil, err
	}
	ends, err := s.list(s.admin.ListCommittedOffsets(ctx, s.topic))
	if err != nil {
		return nil, err
	}
	firsts := starts
	if !s.since.IsZero() {
		if firsts, err = s.list(s.admin.ListOffsetsAfterMilli(ctx, s.since.UnixMilli(), s.topic)); err != nil {
			return nil, err
		}
	}
	commits, err := s.admin.FetchOffsets(ctx, s.group)
	if err = cmp.Or(err, commits.Error()); err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return nil, fmt.Errorf("asking for the offsets of the group %s: %w", s.group, err)
	}
	positions := map[int32]position{}
	for partition, end := range ends {
		// Where no record is late enough, kadm answers with a later end, which may be past one that is.
		at := kgo.EpochOffset{Epoch: -1, Offset: min(firsts[partition].Offset, end.Offset)}
		if c, found := commits.Lookup(s.topic, partition); found && c.At >= 0 && !s.isOfFormerTopic(c.Metadata) {
			at = kgo.EpochOffset{Epoch: c.LeaderEpoch, Offset: c.At}
		}
		positions[partition] = position{at, max(0, end.Offset-max(at.Offset, starts[partition].Offset))}
	}
	return positions, nil
}

func (s *session) list(offsets kadm.ListedOffsets, err error) (map[int32]kadm.ListedOffset, error) {
	if err = cmp.Or(err, offsets.Error()); err != nil {
		return nil, fmt.Errorf("asking for the offsets of the topic %s: %w", s.topic, err)
	}
	return offsets[s.topic], nil
}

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

func (s *session) Lag(ctx context.Context) (lag int64, err error) {
	if id, err := s.topicID(ctx); err != nil {
		return 0, explain(err)
	} else if id != s.id {
		return 0, s.errMadeAnew()
	}
	positions, err := s.positions(ctx)
	for _, at := range positions {
		lag += at.lag
	}
	return lag, explain(err)
}
