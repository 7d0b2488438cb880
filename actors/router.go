package actors

import (
	"context"
	"errors"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/ThreeDotsLabs/watermill"
	"github.com/ThreeDotsLabs/watermill/message"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore"
)

const (
	// A verdict ends at the message that brings it to one of these.
	verdictDeliveries = 2000
	verdictCost       = 5000
	// deliveryTime turns the time that filters take into a cost in deliveries.
	deliveryTime = 10 * time.Microsecond
	// notableFanOut is the cost of a message from which admission is told of it.
	notableFanOut = 4
	// checkpointSpan is how far the offset may trail a log that grows by attempts alone.
	checkpointSpan = 50_000
)

// router turns the log's messages into deliveries, in log order.
type router struct {
	node    *Node
	keeper  *keeper
	routing *eventstore.Routing
	// directory is as of the position offset.
	directory *directory
	offset    engine.Position
	wakeTasks chan struct{}
	// serverStarted is of the Postgres server that the first page came from.
	serverStarted time.Time
}

// startRouter returns what waits for the router's end. It ends as soon as its tenure closes: it has nothing to drain.
func (n *Node) startRouter(k *keeper, t *tenure) (wait func()) {
	r := &router{node: n, keeper: k, routing: n.store.Routing(), directory: newDirectory(), wakeTasks: make(chan struct{}, 1)}
	var running sync.WaitGroup
	run := func(work func(context.Context) error) {
		defer t.abort()
		defer func() {
			if reason := recover(); reason != nil {
				n.logPanic("the router", reason, debug.Stack())
			}
		}()
		r.report(work(t.ctx))
		sleep(t.ctx, retryPause)
	}
	running.Go(func() { run(r.consume) })
	running.Go(func() { run(r.workOffTasks) })
	running.Go(func() { run(n.rollUpStats) })
	return running.Wait
}

// report leaves the database's absence to the keeper and the appender, which say so once.
func (r *router) report(err error) {
	switch {
	case err == nil || errors.Is(err, context.Canceled):
	case errors.Is(err, eventstore.ErrUnavailable) || errors.Is(err, eventstore.ErrOffsetMoved):
		r.node.log.Debug("cannot route; trying again", "error", err)
	default:
		r.node.log.Error("cannot route; trying again", "error", err)
	}
}

var errRouterPanicked = errors.New("the router panicked")

// consume runs the watermill router until ctx ends. A page that fails is not acknowledged, and comes again.
func (r *router) consume(ctx context.Context) error {
	offset, err := r.routing.Offset(ctx)
	if err != nil {
		return err
	}
	subscription, err := r.node.store.Subscribe(ctx, offset, watermill.NopLogger{})
	if err != nil {
		return err
	}
	pages, err := message.NewRouter(message.RouterConfig{}, watermill.NopLogger{})
	if err != nil {
		return err
	}
	pages.AddConsumerHandler("route", eventstore.LogTopic, subscription, func(m *message.Message) (err error) {
		defer func() {
			if reason := recover(); reason != nil {
				r.node.logPanic("the router", reason, debug.Stack())
				err = errRouterPanicked
			}
			if err != nil {
				r.directory = newDirectory() // it may be ahead of what was stored
				r.report(err)
				nudge(r.wakeTasks)
			}
		}()
		return r.route(ctx, subscription.Page(m))
	})
	return pages.Run(ctx)
}

func (r *router) route(ctx context.Context, page *eventstore.LogPage) error {
	if r.serverStarted.IsZero() {
		r.serverStarted = page.ServerStarted
	}
	if !page.ServerStarted.Equal(r.serverStarted) {
		// A replica that was behind gives out positions again, which the cursors here have passed.
		r.node.log.Info("Postgres has restarted or failed over; reloading from it")
		r.keeper.each((*tenure).abort)
		return context.Canceled
	}
	offset, err := r.routing.Offset(ctx)
	if err != nil {
		return err
	}
	if offset != r.offset || r.directory.overfull() {
		r.directory, r.offset = newDirectory(), offset
		nudge(r.wakeTasks)
	}
	first, _ := slices.BinarySearchFunc(page.Events, offset+1, func(e eventstore.Event, p engine.Position) int { return int(e.Position - p) })
	events := page.Events[first:]
	if len(events) == 0 && page.Through-offset < checkpointSpan {
		return nil
	}
	if err := r.directory.load(ctx, r.node.store, events, offset); err != nil {
		return err
	}
	payloads := r.node.store.Payloads()
	for more := true; more; more = len(events) > 0 {
		d := &decision{directory: r.directory, payloads: payloads, verdict: eventstore.Verdict{After: r.offset, Through: page.Through}}
		count, err := d.decide(ctx, events)
		if err != nil {
			return err
		}
		if count < len(events) {
			d.verdict.Through = events[count-1].Position
		}
		if err := r.routing.Commit(ctx, &d.verdict); err != nil {
			return err
		}
		r.offset = d.verdict.Through
		r.committed(ctx, events[:count], d)
		events = events[count:]
	}
	return nil
}

func (r *router) committed(ctx context.Context, events []eventstore.Event, d *decision) {
	now := time.Now()
	var unmatched int64
	for i := range events {
		if e := &events[i]; e.Kind == engine.EventMessagePublished {
			r.node.tracing.routed(e, d.deliveries[i], now)
			if d.deliveries[i] == 0 && e.Tenant != engine.SystemTenant {
				unmatched++
			}
		}
	}
	if unmatched > 0 {
		r.node.metrics.unmatched.Add(ctx, unmatched)
	}
	if d.opensTasks {
		nudge(r.wakeTasks)
	}
}

// workOffTasks runs replays, bulk cancellations and retention beside the routing
// of pages, one step at a time, so that no replay queues a message that is being
// removed. It rests as long as it works on a task, to leave the database to the others.
func (r *router) workOffTasks(ctx context.Context) error {
	retention := newRetention(r.node)
	for ctx.Err() == nil {
		tasks, err := r.routing.OpenTasks(ctx)
		for _, task := range tasks {
			started := time.Now()
			err = errors.Join(err, r.routing.Step(ctx, task))
			sleep(ctx, min(time.Since(started), retryPause))
		}
		retention.step(ctx)
		switch {
		case err != nil:
			r.report(err)
			sleep(ctx, retryPause)
		case len(tasks) == 0:
			select {
			case <-r.wakeTasks:
			case <-retention.due():
			case <-ctx.Done():
			}
		}
	}
	return nil
}
