package journal

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// Change is an event other than a message or an attempt. Its JSON is what hookline.apply_change takes.
type Change struct {
	Step  int32 `json:"step"`
	After int32 `json:"after,omitempty"`

	ID         uuid.UUID        `json:"id"`
	Kind       engine.EventKind `json:"kind"`
	Tenant     engine.Tenant    `json:"tenant"`
	EndpointID *uuid.UUID       `json:"endpoint_id,omitempty"`
	// Version and Resumed, where set, must still be the endpoint's or the tenant's.
	Version engine.Position `json:"version,omitempty"`
	Resumed engine.Position `json:"resumed,omitempty"`
	// ByToken keeps a new endpoint from setting a deleted tenant up again.
	ByToken bool `json:"by_token,omitempty"`
	// MaxEndpoints, unless nil, is how many the tenant may have with a new one.
	MaxEndpoints *int           `json:"max_endpoints,omitempty"`
	Profile      *tenantProfile `json:"profile,omitempty"`
	Data         ChangeData     `json:"data"`
	Sealed       []byte         `json:"sealed,omitempty"`
	// Audit enters the audit trail if the change is accepted.
	Audit *engine.AuditEntry `json:"audit,omitempty"`

	// These are published if the change is accepted. The second is the copy for the tenant.
	notice, tenantNotice *engine.Message
	// position is set by the append, unless the change had been stored before.
	position engine.Position
}

// ChangeData is the column events.data of a change: a stored format.
type ChangeData struct {
	// Actor is nil for what Hookline did by itself.
	Actor *engine.Actor `json:"actor,omitempty"`

	Settings *engine.Settings `json:"settings,omitempty"`
	// Circuit, beside Settings, resets the endpoint's circuit. On a breaker's event it only informs.
	Circuit *engine.Circuit `json:"circuit,omitempty"`
	// Reschedules, beside Settings, has the retries that wait brought forward to their shorter schedule.
	Reschedules bool `json:"reschedules,omitempty"`

	// Terms are a tenant's own. Resumes says that they end its suspension.
	Terms   *engine.Terms `json:"terms,omitempty"`
	Resumes bool          `json:"resumes,omitempty"`

	Replay *ReplayPlan `json:"replay,omitempty"`
	// ReopenAfter makes the replay a catch-up: it first reopens the deliveries that failed after this position.
	ReopenAfter *engine.Position `json:"reopen_after,omitempty"`
	// FirstCause and LastCause bound the deliveries that are cancelled.
	FirstCause *engine.Position `json:"first_cause,omitempty"`
	LastCause  *engine.Position `json:"last_cause,omitempty"`

	Cancel  *CancelPlan  `json:"cancel,omitempty"`
	Erasure *ErasurePlan `json:"erasure,omitempty"`

	Message   engine.Position `json:"message,omitempty"`
	MessageID *uuid.UUID      `json:"message_id,omitempty"`
}

// NewChange returns a change of an endpoint or, if that has no ID, of its tenant.
func NewChange(kind engine.EventKind, e *engine.Endpoint) *Change {
	return &Change{ID: pg.NewID[uuid.UUID](), Kind: kind, Tenant: e.Tenant, EndpointID: pg.NullID(e.ID)}
}

// Position returns where the change has been appended. It is zero if it was refused, or had been stored before.
func (c *Change) Position() engine.Position { return c.position }

// Announce has a message, unless that is nil, published if the change is accepted.
func (c *Change) Announce(notice *engine.Message) { c.notice, c.tenantNotice = identified(notice), nil }

// KeepFromTenant has only SystemTenant told of the change.
func (c *Change) KeepFromTenant() { c.tenantNotice = nil }

// withNotice has SystemTenant told of the change, and the tenant if it gets notices.
func (c *Change) withNotice(e *engine.Endpoint) *Change {
	c.Announce(engine.EndpointNotice(c.Kind, e, time.Now()))
	c.tenantNotice = engine.TenantsCopy(c.notice, e)
	return c
}

func identified(notice *engine.Message) *engine.Message {
	if notice != nil {
		notice.ID = pg.NewID[engine.MessageID]()
	}
	return notice
}

// SettingsChange is the event that gives an endpoint the settings of e, if it is still at e's version.
func SettingsChange(kind engine.EventKind, e *engine.Endpoint) *Change {
	if e.Status != engine.Disabled {
		e.DisabledReason, e.DisabledBy = "", ""
	}
	c := NewChange(kind, e).withNotice(e)
	settings := e.Settings
	c.Version, c.Data.Settings = e.Version, &settings
	return c
}

// Resumption makes the change reset the circuit too. If that closes the breaker, its event follows.
func (c *Change) Resumption(e *engine.Endpoint) []*Change {
	c.Data.Circuit = &engine.Circuit{LastSuccess: e.Circuit.LastSuccess}
	if e.Circuit.Cooldown == 0 {
		return []*Change{c}
	}
	closed := NewChange(engine.EventBreakerClosed, e).withNotice(e)
	closed.Data.Circuit = c.Data.Circuit
	return []*Change{c, closed}
}

// ErrOutdated refuses a change that was made for another version of its endpoint.
var ErrOutdated = errors.New("the endpoint changed meanwhile")

// ErrTooManyEndpoints refuses a new endpoint beyond Change.MaxEndpoints.
var ErrTooManyEndpoints = errors.New("the tenant has all the endpoints that it may")

// ChangedMeanwhile reports whether a change was refused because its endpoint has changed, or gone, since it was read.
func ChangedMeanwhile(err error) bool {
	return errors.Is(err, ErrOutdated) || errors.Is(err, engine.ErrNotFound)
}

// Append stores changes, of which each depends on the one before. If one has an actor, all are that one's.
func (s *Store) Append(ctx context.Context, changes ...*Change) error {
	var actor *engine.Actor
	for _, c := range changes {
		if actor = cmp.Or(actor, c.Data.Actor); c.Audit != nil {
			actor = &c.Audit.Actor
		}
	}
	for _, c := range changes {
		c.Data.Actor = actor
	}
	room, tenant := s.admission.changes, changes[0].Tenant
	if !room.TryAcquire(tenant, 1) {
		return engine.ErrOverloaded
	}
	return s.appender.await(ctx, &request{tenant: tenant, changes: changes}, func() { room.Release(tenant, 1) })
}
