package query

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// endpointScanStep is how many subscriptions are read at a time, to be matched against a type.
const endpointScanStep = 2000

// EndpointFilter narrows the endpoints. Zero fields narrow nothing.
type EndpointFilter struct {
	Tenant engine.Tenant
	Status engine.Status
	// Type selects the endpoints whose patterns match it.
	Type       engine.MessageType
	ExternalID string
}

// Workload is what an endpoint has yet to do, and what it could not judge.
type Workload struct {
	Pending int64
	// OldestPending is when the first of the pending deliveries was queued.
	OldestPending time.Time
	FilterErrors  int64
}

type foundEndpoint struct {
	Created    int64
	ID         engine.EndpointID
	EventTypes []engine.TypePattern
}

// Endpoints lists the endpoints that are not deleted, secrets included.
func (s *Store) Endpoints(ctx context.Context, filter EndpointFilter, paging engine.Paging) (*engine.List[*engine.Endpoint], error) {
	found, err := s.findEndpoints(ctx, filter, paging)
	if err != nil {
		return nil, err
	}
	part := engine.NewList(paging, found, func(e foundEndpoint) engine.Cursor { return engine.Cursor{Major: e.Created} })
	ids := make([][16]byte, len(part.Items))
	for i, e := range part.Items {
		ids[i] = e.ID
	}
	endpoints, err := pg.CollectByIndex(ctx, s.db, s.db.ScanEndpoint, `
		SELECT found.* FROM unnest($1::uuid[]) AS wanted (id),
		       LATERAL (`+pg.SelectEndpoints+`WHERE e.id = wanted.id AND e.status <> 'deleted' LIMIT 1) found`, ids)
	return &engine.List[*engine.Endpoint]{Items: endpoints, Last: part.Last, More: part.More}, err
}

func (s *Store) findEndpoints(ctx context.Context, filter EndpointFilter, paging engine.Paging) ([]foundEndpoint, error) {
	source, order := `hookline.endpoints WHERE $1 = '' AND ($2 = '' OR external_id = $2)`, `created {order}`
	switch {
	case filter.Tenant != "" && filter.ExternalID != "":
		source = `(SELECT * FROM hookline.endpoints WHERE tenant = $1 AND external_id = $2 AND status <> 'deleted' LIMIT 1) e WHERE true`
	case filter.Tenant != "":
		source, order = `hookline.endpoints WHERE tenant = ANY (ARRAY[$1::text]) AND $2 = ''`, `tenant {order}, created {order}`
	}
	query := pg.Directed(paging, `SELECT created, id, settings -> 'event_types' FROM `+source+`
		AND status <> 'deleted' AND ($3 = '' OR status = $3) AND created {past} $4 ORDER BY `+order+` LIMIT $5`)
	step := paging.Limit + 1
	if filter.Type != "" {
		step = max(step, endpointScanStep)
	}
	var found []foundEndpoint
	for after := paging.Start().Major; ; {
		scanned, err := pg.CollectByIndex(ctx, s.db, pgx.RowToStructByPos[foundEndpoint], query,
			filter.Tenant, filter.ExternalID, filter.Status, after, step)
		for _, e := range scanned {
			if filter.Type == "" || slices.ContainsFunc(e.EventTypes, func(p engine.TypePattern) bool { return p.Matches(filter.Type) }) {
				found = append(found, e)
			}
			after = e.Created
		}
		if err != nil || len(scanned) < step || len(found) > paging.Limit {
			return found, err
		}
	}
}

// Workloads returns one Workload for each endpoint, in order. If a tenant is
// given, what it has published so far is counted.
func (s *Store) Workloads(ctx context.Context, tenant engine.Tenant, endpoints ...*engine.Endpoint) ([]Workload, error) {
	if tenant != "" && len(endpoints) > 0 {
		if err := s.journal.AwaitTenant(ctx, tenant); err != nil {
			return nil, err
		}
	}
	ids := make([][16]byte, len(endpoints))
	for i, e := range endpoints {
		ids[i] = e.ID
	}
	return pg.CollectByIndex(ctx, s.db, func(row pgx.CollectableRow) (w Workload, err error) {
		var oldest pgtype.Timestamptz
		err = row.Scan(&w.Pending, &oldest, &w.FilterErrors)
		w.OldestPending = oldest.Time
		return w, err
	}, `SELECT (SELECT count(*) FROM (SELECT FROM hookline.backlog WHERE endpoint_id = e.id ORDER BY cause, message) pending),
		       (SELECT queued_at FROM hookline.backlog WHERE endpoint_id = e.id ORDER BY cause, message LIMIT 1),
		       coalesce((SELECT count FROM hookline.filter_errors WHERE endpoint_id = e.id ORDER BY count DESC LIMIT 1), 0)
		FROM unnest($1::uuid[]) AS e (id)`, ids)
}
