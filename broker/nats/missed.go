package nats

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	natsgo "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/broker"
	"github.com/hookline/hookline/broker/internal/feed"
)

// askedAtOnce is how many records are asked for in one round trip.
const askedAtOnce = 16

// readMissed reads from the stream what the consumer has sent elsewhere.
func (s *session) readMissed(ctx context.Context) (batch feed.Batch, err error) {
	for bytes := 0; s.next <= s.missed && len(batch.Records) < broker.PageRecords && bytes < broker.PageBytes; {
		answers := make([]*storedRecord, min(askedAtOnce, s.missed-s.next+1))
		var asking errgroup.Group
		for i := range answers {
			asking.Go(func() (err error) {
				answers[i], err = s.firstFrom(ctx, s.next+uint64(i))
				return err
			})
		}
		if err := asking.Wait(); err != nil {
			return batch, fmt.Errorf("reading unacknowledged records from the stream %s: %w", s.info.Stream, err)
		}
		for _, stored := range answers {
			if s.advanceTo(stored) {
				var headers natsgo.Header
				if len(stored.Headers) > 0 {
					// Headers that cannot be read are left out, as in a delivery.
					headers, _ = natsgo.DecodeHeadersMsg(stored.Headers)
				}
				record := s.record(stored.Subject, stored.Sequence, stored.Time, headers, stored.Data)
				batch.Records, bytes = append(batch.Records, record), bytes+record.Size()
			}
		}
	}
	return batch, nil
}

// advanceTo moves past an answer, and reports whether it is the next of the missed records.
func (s *session) advanceTo(stored *storedRecord) bool {
	found := s.missed + 1
	if stored != nil {
		found = min(found, stored.Sequence)
	}
	if found < s.next {
		return false
	}
	if s.whole && s.keepsAcked {
		s.noteDropped(found-s.next, 0)
	}
	s.next = min(found, s.missed) + 1
	start := s.info.Config.OptStartTime
	return found <= s.missed && (start == nil || !stored.Time.Before(*start))
}

type storedRecord struct {
	Subject  string    `json:"subject"`
	Sequence uint64    `json:"seq"`
	Headers  []byte    `json:"hdrs"`
	Data     []byte    `json:"data"`
	Time     time.Time `json:"time"`
}

// firstFrom returns nil if no record follows. It asks the stream's leader, whereas the client's
// GetMsg may ask a replica that lacks the record.
func (s *session) firstFrom(ctx context.Context, sequence uint64) (*storedRecord, error) {
	ctx, cancel := context.WithTimeout(ctx, feed.Timeout)
	defer cancel()
	request, err := json.Marshal(struct {
		Sequence uint64 `json:"seq"`
		Subject  string `json:"next_by_subj"`
	}{sequence, cmp.Or(s.filter, ">")})
	if err != nil {
		return nil, err
	}
	answer, err := s.conn.RequestWithContext(ctx, jetstream.DefaultAPIPrefix+"STREAM.MSG.GET."+s.info.Stream, request)
	if err != nil {
		return nil, err
	}
	var reply struct {
		Record *storedRecord       `json:"message"`
		Error  *jetstream.APIError `json:"error"`
	}
	if err := json.Unmarshal(answer.Data, &reply); err != nil {
		return nil, err
	}
	if reply.Error != nil && reply.Error.ErrorCode != jetstream.JSErrCodeMessageNotFound {
		return nil, reply.Error
	}
	return reply.Record, nil
}
