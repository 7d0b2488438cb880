package engine

import (
	"flag"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var seeds = flag.Uint64("seeds", 250, "how many seeds the simulation of an endpoint runs")

func TestRulesHoldAndTheBacklogDrainsWhateverHappens(t *testing.T) {
	for seed := range *seeds {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			t.Parallel()
			s := newSimulation(t, seed)
			failing := pick(s, 0, 10, 50, 90)
			for range 2500 {
				s.randomStep(failing)
			}
			// Nothing may nudge a machine that has lost track: only what it is owed.
			for len(s.store.barriers) > 0 {
				s.replay(s.store.barriers[true] != 0)
			}
			if s.stored.Status != Active {
				s.resume()
			}
			s.settle(s.now.Add(24*time.Hour), accept)
			require.Empty(t, s.store.backlog)
			require.Positive(t, s.attempts)
		})
	}
}

func quietSimulation(t *testing.T, ordering Ordering, breakerFailures int) *simulation {
	t.Helper()
	s := newSimulation(t, 0)
	s.stored.Settings = DefaultSettings()
	s.stored.Ordering, s.stored.Breaker.Failures = ordering, breakerFailures
	return s
}

func (s *simulation) enqueue(lane Lane, count int) {
	for range count {
		position := s.next()
		s.store.backlog = append(s.store.backlog, Delivery{Place: Place{position, position}, Lane: lane, QueuedAt: s.now})
	}
}

func TestABlockedKeyDelaysNoOtherHoweverLongItsBacklog(t *testing.T) {
	s := quietSimulation(t, ByKey, 0)
	s.enqueue(1, 5000)
	s.enqueue(2, 100)
	s.enqueue(0, 100)
	s.settle(s.now, func(d Delivery) Answer {
		if d.Lane == 1 {
			return Answer{StatusCode: 500}
		}
		return accept(d)
	})
	require.Len(t, s.store.backlog, 5000)
	require.Equal(t, 201, s.attempts)
}

func TestNeitherQueueWaitsForARetryOfTheOther(t *testing.T) {
	for _, ordering := range []Ordering{Strict, ByKey} {
		for _, failsInBackground := range []bool{true, false} {
			s := quietSimulation(t, ordering, 0)
			s.lanes = 1
			answer := func(d Delivery) Answer {
				if s.store.inBackground(d.Place) == failsInBackground && d.Lane == 1 {
					return Answer{StatusCode: 500}
				}
				return accept(d)
			}
			s.enqueue(1, 300)
			s.settle(s.now, answer)
			s.create(s.requestReplay(true, 0), 300) // and it is never queued to its end
			s.enqueue(1, 300)
			s.settle(s.now, answer)
			require.NotEmpty(t, s.store.backlog)
			for _, d := range s.store.backlog {
				require.Equal(t, failsInBackground, s.store.inBackground(d.Place), ordering)
			}
		}
	}
}

func TestARatePacesItsReplayAndNothingElse(t *testing.T) {
	s := quietSimulation(t, Strict, 0)
	s.create(s.requestReplay(true, 10), 201)
	s.enqueue(0, 500)
	start := s.now
	s.settle(start, accept)
	require.Len(t, s.store.backlog, 200)
	s.settle(start.Add(time.Hour), accept)
	require.Empty(t, s.store.backlog)
	require.Equal(t, 20*time.Second, s.now.Sub(start))
}

func TestProbesAlternateSoThatBadMessagesCannotHoldTheBreakerOpen(t *testing.T) {
	s := quietSimulation(t, BestEffort, 5)
	s.enqueue(1, 1000)
	s.enqueue(2, 1)
	var lanes []Lane
	s.settle(s.now.Add(30*time.Second), func(d Delivery) Answer {
		if lanes = append(lanes, d.Lane); d.Lane == 1 {
			return Answer{StatusCode: 500}
		}
		return accept(d)
	})
	require.Equal(t, []Lane{1, 1, 1, 1, 1, 1, 2, 1, 1, 1, 1, 1}, lanes, "five failures, the oldest, the newest, five more")
}

func TestAScheduleOfNDelaysMakesNPlusOneAttempts(t *testing.T) {
	for _, delays := range []int{0, 2, 99} {
		s := quietSimulation(t, BestEffort, 0)
		s.stored.Retry.Schedule = make([]Duration, delays)
		for i := range delays {
			s.stored.Retry.Schedule[i] = Duration(time.Minute)
		}
		s.enqueue(0, 1)
		start := s.now
		s.settle(start.Add(24*time.Hour), func(Delivery) Answer { return Answer{StatusCode: 500} })
		require.Equal(t, delays+1, s.attempts)
		require.Empty(t, s.store.backlog)
		waited := time.Duration(delays) * time.Minute
		require.WithinRange(t, s.now, start.Add(waited), start.Add(waited+waited/10))
	}
}

func TestOnlyASerialEndpointRestsAndOnlyAfterATimeout(t *testing.T) {
	rest := func(ordering Ordering, failure Answer) time.Duration {
		s := quietSimulation(t, ordering, 0)
		s.stored.Retry.Schedule = nil
		s.enqueue(1, 2)
		start := s.now
		s.settle(start.Add(time.Hour), func(Delivery) Answer { return failure })
		require.Equal(t, 2, s.attempts)
		return s.now.Sub(start)
	}
	require.Positive(t, rest(BestEffort, timedOut))
	require.LessOrEqual(t, rest(BestEffort, timedOut), 1500*time.Millisecond)
	require.Zero(t, rest(BestEffort, Answer{Error: "connection refused"}))
	require.Zero(t, rest(ByKey, timedOut))
}

func TestAMachineStopsRunningAheadOfItsCommits(t *testing.T) {
	s := quietSimulation(t, Strict, 0)
	s.enqueue(0, 1000)
	for s.deliverHint() || s.advanceLoad() || s.answer(Answer{StatusCode: 200}) {
		s.act()
	}
	require.Equal(t, MaxUncommitted, s.attempts)
}

func TestARetryThatACatchUpHidIsReadOnceThatIsOver(t *testing.T) {
	now := time.Unix(1e9, 0)
	m := NewMachine(&Endpoint{Settings: DefaultSettings()}, 0, now)
	due := now.Add(-time.Second)
	require.NotNil(t, m.NextLoad(now))
	m.Loaded(&Page{Barred: true})
	m.Wake()
	load := m.NextLoad(now)
	require.True(t, load.DueAfter.Before(due))
	require.Positive(t, load.DueLimit)
}
