package engine

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const tick = 10 * time.Millisecond

// stage is a simulation in which time passes evenly, and requests take some.
type stage struct {
	*simulation
	// takes is the receiver's time, and lag the time until a request leaves.
	takes, lag time.Duration
	locked     bool
	reply      func(Delivery) Answer
	ended      []Outcome
}

func newStage(t *testing.T, ordering Ordering, inFlight int) *stage {
	t.Helper()
	s := &stage{simulation: quietSimulation(t, ordering, 0), takes: 100 * time.Millisecond, reply: accept}
	s.stored.MaxInFlight, s.stored.Retry.Schedule = inFlight, []Duration{Duration(time.Minute)}
	return s
}

func (s *stage) send(lane Lane, count int) {
	for range count {
		position := s.next()
		s.store.insert(Delivery{Place: Place{position, position}, Lane: lane, QueuedAt: s.now})
	}
	s.hint((*Machine).Wake)
}

func (s *stage) run(length time.Duration) {
	for end := s.now.Add(length); s.now.Before(end); s.now = s.now.Add(tick) {
		for len(s.inFlight) > 0 && s.now.Sub(s.startedAt[s.inFlight[0].Place]) >= s.lag+s.takes {
			d := s.inFlight[0]
			outcome := s.machine.Finish(Attempt{Delivery: d, StartedAt: s.now.Add(-s.takes), Duration: s.takes, Answer: s.reply(d)}, 0)
			s.inFlight, s.passed[d.Place], s.accepted = s.inFlight[1:], outcome.Result == Succeeded, true
			s.uncommitted, s.ended = append(s.uncommitted, outcome), append(s.ended, outcome)
		}
		for s.act(); s.deliverHint() || !s.locked && (s.advanceLoad() || s.commit() || s.announceCommit()); {
			s.act()
		}
	}
}

// replace lets another machine take over after a gap, with what the log would tell it.
func (s *stage) replace(gap time.Duration, statuses ...PastStatus) {
	past := Past{Statuses: statuses}
	for _, o := range s.ended {
		past.Last = &PastAttempt{EndedAt: o.StartedAt.Add(o.Duration), DueAt: o.DueAt}
		if o.Split {
			past.Last.Latency = &o.Latency
		}
		if o.Circuit != nil {
			past.Last.Circuit = *o.Circuit
		}
		if o.Number() == 1 {
			past.Sample = past.Last
		}
	}
	s.now = s.now.Add(gap)
	s.crash()
	s.machine.Recall(&past, s.now)
}

// requireLast compares the last outcome's parts with those given in seconds, to a fiftieth of their sum.
func (s *stage) requireLast(hookline, queue, held, receiver float64) {
	s.Helper()
	require.Empty(s, s.store.backlog)
	last := s.ended[len(s.ended)-1]
	l := last.Latency
	require.Equal(s, last.StartedAt.Add(last.Duration).Sub(last.Delivery.QueuedAt), l.Total())
	assert.InDeltaSlice(s, []float64{hookline, queue, held, receiver},
		[]float64{l.Hookline.Seconds(), l.Queue.Seconds(), l.Held.Seconds(), l.Receiver.Seconds()}, l.Total().Seconds()/50, "%+v", l)
}

// failOnce fails the first attempt at the first message, which follows the endpoint in the log.
func failOnce(d Delivery) Answer {
	if d.Place.Message == 2 && d.Attempts == 0 {
		return Answer{StatusCode: 500}
	}
	return accept(d)
}

func TestEachCauseOfDelayIsBlamedOnItsPart(t *testing.T) {
	t.Run("a backlog far beyond the window", func(t *testing.T) {
		s := newStage(t, Strict, 1)
		s.send(0, 500)
		s.run(time.Minute)
		s.requireLast(0, 49.9, 0, 0.1)
	})
	t.Run("a slow receiver", func(t *testing.T) {
		s := newStage(t, ByKey, 16)
		s.takes = 5 * time.Second
		s.send(0, 3)
		s.run(6 * time.Second)
		s.requireLast(0, 0, 0, 5)
	})
	t.Run("commits that stall amid a backlog", func(t *testing.T) {
		s := newStage(t, BestEffort, 1)
		s.send(0, 90)
		s.run(time.Second)
		s.locked = true
		s.run(MaxUncommitted*s.takes + 20*time.Second)
		s.locked = false
		s.run(time.Minute)
		s.requireLast(20, 8.9, 0, 0.1)
	})
	t.Run("a payload that is slow to read, for those behind it too", func(t *testing.T) {
		s := newStage(t, BestEffort, 1)
		s.lag = 10 * time.Second
		s.send(0, 20)
		s.run(s.lag + s.takes + tick)
		s.lag = 0
		s.run(3 * time.Second)
		s.requireLast(10, 1.9, 0, 0.1)
	})
	t.Run("a rate limit", func(t *testing.T) {
		s := newStage(t, BestEffort, 1)
		s.stored.RateLimit = 5
		s.send(0, 101)
		s.run(time.Minute)
		s.requireLast(0, 0, 20, 0.1)
	})
	t.Run("not a rate limit that the receiver is too slow to reach", func(t *testing.T) {
		s := newStage(t, BestEffort, 1)
		s.stored.RateLimit = 20
		s.send(0, 101)
		s.run(time.Minute)
		s.requireLast(0, 10, 0, 0.1)
	})
	t.Run("a replay's rate", func(t *testing.T) {
		s := newStage(t, BestEffort, 1)
		s.create(s.requestReplay(true, 5), 101)
		s.run(time.Minute)
		s.requireLast(0, 0, 20, 0.1)
	})
	t.Run("a retry", func(t *testing.T) {
		s := newStage(t, BestEffort, 1)
		s.reply, s.takes = failOnce, 5*time.Second
		s.send(0, 1)
		s.run(2 * time.Minute)
		s.requireLast(0, 0, 60, 10)
	})
	t.Run("the retry ahead in a key, beyond the window", func(t *testing.T) {
		s := newStage(t, ByKey, 16)
		s.reply = failOnce
		s.send(7, 100)
		s.run(2 * time.Minute)
		s.requireLast(0, 0, 70, 0.1)
	})
	t.Run("not another key's retry", func(t *testing.T) {
		s := newStage(t, ByKey, 16)
		s.reply = failOnce
		s.send(7, 1)
		s.run(10 * time.Second)
		s.send(8, 1)
		s.locked = true
		s.run(20 * time.Second)
		s.locked = false
		s.run(time.Minute)
		s.ended = s.ended[:2] // without the retry
		s.requireLast(20, 0, 0, 0.1)
	})
}

func TestANewMachineTakesUpTheAccount(t *testing.T) {
	t.Run("amid a backlog, after an outage", func(t *testing.T) {
		s := newStage(t, BestEffort, 1)
		s.send(0, 300)
		s.run(20*time.Second + tick)
		s.replace(5 * time.Second)
		s.run(time.Minute)
		s.requireLast(5, 29.9, 0, 0.1)
	})
	for name, ordering := range map[string]Ordering{"behind a strict retry": Strict, "behind a key's retry": ByKey} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, ordering, 1)
			s.reply = failOnce
			s.send(7, 2)
			s.run(time.Second)
			s.replace(58 * time.Second)
			s.run(3 * time.Second)
			s.requireLast(0, 0.2, 60, 0.1)
		})
	}
	t.Run("behind the breaker", func(t *testing.T) {
		s := newStage(t, BestEffort, 1)
		s.reply, s.stored.Retry.Schedule, s.stored.Breaker = failOnce, nil, BreakerPolicy{1, Duration(time.Minute)}
		s.send(0, 2)
		s.run(time.Second)
		s.replace(69 * time.Second)
		s.run(time.Second)
		s.requireLast(10, 0.1, 60, 0.1)
	})
	t.Run("after a pause", func(t *testing.T) {
		s := newStage(t, BestEffort, 1)
		s.send(0, 1)
		s.replace(time.Minute, PastStatus{s.now.Add(-time.Hour), Paused}, PastStatus{s.now.Add(50 * time.Second), Active})
		s.run(time.Second)
		s.requireLast(10, 0, 50, 0.1)
	})
	t.Run("after a suspension", func(t *testing.T) {
		s := newStage(t, BestEffort, 1)
		s.send(0, 1)
		s.stored.Terms = Terms{SuspendedAt: s.now.Add(-time.Hour), ResumedAt: s.now.Add(50 * time.Second)}
		s.replace(time.Minute)
		s.run(time.Second)
		s.requireLast(10, 0, 50, 0.1)
	})
	t.Run("and does not guess at what an earlier version left untold", func(t *testing.T) {
		s := newStage(t, BestEffort, 1)
		s.send(0, 2)
		s.run(s.takes + tick)
		s.ended[0].Split = false
		s.replace(time.Second)
		s.send(0, 1)
		s.run(time.Second)
		require.Equal(t, []bool{false, true}, []bool{s.ended[1].Split, s.ended[2].Split})
	})
}

func TestALedgerStaysSmallAndTrueForItsAge(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
		l, exact := ledger{origin: now}, []mark{{}}
		for range 20_000 {
			length := time.Duration(1+random.IntN(100)) * time.Millisecond
			if random.IntN(500) == 0 {
				length *= 1000
			}
			s := spentUnder(Limit(random.IntN(4)), length)
			l.book(now, now.Add(length), s)
			now = now.Add(length)
			exact = append(exact, mark{now.Sub(l.origin), exact[len(exact)-1].plus(s)})
		}
		require.Less(t, len(l.marks), maxMarks)
		for _, m := range slices.Backward(exact) {
			off := m.minus(l.by(l.origin.Add(m.at)))
			if age := now.Sub(l.origin) - m.at; max(off.queue.Abs(), off.held.Abs(), off.stalled.Abs()) > age/10 {
				t.Fatalf("seed %d: off by %+v at an age of %s", seed, off, age)
			}
		}
	}
}
