package svix

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"strings"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/input"
	"github.com/hookline/hookline/internal/service"
)

var (
	errNoRoute = notFound("Hookline does not offer this operation: docs/svix.md lists what it has of Svix's API")
	errNoApp   = notFound("there is no application with this id or uid")
)

// reworded replaces the refusals that would send people to Hookline's own routes and fields.
var reworded = []struct{ err, instead error }{
	{engine.ErrNoTenant, errNoApp},
	{engine.ErrTenantDeleted, errNoApp},
	{engine.ErrNotFound, notFound("not found: check the ids, uids and names in the path; it may also be deleted, or past retention")},
	{engine.ErrTenantExternalIDTaken, conflict("another application has this uid")},
	{engine.ErrExternalIDTaken, conflict("another endpoint of this application has this uid")},
	{service.ErrSecretsHidden, &api.Problem{Status: http.StatusForbidden, Code: api.CodeForbidden,
		Detail: "this server does not show secrets: rotate to a key of your own, or ask the operator to set HOOKLINE_REVEAL_SECRETS=true"}},
}

// codes are Svix's. For the rest it has none, and Hookline's own are used.
var codes = map[api.Code]string{
	api.CodeUnauthorized: "authentication_failed", api.CodeTokenExpired: "authentication_failed", api.CodeForbidden: "insufficient access",
	api.CodeIdempotencyConflict: "conflict", api.CodeExternalIDTaken: "conflict", api.CodeTooLarge: "payload_too_large", api.CodeInternal: "server_error",
}

func notFound(detail string) error {
	return &api.Problem{Status: http.StatusNotFound, Code: api.CodeNotFound, Detail: detail}
}

func conflict(detail string) error {
	return &api.Problem{Status: http.StatusConflict, Code: api.CodeIdempotencyConflict, Detail: detail}
}

// notOffered refuses a field or a parameter.
func notOffered(field, advice string) error {
	return input.Unknown(field, "Hookline does not offer this: %s", advice)
}

type httpError struct {
	Code   string `json:"code"`
	Detail string `json:"detail"`
}

// validationError is the body of a 422.
type validationError struct {
	Detail []fault `json:"detail"`
}

type fault struct {
	Loc  []string `json:"loc"`
	Msg  string   `json:"msg"`
	Type string   `json:"type"`
}

// fail answers with Svix's form of the problem. The route may be nil.
func (d *dialect) fail(w http.ResponseWriter, request *http.Request, r *route, err error) {
	for _, known := range reworded {
		if errors.Is(err, known.err) {
			err = known.instead
		}
	}
	p, header := d.host.Problem(request, err)
	maps.Copy(w.Header(), header)
	r = cmp.Or(r, &route{})
	field, detail := r.rename(p.Field), strings.TrimPrefix(p.Detail, p.Field+": ")
	var answer reply
	switch {
	case p.Code == api.CodeInvalidJSON:
		answer = reply{http.StatusUnprocessableEntity, validationError{[]fault{{[]string{"body"}, detail, "value_error.jsondecode"}}}}
	case p.Status == http.StatusUnprocessableEntity:
		answer = reply{p.Status, validationError{[]fault{{r.locate(request, field), detail, "value_error"}}}}
	case len(field) > 0:
		detail = strings.Join(field, ".") + ": " + detail
		fallthrough
	default:
		answer = reply{p.Status, httpError{cmp.Or(codes[p.Code], string(p.Code)), detail}}
	}
	_ = answer.write(w, request) // strings only
}

// rename splits a field such as "event_types[2]" into the steps to it, in Svix's words.
func (r *route) rename(field string) []string {
	split := func(field string) []string {
		return strings.FieldsFunc(field, func(c rune) bool { return strings.ContainsRune(".[]", c) })
	}
	steps := split(cmp.Or(r.fields[field], field))
	if len(steps) > 1 && r.fields[field] == "" {
		return append(split(cmp.Or(r.fields[steps[0]], steps[0])), steps[1:]...)
	}
	return steps
}

// locate puts the part of the request before a field.
func (r *route) locate(request *http.Request, field []string) []string {
	name := strings.Join(field, ".")
	switch {
	case name == "body" || name == "query":
		return field
	case strings.EqualFold(name, "Idempotency-Key"):
		return []string{"header", "idempotency-key"}
	case r.takes(name) || request.URL.Query().Has(name):
		return []string{"query", name}
	default:
		return append([]string{"body"}, field...)
	}
}
