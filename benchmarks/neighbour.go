package main

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/benchmarks/internal/rig"
	"github.com/hookline/hookline/benchmarks/internal/sink"
	"github.com/hookline/hookline/benchmarks/internal/traffic"
)

const (
	quietInterval = 50 * time.Millisecond
	// overtime is how long a scenario waits past its end. What is not done by then counts with the time that it has taken so far.
	overtime = 10 * time.Second
)

// A scenario is what a hostile tenant does while a quiet one, with one warm endpoint, publishes a message every quietInterval.
// The hostile endpoints are at a sink. The server is killed at the end, whatever it still owes them.
type scenario struct {
	name, title string
	lasts       time.Duration

	hostile traffic.Group
	sink    sink.Options
	// history is published before the hostile endpoints exist.
	history traffic.Flood
	// earlier is published after that, and has arrived or, at paused endpoints, is pending when the timing starts.
	// Its successes let an endpoint's requests in flight grow.
	earlier traffic.Flood

	// While the quiet tenant is timed, the hostile one saves the filter, makes the change and then publishes the flood.
	filter string
	change func(*traffic.Client, context.Context, traffic.Group, []string) error
	flood  traffic.Flood
	// stored puts the filter into a database of the release instead, which the server then upgrades.
	stored bool

	quietPadding int
	// sharedHost puts the quiet endpoint behind the sink's host.
	sharedHost bool
	// ownReplay is the batches that a second quiet tenant replays, a quarter of the way in.
	ownReplay int
}

func (w scenario) saves() bool { return w.filter != "" && !w.stored }

func (w scenario) row() *row {
	r := &row{
		name: w.name, title: w.title, systems: versions, long: true, sparesRelease: true, upgraded: w.stored, sink: &w.sink, method: w.run,
		shown:   []metric{quietWorst, latencyP50, quietLate, peakMemory, hostileAccepted, hostileRefused, sinkRequests, sinkConnections},
		targets: []target{ceiling(quietWorst, 1000), ceiling(peakMemory, 1024)},
	}
	if w.saves() {
		r.shown, r.targets = append(r.shown, saveTime, saveRefused), append(r.targets, ceiling(saveTime, 1000))
	}
	if w.ownReplay > 0 {
		r.shown, r.targets = append(r.shown, ownReplay), append(r.targets, ceiling(ownReplay, 1000))
	}
	return r
}

// A contest is one run of a scenario.
type contest struct {
	scenario
	r *run

	hostileIDs, replayIDs []string
	quiet, replay         *traffic.Stream

	start time.Duration
	// saved is the clock's reading when the filter was saved or refused.
	saved             atomic.Int64
	filterRefused     atomic.Bool
	accepted, refused atomic.Int64
	// acted is set once the server has answered the change, or a request of the flood.
	acted atomic.Bool
	// throttledBefore is the 429s of the preparation.
	throttledBefore int
}

func (w scenario) run(ctx context.Context, r *run) error {
	c := &contest{scenario: w, r: r}
	c.hostile.First = 2 // after the two quiet endpoints
	if err := c.prepareHostile(ctx); err != nil {
		return err
	}
	if err := c.prepareQuiet(ctx); err != nil {
		return err
	}
	// The tenants' requests end only with the server, which has to live until its meters are read.
	playing, stop := context.WithCancel(ctx)
	tenants, playing := errgroup.WithContext(playing)
	defer func() {
		stop()
		r.abandon()
		_ = tenants.Wait() // play has returned any failure from before the end.
	}()
	if _, err := r.usage(ctx, func() error { return c.play(playing, tenants) }); err != nil {
		return err
	}
	return r.readSink(ctx)
}

func (c *contest) prepareHostile(ctx context.Context) (err error) {
	r := c.r
	r.display.step("preparing the hostile tenant", nil)
	if err := r.client.Flood(ctx, c.hostile, c.history, noRefusals); err != nil || c.saves() {
		return err
	}
	if c.hostileIDs, err = r.client.CreateEndpoints(ctx, c.hostile, r.sink.EndpointURL); err != nil {
		return err
	}
	if c.stored {
		return r.restart(ctx, func() error { return rig.PlantFilter(ctx, r.databaseURL, c.hostile.Tenant(0), c.filter) })
	}
	if err := r.client.Flood(ctx, c.hostile, c.earlier, noRefusals); err != nil {
		return err
	}
	deliveries := c.earlier.Messages()
	if c.hostile.Paused {
		return r.awaitPending(ctx, c.hostile, c.hostileIDs, deliveries)
	}
	if !c.hostile.OwnTypes {
		deliveries *= c.hostile.PerTenant
	}
	return r.awaitSink(ctx, func(status sink.Status) int { return status.Received }, deliveries)
}

func (c *contest) prepareQuiet(ctx context.Context) (err error) {
	r := c.r
	replayer := traffic.Group{First: 1, Tenants: 1, PerTenant: 1}
	c.replay = r.receiver.Expect(replayer, c.ownReplay, batchSize)
	if c.ownReplay > 0 {
		// Published before its endpoint exists, the stream arrives only by the replay.
		if err := r.client.Publish(ctx, c.replay, 1); err != nil {
			return err
		}
		if c.replayIDs, err = r.createEndpoints(ctx, replayer); err != nil {
			return err
		}
	}
	quiet, url := traffic.Group{Tenants: 1, PerTenant: 1, Padding: c.quietPadding}, r.receiver.EndpointURL
	if c.sharedHost {
		url = r.sink.SharedURL
	}
	if _, err := r.client.CreateEndpoints(ctx, quiet, url); err != nil {
		return err
	}
	c.quiet = r.receiver.Expect(quiet, 1+int(c.lasts/quietInterval), 1)
	return r.warmUp(ctx, quiet, 5)
}

func (c *contest) play(ctx context.Context, tenants *errgroup.Group) error {
	c.r.display.step("measuring", c.quiet)
	c.start, c.throttledBefore = traffic.Now(), c.r.client.Throttled()
	tenants.Go(func() error { return c.r.client.PublishEvery(ctx, c.quiet, c.start, quietInterval) })
	tenants.Go(func() error { return c.act(ctx) })
	tenants.Go(func() error {
		if err := pause(ctx, c.replayDue()-traffic.Now()); err != nil {
			return err
		}
		return c.r.client.Replay(ctx, c.replay.Group, c.replayIDs)
	})
	err := await(ctx, "the end", c.lasts+overtime, func() (bool, error) {
		return c.quiet.Complete() && c.replay.Complete() && (c.acted.Load() || c.throttled() > 0), nil
	})
	if err != nil && !errors.Is(err, errGaveUp) {
		return err
	}
	c.record()
	return nil
}

func (c *contest) throttled() int { return c.r.client.Throttled() - c.throttledBefore }

func (c *contest) replayDue() time.Duration { return c.start + c.lasts/4 }

// act is the hostile tenant's part.
func (c *contest) act(ctx context.Context) error {
	client := c.r.client
	if c.saves() {
		filtered := c.hostile
		filtered.Filter = c.filter
		_, err := client.CreateEndpoints(ctx, filtered, c.r.sink.EndpointURL)
		c.saved.Store(int64(traffic.Now()))
		c.filterRefused.Store(err != nil)
		if err := c.excuse(err); err != nil {
			return err
		}
	}
	if c.change != nil {
		defer c.acted.Store(true)
		if err := c.excuse(c.change(client, ctx, c.hostile, c.hostileIDs)); err != nil {
			return err
		}
	}
	return client.Flood(ctx, c.hostile, c.flood, func(messages int, err error) error {
		defer c.acted.Store(true)
		switch _, answered := errors.AsType[*traffic.AnswerError](err); {
		case err == nil:
			c.accepted.Add(int64(messages))
		case answered:
			return c.excuse(err)
		default:
			c.refused.Add(1) // A server that will not read a large body may close the connection under it.
		}
		return nil
	})
}

// excuse counts the answers with which a server may turn a hostile request away. Any other failure is the run's.
func (c *contest) excuse(err error) error {
	refusals := []int{http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity, http.StatusServiceUnavailable}
	if answer, ok := errors.AsType[*traffic.AnswerError](err); ok && slices.Contains(refusals, answer.Status) {
		c.refused.Add(1)
		return nil
	}
	return err
}

func (c *contest) record() {
	found, now := c.r.figures, traffic.Now()
	waits := c.quiet.Arrivals()
	found[quietLate] = 0
	for i, at := range waits {
		if at == 0 {
			found[quietLate]++
		}
		waits[i] = cmp.Or(at, now) - c.start - time.Duration(i)*quietInterval
	}
	slices.Sort(waits)
	found[quietWorst], found[latencyP50] = milliseconds(slices.Max(waits)), milliseconds(percentile(waits, 50))
	found[hostileAccepted], found[hostileRefused] = float64(c.accepted.Load()), float64(int(c.refused.Load())+c.throttled())
	if c.saves() {
		found[saveTime], found[saveRefused] = milliseconds(cmp.Or(time.Duration(c.saved.Load()), now)-c.start), 0
		if c.filterRefused.Load() {
			found[saveRefused] = 1
		}
	}
	if c.ownReplay > 0 {
		if c.replay.Complete() {
			now = slices.Max(c.replay.Arrivals())
		}
		found[ownReplay] = milliseconds(now - c.replayDue())
	}
}
