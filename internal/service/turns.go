package service

import (
	"context"
	"time"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/fair"
)

// turnWait is how long a request waits for its turn.
const turnWait = 10 * time.Second

// Test requests wait neither here nor in an endpoint's queue.
const maxOpenPings, pingsAtOnce = 128, 16

type turnKind int

const (
	noTurn turnKind = iota
	readTurn
	changeTurn
	dryRunTurn
	exportTurn
	pingTurn
	sourceTurn
	sessionTurn
	outboxTurn
	nameTurn
)

// turns shares out the requests of one kind that may be open.
type turns struct {
	share   *fair.Share
	refusal *BusyError
}

// newTurns says what one tenant may have open. But for pings there is no capacity for all, which
// clients that read slowly could fill. Turns keep each tenant's part of the queue for a connection short.
func newTurns() map[turnKind]*turns {
	waiting := func(what string, atOnce int64, maxWaiting int) *turns {
		return &turns{fair.New(fair.Rule{PerTenant: atOnce, MaxWaiting: maxWaiting, MaxWait: turnWait}), &BusyError{what}}
	}
	return map[turnKind]*turns{
		readTurn:    waiting("of this tenant's reads", 3, 256),
		changeTurn:  waiting("of this tenant's changes", 16, 1024),
		dryRunTurn:  waiting("of this tenant's dry runs", 1, 16),
		exportTurn:  waiting("of this tenant's exports", 2, 16),
		sourceTurn:  waiting("of this source's requests", 3, 256),
		sessionTurn: waiting("of this tenant's pages", 2, 256),
		outboxTurn:  waiting("requests about the outbox", 1, 16),
		nameTurn:    waiting("lookups of this tenant", 3, 4096),
		pingTurn: {
			fair.New(fair.Rule{Capacity: maxOpenPings, Reserve: maxOpenPings / 4, PerTenant: pingsAtOnce, MaxWait: time.Nanosecond}),
			&BusyError{"test requests"},
		},
	}
}

// take waits for the turn of a tenant, or of a source, which lasts until done is called.
func (t *turns) take(ctx context.Context, owner string) (done func(), err error) {
	if t.share.Acquire(ctx, engine.Tenant(owner), 1) != nil {
		return nil, t.refusal
	}
	return func() { t.share.Release(engine.Tenant(owner), 1) }, nil
}
