package service

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/query"
)

// Event is an entry of an endpoint's history. The entry's own Before and After, which hold secrets, are nil.
type Event struct {
	*query.HistoryEntry
	// Change is nil unless the event changed the endpoint's settings.
	Change *Change
}

// Change is an endpoint before and after. A creation has no Before.
type Change struct {
	Before, After *Endpoint
	// These say which of the masked fields have changed.
	URL, Secret, Headers, OAuth2 bool
}

// History lists an endpoint's events, also after its deletion. An empty pattern takes all kinds.
func (c *Call) History(ctx context.Context, id engine.EndpointID, period engine.Period, kinds engine.TypePattern, paging engine.Paging) (*engine.List[Event], error) {
	ctx, err := c.begin(ctx, Read)
	if err := cmp.Or(err, checkPeriod(period)); err != nil {
		return nil, err
	}
	filter := query.HistoryFilter{Period: period}
	if filter.Kinds, err = matching[engine.EventKind, api.EventKind]("type", kinds); err != nil {
		return nil, err
	}
	list, err := c.service.store.Query.History(ctx, c.tenant, id, filter, paging)
	if err != nil {
		return nil, err
	}
	if c.caller.token != nil {
		list.Items = slices.DeleteFunc(list.Items, func(entry *query.HistoryEntry) bool {
			return entry.Before != nil && entry.After.ChangedOnlyInPrivate(entry.Before)
		})
	}
	list.Items = slices.DeleteFunc(list.Items, func(e *query.HistoryEntry) bool { return e.Outcome != nil && !c.sees.Allow(e.Outcome.Type) })
	return withItems(list, func(_ int, entry *query.HistoryEntry) Event {
		event := Event{entry, c.maskChange(entry.Before, entry.After)}
		entry.Before, entry.After = nil, nil
		c.maskActor(entry.Actor)
		if entry.Outcome != nil {
			c.maskAnswer(&entry.Outcome.Answer)
		}
		return event
	}), nil
}

func (c *Call) maskChange(before, after *engine.Endpoint) *Change {
	if after == nil {
		return nil
	}
	change := &Change{After: c.mask(after, engine.Workload{})}
	if before != nil {
		change.Before = c.mask(before, engine.Workload{})
		change.URL, change.Secret, change.Headers = before.URL != after.URL, before.Secret != after.Secret, !maps.Equal(before.Headers, after.Headers)
		change.OAuth2 = !before.OAuth2.Equal(after.OAuth2)
	}
	return change
}

// EndpointAt returns an endpoint as it was at a time within retention.
func (c *Call) EndpointAt(ctx context.Context, id engine.EndpointID, at time.Time) (*Endpoint, error) {
	ctx, err := c.begin(ctx, Read)
	if err != nil {
		return nil, err
	}
	if now := c.service.store.Nodes.Now(); at.After(now) { // the caller's clock may be ahead
		at = now
	}
	e, err := c.service.store.Query.EndpointAt(ctx, c.tenant, id, at)
	if err != nil {
		return nil, err
	}
	past := c.mask(e, engine.Workload{})
	past.At = at
	return past, nil
}
