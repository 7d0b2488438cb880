package main

import (
	"context"
	"slices"
	"time"

	"github.com/hookline/hookline/benchmarks/internal/traffic"
)

const (
	producers       = 64
	fanOutProducers = 4
	batchSize       = 100

	messagesPerSecond = 200
	messageInterval   = time.Second / messagesPerSecond

	// queueDivisor shortens the queue's throughput runs, which would otherwise take most of the time.
	queueDivisor = 4
	// warmUpDivisor makes the warm-up a twentieth of what is timed, and at least a message for each endpoint.
	warmUpDivisor = 20
)

var (
	busy = traffic.Group{Tenants: 100, PerTenant: 1}
	wide = traffic.Group{Tenants: 1, PerTenant: 1000}
)

// closedLoop measures throughput. Producers publish a fixed number of requests,
// to the tenants in turn, as fast as the server accepts them. The rate is the
// deliveries over the time from the first publish to the last receipt.
type closedLoop struct {
	group                           traffic.Group
	producers, perRequest, requests int
}

func (w closedLoop) run(ctx context.Context, r *run) error {
	if _, err := r.createEndpoints(ctx, w.group); err != nil {
		return err
	}
	return w.measure(ctx, r)
}

func (w closedLoop) measure(ctx context.Context, r *run) error {
	if r.system == queue {
		w.requests = (w.requests + queueDivisor - 1) / queueDivisor
	}
	if err := r.warmUp(ctx, w.group, w.requests*w.perRequest/warmUpDivisor); err != nil {
		return err
	}
	stream := r.receiver.Expect(w.group, w.requests, w.perRequest)
	return r.metered(ctx, stream, func() error {
		start := traffic.Now()
		if err := r.deliver(ctx, "measuring", stream, w.producers); err != nil {
			return err
		}
		r.figures[deliveredPerSecond] = perSecond(stream.Deliveries(), slices.Max(stream.Arrivals())-start)
		return nil
	})
}

// openLoop measures latency. Messages are due at even intervals, and each is
// timed from when it was due to when the receiver had read its webhook.
type openLoop struct{ messages int }

func (w openLoop) duration() time.Duration { return time.Duration(w.messages) * messageInterval }

func (w openLoop) run(ctx context.Context, r *run) error {
	if err := w.prepare(ctx, r); err != nil {
		return err
	}
	return w.measure(ctx, r)
}

func (w openLoop) prepare(ctx context.Context, r *run) error {
	if _, err := r.createEndpoints(ctx, busy); err != nil {
		return err
	}
	return r.warmUp(ctx, busy, 3*busy.Tenants)
}

func (w openLoop) measure(ctx context.Context, r *run) error {
	stream := r.receiver.Expect(busy, w.messages, 1)
	return r.metered(ctx, stream, func() error {
		r.display.step("measuring", stream)
		start, err := r.client.PublishEvery(ctx, stream, messageInterval)
		if err != nil {
			return err
		}
		if err := stream.Wait(ctx, patience); err != nil {
			return err
		}
		latencies := stream.Arrivals()
		for i := range latencies {
			latencies[i] -= start + time.Duration(i)*messageInterval
		}
		slices.Sort(latencies)
		r.figures[latencyP50] = percentile(latencies, 50).Seconds() * 1000
		r.figures[latencyP99] = percentile(latencies, 99).Seconds() * 1000
		return nil
	})
}

// amidHanging is an open loop that starts once 1,000 other endpoints each hold
// a request unanswered. At scale 1 it outlasts their 15 s timeout, so it includes
// the moment when all those attempts fail and the next ones start. Their
// requests are verified, but their deliveries are not expected to finish.
type amidHanging struct {
	healthy openLoop
	backlog int
}

func (w amidHanging) run(ctx context.Context, r *run) error {
	hanging := traffic.Group{First: busy.Endpoints(), Tenants: 1, PerTenant: 1000, Hanging: true}
	if _, err := r.createEndpoints(ctx, hanging); err != nil {
		return err
	}
	if err := w.healthy.prepare(ctx, r); err != nil {
		return err
	}
	if err := r.deliver(ctx, "making endpoints hang", r.receiver.Expect(hanging, w.backlog, 1), 1); err != nil {
		return err
	}
	// Messages are routed in order, so the backlogs are complete when these arrive.
	if err := r.warmUp(ctx, busy, 0); err != nil {
		return err
	}
	return w.healthy.measure(ctx, r)
}

// amidIdle creates many endpoints that get no message, restarts the server, and
// runs a closed loop on the busy ones. The time to ready and the peak memory
// are those of the second process.
type amidIdle struct {
	load closedLoop
	idle int
}

func (w amidIdle) run(ctx context.Context, r *run) error {
	all := w.load.group
	all.Tenants += w.idle
	if _, err := r.createEndpoints(ctx, all); err != nil {
		return err
	}
	if err := r.stopServer(ctx); err != nil {
		return err
	}
	if err := r.startServer(ctx); err != nil {
		return err
	}
	r.figures[readyAfter] = r.server.ReadyAfter.Seconds()
	return w.load.measure(ctx, r)
}

// drain publishes batches to one paused endpoint, then resumes it. The rate
// counts from the resume; each tenth's is taken between its first and last
// receipt. Memory and costs cover filling as well as draining.
type drain struct{ batches int }

func (w drain) run(ctx context.Context, r *run) error {
	one := traffic.Group{Tenants: 1, PerTenant: 1}
	ids, err := r.createEndpoints(ctx, one)
	if err != nil {
		return err
	}
	if err := r.client.SetPaused(ctx, one, ids, true); err != nil {
		return err
	}
	// A change may take a second to apply.
	if err := pause(ctx, time.Second); err != nil {
		return err
	}
	stream := r.receiver.Expect(one, w.batches, batchSize)
	return r.metered(ctx, stream, func() error {
		r.display.step("filling", stream)
		if err := r.client.Publish(ctx, stream, producers); err != nil {
			return err
		}
		// Otherwise the first tenth would pay for the end of the filling, and flatter the last.
		if err := r.postgres.Checkpoint(ctx); err != nil {
			return err
		}
		r.display.step("draining", stream)
		start := traffic.Now()
		if err := r.client.SetPaused(ctx, one, ids, false); err != nil {
			return err
		}
		if err := stream.Wait(ctx, patience); err != nil {
			return err
		}
		times := stream.Arrivals()
		slices.Sort(times)
		last, tenth := len(times)-1, len(times)/10
		r.figures[deliveredPerSecond] = perSecond(len(times), times[last]-start)
		r.figures[firstTenth] = perSecond(tenth, times[tenth]-times[0])
		r.figures[lastTenth] = perSecond(tenth, times[last]-times[last-tenth])
		return nil
	})
}

// afterHistory delivers ten times a closed loop's messages to its endpoints, in
// batches, and then runs it. Vacuum and statistics are left to autovacuum.
type afterHistory struct {
	load    closedLoop
	batches int
}

func (w afterHistory) run(ctx context.Context, r *run) error {
	if _, err := r.createEndpoints(ctx, w.load.group); err != nil {
		return err
	}
	if err := r.deliver(ctx, "storing history", r.receiver.Expect(w.load.group, w.batches, batchSize), producers); err != nil {
		return err
	}
	return w.load.measure(ctx, r)
}

// atRest delivers a message to each endpoint, lets the server settle, and then
// reads how much processor time it and Postgres use with nothing to do.
// The kernel reports that in steps of 10 ms for each process.
type atRest struct{ duration time.Duration }

func (w atRest) run(ctx context.Context, r *run) error {
	if _, err := r.createEndpoints(ctx, busy); err != nil {
		return err
	}
	if err := r.warmUp(ctx, busy, 0); err != nil {
		return err
	}
	r.display.step("resting", nil)
	used, err := r.usage(ctx, func() error { return pause(ctx, w.duration) })
	if err != nil {
		return err
	}
	r.figures[idleServer] = 100 * used.server.Seconds() / used.clock.Seconds()
	r.figures[idlePostgres] = 100 * used.postgres.Seconds() / used.clock.Seconds()
	return nil
}

func perSecond(count int, took time.Duration) float64 { return float64(count) / took.Seconds() }

// percentile uses the nearest rank.
func percentile(sorted []time.Duration, percent int) time.Duration {
	return sorted[(len(sorted)*percent+99)/100-1]
}
