package journal

import (
	"context"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"

	"github.com/hookline/hookline/engine"
)

const MaxLead = maxLead

// PendingHints returns what the feed has now.
func (s *Store) PendingHints(ctx context.Context) (all []Hint, err error) {
	for err == nil && s.feed.pause() <= 0 {
		var h hints
		h, err = s.feed.next(ctx)
		ReadHints(message.NewMessage("", message.Payload(h)), func(h Hint) { all = append(all, h) })
	}
	return all, err
}

func (s *Store) TenantsBehind() []string { return s.admission.behind() }

func (s *Store) TakeLead(tenant engine.Tenant) bool { return s.admission.lead.TryAcquire(tenant, 1) }

func (s *Store) PayloadReads() int64 { return s.db.Reads.Uses() }

// MissRestart has the directory take the server for one that started earlier.
func (s *Store) MissRestart() {
	s.directory.mu.Lock()
	defer s.directory.mu.Unlock()
	s.directory.server--
}

// AgePoll moves the last poll, and the last verdict that came first hand, into the past.
func (s *Store) AgePoll(poll, verdict time.Duration) {
	s.feed.polledAt, s.feed.tookOwnAt = s.feed.polledAt.Add(-poll), s.feed.tookOwnAt.Add(-verdict)
}
