package service

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/control"
	"github.com/hookline/hookline/eventstore/journal"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/internal/input"
)

// These use cases span all tenants if the call names none.

// MaxSelected bounds each list in the selector of a job.
const MaxSelected = 1000

// PreviewReplayJob counts what a job would send, and changes nothing.
func (c *Call) PreviewReplayJob(ctx context.Context, request control.ReplayRequest, endpoints journal.EndpointSelector) (*control.ReplayJobPreview, error) {
	ctx, err := c.beginAcross(ctx, Replay)
	if err := cmp.Or(err, completeReplay(&request), c.checkJob(&request, &endpoints)); err != nil {
		return nil, err
	}
	done, err := c.service.turns[dryRunTurn].take(ctx, string(c.tenant))
	if err != nil {
		return nil, err
	}
	defer done()
	return c.service.store.Control.PreviewReplayJob(ctx, c.tenant, &request, endpoints)
}

// StartReplayJob sends past messages to every endpoint that a selector matches.
func (c *Call) StartReplayJob(ctx context.Context, request control.ReplayRequest, endpoints journal.EndpointSelector) (*query.ReplayJobProgress, error) {
	ctx, err := c.beginAcross(ctx, Manage)
	if err := cmp.Or(err, completeReplay(&request), c.checkJob(&request, &endpoints)); err != nil {
		return nil, err
	}
	return c.service.store.Control.StartReplayJob(ctx, c.tenant, &request, endpoints)
}

func (c *Call) checkJob(request *control.ReplayRequest, s *journal.EndpointSelector) error {
	switch { // an empty list must not mean everything
	case c.tenant == "" && request.MessageIDs != nil:
		return input.Invalid("message_ids", "messages belong to one tenant: start the job under /v1/tenants/{tenant}/replays")
	case s.Tenants != nil && (len(s.Tenants) == 0 || len(s.Tenants) > MaxSelected):
		return input.Invalid("endpoints.tenants", "list 1 to %d tenants, or leave the field out", MaxSelected)
	case s.IDs != nil && (len(s.IDs) == 0 || len(s.IDs) > MaxSelected):
		return input.Invalid("endpoints.ids", "list 1 to %d ids, or leave the field out", MaxSelected)
	}
	for i, tenant := range s.Tenants {
		if _, err := engine.ParseTenant(string(tenant)); err != nil {
			return input.Invalid(fmt.Sprintf("endpoints.tenants[%d]", i), "use the id of a tenant")
		}
	}
	if s.Type != "" && !s.Type.Valid() {
		return input.Invalid("endpoints.event_type", `give one type, such as "invoice.paid", and no pattern`)
	}
	return checkFilter("endpoints.status", api.EndpointStatus(s.Status))
}

// ReplayJobs lists jobs, without their progress.
func (c *Call) ReplayJobs(ctx context.Context, paging engine.Paging) (*engine.List[*query.ReplayJob], error) {
	ctx, err := c.beginAcross(ctx, Read)
	if err != nil {
		return nil, err
	}
	return c.service.store.Query.ReplayJobs(ctx, c.tenant, paging)
}

// ReplayJob returns a job's progress.
func (c *Call) ReplayJob(ctx context.Context, id engine.ReplayID) (*query.ReplayJobProgress, error) {
	ctx, err := c.beginAcross(ctx, Read)
	if err != nil {
		return nil, err
	}
	return c.service.store.Query.ReplayJob(ctx, c.tenant, id)
}

// ReplaysOfJob lists the replays that a job has requested.
func (c *Call) ReplaysOfJob(ctx context.Context, id engine.ReplayID, paging engine.Paging) (*engine.List[*query.Replay], error) {
	ctx, err := c.beginAcross(ctx, Read)
	if err != nil {
		return nil, err
	}
	return c.service.store.Query.ReplaysOfJob(ctx, c.tenant, id, paging)
}

// CancelReplayJob stops a job, and cancels its replays.
func (c *Call) CancelReplayJob(ctx context.Context, id engine.ReplayID) (*query.ReplayJobProgress, error) {
	ctx, err := c.beginAcross(ctx, Manage)
	if err != nil {
		return nil, err
	}
	return c.service.store.Control.CancelReplayJob(ctx, c.tenant, id)
}
