package query

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// maxMessageDeliveries bounds what is shown with one message. Each endpoint's own list is complete.
const maxMessageDeliveries = 10_000

// Delivery is a delivery with its attempts.
type Delivery struct {
	Place     engine.Place
	MessageID engine.MessageID
	Type      engine.MessageType
	Status    engine.DeliveryStatus
	// Recovered says that it failed, and a later delivery of its message to its endpoint succeeded.
	Recovered bool
	// AcceptedAt is the time of its message, and QueuedAt that of its cause.
	AcceptedAt, QueuedAt time.Time
	Attempts             []Attempt
	// Latency is as of the last attempt. It is nil without one, or if that has no split.
	Latency *engine.Latency
	// Endpoint has its ID and, while the delivery is pending, its Settings, its Circuit and whether it is suspended.
	Endpoint engine.Endpoint
	// Waiting is set while the delivery is pending.
	Waiting engine.Waiting

	attemptPositions []int64
}

// Attempt is a recorded attempt.
type Attempt struct {
	Number    int
	StartedAt time.Time
	Duration  time.Duration
	Answer    engine.Answer
	// URL is masked as for a token. It is empty if there was no request, or if it is no longer known.
	URL string
	// ResponseErased says that the answer's body alone was erased.
	ResponseErased bool
}

// DeliveryFilter narrows an endpoint's deliveries. Zero fields narrow nothing.
type DeliveryFilter struct {
	engine.Period
	Status engine.DeliveryStatus
	// Unrecovered leaves out the failed ones that are Recovered. It needs that Status.
	Unrecovered bool
}

// isRecovered is Recovered for the failed delivery d.
const isRecovered = `(
	SELECT bool_or(status = 'succeeded' AND cause > d.cause) FROM (
		SELECT status, cause FROM hookline.finished WHERE message = ANY (ARRAY[d.message]) AND endpoint_id = d.endpoint_id
		ORDER BY message, cause) siblings)`

// selectDeliveries reads what scanDelivery takes, for the rows of a subquery.
const selectDeliveries = `
	SELECT d.endpoint_id, d.cause, d.message, d.status::text, d.attempts, nullif(d.due_at, '-infinity'), m.id, m.type, m.occurred_at,
	       coalesce((SELECT occurred_at FROM hookline.events WHERE position = d.cause), m.occurred_at),
	       coalesce(e.settings, '{}'), coalesce(e.circuit, '{}'), coalesce(e.suspended, false),
	       CASE WHEN d.status = 'failed' THEN ` + isRecovered + ` ELSE false END,
	       coalesce(d.cause = ANY (e.background), false),
	       CASE WHEN coalesce(e.settings ->> 'ordering', 'best_effort') = 'best_effort' THEN false
	            WHEN (SELECT position FROM hookline.tasks WHERE endpoint_id = d.endpoint_id AND NOT done AND kind = 'replay.requested'
	                    AND (position = ANY (e.background)) = (d.cause = ANY (e.background))
	                  ORDER BY position LIMIT 1) < d.cause THEN true
	            WHEN e.settings ->> 'ordering' = 'strict' THEN EXISTS (
	                SELECT FROM hookline.stretches_of(e.background, d.cause = ANY (e.background)) s, LATERAL (
	                    SELECT cause FROM hookline.backlog WHERE endpoint_id = d.endpoint_id AND (cause, message) < (
	                        least(s.last_cause, d.cause), CASE WHEN s.last_cause < d.cause THEN 9223372036854775807 ELSE d.message END)
	                    ORDER BY cause DESC, message DESC LIMIT 1) ahead
	                WHERE s.first_cause <= d.cause AND ahead.cause >= s.first_cause)
	            ELSE d.lane <> 0 AND (
	                SELECT true FROM hookline.backlog WHERE endpoint_id = d.endpoint_id AND lane <> 0 AND lane >= d.lane
	                  AND (lane, cause, message) < (d.lane, d.cause, d.message)
	                ORDER BY lane DESC, cause DESC, message DESC LIMIT 1) IS NOT NULL END
	FROM (%s) d
	CROSS JOIN LATERAL (SELECT id, type, occurred_at FROM hookline.events WHERE position = d.message LIMIT 1) m
	LEFT JOIN LATERAL (SELECT settings, hookline.circuit_of(p) AS circuit, ARRAY(SELECT * FROM hookline.background_of(p.id)) AS background,
	                          hookline.terms_of(p.tenant) ? 'suspended' AS suspended
	                   FROM hookline.endpoints p WHERE id = d.endpoint_id AND d.status = 'pending' LIMIT 1) e ON true`

const (
	fromBacklog = `SELECT endpoint_id, cause, message, 'pending'::hookline.delivery_status AS status, attempts, lane, due_at
		FROM hookline.backlog `
	fromFinished = `SELECT endpoint_id, cause, message, status, attempts, 0::bigint AS lane, NULL::timestamptz AS due_at
		FROM hookline.finished `
)

func scanDelivery(row pgx.CollectableRow) (*Delivery, error) {
	var (
		d     Delivery
		dueAt pgtype.Timestamptz
	)
	err := row.Scan(&d.Endpoint.ID, &d.Place.Cause, &d.Place.Message, &d.Status, &d.attemptPositions, &dueAt, &d.MessageID, &d.Type,
		&d.AcceptedAt, &d.QueuedAt, &d.Endpoint.Settings, &d.Endpoint.Circuit, &d.Endpoint.Terms.Suspended,
		&d.Recovered, &d.Waiting.Background, &d.Waiting.Blocked)
	d.Waiting.DueAt = dueAt.Time
	return &d, err
}

func deliveryCursor(d *Delivery) engine.Cursor {
	return engine.Cursor{Major: int64(d.Place.Cause), Minor: int64(d.Place.Message)}
}

// MessageDeliveries returns the deliveries of a stored message, by endpoint.
func (s *Store) MessageDeliveries(ctx context.Context, m *engine.Message) (*engine.List[*Delivery], error) {
	s.journal.AwaitRouted(ctx, m.Tenant, m.Position)
	const ofMessage = `WHERE message = $1 ORDER BY endpoint_id, cause LIMIT $2`
	deliveries, err := pg.CollectByIndex(ctx, s.db, scanDelivery, fmt.Sprintf(selectDeliveries,
		`(`+fromBacklog+ofMessage+`) UNION ALL (`+fromFinished+ofMessage+`) ORDER BY endpoint_id, cause LIMIT $2`),
		m.Position, maxMessageDeliveries+1)
	if err != nil {
		return nil, err
	}
	list := engine.NewList(engine.Paging{Limit: maxMessageDeliveries}, deliveries, deliveryCursor)
	return list, s.addAttempts(ctx, list.Items)
}

// Deliveries lists an endpoint's deliveries in the order of its queue, also after its deletion.
func (s *Store) Deliveries(ctx context.Context, tenant engine.Tenant, id engine.EndpointID, filter DeliveryFilter, paging engine.Paging) (*engine.List[*Delivery], error) {
	within, start, err := s.queueRange(ctx, tenant, id, filter.Period, paging)
	if err != nil {
		return nil, err
	}
	if filter.Unrecovered {
		found, err := pg.CollectByIndex(ctx, s.db, pgx.RowToStructByPos[foundDelivery], `
			SELECT message, cause, endpoint_id, CASE WHEN recovered THEN '' ELSE $7 END, n = $6
			FROM (SELECT *, row_number() OVER () AS n, `+isRecovered+` AS recovered FROM (`+deliveriesQuery(engine.Failed, paging)+`) d) judged
			WHERE NOT recovered OR n = $6 LIMIT $8`,
			id, start.Major, start.Minor, within.First, within.Last, maxDeliveryScan, tenant, paging.Limit+1)
		if err != nil {
			return nil, err
		}
		return s.loadFound(ctx, found, filter.Status, paging, func(d foundDelivery) engine.Cursor { return engine.Cursor{Major: d.Cause, Minor: d.Message} })
	}
	deliveries, err := pg.CollectByIndex(ctx, s.db, scanDelivery, fmt.Sprintf(selectDeliveries, deliveriesQuery(filter.Status, paging)),
		id, start.Major, start.Minor, within.First, within.Last, paging.Limit+1)
	if err != nil {
		return nil, err
	}
	list := engine.NewList(paging, deliveries, deliveryCursor)
	return list, s.addAttempts(ctx, list.Items)
}

// queueRange readies a list of an endpoint's deliveries. It returns the span of their messages, and the cursor past which they lie.
func (s *Store) queueRange(ctx context.Context, tenant engine.Tenant, id engine.EndpointID, period engine.Period, paging engine.Paging) (within span, start engine.Cursor, err error) {
	if err := s.checkOwner(ctx, tenant, id); err != nil {
		return within, start, err
	}
	if err := s.journal.AwaitTenant(ctx, tenant); err != nil {
		return within, start, err
	}
	within, err = s.spanOf(ctx, period)
	if start = paging.Start(); paging.Ascending && start.Major < within.First { // no cause comes before its message
		start = engine.Cursor{Major: within.First}
	}
	return within, start, err
}

func deliveriesQuery(status engine.DeliveryStatus, paging engine.Paging) string {
	where := `WHERE endpoint_id = $1 AND message BETWEEN $4 AND $5 `
	if !paging.Ascending {
		where += `AND cause >= $4 `
	}
	const (
		order   = `ORDER BY cause {order}, message {order} LIMIT $6`
		inOrder = `AND (cause, message) {past} ($2, $3) ` + order
		// The rare statuses have an index of their own.
		unsuccessful = `AND status <> 'succeeded' AND status {upto} {status} AND (status, cause, message) {past} ({status}, $2, $3)
			ORDER BY status {order}, cause {order}, message {order} LIMIT $6`
	)
	var query string
	switch status {
	case engine.Pending:
		query = fromBacklog + where + inOrder
	case engine.Succeeded:
		query = fromFinished + where + `AND status = 'succeeded' ` + inOrder
	case engine.Failed, engine.Cancelled:
		query = fromFinished + where + strings.ReplaceAll(unsuccessful, "{status}", "'"+string(status)+"'")
	default:
		query = `(` + fromBacklog + where + inOrder + `) UNION ALL (` + fromFinished + where + inOrder + `) ` + order
	}
	return pg.Directed(paging, query)
}

func (s *Store) addAttempts(ctx context.Context, deliveries []*Delivery) error {
	var (
		positions []int64
		owners    = map[int64]*Delivery{}
	)
	for _, d := range deliveries {
		for _, position := range d.attemptPositions {
			positions, owners[position] = append(positions, position), d
		}
	}
	if len(positions) == 0 {
		return nil
	}
	type recorded struct {
		Attempt
		position int64
		latency  []int64
	}
	attempts, err := pg.CollectByIndex(ctx, s.db, func(row pgx.CollectableRow) (a recorded, err error) {
		err = row.Scan(&a.position, &a.Number, &a.StartedAt, &a.Duration, &a.Answer.StatusCode, &a.Answer.Error, &a.Answer.Body, &a.latency)
		a.ResponseErased = a.Answer.Body != nil && len(a.Answer.Body) == 0 // an empty one is not stored
		return a, err
	}, `SELECT a.position, a.number, a.started_at, a.duration_us * interval '1 microsecond', coalesce(a.status_code, 0), coalesce(a.error, ''),
		       (SELECT body FROM hookline.responses WHERE message = a.message AND position = a.position), a.latency
		FROM unnest($1::bigint[]) AS wanted (position),
		     LATERAL (SELECT *, hookline.latency_of(e) AS latency FROM hookline.events e WHERE position = wanted.position LIMIT 1) a`, positions)
	if err != nil {
		return err
	}
	answers := make([]storedAnswer, len(attempts))
	for i, a := range attempts {
		answers[i] = storedAnswer{owners[a.position].Endpoint.ID, a.position, &attempts[i].Answer}
	}
	if err := s.redactOldResponses(ctx, answers); err != nil {
		return err
	}
	urls, err := s.attemptURLs(ctx, positions)
	if err != nil {
		return err
	}
	for _, a := range attempts {
		a.URL = urls[a.position]
		owners[a.position].Attempts = append(owners[a.position].Attempts, a.Attempt)
		owners[a.position].Latency = pg.Latency(a.latency).Parts()
	}
	return nil
}
