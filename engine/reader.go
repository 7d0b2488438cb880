package engine

import (
	"slices"
	"time"
)

const (
	// baseSupply is how many deliveries a window keeps at hand beyond two for each request that is allowed.
	baseSupply = 96
	// blockedPerSupply bounds a window under key ordering, in multiples of its supply.
	blockedPerSupply = 4
	maxSkipLanes     = 64
)

// Load asks the store for parts of one of an endpoint's queues, all from one
// snapshot. A replay that is still being queued hides everything behind it there.
type Load struct {
	Background bool
	Ordering   Ordering
	Now        time.Time

	// Queue: up to Limit deliveries after After, in queue order. Under strict
	// ordering these are all pending ones, otherwise those without a due time.
	// Left out are those of SkipLanes whose lane begins at or before After.
	After     Place
	Limit     int
	SkipLanes []Lane

	// Due: up to DueLimit retries that are due at Now, after (DueAfter, DueAfterPlace) in that order.
	DueAfter      time.Time
	DueAfterPlace Place
	DueLimit      int

	// Lanes: the first LaneLimit deliveries of each.
	Lanes     []Lane
	LaneLimit int

	// Ended has, for some lanes, a place up to which nothing of them is pending. It only saves work.
	Ended map[Lane]Place

	// Newest: the last deliveries of the queue, newest first.
	Newest bool
}

// Page answers a Load.
type Page struct {
	Queue, Due, Lanes, Newest []Delivery
	// Last is at or beyond the end of the queue. It is needed only if lanes were left out.
	Last Place
	// NextDue is the first retry, of either queue, that falls due after Now, or zero.
	NextDue time.Time
	// Verdict is the number of the router's last verdict in the snapshot.
	Verdict int64
	// Barred says that a replay is still being queued.
	Barred bool
	// HasBackground says that the endpoint has had a background replay.
	HasBackground bool
	// Server is where it was read.
	Server Server
}

type offer struct {
	verdict    int64
	deliveries []Delivery
}

// reader knows which pending deliveries are outside the window, and how each
// will get in: by the queue's cursor, by falling due, or when its lane moves up.
// Cursors only advance, so no load wades through what has ended or is blocked.
type reader struct {
	after Place
	// behind says that the store may hold deliveries after the cursor.
	behind bool
	barred bool
	// verdict is the last one whose deliveries the store has been asked for.
	verdict int64
	// headDue is when the retry that blocks a strict queue falls due.
	headDue time.Time

	dueAfter      time.Time
	dueAfterPlace Place
	dueBehind     bool
	nextDue       time.Time

	// skipped says that a cursor has passed deliveries that ordering blocked.
	skipped      bool
	blockedLanes []Lane
	freedLanes   []Lane
	ends         laneEnds

	// readForProbe says that the window was filled after the breaker's cooldown.
	readForProbe bool

	// The load that is under way, and what has happened since it was asked for.
	load            *Load
	offers          []offer
	offered         int
	woken, outdated bool
}

func (m *Machine) fullSupply() int { return baseSupply + 2*m.Allowance() }

func (m *Machine) admit(q *queue, d Delivery, now time.Time) bool {
	if !d.DueAt.After(now) && q.window.admit(d, blockedPerSupply*m.fullSupply()) {
		return true
	}
	q.reader.skipped = true
	return false
}

// Rewind says that deliveries were cancelled or made due, or that a replay was requested: the machine forgets what it has read.
func (m *Machine) Rewind() {
	for _, q := range m.queues {
		q.rewind()
	}
}

func (q *queue) rewind() {
	q.window.dropUnstarted()
	q.reader = reader{behind: true, dueBehind: q.window.ordering != Strict, load: q.reader.load, outdated: q.reader.load != nil}
}

// Wake says that the store may hold deliveries that were not offered.
func (m *Machine) Wake() {
	for _, q := range m.queues {
		// The background queue grows only while a replay is being queued.
		if r := &q.reader; !q.background || r.barred || r.load != nil {
			r.behind, r.woken = true, r.load != nil
		}
	}
}

// Offer hands over the deliveries that a verdict created, which saves reading
// them back. Offers come in order, and whoever omits one calls Wake instead.
func (m *Machine) Offer(verdict int64, deliveries []Delivery) {
	q, r := &m.live, &m.live.reader
	if r.load != nil {
		if r.offered += len(deliveries); r.offered > m.fullSupply() {
			r.woken = true
		} else {
			r.offers = append(r.offers, offer{verdict, deliveries})
		}
		return
	}
	if verdict <= r.verdict || r.behind || r.barred {
		return
	}
	fresh, _ := q.window.supply()
	for index, d := range deliveries {
		// Only the store knows a lane's predecessor that is outside the window.
		mayBeBlocked := q.window.ordering == ByKey && d.Lane != 0 && (r.skipped || r.dueBehind || !r.nextDue.IsZero())
		if fresh+index >= m.fullSupply() || mayBeBlocked {
			r.behind = true
			return
		}
		m.admit(q, d, d.DueAt)
		r.after = d.Place
	}
}

// FirstLoad returns what a new machine would read first. It does for any endpoint, once its Ordering is set.
func FirstLoad(now time.Time) *Load { return &Load{Now: now, Limit: baseSupply, DueLimit: baseSupply} }

// Begin gives a new machine the page of a FirstLoad, unless that was read for another ordering.
func (m *Machine) Begin(load *Load, page *Page) {
	if load.Ordering == m.live.window.ordering {
		m.live.reader.load = load
		m.Loaded(page)
	}
}

// NextLoad returns what to read from the store now, or nil. Each is answered by Loaded.
func (m *Machine) NextLoad(now time.Time) *Load {
	if m.loading() != nil || !m.running() || now.Before(m.heldUntil(now)) {
		return nil
	}
	for _, q := range m.queues {
		if load := m.nextLoadOf(q, now); load != nil {
			return load
		}
	}
	return nil
}

// loading returns the queue whose load is under way, or nil.
func (m *Machine) loading() *queue {
	for _, q := range m.queues {
		if q.reader.load != nil {
			return q
		}
	}
	return nil
}

func (m *Machine) nextLoadOf(q *queue, now time.Time) *Load {
	r := &q.reader
	next := r.nextRead(now)
	forProbe := !q.background && m.probing(now) && !r.readForProbe && m.sending() == 0
	if !forProbe && (next.IsZero() || next.After(now)) {
		return nil
	}
	fresh, retries := q.window.supply()
	full := m.fullSupply()
	wantsFresh := (r.behind || len(r.freedLanes) > 0) && fresh <= full/2
	wantsRetries := (r.dueBehind || (!r.nextDue.IsZero() && !r.nextDue.After(now))) && retries <= full/2
	if !wantsFresh && !wantsRetries && !forProbe {
		return nil
	}

	room := max(0, full-fresh)
	lanes := min(len(r.freedLanes), room)
	r.load = &Load{
		Background: q.background, Ordering: q.window.ordering, Now: now,
		After: r.after, Limit: room - lanes, SkipLanes: r.blockedLanes, Ended: r.ends.busy(),
		Lanes: slices.Clone(r.freedLanes[:lanes]), LaneLimit: min(laneDepth, max(1, 2*full/max(1, lanes))),
	}
	r.freedLanes = slices.Delete(r.freedLanes, 0, lanes)
	if q.window.ordering != Strict {
		r.load.DueAfter, r.load.DueAfterPlace, r.load.DueLimit = r.dueAfter, r.dueAfterPlace, max(0, full-retries)
		r.load.Newest = forProbe && m.endpoint.Circuit.ProbeNewest
	}
	return r.load
}

// nextRead returns when the store next has something for the window, or zero.
func (r *reader) nextRead(now time.Time) time.Time {
	switch {
	case now.Before(r.headDue):
		return r.headDue
	case r.behind || r.dueBehind || len(r.freedLanes) > 0:
		return now
	default:
		return r.nextDue
	}
}

// Loaded answers NextLoad. A nil page says that the load failed.
func (m *Machine) Loaded(page *Page) {
	q := m.loading()
	r := &q.reader
	load, offers, woken, outdated := r.load, r.offers, r.woken, r.outdated
	r.load, r.offers, r.offered, r.woken, r.outdated = nil, nil, 0, false, false
	if page == nil || outdated {
		q.rewind()
		m.release()
		return
	}
	if page.HasBackground && len(m.queues) == 1 {
		background := &queue{background: true, window: window{ordering: q.window.ordering}, account: q.account.fork()}
		background.rewind()
		m.queues = append(m.queues, background)
	}

	r.verdict, r.barred = page.Verdict, page.Barred
	r.behind = woken || len(page.Queue) >= load.Limit
	if load.Ordering == Strict {
		m.takeStrict(q, page.Queue, load.Now)
	} else {
		m.take(q, load, page)
	}
	r.readForProbe = m.probing(load.Now) && m.sending() == 0 && (load.Newest || !m.endpoint.Circuit.ProbeNewest || load.Ordering == Strict)
	m.release()
	for _, o := range offers {
		m.Offer(o.verdict, o.deliveries)
	}
	if len(q.window.entries) == 0 && r.nextRead(load.Now).IsZero() {
		r.skipped, r.blockedLanes = false, nil // no lane has a head left, so none has a tail
	}
}

func (m *Machine) takeStrict(q *queue, deliveries []Delivery, now time.Time) {
	r := &q.reader
	r.headDue = time.Time{}
	for _, d := range deliveries {
		if d.DueAt.After(now) {
			r.behind, r.headDue = true, d.DueAt
			return
		}
		m.admit(q, d, now)
		r.after = d.Place
	}
}

func (m *Machine) take(q *queue, load *Load, page *Page) {
	r := &q.reader
	for _, d := range page.Lanes {
		m.admit(q, d, load.Now)
	}
	for _, d := range page.Due {
		m.admit(q, d, load.Now)
		r.dueAfter, r.dueAfterPlace = d.DueAt, d.Place
	}
	r.dueBehind, r.nextDue = len(page.Due) >= load.DueLimit, page.NextDue
	// Or each load would pass over the other queue's retries again. A barred page may hide some of this one's.
	if !r.dueBehind && !page.Barred && load.Now.After(r.dueAfter) {
		r.dueAfter, r.dueAfterPlace = load.Now, Place{}
	}

	for _, d := range page.Queue {
		if !m.admit(q, d, load.Now) && !slices.Contains(r.blockedLanes, d.Lane) {
			r.blockedLanes = append(r.blockedLanes[max(0, len(r.blockedLanes)+1-maxSkipLanes):], d.Lane)
		}
		r.after = d.Place
	}
	if len(page.Queue) < load.Limit && page.Last.Compare(r.after) > 0 {
		r.after = page.Last
	}

	for _, d := range page.Newest {
		if d.Previous == (Place{}) && !d.DueAt.After(load.Now) {
			m.admit(q, d, load.Now)
			break
		}
	}
}

// released notes how what waited for a delivery, or its own retry, gets into the window.
func (r *reader) released(e *entry, w *window) {
	if e.state == deferred && w.ordering == Strict {
		r.after = Place{Cause: e.Place.Cause, Message: e.Place.Message - 1}
		r.behind, r.headDue = true, time.Time{}
		return
	}
	if e.state == deferred {
		r.nextDue = sooner(r.nextDue, e.DueAt)
		if !e.DueAt.After(r.dueAfter) {
			r.dueAfter, r.dueAfterPlace = e.DueAt, Place{}
		}
		r.skipped = r.skipped || w.ordered(&e.Delivery)
	}
	if e.state != deferred && !e.rewound && w.ordering == ByKey && e.Lane != 0 {
		r.ends.note(&e.Delivery)
	}
	if r.skipped && w.ordered(&e.Delivery) && w.nextInLane(&e.Delivery) == nil && !slices.Contains(r.freedLanes, e.Lane) {
		r.freedLanes = append(r.freedLanes, e.Lane)
	}
}
