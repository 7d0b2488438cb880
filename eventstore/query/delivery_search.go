package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// maxDeliveryScan is how many deliveries, or messages without one that matches, a search passes over in one request.
const maxDeliveryScan = 20_000

// DeliverySearch narrows the deliveries of many endpoints. Zero fields narrow nothing.
type DeliverySearch struct {
	DeliveryFilter
	Tenant  engine.Tenant
	Type    engine.TypePattern
	Allowed engine.AllowedTypes
}

type foundDelivery struct {
	Message, Cause int64
	// Endpoint is zero for a message that is there only because it ends the scan.
	Endpoint engine.EndpointID
	// Tenant is empty unless the delivery matches.
	Tenant   engine.Tenant
	EndsScan bool
}

// SearchDeliveries lists deliveries in the order of their messages, with the tenant of
// each in its Endpoint. A part may be short, or even empty, and still have More.
func (s *Store) SearchDeliveries(ctx context.Context, search DeliverySearch, paging engine.Paging) (*engine.List[*Delivery], error) {
	found, err := s.findDeliveries(ctx, &search, paging)
	if err != nil {
		return nil, err
	}
	return s.loadFound(ctx, found, search.Status, paging, func(d foundDelivery) engine.Cursor {
		return engine.Cursor{Major: d.Message, Minor: d.Cause, Endpoint: d.Endpoint}
	})
}

// loadFound makes a part of a list of those that match, and still have the status if one is given.
func (s *Store) loadFound(ctx context.Context, found []foundDelivery, status engine.DeliveryStatus, paging engine.Paging,
	cursor func(foundDelivery) engine.Cursor,
) (*engine.List[*Delivery], error) {
	var (
		list             = &engine.List[*Delivery]{Last: paging.After}
		messages, causes []int64
		endpoints        [][16]byte
		tenants          = map[engine.EndpointID]engine.Tenant{}
	)
	for _, d := range found {
		if len(messages) == paging.Limit {
			list.More = true
			break
		}
		if d.Tenant != "" {
			list.First = cmp.Or(list.First, cursor(d))
			messages, causes, endpoints = append(messages, d.Message), append(causes, d.Cause), append(endpoints, d.Endpoint)
			tenants[d.Endpoint] = d.Tenant
		}
		list.Last, list.More = cursor(d), d.EndsScan
	}
	deliveries, err := s.loadDeliveries(ctx, messages, endpoints, causes)
	if err != nil {
		return nil, err
	}
	// One may have ended since it was found.
	list.Items = slices.DeleteFunc(deliveries, func(d *Delivery) bool { return status != "" && d.Status != status })
	for _, d := range list.Items {
		d.Endpoint.Tenant = tenants[d.Endpoint.ID]
	}
	return list, s.addAttempts(ctx, list.Items)
}

// loadDeliveries reads those that have these keys, without attempts.
func (s *Store) loadDeliveries(ctx context.Context, messages []int64, endpoints [][16]byte, causes []int64) ([]*Delivery, error) {
	const ofKey = `WHERE message = wanted.m AND endpoint_id = wanted.e AND cause = wanted.c`
	return pg.CollectByIndex(ctx, s.db, scanDelivery, fmt.Sprintf(selectDeliveries, `
		SELECT found.* FROM unnest($1::bigint[], $2::uuid[], $3::bigint[]) AS wanted (m, e, c),
		       LATERAL ((`+fromBacklog+ofKey+`) UNION ALL (`+fromFinished+ofKey+`) LIMIT 1) found`), messages, endpoints, causes)
}

func (s *Store) findDeliveries(ctx context.Context, search *DeliverySearch, paging engine.Paging) ([]foundDelivery, error) {
	if search.Tenant != "" {
		if err := s.journal.AwaitTenant(ctx, search.Tenant); err != nil {
			return nil, err
		}
	}
	within, err := s.spanOf(ctx, search.Period)
	if err != nil {
		return nil, err
	}
	start, end := paging.Start(), within.First
	switch {
	case paging.Ascending && start.Major < within.First:
		start = engine.Cursor{Major: within.First}
	case !paging.Ascending && start.Major > within.Last:
		start = engine.Cursor{Major: within.Last + 1}
	}
	if paging.Ascending {
		end = within.Last
	}

	source, scan := everyDelivery(search.Status, pastCursor), maxDeliveryScan
	if search.Tenant != "" && (search.Status == "" || search.Status == engine.Succeeded) {
		source = byMessages(search.Status)
	} else if few, err := s.hasFewEndpoints(ctx, search.Tenant); err != nil {
		return nil, err
	} else if few {
		if source = byEndpoints(search.Status); search.Type == "" && search.Allowed == nil && !search.Unrecovered {
			scan = paging.Limit + 1
		}
	}
	wanted := `endpoint_id IS NOT NULL`
	if search.Unrecovered {
		wanted = `NOT ` + isRecovered
	}
	return pg.CollectByIndex(ctx, s.db, pgx.RowToStructByPos[foundDelivery], pg.Directed(paging, `
		SELECT message, coalesce(cause, 0), coalesce(endpoint_id, '00000000-0000-0000-0000-000000000000'), coalesce(tenant, ''), n = $7
		FROM (SELECT *, row_number() OVER () AS n, CASE WHEN `+wanted+` THEN (
		             SELECT CASE WHEN ($5 = '' OR tenant = $5) AND ($6 = '' OR type ~ $6) AND position > hookline.tenant_floor(tenant) THEN tenant END
		             FROM hookline.events WHERE position = d.message) END AS tenant
		      FROM (`+source+` LIMIT $7) d) judged
		WHERE tenant IS NOT NULL OR n = $7 LIMIT $8`),
		start.Major, [16]byte(start.Endpoint), start.Minor, end, search.Tenant, typeExpression(search.Type, search.Allowed), scan, paging.Limit+1)
}

// The sources of a search give keys in order. $1 to $3 are the cursor, $4 the last message, $5 the tenant and $6 the type.
const (
	selectKeys = `SELECT message, endpoint_id, cause FROM hookline.`
	pastCursor = ` WHERE (message, endpoint_id, cause) {past} ($1, $2, $3) AND message {upto} $4`
	byKey      = ` ORDER BY message {order}, endpoint_id {order}, cause {order}`
)

// everyDelivery reads those of any tenant that a WHERE clause takes.
func everyDelivery(status engine.DeliveryStatus, where string) string {
	pending, finished := selectKeys+`backlog`+where, selectKeys+`finished`+where
	switch status {
	case engine.Pending:
		return pending + byKey
	case engine.Succeeded:
		return finished + ` AND status = 'succeeded'` + byKey
	case engine.Failed, engine.Cancelled:
		// Only the index of rare statuses has this order, and only a comparison of whole rows finds the start in it.
		return withStatus(status, selectKeys+`finished WHERE status <> 'succeeded' AND cause >= message
			AND (status, message, endpoint_id, cause) {past} ({status}, $1, $2, $3) AND (status, message) {upto} ({status}, $4)
			ORDER BY status {order}, message {order}, endpoint_id {order}, cause {order}`)
	default:
		return `(` + pending + byKey + `) UNION ALL (` + finished + byKey + `)` + byKey
	}
}

// byMessages is for a status that most of a tenant's messages have. One that has no such delivery gives a row too, so that the scan ends.
func byMessages(status engine.DeliveryStatus) string {
	// The cursor is in a form that the index cannot use, or each look would start from there.
	const ofMessage = ` WHERE message BETWEEN m.position AND m.position AND (message <> $1 OR (endpoint_id, cause) {past} ($2, $3))`
	return `SELECT m.position AS message, d.endpoint_id, d.cause
		FROM (SELECT position, type FROM hookline.events
		      WHERE kind = 'message.published' AND tenant = ANY (ARRAY[$5::text]) AND position {past}= $1 AND position {upto} $4
		        AND position > (SELECT hookline.tenant_floor($5))
		      ORDER BY tenant {order}, position {order} LIMIT $7) m
		LEFT JOIN LATERAL (
			SELECT * FROM (` + everyDelivery(status, ofMessage) + ` OFFSET 0) keys
			WHERE $6 = '' OR m.type ~ $6 OFFSET 0) d ON true`
}

// byEndpoints is for a rare status. It reads all such deliveries of the tenant, from an index, and sorts them.
func byEndpoints(status engine.DeliveryStatus) string {
	const inRange = pastCursor + ` AND endpoint_id = e.id`
	ofEndpoint := selectKeys + `backlog` + inRange + ` ORDER BY cause {order}, message {order}`
	if status != engine.Pending {
		ofEndpoint = withStatus(status, selectKeys+`finished`+inRange+` AND status <> 'succeeded' AND status BETWEEN {status} AND {status}
			ORDER BY status {order}, cause {order}, message {order}`)
	}
	return `SELECT d.* FROM (
			SELECT id FROM hookline.endpoints WHERE tenant = ANY (ARRAY[$5::text]) AND created > (SELECT hookline.tenant_floor($5))
			ORDER BY tenant, created OFFSET 0) e, LATERAL (` + ofEndpoint + ` OFFSET 0) d` + byKey
}

func withStatus(status engine.DeliveryStatus, query string) string {
	return strings.ReplaceAll(query, "{status}", "'"+string(status)+"'")
}
