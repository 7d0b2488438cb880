package service

import (
	"context"
	"time"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/query"
)

// NextPart returns the next attempts of an export, and none at its end. It may be called until the call ends.
type NextPart func(context.Context) ([]*query.SentAttempt, error)

// Export starts on what an endpoint was sent in a period. Each part takes a turn to
// read, and gives it back, so that a slow download keeps none of the tenant's other reads waiting.
func (c *Call) Export(ctx context.Context, id engine.EndpointID, period engine.Period) (NextPart, error) {
	ctx, err := c.begin(ctx, Export)
	if err != nil {
		return nil, err
	}
	if err := checkPeriod(period); err != nil {
		return nil, err
	}
	export, err := c.service.store.Query.Export(ctx, c.tenant, id, period)
	if err != nil {
		return nil, err
	}
	deed := engine.Deed{Action: engine.AuditEndpointExported, Tenant: c.tenant, Object: id.String(), Details: map[string]string{}}
	for name, bound := range map[string]time.Time{"since": period.Since, "until": period.Until} {
		if !bound.IsZero() {
			deed.Details[name] = bound.UTC().Format(time.RFC3339Nano)
		}
	}
	if err := c.service.store.Catalog.Audit(ctx, deed); err != nil {
		return nil, err
	}
	return func(ctx context.Context) ([]*query.SentAttempt, error) {
		if token := c.caller.credential(); token != nil { // a download may outlast it
			if _, err := c.service.callers.liveToken(ctx, token.hash); err != nil {
				return nil, err
			}
		}
		done, err := c.service.turns[readTurn].take(ctx, string(c.tenant))
		if err != nil {
			return nil, err
		}
		defer done()
		for {
			part, err := export.Next(ctx)
			if len(part) == 0 || err != nil {
				return nil, err
			}
			if part = withoutHidden(c, part, func(a *query.SentAttempt) engine.MessageType { return a.Type }); len(part) > 0 {
				return part, nil
			}
		}
	}, nil
}
