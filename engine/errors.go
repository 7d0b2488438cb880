package engine

import (
	"errors"
	"fmt"
)

// What callers tell apart. Any other error is a fault in Hookline.
var (
	ErrNotFound = errors.New("not found")
	// ErrUnavailable means that Postgres did not answer. A write may still have been stored.
	ErrUnavailable = errors.New("the database is not available")
	// ErrOverloaded means that nothing was stored, and that it is worth trying again shortly.
	ErrOverloaded = errors.New("messages arrive faster than they can be stored and routed")
	// ErrIdempotencyConflict means that a key was used before for a different message.
	ErrIdempotencyConflict   = errors.New("the idempotency key was used for a different message")
	ErrExternalIDTaken       = errors.New("another endpoint of this tenant has that external_id")
	ErrFormerIDTaken         = errors.New("another endpoint of this tenant has that former_id")
	ErrTenantExternalIDTaken = errors.New("another tenant has that as its id or external_id")
	// ErrTenantDeleted means that nothing was stored, and nothing will be until the admin sets the tenant up again.
	ErrTenantDeleted = errors.New("the tenant has been deleted")
	// ErrNoTenant means that a tenant has not been created, and that this use does not create it.
	ErrNoTenant = errors.New("there is no such tenant")
	// ErrNotTenantsID is an ErrNoTenant. To create that tenant would take messages from the one that was meant.
	ErrNotTenantsID    = fmt.Errorf("the id is another tenant's external_id: %w", ErrNoTenant)
	ErrDisabledByAdmin = errors.New("only the admin can enable what the admin disabled")
	// ErrFenced means that the lease under which an attempt was made has moved on.
	ErrFenced = errors.New("the lease has passed to another owner")
	// ErrRevisionMoved means that a record is not at a revision that the call expects.
	ErrRevisionMoved = errors.New("it has changed since the caller read it")
)

// KeyConflictError is ErrIdempotencyConflict for the message at Index.
type KeyConflictError struct{ Index int }

func (e *KeyConflictError) Error() string {
	return fmt.Sprintf("message %d: %s", e.Index, ErrIdempotencyConflict)
}

func (e *KeyConflictError) Unwrap() error { return ErrIdempotencyConflict }
