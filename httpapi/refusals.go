package httpapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/eventstore/control"
	"github.com/hookline/hookline/internal/input"
	"github.com/hookline/hookline/internal/service"
)

// refusals words the errors that say no more than their name. The first that matches counts.
var refusals = []struct {
	err     error
	problem *problem
}{
	{service.ErrNoKey, unauthorized(`send the admin key or a token in the header "Authorization: Bearer KEY"`)},
	{service.ErrWrongKey, unauthorized("the key is wrong or revoked: use HOOKLINE_API_KEY, or a key or token that the admin made")},
	{service.ErrQuotedKey, unauthorized("the key is in quotes: remove them")},
	{service.ErrLinkAsKey, unauthorized(`this is from a portal link, which only opens the portal: use the "token" of the same reply`)},
	{service.ErrTokenExpired, newProblem(http.StatusUnauthorized, api.CodeTokenExpired, "the key or token has expired: ask for a new one")},
	{service.ErrSessionEnded, unauthorized("the session has ended: sign in again")},
	{service.ErrDeadLink, unauthorized("the link has expired or was withdrawn: ask for a new one")},

	{service.ErrAdminOnly, forbidden("no token may do this: use the admin key")},
	{service.ErrOnlyTokens, forbidden("this ends the token that it is called with, and a key is none: use the portal's token")},
	{service.ErrOtherTenant, forbidden("this token is not for the tenant that is named: use one of that tenant's")},
	{service.ErrOnlyPublish, forbidden("this token can only publish. Use the admin key, or a read or manage token")},
	{service.ErrOnlyMetrics, forbidden("the metrics key can only read /metrics. Use the admin key, or a token")},
	{service.ErrOnlyLinks, forbidden("a portal key only makes portal links: read or manage ones, to a tenant other than _system. Use an admin key")},
	{service.ErrNoPayloads, forbidden("this key does not see payloads: use one that does")},
	{service.ErrSecretsHidden, forbidden("a secret is shown only once: rotate it, or ask the operator to set HOOKLINE_REVEAL_SECRETS=true")},
	{service.ErrSecretLocked, forbidden("the operator has locked it, so only they can read it: ask them").about("secret")},
	{service.ErrSuspended, newProblem(http.StatusForbidden, api.CodeTenantSuspended,
		"the tenant is suspended: until that ends, nothing is sent, and its tokens can only read")},
	{engine.ErrDisabledByAdmin, forbidden("the operator has disabled this endpoint, and only the admin key can enable it: ask them")},

	{service.ErrRateLimited, newProblem(http.StatusTooManyRequests, api.CodeRateLimited,
		"a token may make %d requests a second: wait, and try again", service.TokenRate)},
	{control.ErrTooManyJobs, newProblem(http.StatusTooManyRequests, api.CodeRateLimited,
		"%d replay jobs are still going through their endpoints: wait for one, or cancel it", control.MaxOpenJobs)},
	{catalog.ErrTooManyClaims, newProblem(http.StatusTooManyRequests, api.CodeRateLimited,
		"a tenant's tokens may use %d in 24 hours: wait, or leave it out", catalog.MaxTokenClaims).about(keyHeader)},
	{catalog.ErrAuditFull, newProblem(http.StatusTooManyRequests, api.CodeRateLimited,
		"a tenant's tokens may make %d changes, exports and sign-ins in 24 hours: wait, or ask the operator to do it", catalog.MaxTokenEntries)},
	{engine.ErrOverloaded, newProblem(http.StatusTooManyRequests, api.CodeOverloaded,
		"%s: nothing was stored, so send it again shortly", engine.ErrOverloaded)},
	{service.ErrStatsUpgrading, newProblem(http.StatusServiceUnavailable, api.CodeUnavailable,
		"an upgrade is under way, and these statistics begin when the older version has stopped: ask again shortly")},
	{service.ErrUpgrading, newProblem(http.StatusServiceUnavailable, api.CodeUnavailable,
		"an upgrade is under way, and this change has to wait until the older version has stopped: nothing was stored, so send it again shortly")},

	{catalog.ErrTooManyEventTypes, newProblem(http.StatusUnprocessableEntity, api.CodeInvalidField,
		"the catalogue holds at most %d types: delete one first", engine.MaxEventTypes).about("name")},
	{service.ErrNoOutbox, newProblem(http.StatusNotFound, api.CodeNoOutbox,
		"this server drains no outbox: ask one that has HOOKLINE_OUTBOX_URL, and delivery on")},
	{service.ErrOutboxAway, newProblem(http.StatusServiceUnavailable, api.CodeNoOutbox,
		"the outbox is not available, or is another installation's: `hookline doctor` says which")},
	{service.ErrNoSource, newProblem(http.StatusNotFound, api.CodeNotFound, "there is no such source: use the path that its creation returned")},
	// It is a 503 so that a sender which retries loses nothing while the source is being set up.
	{service.ErrNotConfigured, newProblem(http.StatusServiceUnavailable, api.CodeNotConfigured,
		"this source has no secret yet, so nothing was stored: set its verify.secret, and send again")},
	{service.ErrFormTooLarge, newProblem(http.StatusRequestEntityTooLarge, api.CodeTooLarge,
		"as JSON the form is over the limit of a message's data: send less at a time")},

	{service.ErrNoEndpoint, newProblem(http.StatusNotFound, api.CodeNotFound,
		`not found: the path has neither an endpoint's id, which is "ep_" and 26 letters or digits, nor the external_id of one of this tenant's`)},
	{engine.ErrNotFound, newProblem(http.StatusNotFound, api.CodeNotFound,
		"not found: check the tenant and the id in the path; it may also be deleted, or past retention")},
	{engine.ErrNotTenantsID, newProblem(http.StatusConflict, api.CodeExternalIDTaken,
		"this is a tenant's external_id: use its id, which GET /v1/tenants?q= finds").about("tenant")},
	{engine.ErrNoTenant, newProblem(http.StatusNotFound, api.CodeTenantNotFound,
		"there is no such tenant: check its id, or create it with PUT /v1/tenants/{tenant}")},
	{engine.ErrExternalIDTaken, newProblem(http.StatusConflict, api.CodeExternalIDTaken,
		"another endpoint of this tenant has it: find that one with GET /endpoints?external_id=, or choose another").about("external_id")},
	{engine.ErrFormerIDTaken, newProblem(http.StatusConflict, api.CodeExternalIDTaken,
		"another endpoint of this tenant has it, so this one has been moved already").about("former_id")},
	{engine.ErrTenantExternalIDTaken, newProblem(http.StatusConflict, api.CodeExternalIDTaken,
		"another tenant has it, or has it as its id: choose another").about("external_id")},
	{engine.ErrTenantDeleted, newProblem(http.StatusGone, api.CodeTenantDeleted,
		"the tenant has been deleted, and takes nothing until the admin sets it up again with PUT, an endpoint, a source or a token")},
	{engine.ErrRevisionMoved, newProblem(http.StatusPreconditionFailed, api.CodePreconditionFailed,
		"it has changed since the ETag in If-Match, so nothing was done: read it again, and decide on what it is now")},
	{engine.ErrIdempotencyConflict, keyConflict("idempotency_key")},
	{service.ErrKeyReused, newProblem(http.StatusConflict, api.CodeIdempotencyConflict,
		"it was used on this route with another body: repeat that, or use a new key").about(keyHeader)},
}

var inputStatuses = map[api.Code]int{
	api.CodeInvalidJSON: http.StatusBadRequest, api.CodeInvalidEncoding: http.StatusBadRequest, api.CodeTooLarge: http.StatusRequestEntityTooLarge,
}

// refusalFor returns the problem for an error by which a request was turned down, or nil for a failure.
func refusalFor(err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	if field, ok := errors.AsType[*engine.FieldError](err); ok {
		return newProblem(http.StatusUnprocessableEntity, api.CodeInvalidField, "%s", field.Remedy).about(field.Field)
	}
	if unread, ok := errors.AsType[*input.Error](err); ok {
		p := newProblem(cmp.Or(inputStatuses[unread.Code], http.StatusUnprocessableEntity), unread.Code, "%s", unread)
		p.Field = unread.Field
		return p
	}
	if passed, ok := errors.AsType[*engine.LimitError](err); ok {
		return limitProblem(passed)
	}
	if scope, ok := errors.AsType[*service.ScopeError](err); ok {
		return forbidden(fmt.Sprintf("this token has the scope %q: use one with %q, or the admin key", scope.Has, scope.Needs))
	}
	if locked, ok := errors.AsType[*engine.LockedError](err); ok {
		if locked.Deletion {
			return forbidden("the operator has locked it, so only they can delete this endpoint: ask them").about(locked.Field)
		}
		return forbidden("only the operator can change this: leave it as it is, or ask them").about(locked.Field)
	}
	if role, ok := errors.AsType[*service.RoleError](err); ok {
		return forbidden(fmt.Sprintf("a key with the role %q may not do this: use an admin key", role.Has))
	}
	if busy, ok := errors.AsType[*service.BusyError](err); ok {
		return newProblem(http.StatusTooManyRequests, api.CodeOverloaded, "%s: try again shortly, with fewer at once", busy)
	}
	if unverified, ok := errors.AsType[*service.UnverifiedError](err); ok {
		return unauthorized(unverified.Error())
	}
	for _, known := range refusals {
		if errors.Is(err, known.err) {
			return known.problem
		}
	}
	return nil
}

func limitProblem(passed *engine.LimitError) (p *problem) {
	switch {
	case passed.RetryAfter > 0:
		p = newProblem(http.StatusTooManyRequests, api.CodeRateLimited, "%s", passed)
	case passed.Field != "":
		p = newProblem(http.StatusUnprocessableEntity, api.CodeLimitExceeded, "%s", passed).about(passed.Field)
	default:
		p = newProblem(http.StatusForbidden, api.CodeLimitExceeded, "%s", passed)
	}
	p.Limit, p.wait = string(passed.Limit), passed.RetryAfter
	return p
}

func unauthorized(detail string) *problem {
	return newProblem(http.StatusUnauthorized, api.CodeUnauthorized, "%s", detail)
}

func forbidden(detail string) *problem {
	return newProblem(http.StatusForbidden, api.CodeForbidden, "%s", detail)
}

func keyConflict(field string) *problem {
	return newProblem(http.StatusConflict, api.CodeIdempotencyConflict,
		"it was used for a message with another type, ordering_key, channels or data: repeat those byte for byte, or use a new key").about(field)
}
