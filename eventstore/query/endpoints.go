package query

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/internal/convert"
)

// endpointScanStep is the most endpoints that are read at a time, to be filtered.
const endpointScanStep = 2000

// EndpointFilter narrows the endpoints, and orders them. Zero fields narrow nothing.
type EndpointFilter struct {
	Tenant engine.Tenant
	Status engine.Status
	// Type selects the endpoints whose patterns match it.
	Type       engine.MessageType
	ExternalID string
	Health     Health
	Sort       EndpointSort
}

// Health selects endpoints by how they are doing.
type Health string

// Those that are behind or failing are active, and may be both. Unhealthy are they, those that have
// lost a message or are stuck on one, and all that are not active.
const (
	Healthy   Health = "healthy"
	Unhealthy Health = "unhealthy"
	Behind    Health = "behind"
	Failing   Health = "failing"
)

const (
	isBehind  = `(SELECT true FROM hookline.behind WHERE endpoint_id = e.id) IS NOT NULL`
	isFailing = `hookline.circuit_of(e) ? 'failing_since'`
	isLosing  = `(SELECT true FROM hookline.lost_deliveries(e.id) LIMIT 1) IS NOT NULL`
	isStuck   = `(SELECT true FROM hookline.stuck_delivery(e.id)) IS NOT NULL`
)

// conditions are those of the filter, but for the type, on the endpoint e. They take $1 to $3.
func (f *EndpointFilter) conditions() string {
	const unhealthy = `(status <> 'active' OR ` + isBehind + ` OR ` + isFailing + ` OR ` + isLosing + ` OR ` + isStuck + `)`
	return `status <> 'deleted' AND ($1 = '' OR tenant = $1) AND ($2 = '' OR external_id = $2) AND ($3 = '' OR status = $3)` + map[Health]string{
		Healthy: ` AND NOT ` + unhealthy, Unhealthy: ` AND ` + unhealthy,
		Behind: ` AND status = 'active' AND ` + isBehind, Failing: ` AND status = 'active' AND ` + isFailing,
	}[f.Health]
}

// columns are those of a foundEndpoint.
func (f *EndpointFilter) columns() string {
	if f.Type == "" {
		return `created, id, NULL::jsonb`
	}
	return `created, id, settings -> 'event_types'`
}

func (f *EndpointFilter) takesType(e foundEndpoint) bool {
	return f.Type == "" || slices.ContainsFunc(e.EventTypes, func(p engine.TypePattern) bool { return p.Matches(f.Type) })
}

type foundEndpoint struct {
	Created    int64
	ID         engine.EndpointID
	EventTypes []engine.TypePattern
}

// listed is an endpoint with its place in a list.
type listed struct {
	id    engine.EndpointID
	place engine.Cursor
}

func listedIDs(items []listed) [][16]byte {
	return convert.Each(items, func(e listed) [16]byte { return e.id })
}

// Endpoints lists the endpoints that are not deleted, secrets included.
func (s *Store) Endpoints(ctx context.Context, filter EndpointFilter, paging engine.Paging) (*engine.List[*engine.Endpoint], error) {
	found, err := s.findEndpoints(ctx, &filter, paging)
	if err != nil {
		return nil, err
	}
	part := engine.NewList(paging, found, func(e listed) engine.Cursor { return e.place })
	endpoints, err := pg.CollectByIndex(ctx, s.db, s.db.ScanEndpoint, `
		SELECT found.* FROM unnest($1::uuid[]) AS wanted (id),
		       LATERAL (`+pg.SelectEndpoints+`WHERE e.id = wanted.id AND e.status <> 'deleted' LIMIT 1) found`, listedIDs(part.Items))
	return &engine.List[*engine.Endpoint]{Items: endpoints, First: part.First, Last: part.Last, More: part.More}, err
}

// walkEndpoints goes through the endpoints by their creation, from one that was created at after, until it
// has found more than the limit. It leaves out those to which place gives the zero cursor.
func (s *Store) walkEndpoints(ctx context.Context, filter *EndpointFilter, paging engine.Paging, after int64, place func(foundEndpoint) engine.Cursor) ([]listed, error) {
	source, order := `hookline.endpoints e WHERE `+filter.conditions(), `created {order}`
	switch {
	case filter.Tenant != "" && filter.ExternalID != "":
		source = `(SELECT * FROM ` + source + ` AND tenant = $1 AND external_id = $2 LIMIT 1) e WHERE true`
	case filter.Tenant != "":
		source, order = source+` AND tenant = ANY (ARRAY[$1::text])`, `tenant {order}, created {order}`
	}
	query := pg.Directed(paging, `SELECT `+filter.columns()+` FROM `+source+` AND created {past} $4 ORDER BY `+order+` LIMIT $5`)
	var found []listed
	for step := paging.Limit + 1; ; step = min(4*step, endpointScanStep) {
		scanned, err := pg.CollectByIndex(ctx, s.db, pgx.RowToStructByPos[foundEndpoint], query,
			filter.Tenant, filter.ExternalID, filter.Status, after, step)
		for _, e := range scanned {
			if at := place(e); at != (engine.Cursor{}) && filter.takesType(e) {
				found = append(found, listed{e.ID, at})
			}
			after = e.Created
		}
		if err != nil || len(scanned) < step || len(found) > paging.Limit {
			return found, err
		}
	}
}

// pickEndpoints goes through the candidates until more than the limit have passed the filter.
func (s *Store) pickEndpoints(ctx context.Context, filter *EndpointFilter, limit int, candidates []listed) ([]listed, error) {
	query := `SELECT found.* FROM unnest($4::uuid[]) AS wanted (id),
		LATERAL (SELECT ` + filter.columns() + ` FROM hookline.endpoints e WHERE id = wanted.id AND ` + filter.conditions() + ` LIMIT 1) found`
	var found []listed
	for step := limit + 1; len(candidates) > 0 && len(found) <= limit; step = min(4*step, endpointScanStep) {
		some := candidates[:min(step, len(candidates))]
		passed, err := pg.CollectByIndex(ctx, s.db, pgx.RowToStructByPos[foundEndpoint], query,
			filter.Tenant, filter.ExternalID, filter.Status, listedIDs(some))
		if err != nil {
			return nil, err
		}
		for _, e := range some {
			if len(passed) > 0 && passed[0].ID == e.id {
				if filter.takesType(passed[0]) {
					found = append(found, e)
				}
				passed = passed[1:]
			}
		}
		candidates = candidates[len(some):]
	}
	return found, nil
}

// Workloads returns one Workload for each endpoint, in order. If a tenant is
// given, what it has published so far is counted.
func (s *Store) Workloads(ctx context.Context, tenant engine.Tenant, patience engine.Patience, endpoints ...*engine.Endpoint) ([]engine.Workload, error) {
	if tenant != "" && len(endpoints) > 0 {
		if err := s.journal.AwaitTenant(ctx, tenant); err != nil {
			return nil, err
		}
	}
	return s.db.Workloads(ctx, patience, endpoints...)
}
