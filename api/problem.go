package api

// Problem is an error, as RFC 9457 describes it.
type Problem struct { //nolint:errname // the name that the RFC and the OpenAPI document give it
	Title  string `json:"title" doc:"The name of the HTTP status."`
	Status int    `json:"status"`
	Code   Code   `json:"code" doc:"Names the kind of error, and does not change between versions. Later versions may add codes: for one that you do not know, go by status." example:"invalid_field"`
	Detail string `json:"detail" doc:"What is wrong and how to mend it, for people."`
	Field  string `json:"field,omitzero" doc:"The field or parameter at fault." example:"retry.schedule[2]"`
	Limit  string `json:"limit,omitzero" doc:"The tenant's limit that would be passed." example:"endpoints"`
}

func (p *Problem) Error() string { return p.Detail }

// Unwrap returns the code, so that errors.Is(err, CodeNotFound) works.
func (p *Problem) Unwrap() error { return p.Code }

// Code names a kind of [Problem], and is the error that it wraps.
type Code string //nolint:errname // the name of the field

func (c Code) Error() string { return string(c) }

// The codes of problems.
//
//nolint:errname // they are the values of a field first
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
	CodeTenantSuspended     Code = "tenant_suspended"
	CodeTenantNotFound      Code = "tenant_not_found"
	CodeLimitExceeded       Code = "limit_exceeded"
	CodePreconditionFailed  Code = "precondition_failed"
	CodeTooLarge            Code = "too_large"
	CodeTooDeep             Code = "too_deep"
	CodeInvalidField        Code = "invalid_field"
	CodeUnknownField        Code = "unknown_field"
	CodeRateLimited         Code = "rate_limited"
	CodeOverloaded          Code = "overloaded"
	CodeInternal            Code = "internal"
	CodeUnavailable         Code = "unavailable"
	// CodeNoOutbox says that the server has no outbox, or cannot use it just now.
	CodeNoOutbox Code = "no_outbox"
	// CodeNotConfigured is the answer of a source that has no secret yet.
	CodeNotConfigured Code = "webhook_not_configured"
)

// Values implements [Enum].
func (Code) Values() []Code {
	return []Code{
		CodeInvalidJSON, CodeInvalidEncoding, CodeIncompleteBody, CodeUnauthorized, CodeTokenExpired, CodeForbidden,
		CodeNotFound, CodeMethodNotAllowed, CodeBodyTimeout, CodeIdempotencyConflict, CodeExternalIDTaken, CodeTenantDeleted,
		CodeTenantSuspended, CodeTenantNotFound, CodeLimitExceeded, CodePreconditionFailed, CodeTooLarge, CodeTooDeep,
		CodeInvalidField, CodeUnknownField, CodeRateLimited, CodeOverloaded, CodeInternal, CodeUnavailable,
		CodeNoOutbox, CodeNotConfigured,
	}
}
