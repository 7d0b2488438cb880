package hookline_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline"
	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestAnEngineServesOnTheProgramsMuxAndLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	config := newConfig(t)
	config.OutboxURL = config.DatabaseURL
	e := embed(t, config)
	e.deliverOne(t)
	e.admin.Get("/own").Expect(http.StatusTeapot)
	e.admin.Get("/readyz").Expect(http.StatusOK)
	e.admin.Get("/openapi.json").Expect(http.StatusOK)
	require.Contains(t, string(e.admin.Get("/metrics").Body), "\nhookline_")
	require.Equal(t, "/ui", e.admin.Get("/").Header.Get("Location"))
	require.NoError(t, e.Err())
	require.NotEmpty(t, goroutines(t))

	require.NoError(t, e.Close(t.Context()))
	require.NoError(t, e.Close(t.Context()))
	<-e.Done()
	require.ErrorIs(t, e.Err(), hookline.ErrClosed)
	e.admin.Get("/readyz").Expect(http.StatusServiceUnavailable)
	e.tenant.Get("/endpoints").Expect(http.StatusServiceUnavailable)
	e.tenant.Post("/messages", `{"type":"late","data":1}`).Expect(http.StatusServiceUnavailable)
	requireNothingLeft(t, config)
}

func TestAWithdrawnEngineIsUnreadyAndWorksOn(t *testing.T) {
	t.Parallel()
	config := newConfig(t)
	config.ShutdownTimeout = time.Hour
	e := embed(t, config)
	e.admin.Get("/readyz").Expect(http.StatusOK)
	ctx, cancel := context.WithCancel(t.Context())
	waiting, returned := context.WithCancel(t.Context())
	go func() { e.Withdraw(ctx); returned() }()

	blackbox.WaitEqual(t, http.StatusServiceUnavailable, "/readyz", func() int { return e.admin.Get("/readyz").Status })
	e.deliverOne(t)
	alive, err := http.Get(e.url + "/healthz")
	require.NoError(t, err)
	defer alive.Body.Close()
	require.Equal(t, http.StatusOK, alive.StatusCode)
	require.True(t, alive.Close, "a connection that is kept alive would never leave")
	require.NoError(t, waiting.Err())
	cancel()
	<-waiting.Done()
}

func TestAFailedStartLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	for variable, spoil := range map[string]func(*hookline.Config){
		"HOOKLINE_CLUSTER_LISTEN":    func(c *hookline.Config) { c.ClusterListen = "no port" },
		"HOOKLINE_OUTBOX_URL":        func(c *hookline.Config) { c.OutboxURL = "postgres://%" },
		"HOOKLINE_ENDPOINT_DEFAULTS": func(c *hookline.Config) { c.EndpointDefaults = `{"timeout":"soon"}` },
	} {
		t.Run(variable, func(t *testing.T) {
			t.Parallel()
			config := newConfig(t)
			spoil(&config)
			engine, err := start(t.Context(), t, config)
			require.ErrorContains(t, err, variable)
			require.Nil(t, engine)
			requireNothingLeft(t, config)
		})
	}
}

func TestTheContextBoundsTheStart(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	config := newConfig(t)
	_, err := start(ctx, t, config)
	require.ErrorIs(t, err, context.Canceled)
	requireNothingLeft(t, config)
}

func TestTwoEnginesOnTwoDatabasesShareNothing(t *testing.T) {
	t.Parallel()
	first, second := embed(t, newConfig(t)), embed(t, newConfig(t))
	firsts, seconds := first.deliverOne(t), second.deliverOne(t)
	second.tenant.WithToken(first.APIKey()).Get("/endpoints").Expect(http.StatusUnauthorized)

	require.NoError(t, first.Close(t.Context()))
	seconds.WaitAccepted(second.publish())
	require.Equal(t, 1, firsts.Count())
	require.Equal(t, 2, seconds.Count())
}

func TestTwoEnginesOnOneDatabaseDeliverOnceAndHandOver(t *testing.T) {
	t.Parallel()
	config := newConfig(t)
	first := embed(t, config)
	receiver := first.deliverOne(t)
	second := embed(t, config)
	receiver.WaitAccepted(first.publish(), second.publish())

	require.NoError(t, first.Close(t.Context()))
	receiver.WaitAccepted(second.publish())
	require.Equal(t, 4, receiver.Count())
}

func TestCloseWaitsForAnAttemptUnlessItsContextEnds(t *testing.T) {
	t.Parallel()
	config := newConfig(t)
	held, release := blackbox.Hold(blackbox.Status(http.StatusOK))
	first, receiver := embed(t, config), blackbox.NewReceiver(t, blackbox.Hang, held)
	first.tenant.Endpoint(receiver)
	id := first.publish()
	receiver.WaitRequests(1)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	require.NoError(t, first.Close(ended))

	second := embed(t, config)
	receiver.WaitRequests(2)
	go func() {
		<-second.Done()
		release()
	}()
	require.NoError(t, second.Close(t.Context()))
	require.Equal(t, []string{id}, receiver.Accepted())

	receiver.WaitAccepted(embed(t, config).publish())
	require.Equal(t, 3, receiver.Count())
}

func TestCloseWaitsForARequestThatIsArriving(t *testing.T) {
	t.Parallel()
	config := newConfig(t)
	e := embed(t, config)
	body, sending := io.Pipe()
	request := httptest.NewRequest(http.MethodPost, "/v1/tenants/acme/messages", body)
	request.Header.Set("Authorization", "Bearer "+e.APIKey())
	answer := httptest.NewRecorder()
	var running sync.WaitGroup
	running.Go(func() { e.Handler().ServeHTTP(answer, request) })
	_, _ = io.WriteString(sending, `{"type":"slow",`) // returns once the handler reads

	nodes := func() string { return query(t, config, `SELECT count(*)::text FROM hookline.nodes`) }
	blackbox.WaitEqual(t, "1", "delivery to start", nodes)
	running.Go(func() { _ = e.Close(t.Context()) })
	blackbox.WaitEqual(t, "0", "delivery to stop", nodes)
	_, _ = io.WriteString(sending, `"data":1}`)
	require.NoError(t, sending.Close())
	running.Wait()
	require.Equal(t, http.StatusAccepted, answer.Code, answer.Body.String())
}

func TestAnOutdatedEngineStopsAndSaysWhy(t *testing.T) {
	t.Parallel()
	config := newConfig(t)
	config.Lease = time.Second
	e := embed(t, config)
	query(t, config, `UPDATE hookline.schema_state SET fence = fence + 1, finished = finished + 1 RETURNING ''`)
	blackbox.Wait(t, "the engine to stop", func() bool { return e.Err() != nil })
	<-e.Done()
	blackbox.WaitEqual(t, "", "the goroutines to end", func() string { return goroutines(t) })
	require.NoError(t, e.Close(t.Context()))
	require.ErrorContains(t, e.Err(), "run the newer hookline")
}
