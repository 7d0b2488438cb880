package query

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// LatencyPart is a part of the latency, or its total, by the name that the API gives it.
type LatencyPart string

// SlowestQuery asks for the deliveries behind the latency of a StatsQuery with the same scope and period.
type SlowestQuery struct {
	Tenant   engine.Tenant
	Endpoint engine.EndpointID
	Period   engine.Period
	Part     LatencyPart
	Limit    int
}

// SlowDelivery is a delivery with what leads to its message and its trace.
type SlowDelivery struct {
	*Delivery
	Tenant      engine.Tenant
	Traceparent string
}

// Slowest is the answer to a SlowestQuery, the slowest first.
type Slowest struct {
	Period     engine.Period
	Deliveries []SlowDelivery
}

// Slowest leaves out deliveries whose message has been removed. Its errors are those of Stats.
func (s *Store) Slowest(ctx context.Context, q SlowestQuery) (*Slowest, error) {
	period, _, err := statsPeriod(q.Period, 0, s.db.Clock.Now())
	if err == nil {
		err = s.checkScope(ctx, q.Tenant, q.Endpoint)
	}
	if err != nil {
		return nil, err
	}
	type key struct {
		Endpoint    engine.EndpointID
		Message     engine.Position
		Tenant      engine.Tenant
		Traceparent string
	}
	queryCtx, cancel := context.WithTimeout(ctx, pg.StatementTimeout)
	defer cancel()
	rows, _ := s.db.Queries.Query(queryCtx, `
		SELECT a.endpoint_id, a.message, m.tenant, coalesce(m.traceparent, '')
		FROM hookline.slowest_attempts($1, $2, $3, $4, $5, $6) WITH ORDINALITY a,
		     LATERAL (SELECT tenant, traceparent FROM hookline.events WHERE position = a.message LIMIT 1) m
		WHERE a.message > hookline.tenant_floor(m.tenant) ORDER BY ordinality`,
		q.Tenant, [16]byte(q.Endpoint), period.Since, period.Until, string(q.Part), q.Limit)
	keys, err := pgx.CollectRows(rows, pgx.RowToStructByPos[key])
	if err != nil {
		return nil, pg.Classify(err)
	}
	endpoints, messages := make([][16]byte, len(keys)), make([]int64, len(keys))
	for i, k := range keys {
		endpoints[i], messages[i] = k.Endpoint, int64(k.Message)
	}
	deliveries, err := pg.CollectByIndex(ctx, s.db, scanDelivery, fmt.Sprintf(selectDeliveries, `
		SELECT f.* FROM unnest($1::uuid[], $2::bigint[]) AS k (endpoint, position),
		     LATERAL (`+fromFinished+`WHERE message = k.position AND endpoint_id = k.endpoint AND cause = k.position LIMIT 1) f`), endpoints, messages)
	if err != nil {
		return nil, err
	}
	slowest := &Slowest{Period: period}
	for _, k := range keys {
		if i := slices.IndexFunc(deliveries, func(d *Delivery) bool { return d.Endpoint.ID == k.Endpoint && d.Place.Message == k.Message }); i >= 0 {
			slowest.Deliveries = append(slowest.Deliveries, SlowDelivery{deliveries[i], k.Tenant, k.Traceparent})
		}
	}
	return slowest, s.addAttempts(ctx, deliveries)
}
