package actors

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/hookline/hookline/adapters/secrets"
	"github.com/hookline/hookline/adapters/sender"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore"
	"github.com/hookline/hookline/internal/testkit/pgtest"
	"github.com/hookline/hookline/migrations"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// rig is a node on its own database, with one strict endpoint on a loopback receiver.
type rig struct {
	*testing.T
	node     *Node
	store    *eventstore.Store
	endpoint *engine.Endpoint
	metrics  *sdkmetric.ManualReader
	sender   *sender.Sender

	status, sendsToPanic atomic.Int32
	mu                   sync.Mutex
	received             []string
	published            []string
}

func newRig(t *testing.T, idleAfter time.Duration) *rig {
	t.Helper()
	t.Parallel()
	r := &rig{T: t, metrics: sdkmetric.NewManualReader()}
	r.status.Store(http.StatusOK)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		w.WriteHeader(int(r.status.Load()))
		r.mu.Lock()
		defer r.mu.Unlock()
		r.received = append(r.received, string(body))
	}))
	t.Cleanup(receiver.Close)

	log := slog.New(slog.DiscardHandler)
	config, err := pgx.ParseConfig(pgtest.NewDatabase(t))
	require.NoError(t, err)
	_, err = migrations.Apply(t.Context(), config)
	require.NoError(t, err)
	keyring, err := secrets.ParseKeys(secrets.GenerateKey())
	require.NoError(t, err)
	r.store, err = eventstore.Open(t.Context(), config, 0, keyring, log)
	require.NoError(t, err)
	t.Cleanup(r.store.Close)
	r.sender = sender.New(sender.Options{AllowNetworks: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}})
	t.Cleanup(r.sender.Close)
	r.node, err = Start(Options{
		Store: r.store, Sender: r, MaxInFlight: 1, Log: log, IdleAfter: idleAfter,
		TracerProvider: noop.NewTracerProvider(), MeterProvider: sdkmetric.NewMeterProvider(sdkmetric.WithReader(r.metrics)),
	})
	require.NoError(t, err)
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), time.Minute)
		defer cancel()
		require.True(t, r.node.Stop(ctx), "nothing is left outstanding")
	})

	settings := engine.DefaultSettings()
	settings.Format, settings.Ordering = engine.FormatRaw, engine.Strict
	settings.Retry.Schedule = slices.Repeat([]engine.Duration{engine.Duration(time.Second)}, 100)
	settings.Breaker.Failures = 0
	r.endpoint, err = r.store.Control.CreateEndpoint(t.Context(), &engine.Endpoint{
		Tenant: "acme", Settings: settings, Details: engine.Details{URL: receiver.URL, Secret: engine.NewSecret([32]byte{})},
	})
	require.NoError(t, err)
	return r
}

func (r *rig) Send(ctx context.Context, request engine.Request) engine.Answer {
	if r.sendsToPanic.Add(-1) >= 0 {
		panic("a bug in the sender")
	}
	return r.sender.Send(ctx, request)
}

func (r *rig) publish(count int) {
	for range count {
		data := strconv.Itoa(len(r.published))
		_, err := r.store.Journal.Publish(r.Context(), &engine.Message{Tenant: "acme", Type: "test", Timestamp: time.Now(), Data: []byte(data)})
		require.NoError(r, err)
		r.published = append(r.published, data)
	}
}

func (r *rig) await(what string, condition func() bool) {
	r.Helper()
	require.Eventually(r, condition, time.Minute, 2*time.Millisecond, what)
}

func (r *rig) requests() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.received)
}

// awaitAllInOrder allows for repeats.
func (r *rig) awaitAllInOrder() {
	r.Helper()
	r.await("the last message", func() bool { return slices.Contains(r.requests(), r.published[len(r.published)-1]) })
	seen := map[string]bool{}
	require.Equal(r, r.published, slices.DeleteFunc(r.requests(), func(body string) bool {
		defer func() { seen[body] = true }()
		return seen[body]
	}))
}

func (r *rig) liveActors() int64 {
	var collected metricdata.ResourceMetrics
	require.NoError(r, r.metrics.Collect(r.Context(), &collected))
	for _, scope := range collected.ScopeMetrics {
		for _, m := range scope.Metrics {
			if m.Name == "hookline.actors" {
				return m.Data.(metricdata.Sum[int64]).DataPoints[0].Value
			}
		}
	}
	panic(fmt.Sprint("no count of actors in ", collected))
}

func TestAnActorThatPanicsAgainAndAgainIsReplacedAndLosesNothing(t *testing.T) {
	r := newRig(t, time.Minute)
	r.sendsToPanic.Store(3)
	r.publish(50)
	r.awaitAllInOrder()
	require.Len(t, r.requests(), 50)
}

func TestAPanicInAnActorOrItsSupervisorLosesNothing(t *testing.T) {
	r := newRig(t, time.Minute)
	supervisor := &r.node.supervisors[engine.PartitionOf(r.endpoint.ID)]
	closed := make(chan engine.Sending)
	close(closed)
	// Answering on a closed channel panics: in the actor where there is one, else in the supervisor.
	for _, asked := range []engine.EndpointID{r.endpoint.ID, {}} {
		r.publish(1)
		r.awaitAllInOrder()
		r.publish(30)
		r.await("a supervisor", func() bool { return supervisor.Load() != nil })
		r.node.system.Root.Send(supervisor.Load(), sendingQuestion{asked, closed})
		r.publish(30)
		r.awaitAllInOrder()
	}
}

func TestAnIdleActorStopsAndDueWorkWakesIt(t *testing.T) {
	r := newRig(t, 10*time.Millisecond)
	r.status.Store(http.StatusInternalServerError)
	r.publish(1)
	r.await("a failed attempt, and no actor", func() bool { return len(r.requests()) > 0 && r.liveActors() == 0 })
	failed := len(r.requests())
	r.status.Store(http.StatusOK)
	r.await("the retry, and no actor", func() bool { return len(r.requests()) > failed && r.liveActors() == 0 })
}

func TestAHintThatCrossesARetirementIsNotLost(t *testing.T) {
	r := newRig(t, time.Nanosecond)
	for range 200 {
		r.publish(1)
		r.awaitAllInOrder()
	}
	require.Len(t, r.requests(), 200)
}
