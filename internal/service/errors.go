package service

import (
	"errors"
	"fmt"

	"github.com/hookline/hookline/engine"
)

// Why a caller is not known.
var (
	ErrNoKey        = errors.New("no key was given")
	ErrWrongKey     = errors.New("the key is wrong or revoked")
	ErrQuotedKey    = errors.New("the key is in quotes")
	ErrLinkAsKey    = errors.New("the key is the secret of a portal link")
	ErrTokenExpired = errors.New("the token has expired")
	ErrDeadLink     = errors.New("the link has expired or was withdrawn")
	ErrSessionEnded = errors.New("the session has ended")
)

// Why a known caller is refused, beside ScopeError, RoleError and BusyError.
var (
	ErrAdminOnly   = errors.New("no token may do this")
	ErrOnlyTokens  = errors.New("only a token may do this")
	ErrOtherTenant = errors.New("the token is not for this tenant")
	ErrOnlyPublish = errors.New("a token that only publishes cannot sign in")
	ErrOnlyMetrics = errors.New("the metrics key only reads the metrics")
	ErrOnlyLinks   = errors.New("a portal key only makes links to customers' portals")
	ErrNoPayloads  = errors.New("the key does not see payloads")
	// ErrRateLimited means that a token has gone beyond TokenRate.
	ErrRateLimited    = errors.New("the token makes too many requests")
	ErrUpgrading      = errors.New("changes wait until the older version has stopped")
	ErrStatsUpgrading = errors.New("these statistics begin when the older version has stopped")
	ErrSuspended      = errors.New("the tenant is suspended")
	ErrKeyReused      = errors.New("the idempotency key was used for another request")
	ErrSecretsHidden  = errors.New("secrets are shown only once")
	ErrSecretLocked   = errors.New("only the admin may read a locked secret")
)

// Why another service's webhook is refused, beside UnverifiedError.
var (
	ErrNoSource      = errors.New("there is no such source")
	ErrNotConfigured = errors.New("the source has no secret yet")
	ErrFormTooLarge  = errors.New("as JSON the form is over the limit")
)

// ScopeError means that the token's scope does not cover the action.
type ScopeError struct{ Has, Needs engine.Scope }

func (e *ScopeError) Error() string {
	return fmt.Sprintf("the token has the scope %q, not %q", e.Has, e.Needs)
}

// RoleError means that the key's role does not cover the action.
type RoleError struct{ Has engine.Role }

func (e *RoleError) Error() string { return fmt.Sprintf("the key has the role %q", e.Has) }

// BusyError means that a request got no turn, and did nothing.
type BusyError struct {
	// What completes "too many", as in "of this tenant's reads".
	What string
}

func (e *BusyError) Error() string { return "too many " + e.What + " are open" }

// UnverifiedError means that a sender has not proved that it knows the source's secret.
type UnverifiedError struct{ Cause error }

func (e *UnverifiedError) Error() string { return e.Cause.Error() }
