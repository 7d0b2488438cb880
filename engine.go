package hookline

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/hookline/hookline/actors"
	"github.com/hookline/hookline/adapters/secrets"
	"github.com/hookline/hookline/adapters/sender"
	"github.com/hookline/hookline/adapters/telemetry"
	"github.com/hookline/hookline/eventstore"
	"github.com/hookline/hookline/httpapi"
	"github.com/hookline/hookline/internal/portal"
	"github.com/hookline/hookline/internal/service"
	"github.com/hookline/hookline/internal/setup"
)

// ErrClosed is what [Engine.Err] returns for an engine that was asked to stop.
var ErrClosed = errors.New("hookline was closed")

// Engine is a running Hookline. It is safe for concurrent use.
type Engine struct {
	config Config
	log    *slog.Logger

	adminKey  string
	keyring   *secrets.Keyring
	portal    portal.Settings
	telemetry *telemetry.Telemetry
	database  *setup.Database
	store     *eventstore.Store
	sender    *sender.Sender
	node      *actors.Node
	outbox    service.Outbox
	requests  openRequests
	balancing httpapi.Balancing

	// running ends, with the reason, when the engine begins to stop.
	running context.Context
	end     context.CancelCauseFunc
	// stoppers finish the work in hand, all together. Then closers run, last first.
	stoppers []func(context.Context)
	closers  []func() error
	closing  sync.Once
	closeErr error
}

// Handler serves all that `hookline serve` does: the API, the dashboard, inbound webhooks,
// health checks and metrics. Mount it at "/", of a whole server or of one host.
func (e *Engine) Handler() http.Handler { return &e.requests }

// APIKey returns the admin key, which was given or generated.
func (e *Engine) APIKey() string { return e.adminKey }

// Done is closed when the engine begins to stop: at Close, or by itself if it cannot go on, as
// when a newer version has upgraded the database, or the private Postgres has ended.
func (e *Engine) Done() <-chan struct{} { return e.running.Done() }

// Err is nil until Done is closed, and then says why.
func (e *Engine) Err() error { return context.Cause(e.running) }

// Withdraw takes the engine out of its balancers: call it before you stop the server that serves the Handler.
// From now on /readyz fails, and each reply ends its connection. All else goes on, delivery too.
// It returns once the balancers have had the UnreadyPeriod to notice, or ctx or the engine has ended.
func (e *Engine) Withdraw(ctx context.Context) {
	e.balancing.Withdraw()
	period := e.config.UnreadyPeriod
	if period == 0 && e.balancing.Polled() {
		period = e.config.ShutdownTimeout / 5 // a platform that leaves little time to stop leaves little for this
	}
	if period < time.Millisecond {
		return
	}
	e.log.InfoContext(ctx, "unready: serving on until balancers have noticed", "for", period.String())
	select {
	case <-time.After(period):
	case <-ctx.Done():
	case <-e.Done():
	}
}

// Close starts no more attempts, waits for those in flight and for the Handler's open requests,
// and releases everything. If ctx ends or ShutdownTimeout passes first, attempts are cut
// off, to be sent again by the next engine; that is logged, and is no error.
// Further calls wait for the first, and return its result.
func (e *Engine) Close(ctx context.Context) error {
	e.closing.Do(func() {
		e.balancing.Withdraw()
		e.end(ErrClosed)
		ctx, cancel := context.WithTimeout(ctx, e.config.ShutdownTimeout)
		defer cancel()
		var stopping sync.WaitGroup
		for _, stop := range e.stoppers {
			stopping.Go(func() { stop(ctx) })
		}
		stopping.Wait()
		e.requests.wait(ctx)
		for _, closer := range slices.Backward(e.closers) {
			e.closeErr = errors.Join(e.closeErr, closer())
		}
	})
	return e.closeErr
}

func (e *Engine) onClose(closer func()) {
	e.closers = append(e.closers, func() error { closer(); return nil })
}

// watch stops an engine that cannot go on.
func (e *Engine) watch(ctx context.Context) {
	select {
	case <-e.Done():
		return
	case <-e.store.Nodes.Lifetime().Done():
		e.end(context.Cause(e.store.Nodes.Lifetime()))
	case <-e.database.Exited():
		e.end(errors.New("the private Postgres has stopped"))
	}
	if err := e.Err(); !errors.Is(err, ErrClosed) {
		e.log.Error("stopping", "error", err)
		_ = e.Close(ctx) // the owner's Close returns the same
	}
}
