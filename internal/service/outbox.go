package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/input"
)

const maxParkedNumbers = 1000

// Why parked rows cannot be reached.
var (
	ErrNoOutbox   = errors.New("this process drains no outbox")
	ErrOutboxAway = errors.New("the outbox cannot be used")
)

// Outbox is an application's outbox, as the use cases need it.
type Outbox interface {
	// Check says why this installation may not use it.
	Check(ctx context.Context) error
	Parked(ctx context.Context, tenant string, paging engine.Paging) (*engine.List[engine.ParkedRow], error)
	// ChangeParked commits only once record has succeeded.
	ChangeParked(ctx context.Context, change engine.ParkedChange, record func(engine.ParkedResult) error) (engine.ParkedResult, error)
}

// HasOutbox reports whether this process drains an outbox.
func (s *Service) HasOutbox() bool { return s.outbox != nil }

// ParkedRows lists the outbox's parked rows: a tenant's, or all for "".
func (c *Call) ParkedRows(ctx context.Context, tenant string, paging engine.Paging) (list *engine.List[engine.ParkedRow], err error) {
	ctx, err = c.beginAcross(ctx, Inspect)
	if err := cmp.Or(err, engine.ValidateLabel("tenant", tenant)); err != nil {
		return nil, err
	}
	err = c.service.useOutbox(ctx, func(box Outbox) (err error) {
		list, err = box.Parked(ctx, tenant, paging)
		return err
	})
	return list, err
}

// ChangeParkedRows retries or discards parked rows. They are in another database than the audit trail,
// so the entry commits first: a failure in between leaves an entry too many, and never one too few.
func (c *Call) ChangeParkedRows(ctx context.Context, action engine.ParkedAction, rows api.ParkedSelection) (result engine.ParkedResult, err error) {
	ctx, err = c.beginAcross(ctx, Administer)
	if err := cmp.Or(err, checkParkedSelection(rows)); err != nil {
		return result, err
	}
	change := engine.ParkedChange{Action: action, Numbers: rows.Numbers, Tenant: rows.Tenant}
	err = c.service.useOutbox(ctx, func(box Outbox) (err error) {
		result, err = box.ChangeParked(ctx, change, func(result engine.ParkedResult) error {
			if result.Done == 0 {
				return nil
			}
			return c.service.store.Catalog.Audit(ctx, parkedDeed(change, result))
		})
		return err
	})
	return result, err
}

func checkParkedSelection(rows api.ParkedSelection) error {
	switch {
	case (rows.All || rows.Tenant != "") == (len(rows.Numbers) > 0):
		return input.Invalid("numbers", `give either the numbers of parked rows, or a "tenant", or "all": true`)
	case len(rows.Numbers) > maxParkedNumbers:
		return input.Invalid("numbers", "give up to %d at a time", maxParkedNumbers)
	default:
		return engine.ValidateLabel("tenant", rows.Tenant)
	}
}

// parkedDeed is of no tenant, since a tenant's tokens are not to learn of the outbox.
func parkedDeed(change engine.ParkedChange, result engine.ParkedResult) engine.Deed {
	deed := engine.Deed{Action: engine.AuditOutboxRetried, Details: map[string]string{"rows": strconv.FormatInt(result.Done, 10)}}
	if change.Action == engine.DiscardParked {
		deed.Action = engine.AuditOutboxDiscarded
	}
	if change.Action == engine.RetryParkedAsIs {
		deed.Details["as_is"] = "true"
	}
	if change.Tenant != "" {
		deed.Details["tenant"] = change.Tenant
	}
	if len(change.Numbers) == 1 {
		deed.Object = strconv.FormatInt(change.Numbers[0], 10)
	}
	return deed
}

// useOutbox lets one call in at a time, which leaves the drainer its connection.
func (s *Service) useOutbox(ctx context.Context, use func(Outbox) error) error {
	if s.outbox == nil {
		return ErrNoOutbox
	}
	end, err := s.turns[outboxTurn].take(ctx, "")
	if err != nil {
		return err
	}
	defer end()
	if err = s.outbox.Check(ctx); err == nil {
		err = use(s.outbox)
	}
	if _, refused := errors.AsType[*engine.FieldError](err); err == nil || refused || errors.Is(err, engine.ErrUnavailable) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrOutboxAway, err)
}
