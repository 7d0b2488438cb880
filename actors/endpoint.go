package actors

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"golang.org/x/sync/semaphore"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/journal"
	"github.com/hookline/hookline/internal/failures"
)

const maxEarlyHints = 8

// What an endpoint's actor hears from its own goroutines and timer.
type (
	endpointRead struct {
		endpoint *engine.Endpoint
		// The first read also has a page of the backlog.
		load *engine.Load
		page *engine.Page
		// past is nil unless the page has deliveries that have waited.
		past *engine.Past
		err  error
	}
	windowLoaded struct {
		page *engine.Page
		err  error
	}
	// attemptDropped says that a delivery was started and no attempt came of it.
	attemptDropped struct {
		place engine.Place
		err   error
	}
	outcomeStored struct {
		place engine.Place
		err   error
	}
	alarmRang   struct{}
	slotGranted struct{}
	// goroutinePanicked has been logged already.
	goroutinePanicked struct{}
)

// endpointActor drives the machine of one endpoint. It is never restarted: a
// successor has its own PID, so nothing meant for this one can reach it.
type endpointActor struct {
	node         *Node
	ownership    *ownership
	tenant       engine.Tenant
	id           engine.EndpointID
	self, parent *actor.PID

	machine   *engine.Machine
	readAhead readAhead
	failing   loading
	// early holds the hints that come while the first read is under way.
	early []*hint
	// destination is replaced when the settings change.
	destination atomic.Pointer[destination]
	// outdated says that the settings have to be read; nothing starts until they are.
	outdated, reading bool

	ctx    context.Context
	cancel context.CancelFunc
	// waits ends with ctx, or when the ownership closes: what has not started must not hold up a handover.
	waits     context.Context
	stopWaits context.CancelFunc
	// outstanding counts goroutines and unstored outcomes, for clearing up after a panic.
	outstanding sync.WaitGroup
	slots       slotHolder
	// room is the endpoint's share of the room for large payloads.
	room *semaphore.Weighted
	// transforming is held by attempts, never by the actor.
	transforming sync.Mutex
	// entered says that the ownership counts the endpoint as busy.
	entered bool

	alarm      *time.Timer
	alarmAt    time.Time
	lastActive time.Time
	// pausedUntil follows a database error.
	pausedUntil time.Time
	clockSteps  int
	hintsSeen   int
	retiring    bool
	panicked    bool
}

func newEndpointActor(node *Node, o *ownership, tenant engine.Tenant, id engine.EndpointID) *endpointActor {
	a := &endpointActor{node: node, ownership: o, tenant: tenant, id: id, outdated: true, room: semaphore.NewWeighted(endpointPayloadBytes)}
	a.ctx, a.cancel = context.WithCancel(o.ctx)
	a.waits, a.stopWaits = context.WithCancel(o.open)
	a.slots = slotHolder{slots: node.slots, tenant: tenant, granted: func() { a.post(slotGranted{}) }}
	return a
}

func (a *endpointActor) post(message any) { a.node.system.Root.Send(a.self, message) }

func (a *endpointActor) Receive(c actor.Context) {
	defer func() {
		if reason := recover(); reason != nil {
			a.node.logPanic("the actor of "+a.id.String(), reason, debug.Stack())
			a.panicked = true
			panic(reason) // for the supervisor's strategy
		}
	}()
	now := a.readClock()
	switch message := c.Message().(type) {
	case *actor.Started:
		a.self, a.parent = c.Self(), c.Parent()
		a.node.metrics.liveActors.Add(context.Background(), 1)
		return
	case *actor.Stopped:
		a.stopped()
		return
	case goroutinePanicked:
		a.panicked = true
		c.Stop(a.self)
		return
	case sendingQuestion:
		message.answer <- a.sending(now)
		return
	case alarmRang:
		a.alarmAt = time.Time{}
	case slotGranted:
		defer a.slots.returnUnused()
	case actor.AutoReceiveMessage:
		return
	default:
		a.lastActive = now
		a.hear(message, now)
	}
	if !a.retiring && !a.panicked {
		a.act(now)
	}
}

// readClock returns the time, and drops the waits that a jump of the clock has made meaningless.
func (a *endpointActor) readClock() time.Time {
	steps := a.node.store.Nodes.ClockSteps()
	now := a.node.store.Nodes.Now()
	if steps != a.clockSteps {
		a.clockSteps, a.lastActive, a.alarmAt, a.pausedUntil = steps, now, time.Time{}, time.Time{}
		if a.machine != nil {
			a.machine.SetClock(now)
		}
	}
	return now
}

func (a *endpointActor) sending(now time.Time) engine.Sending {
	if a.machine == nil {
		return engine.Sending{}
	}
	return a.machine.Sending(now)
}

// hear tells the machine what has happened.
func (a *endpointActor) hear(message any, now time.Time) {
	switch message := message.(type) {
	case *hint:
		a.hintsSeen++
		a.retiring = false
		a.takeHint(message)
	case endpointRead:
		a.checkServer(message.page)
		a.takeEndpoint(message, now)
	case windowLoaded:
		a.checkServer(message.page)
		a.machine.Loaded(message.page)
		a.tried(loadingWindow, message.err, now)
	case *engine.Attempt:
		a.tried(loadingMessage, nil, now)
		a.record(message)
	case attemptDropped:
		if errors.Is(message.err, engine.ErrNotFound) {
			a.machine.Vanish(message.place)
		} else {
			a.machine.Abort(message.place)
			a.tried(loadingMessage, message.err, now)
		}
	case outcomeStored:
		if message.err != nil {
			// The store and the machine disagree now, and only a new ownership forgets the machine's side.
			a.ownership.abort()
		}
		a.machine.Committed(message.place)
	}
}

// checkServer keeps anything from being sent by a page of another log, which may come before the node has noticed.
func (a *endpointActor) checkServer(page *engine.Page) {
	if page != nil && page.Server != a.ownership.lease.Server {
		a.ownership.abort()
	}
}

func (a *endpointActor) takeHint(h *hint) {
	switch {
	case h.kind == journal.HintComing:
	case h.kind == journal.HintChanged:
		a.outdated = true
	case a.machine == nil && !a.reading: // the read will show it
	case a.machine == nil && len(a.early) < maxEarlyHints:
		a.early = append(a.early, h)
	case a.machine == nil:
		a.early[0] = &hint{kind: journal.HintRewind} // all is read again, and the other offers are ignored
	case h.kind == journal.HintOffer:
		a.machine.Offer(h.verdict, h.deliveries)
	case h.kind == journal.HintRewind:
		a.machine.Rewind()
	default:
		a.machine.Wake()
	}
}

func (a *endpointActor) takeEndpoint(read endpointRead, now time.Time) {
	early := a.early
	a.reading, a.early = false, nil
	e, err := read.endpoint, read.err
	if errors.Is(err, engine.ErrNotFound) { // gone with its tenant
		e, err = &engine.Endpoint{ID: a.id, Version: 1<<63 - 1, Settings: engine.Settings{Status: engine.Deleted}}, nil
	}
	var target *engine.Target
	if err == nil && e.Status != engine.Deleted {
		target, err = engine.NewTarget(e)
	}
	if a.tried(loadingEndpoint, err, now); err != nil {
		a.outdated = true
		return
	}
	if a.machine == nil {
		a.machine = engine.NewMachine(e, a.node.options.DisableAfter, now.Add(-time.Since(a.ownership.began)))
		a.machine.SetClock(now)
		if read.err == nil {
			a.machine.Begin(read.load, read.page)
		}
		if read.past != nil {
			a.machine.Recall(read.past, now)
		}
		for _, h := range early {
			a.takeHint(h)
		}
	} else if !a.machine.Update(e) {
		return
	}
	a.destination.Store(&destination{id: e.ID, version: e.Version, tenant: e.Tenant, target: target, filter: e.Filter, transform: e.Transform, allowed: e.Terms.Limits.EventTypes})
}

// loading is a set of the things that an actor reads from the store.
type loading uint8

const (
	loadingEndpoint loading = 1 << iota
	loadingWindow
	loadingMessage
)

// tried pauses after an error. The endpoint counts as failing until each read that failed has succeeded.
func (a *endpointActor) tried(what loading, err error, now time.Time) {
	switch {
	case err == nil:
		if a.failing == what {
			a.node.store.Failures.ReportFor(failures.Endpoint, a.id.String(), nil)
		}
		a.failing &^= what
	case errors.Is(err, errLeaseLapsed):
		a.pausedUntil = now.Add(retryPause)
	default:
		a.failing |= what
		a.node.store.Failures.ReportFor(failures.Endpoint, a.id.String(), err)
		if a.pausedUntil = now.Add(retryPause); !errors.Is(err, engine.ErrUnavailable) {
			a.pausedUntil = now.Add(20 * retryPause)
		}
	}
}

func (a *endpointActor) record(attempt *engine.Attempt) {
	outcome := a.machine.Finish(*attempt, rand.Float64())
	a.node.metrics.attempted(&outcome)
	e := a.machine.Endpoint()
	a.node.logOutcome(e, &outcome)
	place := attempt.Delivery.Place
	a.outstanding.Add(1)
	a.node.store.Journal.Record(a.ownership.lease, e, &outcome, func(err error) {
		a.post(outcomeStored{place, err})
		a.outstanding.Done()
	})
}

// act does what the machine wants done now, and sets the alarm for the rest.
func (a *endpointActor) act(now time.Time) {
	switch {
	case a.ownership.closed() || now.Before(a.pausedUntil) || a.reading:
	case a.outdated:
		a.outdated, a.reading = false, true
		a.readEndpoint(now)
	default:
		a.startWork(now)
	}
	if a.machine != nil {
		a.machine.Observe(now)
	}
	if a.entered && !a.machine.Busy() {
		a.entered = false
		a.ownership.leave(a.id)
	}
	a.plan(now)
}

func (a *endpointActor) readEndpoint(now time.Time) {
	var read endpointRead
	if a.machine == nil {
		read.load = engine.FirstLoad(now)
	}
	a.spawn(func() {
		if read.load != nil {
			read.endpoint, read.page, read.err = a.node.store.Dispatch.EndpointAndWindow(a.ctx, a.tenant, a.id, read.load)
			if read.err == nil && read.page.Waited(read.load.Now) {
				read.past, read.err = a.node.store.Dispatch.Past(a.ctx, a.tenant, a.id)
			}
		} else {
			read.endpoint, read.err = a.node.store.Dispatch.EndpointToServe(a.ctx, a.tenant, a.id)
		}
		a.post(read)
	})
}

func (a *endpointActor) startWork(now time.Time) {
	if !a.entered {
		if a.entered = a.ownership.enter(a.id); !a.entered {
			return
		}
	}
	for a.machine.CanStart(now) {
		slot, taken := a.slots.take()
		if !taken {
			break
		}
		a.send(a.machine.Start(now), slot)
	}
	if load := a.machine.NextLoad(now); load != nil {
		a.spawn(func() {
			page, err := a.node.store.Dispatch.LoadWindow(a.ctx, a.tenant, a.id, load)
			a.post(windowLoaded{page, err})
		})
	}
}

func (a *endpointActor) spawn(work func()) {
	a.outstanding.Add(1)
	a.node.workers.Schedule(func() {
		defer a.outstanding.Done()
		defer func() {
			if reason := recover(); reason != nil {
				a.node.logPanic("the actor of "+a.id.String(), reason, debug.Stack())
				a.post(goroutinePanicked{})
			}
		}()
		work()
	})
}

// plan sets the alarm, or retires an actor that has had nothing to do for a while.
func (a *endpointActor) plan(now time.Time) {
	if a.reading || a.ownership.closed() {
		return
	}
	if now.Before(a.pausedUntil) {
		a.setAlarm(a.pausedUntil, now)
		return
	}
	wakeAt, idleAt := a.machine.WakeAt(now), a.lastActive.Add(a.node.idleAfter())
	if a.machine.Endpoint().Status == engine.Deleted || !now.Before(idleAt) {
		if a.machine.Disposable(now) {
			a.retiring = true
			a.node.system.Root.Send(a.parent, retirement{a.id, a.hintsSeen, wakeAt})
			return
		}
		idleAt = now.Add(a.node.idleAfter())
	}
	if wakeAt.IsZero() || idleAt.Before(wakeAt) {
		wakeAt = idleAt
	}
	a.setAlarm(wakeAt, now)
}

// setAlarm only ever moves the alarm forward: ringing early is harmless, and cheaper than resetting it for each message.
func (a *endpointActor) setAlarm(at, now time.Time) {
	if !a.alarmAt.IsZero() && !at.Before(a.alarmAt) {
		return
	}
	a.alarmAt = at
	if a.alarm == nil {
		a.alarm = time.AfterFunc(at.Sub(now), func() { a.post(alarmRang{}) })
	} else {
		a.alarm.Reset(at.Sub(now))
	}
}

// stopped lets a successor start only when no request of this actor can overtake its first.
func (a *endpointActor) stopped() {
	a.node.metrics.liveActors.Add(context.Background(), -1)
	a.cancel()
	a.stopWaits()
	if a.alarm != nil {
		a.alarm.Stop()
	}
	go func() {
		a.outstanding.Wait()
		a.slots.forget()
		if a.entered {
			a.ownership.leave(a.id)
		}
		if a.panicked {
			a.node.system.Root.Send(a.parent, panicCleared{a.id})
		}
	}()
}
