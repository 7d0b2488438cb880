package query

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// EndpointSort is what endpoints are listed by.
type EndpointSort string

// The orders of endpoints. The zero value is ByCreation.
const (
	ByCreation    EndpointSort = "created"
	ByBacklog     EndpointSort = "backlog"
	ByBacklogAge  EndpointSort = "backlog_age"
	ByFailureRate EndpointSort = "failure_rate"
	BySeverity    EndpointSort = "severity"
)

// fewEndpoints is how many a tenant may have for a query to look at each. For more, it starts from the backlog or the failures of all.
const fewEndpoints = 2000

// hasFewEndpoints is false for all tenants together.
func (s *Store) hasFewEndpoints(ctx context.Context, tenant engine.Tenant) (bool, error) {
	if tenant == "" {
		return false, nil
	}
	return pg.OneByIndex(ctx, s.db, pgx.RowTo[bool], `SELECT (
		SELECT true FROM hookline.endpoints WHERE tenant = ANY (ARRAY[$1::text]) ORDER BY tenant, created OFFSET $2 LIMIT 1) IS NULL`, tenant, fewEndpoints)
}

// findEndpoints returns more than the limit if there are. No index holds an order other than that of creation, which would cost
// each delivery a write. So the endpoints that have a score are ranked here, by it and their id, and the rest lie below them by creation.
func (s *Store) findEndpoints(ctx context.Context, filter *EndpointFilter, paging engine.Paging) ([]listed, error) {
	scored := filter.Sort != "" && filter.Sort != ByCreation
	rare := filter.Health != "" && filter.Health != Healthy
	var (
		few    bool
		scores map[engine.EndpointID]int64
		err    error
	)
	if scored || rare {
		few, err = s.hasFewEndpoints(ctx, filter.Tenant)
	}
	if scored && err == nil {
		scores, err = s.scores(ctx, filter, few)
	}
	if err != nil {
		return nil, err
	}
	place := func(id engine.EndpointID, created int64) engine.Cursor {
		switch score := scores[id]; {
		case !scored:
			return engine.Cursor{Major: created}
		case score > 0:
			return engine.Cursor{Major: score, Endpoint: id}
		default:
			return engine.Cursor{Minor: created}
		}
	}
	pick := func(candidates map[engine.EndpointID]int64) ([]listed, error) {
		ranked := make([]listed, 0, len(candidates))
		for id, created := range candidates {
			ranked = append(ranked, listed{id, place(id, created)})
		}
		return s.pickEndpoints(ctx, filter, paging.Limit, inOrder(ranked, paging))
	}
	start := paging.Start()
	switch {
	case rare && filter.Sort == BySeverity: // each of them has a score
		return pick(scores)
	case rare && !few:
		suspects, err := s.suspects(ctx, filter)
		if err != nil {
			return nil, err
		}
		return pick(suspects)
	case !scored:
		return s.walkEndpoints(ctx, filter, paging, start.Major, func(e foundEndpoint) engine.Cursor { return place(e.ID, e.Created) })
	}

	rest := func(after int64) ([]listed, error) {
		return s.walkEndpoints(ctx, filter, paging, after, func(e foundEndpoint) engine.Cursor {
			if scores[e.ID] > 0 {
				return engine.Cursor{}
			}
			return place(e.ID, e.Created)
		})
	}
	var first, second []listed
	if paging.Ascending {
		if start.Major == 0 {
			first, err = rest(start.Minor)
		}
		if err == nil && len(first) <= paging.Limit {
			second, err = pick(scores)
		}
	} else if first, err = pick(scores); err == nil && len(first) <= paging.Limit {
		if start.Major > 0 {
			start = engine.Paging{}.Start()
		}
		second, err = rest(start.Minor)
	}
	return append(first, second...), err
}

// inOrder sorts the endpoints that lie past the start.
func inOrder(endpoints []listed, paging engine.Paging) []listed {
	compare := func(a, b engine.Cursor) int {
		if !paging.Ascending {
			a, b = b, a
		}
		return cmp.Or(cmp.Compare(a.Major, b.Major), cmp.Compare(a.Minor, b.Minor), bytes.Compare(a.Endpoint[:], b.Endpoint[:]))
	}
	start := paging.Start()
	endpoints = slices.DeleteFunc(endpoints, func(e listed) bool { return compare(e.place, start) <= 0 })
	slices.SortFunc(endpoints, func(a, b listed) int { return compare(a.place, b.place) })
	return endpoints
}

// scores returns those above zero. Without few endpoints in the tenant, they are those of all tenants.
func (s *Store) scores(ctx context.Context, filter *EndpointFilter, few bool) (map[engine.EndpointID]int64, error) {
	const (
		// The earlier the cause, the higher the score, and it stays the same while a client pages.
		age      = `9223372036854775806 - min(cause)`
		rate     = `(SELECT ceil(1e9 * rate)::bigint FROM hookline.failure_rate(e.tenant, e.id, $1))`
		ofTenant = `(SELECT id, tenant FROM hookline.endpoints WHERE tenant = ANY (ARRAY[$2::text]) AND status <> 'deleted' ORDER BY tenant, created OFFSET 0) e`
		pending  = `SELECT cause FROM hookline.backlog WHERE endpoint_id = e.id ORDER BY cause, message`
	)
	var query string
	switch {
	case filter.Sort == BySeverity:
		query = `SELECT id, (trouble << 40) + ` + atStake + ` FROM (` + troubled(few) + `) e`
	case few && filter.Sort == ByBacklog:
		query = `SELECT id, (SELECT count(*) FROM (` + pending + `) pending) FROM ` + ofTenant
	case few && filter.Sort == ByBacklogAge:
		query = `SELECT id, (SELECT ` + age + ` FROM (` + pending + ` LIMIT 1) oldest) FROM ` + ofTenant
	case few:
		query = `SELECT id, ` + rate + ` FROM ` + ofTenant
	case filter.Sort == ByBacklog:
		query = `SELECT endpoint_id, count(*) FROM hookline.backlog GROUP BY endpoint_id ORDER BY endpoint_id`
	case filter.Sort == ByBacklogAge:
		query = `SELECT endpoint_id, ` + age + ` FROM hookline.backlog GROUP BY endpoint_id ORDER BY endpoint_id`
	default: // each failure leaves a circuit
		query = `WITH RECURSIVE ` + pg.LastCircuits + `
			SELECT id, ` + rate + ` FROM circuits, LATERAL (
				SELECT id, tenant FROM hookline.endpoints WHERE id = circuits.endpoint_id AND ($2 = '' OR tenant = $2) LIMIT 1) e
			WHERE circuits.position >= (SELECT hookline.position_at($1 - interval '2 hours'))`
	}
	return s.numbers(ctx, typedScope+`SELECT * FROM (`+query+` OFFSET 0) scores (id, score) WHERE score > 0`, s.db.Clock.Now(), filter.Tenant)
}

// typedScope gives the present time and the tenant a type, for a query that has no use for one of them.
const typedScope = `WITH given AS (SELECT $1::timestamptz, $2::text) `

// suspects returns, with their creation, the endpoints of the filter's health, which is not Healthy, and a few that are so no longer.
func (s *Store) suspects(ctx context.Context, filter *EndpointFilter) (map[engine.EndpointID]int64, error) {
	if filter.Health == Unhealthy {
		return s.numbers(ctx, typedScope+`SELECT id, created FROM (`+troubled(false)+`) e`, s.db.Clock.Now(), filter.Tenant)
	}
	return s.numbers(ctx, `WITH RECURSIVE `+pg.LastCircuits+`
		SELECT e.* FROM (
			SELECT endpoint_id FROM hookline.behind WHERE $1 <> 'failing'
			UNION ALL
			SELECT endpoint_id FROM circuits WHERE $1 <> 'behind' AND data ? 'failing_since'
			UNION ALL
			SELECT id FROM hookline.endpoint_snapshots WHERE $1 <> 'behind' AND circuit ? 'failing_since') active,
			LATERAL (SELECT id, created FROM hookline.endpoints WHERE id = active.endpoint_id AND ($2 = '' OR tenant = $2) LIMIT 1) e`,
		filter.Health, filter.Tenant)
}

// numbers runs a query for a number of each endpoint.
func (s *Store) numbers(ctx context.Context, query string, args ...any) (map[engine.EndpointID]int64, error) {
	var (
		numbers = map[engine.EndpointID]int64{}
		id      [16]byte
		number  int64
	)
	_, err := pg.CollectByIndex(ctx, s.db, func(row pgx.CollectableRow) (struct{}, error) {
		err := row.Scan(&id, &number)
		numbers[id] = number
		return struct{}{}, err
	}, query, args...)
	return numbers, err
}
