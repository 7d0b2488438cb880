package eventstore

import (
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// What callers tell apart. Any other error is a fault in Hookline.
var (
	ErrNotFound = errors.New("not found")
	// ErrUnavailable means that Postgres did not answer. A write may still have been stored.
	ErrUnavailable = errors.New("the database is not available")
	// ErrOverloaded means that nothing was stored, and that it is worth trying again shortly.
	ErrOverloaded = errors.New("messages arrive faster than they can be stored and routed")
	// ErrIdempotencyConflict means that a key was used before for a different message.
	ErrIdempotencyConflict = errors.New("the idempotency key was used for a different message")
	ErrExternalIDTaken     = errors.New("another endpoint of this tenant has that external_id")
	// ErrTenantDeleted means that nothing was stored, and nothing will be until the admin sets the tenant up again.
	ErrTenantDeleted   = errors.New("the tenant has been deleted")
	ErrDisabledByAdmin = errors.New("only the admin can enable what the admin disabled")
	// ErrFenced means that the lease under which an attempt was made has moved on.
	ErrFenced = errors.New("the lease has passed to another owner")

	errOutdated = errors.New("the endpoint changed meanwhile")
	// errSealed is no outage: it lasts until someone sets the right key.
	errSealed = errors.New("cannot open the secrets")
)

// rejected reports whether Postgres refused the statement for what was in it,
// so that sending it again would fail again.
func rejected(err error) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return false
	}
	switch pgErr.Code[:2] {
	case "22", "23", "54": // data, constraints, program limits
		return true
	default:
		return false
	}
}

// classify turns a driver's error into one of ours.
func classify(err error) error {
	_, unscannable := errors.AsType[pgx.ScanArgError](err)
	switch {
	case err == nil || unscannable || rejected(err) || errors.Is(err, errSealed):
		return err
	case errors.Is(err, pgx.ErrNoRows):
		return ErrNotFound
	default:
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
}
