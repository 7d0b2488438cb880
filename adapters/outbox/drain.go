package outbox

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/hookline/hookline/engine"
)

// Options say how to drain.
type Options struct {
	MaxPayload int64
	// Poll is the pause while the outbox is idle. The other pauses are multiples of it.
	Poll time.Duration
	// LockTimeout is when Postgres takes the outbox from a process that is frozen or cut off.
	LockTimeout time.Duration
	Logger      *slog.Logger
	// Report takes the result of each pass.
	Report func(error)
}

const (
	troublePolls = 10
	// busyPolls is how long the other tenants have the passes to themselves after one got ErrBusy.
	busyPolls = 20
	// surveyPolls is how often the installed scripts are looked at.
	surveyPolls = 600
)

// ErrBusy is what Log.Publish returns if the tenant has to wait. Nothing was stored.
var ErrBusy = errors.New("the tenant is ahead of the router")

// RefusedError is what Log.Publish returns if one of the messages would be refused again. Nothing was stored.
type RefusedError struct {
	Reason string
	// All says that each of them would.
	All bool
}

func (e *RefusedError) Error() string { return e.Reason }

// Log is where rows go. An outbox is known by a UUID of its own.
type Log interface {
	Installation
	// Publish stores one tenant's messages, all or none, in order, leaving out those whose ids it holds.
	Publish(ctx context.Context, messages []*engine.Message) error
	// Remember notes rows that are about to be published, and returns all that are noted for the outbox.
	Remember(ctx context.Context, outbox [16]byte, rows []engine.OutboxRow) ([]engine.OutboxRow, error)
	// Forget drops the notes of rows that have left the outbox.
	Forget(ctx context.Context, outbox [16]byte, ids []engine.MessageID) error
}

type drainer struct {
	Options
	outbox *Outbox
	log    Log
	claim  claim
	// outdated is what the last survey has logged.
	outdated   []Outdated
	nextSurvey time.Time
	announcer  announcer
	// held says until when busy tenants are passed over. A pass adds at most passRows, and they expire.
	held map[engine.Tenant]time.Time
}

// Drain moves rows into the log until ctx ends. It outlasts any trouble with
// either database.
func (o *Outbox) Drain(ctx context.Context, log Log, options Options) {
	d := &drainer{Options: options, outbox: o, log: log, held: map[engine.Tenant]time.Time{}, announcer: announcer{notices: noticeLimit(options.Poll)}}
	var announcing sync.WaitGroup
	defer announcing.Wait()
	passed := make(chan struct{})
	defer close(passed)
	announcing.Go(func() { d.announceAfter(ctx, passed) })

	var trouble error
	for first := true; ; first = false {
		d.survey(ctx)
		worked, err := d.pass(ctx)
		if err == nil {
			select {
			case passed <- struct{}{}:
			default:
			}
		}
		if ctx.Err() != nil {
			return
		}
		d.Report(err)
		pause := d.Poll
		switch {
		case err != nil:
			pause *= troublePolls
		case first || trouble != nil:
			d.Logger.Info("draining the outbox")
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

// survey names each outdated script once.
func (d *drainer) survey(ctx context.Context) {
	if time.Now().Before(d.nextSurvey) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, measureTimeout)
	defer cancel()
	outdated, err := d.outbox.Outdated(ctx)
	if err != nil {
		d.nextSurvey = time.Now().Add(surveyPolls * d.Poll / 10)
		return // the pass says why
	}
	for _, script := range outdated {
		if !slices.Contains(d.outdated, script) {
			d.Logger.Warn("an outbox script is out of date: apply the command's output to the application's database",
				"script", script.Name, "reason", script.Reason, "command", script.Command)
		}
	}
	d.outdated, d.nextSurvey = outdated, time.Now().Add(surveyPolls*d.Poll)
	d.claim = claim{} // a renewal may have brought the right to mark the outbox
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
