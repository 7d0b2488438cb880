package service

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/eventstore/control"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/internal/input"
)

// Endpoint is an endpoint as the caller may see it: its Details are masked.
type Endpoint struct {
	engine.Endpoint
	PublicKey string
	Revision  catalog.Revision
	// Overlap is when the last retired secret stops signing.
	Overlap time.Time
	// At is the time at which it was so.
	At time.Time
	// Workload is zero for one of the past.
	Workload engine.Workload
	// NewSecret is the signing secret, if this call has made one that the caller has yet to learn.
	NewSecret engine.Secret
	// Warnings are about the event types that this call has set.
	Warnings []api.Warning
}

// mask is the one place that decides what a caller may read of an endpoint.
func (c *Call) mask(e *engine.Endpoint, workload engine.Workload) *Endpoint {
	shown := &Endpoint{Endpoint: *e, PublicKey: e.PublicKey(), Revision: catalog.EndpointRevision(e), Workload: workload}
	shown.At, shown.Overlap = c.service.store.Nodes.Now(), e.OverlapUntil()
	if shown.Details = e.Masked(); c.caller.admin {
		shown.Details = e.MaskedForAdmin()
	}
	if c.caller.token == nil {
		if shown.PrivateMetadata = e.PrivateMetadata; len(shown.PrivateMetadata) == 0 {
			shown.PrivateMetadata = []byte("{}") // as against hidden
		}
	}
	return shown
}

func (c *Call) withWorkload(ctx context.Context, e *engine.Endpoint) (*Endpoint, error) {
	workloads, err := c.service.store.Query.Workloads(ctx, e.Tenant, c.service.store.Nodes.Intervals().Patience(), e)
	if err != nil {
		return nil, err
	}
	return c.mask(e, workloads[0]), nil
}

// CreateEndpoint makes an endpoint of what edit makes of the operator's defaults.
func (c *Call) CreateEndpoint(ctx context.Context, edit EndpointEdit) (*Endpoint, error) {
	ctx, err := c.begin(ctx, Manage)
	if err != nil {
		return nil, err
	}
	draft, err := c.draftEndpoint(ctx, edit)
	if err != nil {
		return nil, err
	}
	if err := c.requireTenant(ctx); err != nil {
		return nil, err
	}
	e, err := c.service.store.Control.CreateEndpoint(ctx, draft)
	if err != nil {
		return nil, err
	}
	shown := c.mask(e, engine.Workload{})
	shown.NewSecret = draft.Secret
	shown.Warnings = c.unmatched(ctx, e)
	return shown, nil
}

// CheckEndpoint refuses the fields that CreateEndpoint would, and stores nothing. The tenant need not exist, and its other endpoints do not count.
func (c *Call) CheckEndpoint(ctx context.Context, edit EndpointEdit) error {
	ctx, err := c.begin(ctx, Manage)
	if err == nil {
		_, err = c.draftEndpoint(ctx, edit)
	}
	return err
}

func (c *Call) draftEndpoint(ctx context.Context, edit EndpointEdit) (*engine.Endpoint, error) {
	draft, err := c.service.defaults.NewEndpoint(edit, catalog.CallOf(ctx))
	if err != nil {
		return nil, err
	}
	draft.Tenant = c.tenant
	if draft.Terms, err = c.service.store.Query.Terms(ctx, c.tenant); err != nil {
		return nil, err
	}
	if err := draft.Terms.Limits.Check(&draft.Settings, &c.service.defaults.plain.Settings); err != nil {
		return nil, err
	}
	return draft, c.service.checkChanged(ctx, draft, &engine.Endpoint{})
}

// DefaultEndpoint returns what CreateEndpoint would make of nothing but a URL. Only its settings mean anything.
func (c *Call) DefaultEndpoint(ctx context.Context) (*Endpoint, error) {
	ctx, err := c.begin(ctx, Read)
	if err != nil {
		return nil, err
	}
	draft := *c.service.defaults.plain
	draft.Tenant = c.tenant
	if draft.Terms, err = c.service.store.Query.Terms(ctx, c.tenant); err != nil {
		return nil, err
	}
	return c.mask(&draft, engine.Workload{}), nil
}

// Endpoint returns one of the tenant's endpoints.
func (c *Call) Endpoint(ctx context.Context, id engine.EndpointID) (*Endpoint, error) {
	ctx, err := c.begin(ctx, Read)
	if err != nil {
		return nil, err
	}
	e, err := c.service.store.Query.Endpoint(ctx, c.tenant, id)
	if err != nil {
		return nil, err
	}
	return c.withWorkload(ctx, e)
}

// Endpoints lists those of the call's tenant, or of all, whatever tenant the filter names.
func (c *Call) Endpoints(ctx context.Context, filter query.EndpointFilter, paging engine.Paging) (*engine.List[*Endpoint], error) {
	ctx, err := c.beginAcross(ctx, Read)
	if err := cmp.Or(err, engine.ValidateLabel("external_id", filter.ExternalID), checkFilter("status", api.EndpointStatus(filter.Status)),
		checkFilter("health", api.EndpointHealth(filter.Health)), checkFilter("sort", api.EndpointSort(filter.Sort))); err != nil {
		return nil, err
	}
	if filter.Type != "" && !filter.Type.Valid() {
		return nil, input.Invalid("event_type", `use one type without wildcards, such as "invoice.paid"`)
	}
	filter.Tenant = c.tenant
	list, err := c.service.store.Query.Endpoints(ctx, filter, paging)
	if err != nil {
		return nil, err
	}
	workloads, err := c.service.store.Query.Workloads(ctx, c.tenant, c.service.store.Nodes.Intervals().Patience(), list.Items...)
	if err != nil {
		return nil, err
	}
	return withItems(list, func(i int, e *engine.Endpoint) *Endpoint { return c.mask(e, workloads[i]) }), nil
}

// UpdateEndpoint lets edit change the present fields. It is called again if they have changed meanwhile.
func (c *Call) UpdateEndpoint(ctx context.Context, id engine.EndpointID, edit EndpointEdit) (*Endpoint, error) {
	ctx, err := c.begin(ctx, Manage)
	if err != nil {
		return nil, err
	}
	var newSecret engine.Secret
	var resubscribed bool
	e, err := c.service.store.Control.UpdateEndpoint(ctx, c.tenant, id, func(e *engine.Endpoint) (control.Resumption, error) {
		previous := *e
		resumption, err := c.service.defaults.Change(e, edit, catalog.CallOf(ctx))
		if err == nil {
			err = cmp.Or(e.Terms.Limits.Check(&e.Settings, &previous.Settings), c.service.checkChanged(ctx, e, &previous))
		}
		if newSecret = ""; e.Signature != previous.Signature {
			newSecret = e.Secret
		}
		resubscribed = !slices.Equal(e.EventTypes, previous.EventTypes)
		return resumption, err
	})
	if err != nil {
		return nil, err
	}
	shown, err := c.withWorkload(ctx, e)
	if err == nil {
		shown.NewSecret = newSecret
	}
	if err == nil && resubscribed {
		shown.Warnings = c.unmatched(ctx, e)
	}
	return shown, err
}

// DeleteEndpoint deletes an endpoint, and cancels its pending deliveries.
func (c *Call) DeleteEndpoint(ctx context.Context, id engine.EndpointID) error {
	ctx, err := c.begin(ctx, Manage)
	if err != nil {
		return err
	}
	return c.service.store.Control.DeleteEndpoint(ctx, c.tenant, id, func(e *engine.Endpoint) error {
		return c.service.defaults.checkDeletion(e, catalog.CallOf(ctx))
	})
}

// checkChanged checks a new URL, filter and transform. One that is no longer allowed must not keep its endpoint from being paused.
func (s *Service) checkChanged(ctx context.Context, e, previous *engine.Endpoint) (err error) {
	if e.URL != previous.URL {
		err = s.checkURL(e.URL)
	}
	err = cmp.Or(err, s.checkProof(e, previous))
	if err == nil && e.Filter != previous.Filter && e.Filter != "" {
		err = s.inTurn(ctx, e.Tenant, func() error { return engine.ValidateFilter(e.Filter) })
	}
	if err == nil && e.Transform != previous.Transform && e.Transform != "" {
		err = s.inTurn(ctx, e.Tenant, func() error { return engine.ValidateTransform(e.Transform) })
	}
	return err
}

// inTurn runs work on an expression when it is the tenant's turn at the processor.
func (s *Service) inTurn(ctx context.Context, tenant engine.Tenant, work func() error) (err error) {
	if busy := s.store.Journal.InFilterTurn(ctx, tenant, func() { err = work() }); busy != nil {
		return busy
	}
	return err
}
