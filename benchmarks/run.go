package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/hookline/hookline/benchmarks/internal/hosts"
	"github.com/hookline/hookline/benchmarks/internal/rig"
	"github.com/hookline/hookline/benchmarks/internal/traffic"
)

// timeLimit is how long a run waits without any delivery before it calls the rest missing.
const timeLimit = time.Minute

// A run is one row on one system, with a database, a server and a receiver of its own.
type run struct {
	*bench
	slot

	variables []string
	// databaseURL leads straight to the database, whichever way the server takes.
	databaseURL  string
	pprofAddress string
	receiver     *traffic.Receiver
	sink         *rig.Sink
	server       *rig.Server
	client       *traffic.Client
	starts       int
	// delivered counts messages, warm-up included. In a traced row each has one delivery.
	delivered int
	figures   figures
	// abandoned says that the server was killed with work left, so that no delivery is missing.
	abandoned bool
}

// execute returns figures only for a run in which every delivery was right.
func (b *bench) execute(ctx context.Context, s slot) (result, error) {
	r := &run{bench: b, slot: s, figures: figures{}}
	var err error
	if r.receiver, err = traffic.StartReceiver(ctx, s.row.protocol, b.authority); err != nil {
		return result{}, err
	}
	defer r.receiver.Close()
	if err := r.configure(ctx); err != nil {
		return result{}, err
	}
	if s.row.distance > 0 {
		proxy, err := r.moveDatabaseAway(ctx)
		if err != nil {
			return result{}, err
		}
		defer proxy.Close()
	}
	if s.row.sink != nil {
		o := *s.row.sink
		o.Authority, o.SharedWith = b.authority, r.receiver.URL
		if r.sink, err = rig.StartSink(ctx, b.sinkProgram, o, r.filePrefix()+".sink.log"); err != nil {
			return result{}, err
		}
		defer r.sink.Kill()
	}
	var spans *rig.SpanSink
	if s.row.traced {
		if spans, err = rig.StartSpanSink(ctx); err != nil {
			return result{}, err
		}
		defer spans.Close()
		r.variables = append(r.variables, "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT="+spans.URL, "OTEL_TRACES_SAMPLER=always_on")
	}
	if err := r.perform(ctx); err != nil {
		return result{}, err
	}
	if spans != nil {
		r.countSpans(spans.Counts())
	}
	return result{s, r.figures}, nil
}

// configure sets only what a server on loopback cannot do without.
func (r *run) configure(ctx context.Context) (err error) {
	if r.databaseURL, err = r.postgres.FreshDatabase(ctx); err != nil {
		return err
	}
	r.variables = []string{
		"HOOKLINE_LISTEN=127.0.0.1:0",
		"HOOKLINE_ALLOW_NETWORKS=" + hosts.Networks,
		"SSL_CERT_FILE=" + r.authorityFile(),
		"HOOKLINE_DATABASE_URL=" + r.databaseURL,
		"HOOKLINE_DATA_DIR=" + filepath.Join(r.dir, "data"),
		"HOOKLINE_API_KEY=" + r.apiKey,
		"HOOKLINE_ENCRYPTION_KEY=" + r.encryptionKey,
	}
	if r.options.Profile != "" && r.system == hookline {
		r.pprofAddress, err = rig.FreeAddress(ctx)
		r.variables = append(r.variables, "HOOKLINE_PPROF_LISTEN="+r.pprofAddress)
	}
	return err
}

func (r *run) moveDatabaseAway(ctx context.Context) (*rig.DelayProxy, error) {
	proxy, err := rig.StartDelayProxy(ctx, r.databaseURL, r.row.distance)
	if err != nil {
		return nil, err
	}
	took, err := proxy.RoundTrip(ctx)
	if err != nil {
		return nil, errors.Join(err, proxy.Close())
	}
	r.figures[roundTrip] = milliseconds(took)
	r.variables = append(r.variables, "HOOKLINE_DATABASE_URL="+proxy.URL) // The last value counts.
	return proxy, nil
}

func (r *run) perform(ctx context.Context) error {
	if err := r.startServer(ctx, r.first()); err != nil {
		return err
	}
	defer func() { r.server.Kill() }()
	if err := r.row.method(ctx, r); err != nil {
		return r.server.Explain(err)
	}
	r.receiver.Release()
	if !r.abandoned {
		if err := r.stopServer(ctx); err != nil {
			return r.server.Explain(err)
		}
	}
	faults := r.receiver.Faults()
	if r.abandoned {
		faults.Missing = 0
	}
	if err := faults.Err(); err != nil {
		return r.server.Explain(err)
	}
	return nil
}

// filePrefix begins the names of the run's logs and profiles.
func (r *run) filePrefix() string {
	return filepath.Join(cmp.Or(r.options.Profile, r.dir), r.String())
}

func (r *run) startServer(ctx context.Context, s system) error {
	r.display.step("starting", nil)
	r.starts++
	server, err := rig.StartServer(ctx, r.commands[s], r.variables, fmt.Sprintf("%s.start%d.log", r.filePrefix(), r.starts))
	if err != nil {
		return err
	}
	r.server, r.client = server, traffic.NewClient(server.URL, r.apiKey)
	return nil
}

func (r *run) stopServer(ctx context.Context) error {
	r.display.step("stopping", nil)
	r.client.Close()
	return r.server.Stop(ctx)
}

// restart stops the server, lets change work on its database, and starts the run's own system.
func (r *run) restart(ctx context.Context, change func() error) error {
	if err := r.stopServer(ctx); err != nil {
		return err
	}
	if err := change(); err != nil {
		return err
	}
	return r.startServer(ctx, r.system)
}

// abandon ends the server without waiting for its backlog.
func (r *run) abandon() {
	r.abandoned = true
	r.server.Kill()
	r.client.Close()
}

// addIdle writes a group's endpoints in bulk, with the settings of those that are there, and restarts the server.
func (r *run) addIdle(ctx context.Context, g traffic.Group) error {
	return r.restart(ctx, func() error {
		r.display.step("writing "+count(g.Endpoints())+" endpoints", nil)
		return rig.Filling{
			DatabaseURL: r.databaseURL, EncryptionKey: r.encryptionKey, Count: g.Endpoints(),
			Describe: func(nth int) (tenant, url, secret string) {
				return g.Tenant(nth / g.PerTenant), r.receiver.EndpointURL(g.First + nth), traffic.Secret(g.First + nth)
			},
		}.Write(ctx)
	})
}

func (r *run) createEndpoints(ctx context.Context, g traffic.Group) ([]string, error) {
	r.display.step("creating "+count(g.Endpoints())+" endpoints", nil)
	return r.client.CreateEndpoints(ctx, g, r.receiver.EndpointURL)
}

// warmUp reaches every endpoint, so that connections are open and caches filled.
func (r *run) warmUp(ctx context.Context, g traffic.Group, messages int) error {
	return r.deliver(ctx, "warming up", r.receiver.Expect(g, max(messages, g.Tenants), 1), producers)
}

// deliver publishes a stream in a closed loop and waits for it to arrive.
func (r *run) deliver(ctx context.Context, step string, s *traffic.Stream, producers int) error {
	r.display.step(step, s)
	if err := r.client.Publish(ctx, s, producers); err != nil {
		return err
	}
	r.delivered += s.Messages()
	return s.Wait(ctx, timeLimit)
}

// awaitPending waits until routing has given a group's last endpoint its backlog.
func (r *run) awaitPending(ctx context.Context, g traffic.Group, ids []string, backlog int) error {
	return await(ctx, "the backlog", timeLimit, func() (bool, error) {
		pending, err := r.client.Pending(ctx, g, ids)
		return pending >= backlog, err
	})
}

// spansOfEveryMessage names the spans that a message with one delivery always has, once each.
var spansOfEveryMessage = map[string]bool{"publish": true, "append": true, "route": true, "wait": true, "attempt": true}

// countSpans runs after the server's last export. Other spans are counted apart, so that they cannot hide a loss.
func (r *run) countSpans(counts map[string]int) {
	r.figures[spansExpected] = float64(r.delivered * len(spansOfEveryMessage))
	r.figures[spansArrived], r.figures[spansOther] = 0, 0
	for name, count := range counts {
		expected := 0
		if spansOfEveryMessage[name] {
			expected = min(count, r.delivered)
		}
		r.figures[spansArrived] += float64(expected)
		r.figures[spansOther] += float64(count - expected)
	}
}
