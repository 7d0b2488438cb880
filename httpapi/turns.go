package httpapi

import (
	"context"
	"net/http"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/fair"
)

// turnPatience is how long a request waits for its turn.
const turnPatience = 10 * time.Second

// What one tenant may have open. These have no capacity for all, which clients that read
// slowly could fill. They keep each tenant's part of the queue for a connection short.
var (
	readRule   = fair.Rule{PerTenant: 3, MaxWaiting: 256, MaxWait: turnPatience}
	changeRule = fair.Rule{PerTenant: 16, MaxWaiting: 1024, MaxWait: turnPatience}
	dryRunRule = fair.Rule{PerTenant: 1, MaxWaiting: 16, MaxWait: turnPatience}
)

// Test requests wait neither here nor in an endpoint's queue.
const maxOpenPings, pingsAtOnce = 128, 16

var pingRule = fair.Rule{Capacity: maxOpenPings, Reserve: maxOpenPings / 4, PerTenant: pingsAtOnce, MaxWait: time.Nanosecond}

// turns shares out the requests of one kind that may be open.
type turns struct {
	share   *fair.Share
	refusal *problem
}

func newTurns(what string, rule fair.Rule) *turns {
	return &turns{
		share:   fair.New(rule),
		refusal: newProblem(http.StatusTooManyRequests, api.CodeOverloaded, "too many %s are open: try again shortly, with fewer at once", what),
	}
}

// take waits for the turn of a tenant, or of a source, which lasts until done is called.
func (t *turns) take(ctx context.Context, owner string) (done func(), err error) {
	if t.share.Acquire(ctx, engine.Tenant(owner), 1) != nil {
		return nil, t.refusal
	}
	return func() { t.share.Release(engine.Tenant(owner), 1) }, nil
}
