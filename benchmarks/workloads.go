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

	slowAnswer = 100 * time.Millisecond

	// queueDivisor shortens the queue's throughput runs, which would otherwise take most of the time.
	queueDivisor = 4
	// warmUpDivisor makes the warm-up a twentieth of what is timed, and at least a message for each endpoint.
	warmUpDivisor = 20
)

// busy is the first row's endpoints: 100, or fewer in a trial at a very small scale.
func (s scale) busy() traffic.Group {
	return traffic.Group{Tenants: min(100, s.of(2000)), PerTenant: 1}
}

func (r *run) busy() traffic.Group { return scale(r.options.Scale).busy() }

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

// underLimits is a closed loop whose tenants have limits that it stays within.
type underLimits struct{ closedLoop }

func (w underLimits) run(ctx context.Context, r *run) error {
	if err := r.client.LimitTenants(ctx, w.group); err != nil {
		return err
	}
	return w.closedLoop.run(ctx, r)
}

// openLoop measures latency. Messages are due at even intervals, and each is
// timed from when it was due to when the receiver had read its webhook.
type openLoop struct{ messages int }

func (w openLoop) duration() time.Duration { return time.Duration(w.messages) * messageInterval }

func (w openLoop) run(ctx context.Context, r *run) error {
	if err := w.prepare(ctx, r); err != nil {
		return err
	}
	return w.measure(ctx, r, r.busy())
}

func (w openLoop) prepare(ctx context.Context, r *run) error {
	if _, err := r.createEndpoints(ctx, r.busy()); err != nil {
		return err
	}
	return r.warmUp(ctx, r.busy(), 3*r.busy().Tenants)
}

func (w openLoop) measure(ctx context.Context, r *run, g traffic.Group) error {
	stream := r.receiver.Expect(g, w.messages, 1)
	return r.metered(ctx, stream, func() error {
		r.display.step("measuring", stream)
		start := traffic.Now() + messageInterval
		if err := r.client.PublishEvery(ctx, stream, start, messageInterval); err != nil {
			return err
		}
		if err := stream.Wait(ctx, timeLimit); err != nil {
			return err
		}
		waits := stream.Arrivals()
		for i := range waits {
			waits[i] -= start + time.Duration(i)*messageInterval
		}
		slices.Sort(waits)
		r.figures[latencyP50] = milliseconds(percentile(waits, 50))
		r.figures[latencyP99] = milliseconds(percentile(waits, 99))
		return nil
	})
}

// amidHanging is an open loop that starts once many other endpoints each hold
// a request unanswered. At scale 1 it outlasts their 15 s timeout, so it includes
// the moment when all those attempts fail and the next ones start. Their
// requests are verified, but their deliveries are not expected to finish.
type amidHanging struct {
	healthy            openLoop
	endpoints, backlog int
}

func (w amidHanging) run(ctx context.Context, r *run) error {
	hanging := traffic.Group{First: r.busy().Endpoints(), Tenants: 1, PerTenant: w.endpoints, Hanging: true}
	ids, err := r.createEndpoints(ctx, hanging)
	if err != nil {
		return err
	}
	if err := w.healthy.prepare(ctx, r); err != nil {
		return err
	}
	if err := r.deliver(ctx, "making endpoints hang", r.receiver.Expect(hanging, w.backlog, 1), 1); err != nil {
		return err
	}
	if err := r.awaitPending(ctx, hanging, ids, w.backlog); err != nil {
		return err
	}
	return w.healthy.measure(ctx, r, r.busy())
}

// amidIdle writes many endpoints that get no message, restarts the server, and
// runs a closed loop on the busy ones. The time to ready and the peak memory
// are those of the second process.
type amidIdle struct {
	load closedLoop
	idle int
}

func (w amidIdle) run(ctx context.Context, r *run) error {
	if _, err := r.createEndpoints(ctx, w.load.group); err != nil {
		return err
	}
	if err := r.addIdle(ctx, r.beyondBusy(w.idle)); err != nil {
		return err
	}
	r.figures[readyAfter] = r.server.ReadyAfter.Seconds()
	return w.load.measure(ctx, r)
}

// toIdle runs an open loop twice on a restarted server with many endpoints: to the busy ones, and then
// with each message to a tenant that the process has not seen, whose endpoint has no actor and no connection.
type toIdle struct {
	load openLoop
	idle int
}

func (w toIdle) run(ctx context.Context, r *run) error {
	if _, err := r.createEndpoints(ctx, r.busy()); err != nil {
		return err
	}
	if err := r.addIdle(ctx, r.beyondBusy(max(w.idle, w.load.messages))); err != nil {
		return err
	}
	if err := r.warmUp(ctx, r.busy(), 3*r.busy().Tenants); err != nil {
		return err
	}
	if err := w.load.measure(ctx, r, r.busy()); err != nil {
		return err
	}
	r.figures[warmP50] = r.figures[latencyP50]
	return w.load.measure(ctx, r, r.beyondBusy(w.load.messages))
}

func (r *run) beyondBusy(tenants int) traffic.Group {
	return traffic.Group{First: r.busy().Endpoints(), Tenants: tenants, PerTenant: 1}
}

// toSlow gives one idle endpoint, which takes slowAnswer for each request, as many messages as max_in_flight
// lets through in the time. It counts those that arrive within it, from the first publish, and abandons the rest.
type toSlow struct {
	inFlight int
	// answers is the time, in multiples of slowAnswer.
	answers int
}

func (w toSlow) duration() time.Duration { return time.Duration(w.answers) * slowAnswer }

func (w toSlow) limit() float64 { return perSecond(w.inFlight, slowAnswer) }

func (w toSlow) run(ctx context.Context, r *run) error {
	one := traffic.Group{Tenants: 1, PerTenant: 1, Takes: slowAnswer, Settings: traffic.Settings{MaxInFlight: w.inFlight}}
	if _, err := r.createEndpoints(ctx, one); err != nil {
		return err
	}
	stream := r.receiver.Expect(one, w.answers, w.inFlight)
	defer r.abandon()
	_, err := r.usage(ctx, func() error {
		r.display.step("measuring", stream)
		end := traffic.Now() + w.duration()
		if err := r.client.Publish(ctx, stream, 1); err != nil {
			return err
		}
		err := pause(ctx, end-traffic.Now())
		inTime := slices.DeleteFunc(stream.Arrivals(), func(at time.Duration) bool { return at == 0 || at > end })
		r.figures[deliveredPerSecond] = perSecond(len(inTime), w.duration())
		r.figures[shareOfLimit] = r.figures[deliveredPerSecond] / w.limit()
		return err
	})
	return err
}

// drain publishes batches to one paused endpoint, then resumes it. The rate
// counts from the resume; each tenth's is taken between its first and last
// receipt. Memory and costs cover filling as well as draining.
type drain struct{ batches int }

func (w drain) run(ctx context.Context, r *run) error {
	one := traffic.Group{Tenants: 1, PerTenant: 1, Settings: traffic.Settings{Paused: true}}
	ids, err := r.createEndpoints(ctx, one)
	if err != nil {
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
		if err := r.client.Resume(ctx, one, ids); err != nil {
			return err
		}
		if err := stream.Wait(ctx, timeLimit); err != nil {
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

// afterHistory delivers many messages to a closed loop's endpoints, in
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
	if _, err := r.createEndpoints(ctx, r.busy()); err != nil {
		return err
	}
	if err := r.warmUp(ctx, r.busy(), 0); err != nil {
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

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// percentile uses the nearest rank.
func percentile(sorted []time.Duration, percent int) time.Duration {
	return sorted[(len(sorted)*percent+99)/100-1]
}
