package engine

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const roundTrip = 100 * time.Millisecond

// timedRun moves a simulation's clock from event to event: answers take the
// receiver's time, and each load and each group of commits takes storeTime.
type timedRun struct {
	*simulation
	// receiver is asked as a request starts, while others are open.
	receiver func(d Delivery, others int) (Answer, time.Duration)

	events  []timedEvent
	open    map[Place]bool
	saves   bool
	answers map[int]int
	peak    int
}

type timedEvent struct {
	at     time.Time
	happen func()
}

const storeTime = 4 * time.Millisecond

func newTimedRun(t *testing.T, ceiling, backlog int) *timedRun {
	t.Helper()
	r := &timedRun{simulation: quietSimulation(t, BestEffort, 0), open: map[Place]bool{}, answers: map[int]int{}}
	r.stored.MaxInFlight, r.stored.Retry.Schedule = ceiling, nil
	r.receiver = func(d Delivery, _ int) (Answer, time.Duration) { return accept(d), roundTrip }
	r.enqueue(0, backlog)
	r.spawn()
	return r
}

func (r *timedRun) after(delay time.Duration, happen func()) {
	at := r.now.Add(delay)
	index, _ := slices.BinarySearchFunc(r.events, at.Add(1), func(e timedEvent, at time.Time) int { return e.at.Compare(at) })
	r.events = slices.Insert(r.events, index, timedEvent{at, happen})
}

func (r *timedRun) send(d Delivery) {
	answer, took := r.receiver(d, len(r.open))
	r.open[d.Place] = true
	r.peak = max(r.peak, len(r.open))
	require.LessOrEqual(r, len(r.open)+len(r.uncommitted), r.stored.MaxInFlight+MaxUncommitted, "what a crash repeats")
	r.after(took, func() {
		delete(r.open, d.Place)
		r.answers[answer.StatusCode]++
		r.uncommitted = append(r.uncommitted, r.machine.Finish(Attempt{Delivery: d, StartedAt: r.now.Add(-took), Duration: took, Answer: answer}, 0))
	})
}

func (r *timedRun) drive() {
	for r.machine.CanStart(r.now) {
		r.send(r.machine.Start(r.now))
	}
	if load := r.machine.NextLoad(r.now); load != nil {
		page := r.store.load(load)
		r.after(storeTime, func() { r.machine.Loaded(page) })
	}
	if count := len(r.uncommitted); count > 0 && !r.saves {
		r.saves = true
		r.after(storeTime, func() {
			for r.saves = false; count > 0; count-- {
				r.commit()
				r.announceCommit()
			}
		})
	}
}

// run counts answers and the peak afresh.
func (r *timedRun) run(length time.Duration) {
	clear(r.answers)
	r.peak = len(r.open)
	over := false
	for r.after(length, func() { over = true }); !over; {
		r.drive()
		next := r.events[0]
		if wakeAt := r.machine.WakeAt(r.now); !wakeAt.IsZero() && wakeAt.Before(next.at) {
			r.now = wakeAt
			continue
		}
		r.now, r.events = next.at, r.events[1:]
		next.happen()
	}
}

func TestAnEndpointStartsLowAndReachesItsCeilingInThreeRoundTrips(t *testing.T) {
	t.Parallel()
	for _, ceiling := range []int{1, 3, 64, 256} {
		r := newTimedRun(t, ceiling, 25*ceiling)
		r.run(roundTrip)
		require.Equal(t, min(ceiling, 4), r.peak)
		r.run(3*roundTrip - roundTrip/2)
		require.Equal(t, ceiling, r.peak)
		r.run(10 * roundTrip)
		require.Equal(t, ceiling, r.peak)
		require.GreaterOrEqual(t, r.answers[200], 10*ceiling, "neither commits nor loads hold it back")
	}
}

func TestAnEndpointSettlesNearWhatItsReceiverTakes(t *testing.T) {
	t.Parallel()
	const takes = 20
	for _, refusal := range []int{429, 503} {
		r := newTimedRun(t, 256, 5000)
		r.receiver = func(d Delivery, others int) (Answer, time.Duration) {
			if others >= takes {
				return Answer{StatusCode: refusal}, time.Millisecond
			}
			return accept(d), roundTrip
		}
		r.run(time.Second)
		r.run(10 * time.Second)
		require.Greater(t, r.answers[200], 100*takes*6/10)
		require.Less(t, r.answers[refusal], r.answers[200]/25)

		r.receiver = func(d Delivery, _ int) (Answer, time.Duration) { return accept(d), 5 * roundTrip }
		r.run(15 * time.Second)
		require.Greater(t, r.peak, 2*takes, "it grows again")
	}
}

func TestTimeoutsBringAnEndpointDownAndOtherFailuresDoNot(t *testing.T) {
	t.Parallel()
	peakAfter := func(failure Answer) int {
		r := newTimedRun(t, 64, 2000)
		r.stored.Timeout = Duration(2 * time.Second)
		r.changed()
		r.machine.Update(&r.stored)
		r.run(time.Second)
		r.receiver = func(Delivery, int) (Answer, time.Duration) { return failure, 2 * time.Second }
		r.run(7 * time.Second)
		r.run(2 * time.Second)
		return r.peak
	}
	require.LessOrEqual(t, peakAfter(timedOut), 4)
	require.Equal(t, 64, peakAfter(Answer{StatusCode: 500}))
}

func TestRequestsThatHangDoNotStarveThoseBehindThem(t *testing.T) {
	t.Parallel()
	const hanging = 10
	r := newTimedRun(t, 64, hanging+100)
	r.receiver = func(d Delivery, _ int) (Answer, time.Duration) {
		if r.attempts++; r.attempts <= hanging {
			return timedOut, time.Duration(r.stored.Timeout)
		}
		return accept(d), roundTrip
	}
	r.run(2 * time.Second)
	require.Equal(t, 100, r.answers[200])
}

func TestAnEndpointStartsLowAgainAfterALullOrAtANewURL(t *testing.T) {
	t.Parallel()
	for name, between := range map[string]func(*timedRun){
		"lull": func(r *timedRun) { r.run(time.Minute) },
		"URL": func(r *timedRun) {
			r.stored.URL = "https://new.example.com"
			r.changed()
			r.machine.Update(&r.stored)
		},
	} {
		r := newTimedRun(t, 64, 200)
		r.run(time.Second)
		require.Equal(t, 64, r.peak, name)
		between(r)
		r.enqueue(0, 200)
		r.machine.Wake()
		r.run(roundTrip)
		require.Equal(t, 4, r.peak, name)
	}
}
