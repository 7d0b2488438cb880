package control

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/google/uuid"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/eventstore/journal"
)

func (s *Store) sealDetails(c *journal.Change, e *engine.Endpoint) error {
	plaintext, err := json.Marshal(&e.Details) //nolint:gosec // sealed on the next line
	c.Sealed = s.db.Sealer.Seal(plaintext, c.ID[:])
	return err
}

// CreateEndpoint stores a valid endpoint of which Tenant, Terms, Settings and Details are set, and returns it as stored.
func (s *Store) CreateEndpoint(ctx context.Context, draft *engine.Endpoint) (*engine.Endpoint, error) {
	call := catalog.CallOf(ctx)
	e := &engine.Endpoint{ID: catalog.ClaimedID[engine.EndpointID](ctx), Tenant: draft.Tenant, Settings: draft.Settings, Details: draft.Details, Terms: draft.Terms}
	e.DisabledReason, e.DisabledBy = engine.DisabledManually, call.Author() // kept only if it starts disabled
	c := audited(ctx, journal.SettingsChange(engine.EventEndpointCreated, e), nil)
	limits := e.Terms.Limits
	if c.ByToken = !call.ByAdmin(); c.ByToken {
		limits = limits.ForTokens()
	}
	c.MaxEndpoints = limits.Endpoints
	if call.Claim != nil {
		c.ID = uuid.UUID(e.ID)
		// Retention may have taken the event by which the append would know a repeat.
		if made, err := s.query.AnyEndpoint(ctx, e.ID); !errors.Is(err, engine.ErrNotFound) {
			return made, err
		}
	}
	if err := s.sealDetails(c, e); err != nil {
		return nil, err
	}
	if err := s.journal.Append(ctx, c); errors.Is(err, journal.ErrTooManyEndpoints) {
		return nil, engine.TooManyEndpoints(*limits.Endpoints)
	} else if err != nil {
		return nil, err
	}
	return s.query.AnyEndpoint(ctx, e.ID)
}

// Edit changes an endpoint's Settings and Details in place. It runs again if the endpoint changed meanwhile.
type Edit func(e *engine.Endpoint) (Resumption, error)

// Resumption says what an edit does beyond the settings.
type Resumption struct {
	// ResetCircuit closes the breaker, and forgets how long the endpoint has failed.
	ResetCircuit bool
	// SkipCatchUp leaves out what the endpoint missed, if the edit ends a disabling by Hookline.
	SkipCatchUp bool
}

// UpdateEndpoint applies an edit, and returns the endpoint as stored. One that changes nothing is not appended.
func (s *Store) UpdateEndpoint(ctx context.Context, tenant engine.Tenant, id engine.EndpointID, edit Edit) (*engine.Endpoint, error) {
	err := s.changeEndpoint(ctx, tenant, id, func(e *engine.Endpoint) (decision, error) {
		previous := *e
		previous.Retry.Schedule = slices.Clone(e.Retry.Schedule) // the edit may write into it
		before := engine.FieldsOf(&e.Settings, &e.Details)
		resumption, err := edit(e)
		if err != nil {
			return decision{}, err
		}
		changed := before.Changed(engine.FieldsOf(&e.Settings, &e.Details), endpointFieldNames)
		if len(changed) == 0 && (!resumption.ResetCircuit || e.Circuit.Healthy()) {
			return decision{}, nil
		}
		kind := engine.EventEndpointUpdated
		if e.Status == engine.Disabled && previous.Status != engine.Disabled {
			kind, e.DisabledReason, e.DisabledBy = engine.EventEndpointDisabled, engine.DisabledManually, catalog.CallOf(ctx).Author()
		}
		c := audited(ctx, journal.SettingsChange(kind, e), nil, changed...)
		c.ID = catalog.ClaimedID[uuid.UUID](ctx)
		if e.ChangedOnlyInPrivate(&previous) {
			c.KeepFromTenant()
		}
		c.Data.Reschedules = e.Retry.Sooner(&previous.Retry)
		decided := decision{changes: []*journal.Change{c}, skipCatchUp: resumption.SkipCatchUp}
		switch {
		case resumption.ResetCircuit || e.URL != previous.URL: // what the old URL answered says nothing of the new one
			decided.changes = c.Resumption(e)
		case e.Breaker.Cooldown < min(previous.Breaker.Cooldown, e.Circuit.Cooldown):
			c.Data.Circuit = new(e.Circuit.Shortened(e.Breaker.Cooldown))
		}
		return decided, s.sealDetails(c, e)
	})
	if err != nil {
		return nil, err
	}
	return s.query.AnyEndpoint(ctx, id)
}

// DeleteEndpoint deletes an endpoint, unless a check refuses that, and has its backlog cancelled.
func (s *Store) DeleteEndpoint(ctx context.Context, tenant engine.Tenant, id engine.EndpointID, checks ...func(*engine.Endpoint) error) error {
	var c *journal.Change
	err := s.changeEndpoint(ctx, tenant, id, func(e *engine.Endpoint) (decision, error) {
		for _, check := range checks {
			if err := check(e); err != nil {
				return decision{}, err
			}
		}
		e.Status = engine.Deleted
		c = audited(ctx, journal.SettingsChange(engine.EventEndpointDeleted, e), nil)
		return decision{changes: []*journal.Change{c}}, nil
	})
	if err == nil {
		s.journal.AwaitTask(ctx, c.Position())
	}
	return err
}

// decision is what is to be appended for an endpoint.
type decision struct {
	changes     []*journal.Change
	skipCatchUp bool
	// job, unless zero, is the replay job to which a catch-up belongs.
	job uuid.UUID
}

// changeEndpoint reads, decides and appends, until nobody has come between.
// The rules that hold for every way of changing an endpoint are here.
func (s *Store) changeEndpoint(ctx context.Context, tenant engine.Tenant, id engine.EndpointID,
	decide func(*engine.Endpoint) (decision, error),
) error {
	call := catalog.CallOf(ctx)
	for {
		e, err := s.query.Endpoint(ctx, tenant, id)
		if err != nil {
			return err
		}
		// Asked after the read, so that a try which comes later outdates what was read.
		repeated, err := s.catalog.AppendedBefore(ctx)
		if err == nil && !repeated {
			err = call.Expect(catalog.EndpointRevision(e))
		}
		if err != nil {
			return err
		}
		before := *e
		decided, err := decide(e)
		if err != nil || repeated || len(decided.changes) == 0 {
			return err
		}
		if !call.ByAdmin() {
			if before.Disabler() == engine.ByAdmin && e.Status.Collects() {
				return engine.ErrDisabledByAdmin
			}
			if err := e.CheckLocks(&before); err != nil {
				return err
			}
		}
		if !decided.skipCatchUp && callsForCatchUp(&before.Settings, &e.Settings) {
			err = s.appendWithCatchUp(ctx, e, decided)
		} else {
			err = s.journal.Append(ctx, decided.changes...)
		}
		if first := decided.changes[0]; err == nil && first.Data.Reschedules {
			s.journal.AwaitTask(ctx, first.Position())
		}
		if !errors.Is(err, journal.ErrOutdated) {
			return err
		}
	}
}
