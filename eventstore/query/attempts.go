package query

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/internal/convert"
)

// LoggedAttempt is an attempt by itself.
type LoggedAttempt struct {
	Position engine.Position
	// Delivery has this one attempt, and the Status that followed from it.
	Delivery
}

// AttemptFilter chooses attempts. It needs an endpoint, a message, or both. Other zero fields narrow nothing.
type AttemptFilter struct {
	Endpoint engine.EndpointID
	Message  engine.MessageID
	// Position is that of the one attempt wanted. It needs Message.
	Position engine.Position
	// Period bounds when they were recorded.
	engine.Period
	About
	// Results are the statuses in which they may have left their deliveries.
	Results []engine.DeliveryStatus
	// StatusClass is the first digit of the answer's status, or 0 for no answer.
	StatusClass *int
}

// Attempts lists attempts in the order of the log, also at a deleted endpoint, with the FormerID of each in its Endpoint. Of a
// message without an endpoint, they are those of its first 10,000 deliveries. A part may be short, or even empty, and still have More.
func (s *Store) Attempts(ctx context.Context, tenant engine.Tenant, filter AttemptFilter, paging engine.Paging) (*engine.List[*LoggedAttempt], error) {
	var (
		message engine.Position
		err     error
	)
	if filter.Message.IsZero() {
		err = s.checkOwner(ctx, tenant, filter.Endpoint)
	} else {
		message, err = s.messagePosition(ctx, tenant, filter.Message)
	}
	if err != nil {
		return nil, err
	}
	within, err := s.spanOf(ctx, filter.Period)
	if err != nil {
		return nil, err
	}
	start, end := within.after(paging)
	found, err := pg.CollectByIndex(ctx, s.db, pgx.RowToStructByPos[scanned], pg.Directed(paging, `
		SELECT position, 0, 0, matches, n = @scan
		FROM (SELECT position, row_number() OVER () AS n,
		             CASE WHEN (coalesce(cardinality(@results::text[]), 0) = 0 OR result::text = ANY (@results))
		                   AND (@class::integer IS NULL OR coalesce(status_code, 0) / 100 = @class)
		                  THEN (SELECT `+isAbout+` FROM hookline.events WHERE position = a.message) END IS TRUE AS matches
		      FROM (`+attemptSource(&filter)+` LIMIT @scan) a) judged
		WHERE matches OR n = @scan LIMIT @limit`), filter.with("", pgx.NamedArgs{
		"endpoint": filter.Endpoint, "message": message, "position": filter.Position, "start": start, "end": end, "results": filter.Results,
		"class": filter.StatusClass, "deliveries": maxMessageDeliveries, "scan": maxDeliveryScan, "limit": paging.Limit + 1,
	}))
	if err != nil {
		return nil, err
	}
	part := partOf(found, paging)
	attempts, err := s.loadAttempts(ctx, convert.Each(part.Items, major))
	return filled(part, attempts), err
}

// attemptSource gives events in order.
func attemptSource(filter *AttemptFilter) string {
	const (
		selectEvents = `SELECT position, message, result, status_code FROM hookline.events WHERE `
		inRange      = `position {past} @start AND position {upto} @end`
	)
	ofMessage := `WHERE message = @message ORDER BY endpoint_id, cause LIMIT @deliveries`
	switch {
	case filter.Position != 0:
		return selectEvents + `position = @position AND message = @message AND kind = 'attempt.finished'`
	case filter.Message.IsZero():
		return selectEvents + `endpoint_id = ANY (ARRAY[@endpoint::uuid]) AND kind = 'attempt.finished' AND ` + inRange + `
			ORDER BY endpoint_id {order}, position {order}`
	case !filter.Endpoint.IsZero():
		ofMessage = `WHERE message = ANY (ARRAY[@message::bigint]) AND endpoint_id = @endpoint ORDER BY message, cause LIMIT @deliveries`
	}
	return `SELECT e.* FROM (
			SELECT position FROM ((` + fromBacklog + ofMessage + `) UNION ALL (` + fromFinished + ofMessage + `)) d, unnest(d.attempts) AS position
			WHERE ` + inRange + ` ORDER BY position {order} LIMIT @scan) wanted,
		LATERAL (` + selectEvents + `position = wanted.position LIMIT 1) e`
}

func (s *Store) loadAttempts(ctx context.Context, positions []int64) ([]*LoggedAttempt, error) {
	attempts, err := pg.CollectByIndex(ctx, s.db, func(row pgx.CollectableRow) (*LoggedAttempt, error) {
		var a LoggedAttempt
		err := row.Scan(&a.Position, &a.Endpoint.ID, &a.Place.Cause, &a.Place.Message, &a.MessageID, &a.Status, &a.Type, &a.Endpoint.FormerID)
		a.attemptPositions = []int64{int64(a.Position)}
		return &a, err
	}, `SELECT a.position, a.endpoint_id, a.cause, a.message, a.id, a.result::text, m.type,
		       coalesce((SELECT settings ->> 'former_id' FROM hookline.endpoints WHERE id = a.endpoint_id), '')
		FROM unnest($1::bigint[]) AS wanted (position),
		     LATERAL (SELECT * FROM hookline.events WHERE position = wanted.position LIMIT 1) a,
		     LATERAL (SELECT type FROM hookline.events WHERE position = a.message LIMIT 1) m`, positions)
	if err != nil {
		return nil, err
	}
	err = s.addAttempts(ctx, convert.Each(attempts, func(a *LoggedAttempt) *Delivery { return &a.Delivery }))
	// Retention may have taken one just now.
	return slices.DeleteFunc(attempts, func(a *LoggedAttempt) bool { return len(a.Attempts) == 0 }), err
}
