package catalog

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hookline/hookline/engine"
)

// Call is what holds for whatever change one request makes. It travels in the
// context, so that no way of changing a record can overlook it. The zero Call is the admin's.
type Call struct {
	// Token is the caller's, or zero for a key.
	Token engine.TokenID
	// Actor is who the audit trail names. Without one the call makes no entry.
	Actor engine.Actor
	// Expects, unless nil, lists the revisions at which a record may be changed.
	Expects []Revision
	// Claim, unless nil, makes all tries of the request have one effect.
	Claim *Claim
}

type callKey struct{}

// WithCall returns a context for the work of a call.
func WithCall(ctx context.Context, call Call) context.Context {
	return context.WithValue(ctx, callKey{}, call)
}

// CallOf returns the call that a context is for.
func CallOf(ctx context.Context) Call {
	call, _ := ctx.Value(callKey{}).(Call)
	return call
}

// ByAdmin reports whether the caller has one of the operator's keys, and no token.
func (c Call) ByAdmin() bool { return c.Token.IsZero() }

// Author says who makes the call's changes.
func (c Call) Author() engine.Author {
	if c.ByAdmin() {
		return engine.ByAdmin
	}
	return engine.ByToken
}

// Expect returns engine.ErrRevisionMoved unless the call may change a record that is at this revision.
func (c Call) Expect(present Revision) error {
	if c.Expects != nil && !slices.Contains(c.Expects, present) {
		return engine.ErrRevisionMoved
	}
	return nil
}

// Revision names one state of a record's settings.
type Revision string

// revision includes the time, because a database that was restored uses versions again.
func revision(version int64, updatedAt time.Time) Revision {
	return Revision(fmt.Sprintf("%x-%x", version, updatedAt.UnixMicro()))
}

// EndpointRevision changes with an endpoint's settings and details, and not with its health.
func EndpointRevision(e *engine.Endpoint) Revision { return revision(int64(e.Version), e.UpdatedAt) }

// TenantRevision changes with what can be set of a tenant.
func TenantRevision(t *engine.TenantRecord) Revision { return revision(int64(t.Version), t.UpdatedAt) }
