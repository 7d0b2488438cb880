package outbox

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/hookline/hookline/engine"
)

const (
	idlePause    = 100 * time.Millisecond
	troublePause = time.Second
	// busyPause is how long the other tenants have the passes to themselves after one got ErrBusy.
	busyPause = 2 * time.Second
)

// ErrBusy is what Log.Publish returns if the tenant has to wait. Nothing was stored.
var ErrBusy = errors.New("the tenant is ahead of the router")

// RefusedError is what Log.Publish returns if one of the messages would be refused again. Nothing was stored.
type RefusedError struct{ Reason string }

func (e *RefusedError) Error() string { return e.Reason }

// Log is where rows go. An outbox is known by a UUID of its own.
type Log interface {
	// Publish stores one tenant's messages, all or none, in order, leaving out those whose ids it holds.
	Publish(ctx context.Context, messages []*engine.Message) error
	// Remember notes rows that are about to be published, and returns all that are noted for the outbox.
	Remember(ctx context.Context, outbox [16]byte, rows []engine.OutboxRow) ([]engine.OutboxRow, error)
	// Forget drops the notes of rows that have left the outbox.
	Forget(ctx context.Context, outbox [16]byte, ids []engine.MessageID) error
}

type drainer struct {
	outbox     *Outbox
	log        Log
	maxPayload int64
	logger     *slog.Logger
	// held says until when busy tenants are passed over. A pass adds at most passRows, and they expire.
	held map[engine.Tenant]time.Time
}

// Drain moves rows into the log until ctx ends. It outlasts any trouble with
// either database, and logs only when that begins and ends.
func (o *Outbox) Drain(ctx context.Context, log Log, maxPayload int64, logger *slog.Logger) {
	d := &drainer{outbox: o, log: log, maxPayload: maxPayload, logger: logger, held: map[engine.Tenant]time.Time{}}
	var trouble error
	for first := true; ; first = false {
		worked, err := d.pass(ctx)
		if ctx.Err() != nil {
			return
		}
		pause := idlePause
		switch {
		case err != nil:
			pause = troublePause
			if trouble == nil || remedy(err) != remedy(trouble) {
				logger.Error("cannot drain the outbox; trying again", "error", err)
			}
		case first || trouble != nil:
			logger.Info("draining the outbox")
		}
		if trouble = err; worked && err == nil {
			continue
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
}

// remedy is the part of an error that stays the same throughout one outage.
func remedy(err error) string {
	text, _, _ := strings.Cut(err.Error(), ":")
	return text
}

func (d *drainer) heldTenants() []string {
	names := []string{} // nil would be NULL
	for tenant, until := range d.held {
		if time.Now().Before(until) {
			names = append(names, string(tenant))
		} else {
			delete(d.held, tenant)
		}
	}
	return names
}
