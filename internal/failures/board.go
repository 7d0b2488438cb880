package failures

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// patience is how long tries must have failed, with no success between, for the work to keep failing.
	patience = 5 * time.Second
	// memory outlasts the longest try and the pause after it. Work that is silent for longer has ended, or moved to another node.
	memory = 90 * time.Second
	// reminder is the pause between lines about the same failure.
	reminder = 5 * time.Minute
)

// Failure is work that keeps failing.
type Failure struct {
	Work Work
	// Subject is the tenant or endpoint for which it has failed longest, if it is done for each.
	Subject string
	For     time.Duration
	Err     error
}

// Board is one process's failures. It is safe for concurrent use.
type Board struct {
	log *slog.Logger
	// clean spares a success the lock.
	clean atomic.Bool

	mu      sync.Mutex
	streaks map[Work]*streaks
}

// streaks exists while one kind of work fails for any subject.
type streaks struct {
	bySubject map[string]streak
	loggedAt  time.Time
	// logged is how the last error in the log began.
	logged string
}

type streak struct {
	first, last time.Time
	err         error
}

func (s streak) persists() bool { return s.last.Sub(s.first) >= patience }

// NewBoard returns an empty board.
func NewBoard(log *slog.Logger) *Board {
	b := &Board{log: log, streaks: map[Work]*streaks{}}
	b.clean.Store(true)
	return b
}

// Report takes the result of one try. Work that was cancelled has ended, and fails no more.
func (b *Board) Report(work Work, err error) { b.ReportFor(work, "", err) }

// ReportFor is Report for work that is done for each tenant or endpoint, so that the success of one does not hide another's failure.
func (b *Board) ReportFor(work Work, subject string, err error) {
	if err == nil && b.clean.Load() {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if err == nil || errors.Is(err, context.Canceled) {
		b.ended(work, subject, err == nil)
	} else {
		b.failed(work, subject, err)
	}
	b.clean.Store(len(b.streaks) == 0)
}

func (b *Board) ended(work Work, subject string, succeeded bool) {
	all := b.streaks[work]
	if all == nil {
		return
	}
	if delete(all.bySubject, subject); len(all.bySubject) > 0 {
		return
	}
	delete(b.streaks, work)
	if succeeded && !all.loggedAt.IsZero() {
		b.log.Info("background work succeeds again", "work", work.Name)
	}
}

func (b *Board) failed(work Work, subject string, err error) {
	now, all := time.Now(), b.streaks[work]
	if all == nil {
		all = &streaks{bySubject: map[string]streak{}}
		b.streaks[work] = all
	}
	s := all.bySubject[subject]
	if now.Sub(s.last) > memory {
		s.first = now
	}
	s.last, s.err = now, err
	all.bySubject[subject] = s

	beginning, _, _ := strings.Cut(err.Error(), ":")
	due := now.Sub(all.loggedAt) >= reminder
	if (due && s.persists()) || (work.prompt && beginning != all.logged) {
		all.loggedAt, all.logged = now, beginning
		log := b.log
		if subject != "" {
			log = log.With("subject", subject)
		}
		log.Error(work.Complaint+"; trying again", "work", work.Name, "error", err)
	}
}

// Failing returns what keeps failing, once for each kind of work. Whoever owns the board calls it at intervals, which keeps it small.
func (b *Board) Failing() (failing []Failure) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, work := range allWork {
		all := b.streaks[work]
		if all == nil {
			continue
		}
		maps.DeleteFunc(all.bySubject, func(_ string, s streak) bool { return time.Since(s.last) > memory })
		var longest Failure
		for subject, s := range all.bySubject {
			if lasted := s.last.Sub(s.first); s.persists() && lasted > longest.For {
				longest = Failure{Work: work, Subject: subject, For: lasted, Err: s.err}
			}
		}
		if longest.Err != nil {
			failing = append(failing, longest)
		} else if len(all.bySubject) == 0 {
			delete(b.streaks, work)
		}
	}
	b.clean.Store(len(b.streaks) == 0)
	return failing
}
