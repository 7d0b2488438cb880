package httpapi

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/input"
)

const problemType = "application/problem+json"

// problem is an error that is ready for the client.
type problem struct {
	api.Problem
	// wait is how long to wait before trying again, where that is known.
	wait time.Duration
}

var errInternal = newProblem(http.StatusInternalServerError, api.CodeInternal, "this is a fault in Hookline: its log has the cause")

func newProblem(status int, code api.Code, detail string, args ...any) *problem {
	return &problem{Problem: api.Problem{Title: http.StatusText(status), Status: status, Code: code, Detail: fmt.Sprintf(detail, args...)}}
}

// about returns the problem as one of a field.
func (p *problem) about(field string) *problem {
	p.Field, p.Detail = field, field+": "+p.Detail
	return p
}

// GetStatus implements huma.StatusError.
func (p *problem) GetStatus() int { return p.Status }

// ContentType implements huma.ContentTypeFilter.
func (*problem) ContentType(string) string { return problemType }

// GetHeaders implements huma.HeadersError.
func (p *problem) GetHeaders() http.Header {
	switch p.Status {
	case http.StatusUnauthorized:
		return http.Header{"Www-Authenticate": {"Bearer"}}
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		return http.Header{"Retry-After": {strconv.Itoa(max(1, int(math.Ceil(p.wait.Seconds()))))}}
	default:
		return nil
	}
}

// problemFor decides what the client is told. The store's own words stay
// here: they may name the database's address and user.
func (a *restAPI) problemFor(ctx context.Context, pattern string, err error) *problem {
	p := refusalFor(err)
	switch {
	case p != nil:
	case errors.Is(err, engine.ErrUnavailable), errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		if !errors.Is(ctx.Err(), context.Canceled) { // or it is the caller who has left
			a.instruments.logOutage.Do(func() {
				a.Log.WarnContext(ctx, "a request got no answer from the database", "route", pattern, "error", err)
			})
		}
		p = newProblem(http.StatusServiceUnavailable, api.CodeUnavailable,
			"the database did not answer: try again; a write may have been stored, so use the same idempotency key")
	default:
		a.Log.ErrorContext(ctx, "a request failed", "route", pattern, "error", err)
		p = errInternal
	}
	a.instruments.countProblem(ctx, p.Code)
	return p
}

// fail answers with the problem for err.
func (a *restAPI) fail(w http.ResponseWriter, r *http.Request, err error) {
	writeProblem(w, a.problemOf(r, err))
}

func (a *restAPI) problemOf(r *http.Request, err error) *problem {
	if unread, ok := errors.AsType[*input.Error](err); ok && unread.Code == api.CodeInvalidEncoding && r.Header.Get("Content-Encoding") != "" {
		err = errCompressed
	}
	return a.problemFor(r.Context(), r.Pattern, err)
}

func writeProblem(w http.ResponseWriter, p *problem) {
	for name, values := range p.GetHeaders() {
		w.Header()[name] = values
	}
	w.Header().Set("Content-Type", problemType)
	text, _ := encodeJSON(p) // strings and a number
	w.Header().Set("Content-Length", strconv.Itoa(len(text)))
	w.WriteHeader(p.Status)
	_, _ = w.Write(text) //nolint:gosec // JSON, and labelled so
}

// parameterProblem rewords huma's refusal of a parameter, without the value.
func parameterProblem(model *huma.ErrorModel) error {
	if model.Status != http.StatusUnprocessableEntity || len(model.Errors) == 0 {
		return model
	}
	first := model.Errors[0]
	_, name, _ := strings.Cut(first.Location, ".")
	if first.Message == "unknown query parameter" {
		return input.Unknown(name, "this route has no such parameter: remove it, or see /openapi.json")
	}
	if name == "limit" {
		return input.Invalid(name, "use a whole number from 1 to 250, and pass next_cursor as cursor for more")
	}
	return input.Invalid(name, "%s", first.Message)
}
