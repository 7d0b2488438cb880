package engine

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// simulation plays everything around a Machine: the clock, the store, the
// router, the receiver and the delays between them. A seed decides it all.
type simulation struct {
	*testing.T
	random *rand.Rand
	now    time.Time

	store    modelStore
	stored   Endpoint
	position Position
	lanes    int

	// machine is nil while the actor is stopped; then alarm, unless zero, wakes it.
	machine *Machine
	alarm   time.Time

	// On their way, each kind in order.
	hints       []func(*Machine)
	load        *Load
	page        *Page
	inFlight    []Delivery
	uncommitted []Outcome
	unannounced []Place

	// passed holds successes that are not committed yet; cancelled what the router cancelled.
	passed, cancelled map[Place]bool
	// lastFirstAttempt is by whether it was in the background.
	lastFirstAttempt     map[bool]Place
	lastStart, lastPaced time.Time
	attempts             int
	// accepted says that this machine has seen a success.
	accepted     bool
	startedAt    map[Place]time.Time
	mostInFlight int
}

func newSimulation(t *testing.T, seed uint64) *simulation {
	t.Helper()
	s := &simulation{
		T: t, random: rand.New(rand.NewPCG(seed, 0)), now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC),
		stored: Endpoint{Settings: DefaultSettings()}, passed: map[Place]bool{}, cancelled: map[Place]bool{},
		startedAt: map[Place]time.Time{}, lastFirstAttempt: map[bool]Place{},
		store: modelStore{barriers: map[bool]Position{}, background: map[Position]*ReplayTerms{}},
	}
	s.lanes = pick(s, 1, 3, 40, 1000)
	s.stored.Retry.Schedule = []Duration{Duration(10 * time.Millisecond), Duration(time.Second), Duration(time.Minute)}
	s.stored.Breaker = BreakerPolicy{Failures: pick(s, 0, 2, 5), Cooldown: Duration(time.Second)}
	s.reconfigure()
	return s
}

func pick[T any](s *simulation, choices ...T) T { return choices[s.random.IntN(len(choices))] }

func (s *simulation) next() Position {
	s.position++
	return s.position
}

func (s *simulation) hint(hint func(*Machine)) { s.hints = append(s.hints, hint) }

func (s *simulation) changed() {
	s.stored.Version = s.next()
	s.hint(func(m *Machine) { m.Update(&s.stored) })
}

func (s *simulation) reconfigure() {
	s.stored.Ordering, s.stored.MaxInFlight, s.stored.RateLimit = pick(s, BestEffort, Strict, ByKey, ByKey), 1, pick(s, 0, 0, 0, 20.0)
	if s.stored.Ordering != Strict {
		s.stored.MaxInFlight = pick(s, 1, 4, 32, 256)
	}
	s.changed()
}

func (s *simulation) resume() {
	s.stored.Status, s.stored.Circuit = Active, Circuit{}
	s.changed()
	s.stored.Resumed = s.stored.Version
}

func (s *simulation) create(cause Position, count int) (created []Delivery) {
	for range count {
		d := Delivery{Place: Place{Cause: cause, Message: s.next()}, Lane: Lane(s.random.IntN(s.lanes + 1)), Replay: s.store.background[cause], QueuedAt: s.now}
		if cause == 0 {
			d.Place.Cause = d.Place.Message
		}
		s.store.insert(d)
		created = append(created, d)
	}
	s.store.verdict++
	return created
}

func (s *simulation) publish() {
	created := s.create(0, pick(s, 1, 1, 1, 1, 1, 1, 3, 3, 20, 200))
	if verdict := s.store.verdict; s.random.IntN(10) > 0 {
		s.hint(func(m *Machine) { m.Offer(verdict, created) })
	} else {
		s.hint((*Machine).Wake)
	}
}

// replay takes one step: it begins one, queues some of it, or ends it.
func (s *simulation) replay(background bool) {
	switch barrier := s.store.barriers[background]; {
	case barrier == 0:
		s.requestReplay(background, pick(s, 0, 10.0))
		return
	case s.random.IntN(2) == 0:
		s.create(barrier, pick(s, 1, 30))
	default:
		delete(s.store.barriers, background)
	}
	s.hint((*Machine).Wake)
}

func (s *simulation) requestReplay(background bool, rate float64) Position {
	position := s.next()
	if s.store.barriers[background] = position; background {
		s.store.background[position] = &ReplayTerms{Rate: rate}
	}
	s.hint((*Machine).Rewind)
	return position
}

func (s *simulation) cancelOrHasten() {
	if len(s.store.backlog) == 0 {
		return
	}
	d := &s.store.backlog[s.random.IntN(min(len(s.store.backlog), 8))]
	if d.DueAt.After(s.now) && s.random.IntN(2) == 0 {
		d.DueAt = s.now
	} else {
		s.cancelled[d.Place] = true
		s.store.remove(d.Place)
	}
	s.store.verdict++
	s.hint((*Machine).Rewind)
}

func (s *simulation) spawn() {
	if s.machine == nil {
		s.machine, s.alarm = NewMachine(&s.stored, 0, s.now), time.Time{}
		s.lastStart, s.lastPaced, s.accepted = time.Time{}, time.Time{}, false
		clear(s.lastFirstAttempt)
	}
}

func (s *simulation) crash() {
	require.LessOrEqual(s, len(s.uncommitted)+len(s.inFlight), MaxUncommitted+s.mostInFlight, "what a crash repeats")
	s.machine, s.hints, s.load, s.page, s.inFlight, s.uncommitted, s.unannounced = nil, nil, nil, nil, nil, nil, nil
	clear(s.passed)
	s.spawn()
}

func (s *simulation) retire() {
	if s.machine != nil && s.machine.Disposable(s.now) {
		s.machine, s.alarm = nil, s.machine.WakeAt(s.now)
	}
}

func (s *simulation) deliverHint() bool {
	if len(s.hints) == 0 {
		return false
	}
	s.spawn()
	before := s.machine.Endpoint().Version
	s.hints[0](s.machine)
	s.hints = s.hints[1:]
	if s.machine.Endpoint().Version != before {
		s.lastStart = time.Time{}
		clear(s.lastFirstAttempt)
	}
	return true
}

// advanceLoad takes the snapshot, or else hands it over: anything may happen between the two.
func (s *simulation) advanceLoad() bool {
	switch {
	case s.load == nil:
		return false
	case s.page == nil:
		s.page = s.store.load(s.load)
	default:
		s.machine.Loaded(s.page)
		s.load, s.page = nil, nil
	}
	return true
}

func (s *simulation) failLoad() {
	if s.load != nil {
		s.machine.Loaded(nil)
		s.load, s.page = nil, nil
	}
}

func (s *simulation) takeInFlight() (d Delivery, ok bool) {
	if len(s.inFlight) == 0 {
		return d, false
	}
	index := s.random.IntN(len(s.inFlight))
	d = s.inFlight[index]
	s.inFlight = slices.Delete(s.inFlight, index, index+1)
	return d, true
}

var timedOut = Answer{Error: "timed out"}

func (s *simulation) answer(answer Answer) bool {
	d, ok := s.takeInFlight()
	if ok {
		var took time.Duration
		if answer.Error == timedOut.Error {
			took = time.Duration(s.stored.Timeout)
		}
		outcome := s.machine.Finish(Attempt{Delivery: d, StartedAt: s.now.Add(-took), Duration: took, Answer: answer}, s.random.Float64())
		if l := outcome.Latency; min(l.Hookline, l.Queue, l.Held, l.Receiver) < 0 || (!d.QueuedAt.IsZero() && l.Total() < s.now.Sub(d.QueuedAt)) {
			s.Fatalf("%+v does not explain the wait of %+v", l, d)
		}
		s.passed[d.Place] = outcome.Result == Succeeded
		s.accepted = s.accepted || outcome.Result == Succeeded
		s.uncommitted = append(s.uncommitted, outcome)
	}
	return ok
}

func (s *simulation) drop() {
	switch d, ok := s.takeInFlight(); {
	case !ok:
	case s.cancelled[d.Place]:
		s.machine.Vanish(d.Place)
	default:
		s.machine.Abort(d.Place)
		clear(s.lastFirstAttempt)
	}
}

func (s *simulation) commit() bool {
	if len(s.uncommitted) == 0 {
		return false
	}
	outcome := s.uncommitted[0]
	place := outcome.Delivery.Place
	s.uncommitted, s.unannounced = s.uncommitted[1:], append(s.unannounced, place)
	delete(s.passed, place)
	if outcome.Circuit != nil && s.machine.Endpoint().Resumed == s.stored.Resumed {
		s.stored.Circuit = *outcome.Circuit
	}
	index, pending := s.store.find(place)
	switch {
	case !pending:
	case outcome.Result == Pending:
		s.store.backlog[index].Attempts, s.store.backlog[index].DueAt = outcome.Number(), outcome.DueAt
		s.store.backlog[index].Earlier, s.store.backlog[index].Spared = &outcome.Latency, outcome.Spared
	default:
		s.store.remove(place)
	}
	return true
}

func (s *simulation) announceCommit() bool {
	if len(s.unannounced) == 0 {
		return false
	}
	s.machine.Committed(s.unannounced[0])
	s.unannounced = s.unannounced[1:]
	return true
}

// act does what an actor does after each message.
func (s *simulation) act() {
	if s.machine == nil && !s.alarm.IsZero() && !s.alarm.After(s.now) {
		s.spawn()
	}
	if s.machine == nil {
		return
	}
	for s.machine.CanStart(s.now) {
		d := s.machine.Start(s.now)
		s.checkStart(d)
		s.inFlight = append(s.inFlight, d)
		s.attempts++
		s.mostInFlight = max(s.mostInFlight, len(s.inFlight))
	}
	if load := s.machine.NextLoad(s.now); load != nil {
		require.Nil(s, s.load, "one load at a time")
		s.load = load
	}
	s.machine.Observe(s.now)
	for _, q := range s.machine.queues {
		if len(q.window.entries) > 1500 {
			s.Fatalf("a window holds %d deliveries", len(q.window.entries))
		}
	}
}

func (s *simulation) recentStarts() []Delivery {
	return first(s.inFlight, len(s.inFlight), func(d Delivery) bool { return s.now.Sub(s.startedAt[d.Place]) < minHoldBack })
}

// checkStart holds the rules that must be true of every attempt.
func (s *simulation) checkStart(d Delivery) {
	e := s.machine.Endpoint()
	probe := e.BreakerState(s.now) == BreakerHalfOpen
	index, pending := s.store.find(d.Place)
	background := s.store.inBackground(d.Place)
	barrier := s.store.barriers[background]
	rules := map[string]bool{
		"a replay's rate is kept":                                 !background || s.now.Sub(s.lastPaced) >= 100*time.Millisecond-rateSlack,
		"live deliveries go first":                                !background || s.machine.live.window.oldestStartable() == nil,
		"the endpoint is active":                                  e.Status == Active,
		"max_in_flight is kept":                                   len(s.inFlight) < e.InFlightLimit(),
		"a receiver that has accepted nothing gets few at a time": s.accepted || len(s.recentStarts()) < firstAllowance,
		"the run-ahead is bounded":                                len(s.uncommitted) < MaxUncommitted,
		"an open breaker sends nothing":                           e.BreakerState(s.now) != BreakerOpen,
		"a probe goes alone":                                      !probe || len(s.inFlight) == 0,
		"Retry-After is honoured":                                 !s.now.Before(e.Circuit.HoldUntil),
		"the rate limit is kept":                                  e.RateLimit == 0 || s.now.Sub(s.lastStart) >= 50*time.Millisecond-rateSlack,
		"nothing is sent twice at once":                           !slices.ContainsFunc(s.inFlight, func(o Delivery) bool { return o.Place == d.Place }),
		"an outcome is stored before retry":                       !slices.ContainsFunc(s.uncommitted, func(o Outcome) bool { return o.Delivery.Place == d.Place }),
		"what has ended is not sent":                              pending || (s.cancelled[d.Place] && len(s.hints) > 0),
		"attempts are numbered in turn":                           !pending || s.store.backlog[index].Attempts == d.Attempts,
		"a retry waits for its time":                              !pending || !s.store.backlog[index].DueAt.After(s.now),
		"nothing passes a replay in its queue":                    barrier == 0 || d.Place.Cause <= barrier,
		"nothing passes what ordering puts first": !pending || !slices.ContainsFunc(s.store.backlog[:index], func(o Delivery) bool {
			return !s.passed[o.Place] && s.store.inBackground(o.Place) == background &&
				(e.Ordering == Strict || (e.Ordering == ByKey && d.Lane != 0 && d.Lane == o.Lane))
		}),
	}
	if d.Attempts == 0 && !probe && (e.Ordering == BestEffort || d.Lane == 0) {
		rules["first attempts start in order"] = d.Place.Compare(s.lastFirstAttempt[background]) > 0
		s.lastFirstAttempt[background] = d.Place
	}
	if background && d.Replay.Rate > 0 {
		s.lastPaced = s.now
	}
	s.lastStart, s.startedAt[d.Place] = s.now, s.now
	for rule, holds := range rules {
		if !holds {
			s.Fatalf("broken under %s by %+v: %s", e.Ordering, d, rule)
		}
	}
}

func (s *simulation) randomStep(failing int) {
	switch roll := s.random.IntN(1000); {
	case roll < 230 && s.random.IntN(100) < failing:
		s.answer(pick(s, Answer{StatusCode: 500}, Answer{}, timedOut, Answer{StatusCode: 404}, Answer{StatusCode: 503}, Answer{StatusCode: 429, RetryAfter: "1"},
			Answer{StatusCode: 503, RetryAfter: pick(s, "0", "0.01", "90")}, Answer{StatusCode: pick(s, 413, 500), RetryAfter: "1.5"}))
	case roll < 230:
		s.answer(Answer{StatusCode: 200})
	case roll < 440:
		s.commit()
	case roll < 650:
		s.announceCommit()
	case roll < 780:
		s.advanceLoad()
	case roll < 860:
		s.deliverHint()
	case roll < 930:
		s.now = s.now.Add(pick(s, time.Millisecond, 20*time.Millisecond, 60*time.Millisecond, time.Second, 20*time.Second))
	case roll < 955 && len(s.store.backlog) < 500:
		s.publish()
	case roll < 985:
		s.retire()
	default:
		pause := func() { s.stored.Status = Paused; s.changed() }
		replay := func() { s.replay(s.random.IntN(2) == 0) }
		pick(s, replay, replay, replay, replay, replay, replay, s.cancelOrHasten, s.cancelOrHasten, s.drop, s.failLoad, s.crash,
			s.reconfigure, s.resume, s.resume, pause)()
	}
	s.act()
}

// settle lets everything arrive and the receiver answer, and moves the clock
// only to where the machine asks to be woken, up to a limit.
func (s *simulation) settle(until time.Time, answer func(Delivery) Answer) {
	for range 100_000 {
		s.act()
		if s.deliverHint() || s.advanceLoad() || s.commit() || s.announceCommit() {
			continue
		}
		if len(s.inFlight) > 0 {
			rest := slices.Clone(s.inFlight[1:])
			s.inFlight = s.inFlight[:1]
			s.answer(answer(s.inFlight[0]))
			s.inFlight = rest
			continue
		}
		wakeAt := s.alarm
		if s.machine != nil {
			wakeAt = s.machine.WakeAt(s.now)
		}
		if wakeAt.IsZero() || wakeAt.After(until) {
			return
		}
		s.now = wakeAt
	}
	s.Fatal("the machine never comes to rest")
}

func accept(Delivery) Answer { return Answer{StatusCode: 200} }
