package eventstore

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
)

// selectEndpoints reads what scanEndpoint takes. The table is called e.
const selectEndpoints = `
	SELECT e.id, e.tenant, e.version, e.resumed, e.created_at, e.updated_at, e.settings, hookline.circuit_of(e),
	       e.details, (SELECT bytes FROM hookline.sealed WHERE id = e.details)
	FROM hookline.endpoints e `

func (s *Store) scanEndpoint(row pgx.CollectableRow) (*engine.Endpoint, error) {
	var (
		e      engine.Endpoint
		sealed sealedRow
	)
	if err := row.Scan(&e.ID, &e.Tenant, &e.Version, &e.Resumed, &e.CreatedAt, &e.UpdatedAt, &e.Settings, &e.Circuit,
		&sealed.ID, &sealed.Bytes); err != nil {
		return nil, err
	}
	return &e, s.openDetails(sealed, &e)
}

// openDetails leaves the details empty where they have been removed, with their tenant or by age.
func (s *Store) openDetails(sealed sealedRow, e *engine.Endpoint) error {
	if sealed.Bytes == nil {
		return nil
	}
	plaintext, err := s.sealer.Open(sealed.Bytes, sealed.ID[:])
	if err != nil {
		return fmt.Errorf("%w of endpoint %s: %w", errSealed, e.ID, err)
	}
	return json.Unmarshal(plaintext, &e.Details)
}

func (s *Store) readEndpoint(ctx context.Context, id engine.EndpointID) (*engine.Endpoint, error) {
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	rows, _ := s.queries.Query(ctx, selectEndpoints+`WHERE e.id = $1`, id)
	e, err := pgx.CollectOneRow(rows, s.scanEndpoint)
	return e, classify(err)
}

// Endpoint returns a tenant's endpoint, secrets included. A deleted one is not found.
func (s *Store) Endpoint(ctx context.Context, tenant engine.Tenant, id engine.EndpointID) (*engine.Endpoint, error) {
	e, err := s.readEndpoint(ctx, id)
	if err == nil && (e.Tenant != tenant || e.Status == engine.Deleted) {
		return nil, ErrNotFound
	}
	return e, err
}

// settingsChange is the event that gives an endpoint the settings of e, if it is still at e's version.
func settingsChange(kind engine.EventKind, e *engine.Endpoint) *change {
	if e.Status != engine.Disabled {
		e.DisabledReason, e.DisabledBy = "", ""
	}
	c := newChange(kind, e).withNews(e)
	settings := e.Settings
	c.Version, c.Data.Settings = e.Version, &settings
	return c
}

// resumption makes the change reset the circuit too. If that closes the breaker, its event follows.
func (c *change) resumption(e *engine.Endpoint) []*change {
	c.Data.Circuit = &engine.Circuit{LastSuccess: e.Circuit.LastSuccess}
	if e.Circuit.Cooldown == 0 {
		return []*change{c}
	}
	closed := newChange(engine.EventBreakerClosed, e).withNews(e)
	closed.Data.Circuit = c.Data.Circuit
	return []*change{c, closed}
}

func (s *Store) sealDetails(c *change, e *engine.Endpoint) error {
	plaintext, err := json.Marshal(&e.Details) //nolint:gosec // sealed on the next line
	c.Sealed = s.sealer.Seal(plaintext, c.ID[:])
	return err
}

// CreateEndpoint stores a valid endpoint of which Tenant, Settings and Details are set, and returns it as stored.
func (s *Store) CreateEndpoint(ctx context.Context, draft *engine.Endpoint) (*engine.Endpoint, error) {
	call := CallOf(ctx)
	e := &engine.Endpoint{ID: claimedID[engine.EndpointID](ctx), Tenant: draft.Tenant, Settings: draft.Settings, Details: draft.Details}
	e.DisabledReason, e.DisabledBy = engine.DisabledManually, call.author() // kept only if it starts disabled
	c := settingsChange(engine.EventEndpointCreated, e)
	c.ByToken = !call.ByAdmin()
	if call.Claim != nil {
		c.ID = uuid.UUID(e.ID)
		// Retention may have taken the event by which the append would know a repeat.
		if made, err := s.readEndpoint(ctx, e.ID); !errors.Is(err, ErrNotFound) {
			return made, err
		}
	}
	if err := s.sealDetails(c, e); err != nil {
		return nil, err
	}
	if err := s.appender.appendChanges(ctx, c); err != nil {
		return nil, err
	}
	return s.readEndpoint(ctx, e.ID)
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

// UpdateEndpoint applies an edit, and returns the endpoint as stored.
func (s *Store) UpdateEndpoint(ctx context.Context, tenant engine.Tenant, id engine.EndpointID, edit Edit) (*engine.Endpoint, error) {
	err := s.changeEndpoint(ctx, tenant, id, func(e *engine.Endpoint) ([]*change, error) {
		wasDisabled, previousURL := e.Status == engine.Disabled, e.URL
		resumption, err := edit(e)
		if err != nil {
			return nil, err
		}
		kind := engine.EventEndpointUpdated
		if e.Status == engine.Disabled && !wasDisabled {
			kind, e.DisabledReason, e.DisabledBy = engine.EventEndpointDisabled, engine.DisabledManually, CallOf(ctx).author()
		}
		c := settingsChange(kind, e)
		c.ID, c.skipsCatchUp = claimedID[uuid.UUID](ctx), resumption.SkipCatchUp
		if resumption.ResetCircuit || e.URL != previousURL { // what the old URL answered says nothing of the new one
			return c.resumption(e), s.sealDetails(c, e)
		}
		return []*change{c}, s.sealDetails(c, e)
	})
	if err != nil {
		return nil, err
	}
	return s.readEndpoint(ctx, id)
}

// DeleteEndpoint deletes an endpoint and has its backlog cancelled.
func (s *Store) DeleteEndpoint(ctx context.Context, tenant engine.Tenant, id engine.EndpointID) error {
	var c *change
	err := s.changeEndpoint(ctx, tenant, id, func(e *engine.Endpoint) ([]*change, error) {
		e.Status = engine.Deleted
		c = settingsChange(engine.EventEndpointDeleted, e)
		return []*change{c}, nil
	})
	if err == nil {
		s.awaitTask(ctx, c.position)
	}
	return err
}

// changeEndpoint reads, decides and appends, until nobody has come between.
// The rules that hold for every way of changing an endpoint are here.
func (s *Store) changeEndpoint(ctx context.Context, tenant engine.Tenant, id engine.EndpointID,
	decide func(*engine.Endpoint) ([]*change, error),
) error {
	call := CallOf(ctx)
	for {
		e, err := s.Endpoint(ctx, tenant, id)
		if err != nil {
			return err
		}
		// Asked after the read, so that a try which comes later outdates what was read.
		repeated, err := s.appendedBefore(ctx)
		if err == nil && !repeated {
			err = call.expect(EndpointRevision(e))
		}
		if err != nil {
			return err
		}
		before := e.Settings
		changes, err := decide(e)
		if err != nil || repeated {
			return err
		}
		if before.Disabler() == engine.ByAdmin && e.Status.Collects() && !call.ByAdmin() {
			return ErrDisabledByAdmin
		}
		if callsForCatchUp(&before, &e.Settings, changes) {
			err = s.appendWithCatchUp(ctx, e, changes)
		} else {
			err = s.appender.appendChanges(ctx, changes...)
		}
		if !errors.Is(err, errOutdated) {
			return err
		}
	}
}

// EndpointByExternalID returns the id of the tenant's endpoint that has the caller's own id.
func (s *Store) EndpointByExternalID(ctx context.Context, tenant engine.Tenant, externalID string) (id engine.EndpointID, err error) {
	err = s.queries.QueryRow(ctx, `SELECT id FROM hookline.endpoints WHERE tenant = $1 AND external_id = $2 AND status <> 'deleted'`,
		tenant, externalID).Scan(&id)
	return id, classify(err)
}
