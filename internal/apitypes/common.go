package apitypes

import (
	"time"

	"github.com/hookline/hookline/engine"
)

// Problem is an error, as RFC 9457 describes it.
type Problem struct { //nolint:errname // the name that the RFC and the OpenAPI document give it
	Title  string `json:"title" doc:"The name of the HTTP status."`
	Status int    `json:"status"`
	Code   Code   `json:"code" doc:"Names the kind of error, and does not change between versions." example:"invalid_field"`
	Detail string `json:"detail" doc:"What is wrong and how to mend it, for people."`
	Field  string `json:"field,omitzero" doc:"The field or parameter at fault." example:"retry.schedule[2]"`
}

func (p *Problem) Error() string { return p.Detail }

// Code names a kind of Problem.
type Code string

// The codes of problems.
const (
	CodeInvalidJSON         Code = "invalid_json"
	CodeInvalidEncoding     Code = "invalid_encoding"
	CodeIncompleteBody      Code = "incomplete_body"
	CodeUnauthorized        Code = "unauthorized"
	CodeTokenExpired        Code = "token_expired"
	CodeForbidden           Code = "forbidden"
	CodeNotFound            Code = "not_found"
	CodeMethodNotAllowed    Code = "method_not_allowed"
	CodeBodyTimeout         Code = "body_timeout"
	CodeIdempotencyConflict Code = "idempotency_conflict"
	CodeExternalIDTaken     Code = "external_id_taken"
	CodeTenantDeleted       Code = "tenant_deleted"
	CodePreconditionFailed  Code = "precondition_failed"
	CodeTooLarge            Code = "too_large"
	CodeTooDeep             Code = "too_deep"
	CodeInvalidField        Code = "invalid_field"
	CodeUnknownField        Code = "unknown_field"
	CodeRateLimited         Code = "rate_limited"
	CodeOverloaded          Code = "overloaded"
	CodeInternal            Code = "internal"
	CodeUnavailable         Code = "unavailable"
)

// List is one page of a list.
type List[T any] struct {
	Data         []T     `json:"data" nullable:"false"`
	NextCursor   *string `json:"next_cursor" doc:"Pass it as cursor for the next page. Null on the last page; a page before that may be short."`
	FollowCursor string  `json:"follow_cursor,omitzero" doc:"With order=asc: the cursor for whatever comes after this page, now or later."`
}

// Tenant is a tenant that has a message or has had an endpoint.
type Tenant struct {
	Name          engine.Tenant `json:"name"`
	CreatedAt     time.Time     `json:"created_at" doc:"The time of its oldest endpoint or retained message."`
	LastMessageAt *time.Time    `json:"last_message_at"`
	Endpoints     int           `json:"endpoints"`
}

// ServerStatus answers a health check.
type ServerStatus struct {
	Status string `json:"status" enum:"ok"`
}

// TokenRequest asks for a token.
type TokenRequest struct {
	Scope     engine.Scope     `json:"scope" enum:"publish,read,manage"`
	Name      string           `json:"name,omitzero" maxLength:"255" doc:"Tells tokens apart in the list."`
	ExpiresIn *engine.Duration `json:"expires_in,omitzero" example:"1h" doc:"Without it, the token lasts until it is revoked, and its portal link 7 days."`
}

// Token is a credential that is narrower than the admin key.
type Token struct {
	ID        engine.TokenID `json:"id"`
	Tenant    *engine.Tenant `json:"tenant" doc:"Null for a token that publishes for every tenant but _system."`
	Scope     engine.Scope   `json:"scope" enum:"publish,read,manage"`
	Name      string         `json:"name"`
	CreatedAt time.Time      `json:"created_at"`
	ExpiresAt *time.Time     `json:"expires_at"`
	Token     string         `json:"token,omitzero" doc:"The bearer token. Only in the reply that creates it."`
	PortalURL string         `json:"portal_url,omitzero" doc:"Opens the tenant's portal, and cannot call the API. Only in the reply that creates a read or manage token."`
	// PortalExpiresAt is absent for a token without a link of its own.
	PortalExpiresAt *time.Time `json:"portal_expires_at,omitzero" doc:"When the portal link stops working: at expires_at, or else after 7 days."`
}
