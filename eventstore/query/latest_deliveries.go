package query

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/internal/convert"
)

// LatestFilter narrows an endpoint's messages. Zero fields narrow nothing.
type LatestFilter struct {
	engine.Period
	About
	// Statuses are those that the latest delivery may have.
	Statuses []engine.DeliveryStatus
}

// isLatest says that the delivery d has no later one of its message to its endpoint.
const isLatest = `(SELECT max(cause) FROM (
	(SELECT cause FROM hookline.backlog WHERE message = ANY (ARRAY[d.message]) AND endpoint_id = d.endpoint_id ORDER BY message DESC, cause DESC LIMIT 1)
	UNION ALL
	(SELECT cause FROM hookline.finished WHERE message = ANY (ARRAY[d.message]) AND endpoint_id = d.endpoint_id ORDER BY message DESC, cause DESC LIMIT 1)
	) siblings) = d.cause`

// LatestDeliveries lists the latest delivery of each of an endpoint's messages, without attempts, in the order
// of its queue. It also returns those messages. A part may be short, or even empty, and still have More.
func (s *Store) LatestDeliveries(ctx context.Context, tenant engine.Tenant, id engine.EndpointID, filter LatestFilter, paging engine.Paging,
) (*engine.List[*Delivery], []*engine.Message, error) {
	within, start, err := s.queueRange(ctx, tenant, id, filter.Period, paging)
	if err != nil {
		return nil, nil, err
	}
	var source string
	switch len(filter.Statuses) {
	case 0:
		source = deliveriesQuery("", paging)
	case 1:
		source = deliveriesQuery(filter.Statuses[0], paging)
	default:
		each := convert.Each(filter.Statuses, func(status engine.DeliveryStatus) string { return deliveriesQuery(status, paging) })
		source = `(` + strings.Join(each, `) UNION ALL (`) + `) ORDER BY cause {order}, message {order} LIMIT $6`
	}
	named := strings.NewReplacer("$1", "@endpoint", "$2", "@cause", "$3", "@message", "$4", "@first", "$5", "@last", "$6", "@scan")
	found, err := pg.CollectByIndex(ctx, s.db, pgx.RowToStructByPos[scanned], pg.Directed(paging, `
		SELECT cause, message, coalesce((SELECT length(data) FROM hookline.payloads WHERE message_id = id), 0), id IS NOT NULL, n = @scan
		FROM (SELECT cause, message, row_number() OVER () AS n,
		             (SELECT CASE WHEN `+isAbout+` AND `+isLatest+` THEN id END FROM hookline.events WHERE position = d.message) AS id
		      FROM (`+named.Replace(source)+`) d) judged
		WHERE id IS NOT NULL OR n = @scan LIMIT @limit`), filter.with("", pgx.NamedArgs{
		"endpoint": id, "cause": start.Major, "message": start.Minor, "first": within.First, "last": within.Last,
		"scan": maxDeliveryScan, "limit": paging.Limit + 1,
	}))
	if err != nil {
		return nil, nil, err
	}
	part := partOf(found, paging)
	positions := convert.Each(part.Items, minor)
	deliveries, err := s.loadDeliveries(ctx, positions,
		convert.Each(part.Items, func(engine.Cursor) [16]byte { return id }), convert.Each(part.Items, major))
	if err != nil {
		return nil, nil, err
	}
	messages, err := s.loadMessages(ctx, positions)
	return filled(part, deliveries), messages, err
}

// Destinations lists the latest delivery of a message to each endpoint, without attempts, in the order
// of the endpoints' ids. It also returns those endpoints, secrets included, whether deleted or not.
func (s *Store) Destinations(ctx context.Context, tenant engine.Tenant, id engine.MessageID, paging engine.Paging,
) (*engine.List[*Delivery], []*engine.Endpoint, error) {
	position, err := s.messagePosition(ctx, tenant, id)
	if err != nil {
		return nil, nil, err
	}
	s.journal.AwaitRouted(ctx, tenant, position)
	start := paging.After.Endpoint
	if start.IsZero() && !paging.Ascending {
		start[0] = 0xff // no id is dated that late
	}
	const ofMessage = `WHERE message = $1 AND endpoint_id {past} $2 ORDER BY endpoint_id {order}, cause {order}`
	deliveries, err := pg.CollectByIndex(ctx, s.db, scanDelivery, fmt.Sprintf(selectDeliveries, pg.Directed(paging, `
		SELECT * FROM ((`+fromBacklog+ofMessage+`) UNION ALL (`+fromFinished+ofMessage+`) ORDER BY endpoint_id {order}, cause {order} OFFSET 0) d
		WHERE `+isLatest+` LIMIT $3`)), position, [16]byte(start), paging.Limit+1)
	if err != nil {
		return nil, nil, err
	}
	list := engine.NewList(paging, deliveries, func(d *Delivery) engine.Cursor { return engine.Cursor{Endpoint: d.Endpoint.ID} })
	endpoints, err := pg.CollectByIndex(ctx, s.db, s.db.ScanEndpoint, pg.SelectEndpoints+`WHERE e.id = ANY ($1::uuid[]) ORDER BY e.id`,
		convert.Each(list.Items, func(d *Delivery) [16]byte { return d.Endpoint.ID }))
	return list, endpoints, err
}
