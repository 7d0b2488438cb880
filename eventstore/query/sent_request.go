package query

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// SentRequest is what the log holds of an attempt's request, secrets included.
type SentRequest struct {
	engine.Sent
	MessageID engine.MessageID
	// Attempt is its number.
	Attempt int
}

// SentRequest finds an attempt of a delivery by its number, or for zero the last, also at a deleted endpoint.
// It is not found if it made no request, or if retention has taken the settings of that time.
func (s *Store) SentRequest(ctx context.Context, tenant engine.Tenant, endpoint engine.EndpointID, delivery engine.DeliveryID, number int) (*SentRequest, error) {
	if err := s.checkOwner(ctx, tenant, endpoint); err != nil {
		return nil, err
	}
	place, _ := engine.PlaceOf(delivery, endpoint) // no delivery has one that is impossible
	const ofKey = `WHERE message = $1 AND endpoint_id = $2 AND cause = $3`
	// An attempt without a version is from before the time of signing was kept, and before requests named their replay.
	return pg.OneByIndex(ctx, s.db, s.scanSentRequest, `
		SELECT a.id, a.number, CASE WHEN a.endpoint_version IS NOT NULL THEN coalesce(a.timestamp, a.started_at) END,
		       CASE WHEN a.endpoint_version IS NOT NULL AND a.cause <> a.message THEN coalesce(
		           (SELECT id FROM hookline.replays WHERE position = a.cause), (SELECT id FROM hookline.events WHERE position = a.cause)) END,
		       v.settings, v.details, sealed.bytes
		FROM ((`+fromBacklog+ofKey+`) UNION ALL (`+fromFinished+ofKey+`) LIMIT 1) d,
		     LATERAL (SELECT * FROM hookline.events WHERE position = d.attempts[coalesce(nullif($4, 0), cardinality(d.attempts))]
		                AND NOT starts_with(coalesce(error, ''), $5) LIMIT 1) a,
		     `+versionOfAttempt+` v,
		     LATERAL (SELECT bytes FROM hookline.sealed WHERE id = v.details LIMIT 1) sealed`,
		place.Message, endpoint, place.Cause, number, engine.NotSent)
}

func (s *Store) scanSentRequest(row pgx.CollectableRow) (*SentRequest, error) {
	var (
		r      SentRequest
		replay pgtype.UUID
		sealed pg.SealedRow
	)
	if err := row.Scan(&r.MessageID, &r.Attempt, (*zeronull.Timestamptz)(&r.SignedAt), &replay, &r.Endpoint.Settings, &sealed.ID, &sealed.Bytes); err != nil {
		return nil, err
	}
	r.Replay = replay.Bytes
	return &r, s.db.OpenDetails(sealed, &r.Endpoint)
}
