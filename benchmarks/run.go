package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/hookline/hookline/benchmarks/internal/rig"
	"github.com/hookline/hookline/benchmarks/internal/traffic"
)

// patience is how long a run waits without any delivery before it calls the rest missing.
const patience = time.Minute

// A run is one row on one system, with a database, a server and a receiver of its own.
type run struct {
	*bench
	slot

	variables    []string
	pprofAddress string
	receiver     *traffic.Receiver
	server       *rig.Server
	client       *traffic.Client
	starts       int
	// delivered counts messages, warm-up included. In a traced row each has one delivery.
	delivered int
	figures   figures
}

// execute returns figures only for a run in which every delivery was right.
func (b *bench) execute(ctx context.Context, s slot) (result, error) {
	r := &run{bench: b, slot: s, figures: figures{}}
	var err error
	if r.receiver, err = traffic.StartReceiver(ctx); err != nil {
		return result{}, err
	}
	defer r.receiver.Close()
	if err := r.configure(ctx); err != nil {
		return result{}, err
	}
	var sink *rig.SpanSink
	if s.row.traced {
		if sink, err = rig.StartSpanSink(ctx); err != nil {
			return result{}, err
		}
		defer sink.Close()
		r.variables = append(r.variables, "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT="+sink.URL, "OTEL_TRACES_SAMPLER=always_on")
	}
	if err := r.perform(ctx); err != nil {
		return result{}, err
	}
	if sink != nil {
		r.countSpans(sink.Counts())
	}
	return result{s, r.figures}, nil
}

// configure sets only what a server on loopback cannot do without.
func (r *run) configure(ctx context.Context) error {
	databaseURL, err := r.postgres.FreshDatabase(ctx)
	if err != nil {
		return err
	}
	r.variables = []string{
		"HOOKLINE_LISTEN=127.0.0.1:0",
		"HOOKLINE_ALLOW_NETWORKS=127.0.0.1/32",
		"HOOKLINE_DATABASE_URL=" + databaseURL,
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

func (r *run) perform(ctx context.Context) error {
	if err := r.startServer(ctx); err != nil {
		return err
	}
	defer func() { r.server.Kill() }()
	if err := r.row.method(ctx, r); err != nil {
		return r.server.Explain(err)
	}
	r.receiver.Release()
	if err := r.stopServer(ctx); err != nil {
		return r.server.Explain(err)
	}
	if err := r.receiver.Faults().Err(); err != nil {
		return r.server.Explain(err)
	}
	return nil
}

// filePrefix begins the names of the run's logs and profiles.
func (r *run) filePrefix() string {
	return filepath.Join(cmp.Or(r.options.Profile, r.dir), r.String())
}

func (r *run) startServer(ctx context.Context) error {
	r.display.step("starting", nil)
	r.starts++
	server, err := rig.StartServer(ctx, r.commands[r.system], r.variables, fmt.Sprintf("%s.start%d.log", r.filePrefix(), r.starts))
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

func (r *run) createEndpoints(ctx context.Context, g traffic.Group) ([]string, error) {
	r.display.step("creating "+humanize.Comma(int64(g.Endpoints()))+" endpoints", nil)
	return r.client.CreateEndpoints(ctx, g, r.receiver)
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
	return s.Wait(ctx, patience)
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

func pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(duration):
		return nil
	}
}
