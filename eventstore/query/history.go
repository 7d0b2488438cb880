package query

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/eventstore/journal"
)

// HistoryEntry is one of an endpoint's events. Its kind says which of the pointers are set.
type HistoryEntry struct {
	Position   engine.Position
	OccurredAt time.Time
	Kind       engine.EventKind
	// Actor is nil unless someone asked for it.
	Actor *engine.Actor

	// Before and After are the endpoint's Settings and Details around a change to them. A creation has no Before.
	Before, After *engine.Endpoint
	// Circuit is the circuit after a move of the breaker.
	Circuit *engine.Circuit
	// Outcome is a finished attempt, without its Type if the message has been removed.
	Outcome *engine.Outcome
	// Number counts the delivery's attempts.
	Number int
	// URL is the attempt's: see Attempt.
	URL string
	// Replay is the one that was requested, or only the ID of the one that was cancelled.
	Replay *Replay
	// Task has its ID and Matched. Cancel is set too if it is a cancellation.
	Task   *Task
	Cancel *journal.CancelPlan
}

// HistoryFilter narrows an endpoint's events. Zero fields narrow nothing.
type HistoryFilter struct {
	// Period bounds the time at which they entered the log.
	engine.Period
	Kinds []engine.EventKind
}

// History lists an endpoint's events, also after its deletion.
func (s *Store) History(ctx context.Context, tenant engine.Tenant, id engine.EndpointID, filter HistoryFilter, paging engine.Paging) (
	*engine.List[*HistoryEntry], error,
) {
	if err := s.checkOwner(ctx, tenant, id); err != nil {
		return nil, err
	}
	within, err := s.spanOf(ctx, filter.Period)
	if err != nil {
		return nil, err
	}
	start, end := within.after(paging)
	ofKinds := `($5::text[] IS NULL OR kind::text = ANY ($5))`
	if filter.Kinds != nil && !slices.Contains(filter.Kinds, engine.EventAttemptFinished) {
		// Comparing rows rules out the index of all the endpoint's events: see circuit_of.
		ofKinds += ` AND kind > 'attempt.finished' AND (endpoint_id, position) {past} ($1, $2) AND (endpoint_id, position) {upto} ($1, $4)`
	} else {
		ofKinds += ` AND endpoint_id = ANY (ARRAY[$1::uuid]) AND position {past} $2 AND position {upto} $4`
	}
	entries, err := pg.CollectByIndex(ctx, s.db, s.scanHistoryEntry, pg.Directed(paging, `
		SELECT e.position, e.occurred_at, e.kind::text, e.id, CASE WHEN e.result IS NULL THEN e.data ELSE '{}' END,
		       coalesce(e.cause, 0), coalesce(e.message, 0), coalesce(e.number, 0), e.started_at,
		       coalesce(e.duration_us, 0) * interval '1 microsecond', coalesce(e.status_code, 0), coalesce(e.error, ''),
		       (SELECT body FROM hookline.responses WHERE message = e.message AND position = e.position),
		       coalesce(e.result::text, ''), CASE WHEN e.result = 'pending' THEN greatest(e.due_at, (e.data ->> 'hold_until')::timestamptz) END,
		       coalesce((SELECT type FROM hookline.events WHERE position = e.message), ''),
		       (SELECT id FROM hookline.events WHERE position = (e.data ->> 'last_cause')::bigint),
		       coalesce((SELECT queued FROM hookline.tasks WHERE e.result IS NULL AND position = e.position), 0),
		       (e.data ->> 'details')::uuid, (SELECT bytes FROM hookline.sealed WHERE id = (e.data ->> 'details')::uuid),
		       previous.settings, previous.details, (SELECT bytes FROM hookline.sealed WHERE id = previous.details)
		FROM (SELECT * FROM hookline.events WHERE `+ofKinds+`
		      ORDER BY endpoint_id {order}, position {order} LIMIT $3) e
		LEFT JOIN LATERAL (
			(SELECT data -> 'settings' AS settings, (data ->> 'details')::uuid AS details FROM hookline.events
			 WHERE e.data ? 'settings' AND kind > 'attempt.finished' AND endpoint_id = ANY (ARRAY[$1::uuid]) AND position < e.position
			   AND data ? 'settings' ORDER BY endpoint_id DESC, position DESC LIMIT 1)
			UNION ALL
			SELECT settings, details FROM hookline.endpoint_snapshots WHERE e.data ? 'settings' AND id = $1
			LIMIT 1) previous ON true`), id, start, paging.Limit+1, end, filter.Kinds)
	if err != nil {
		return nil, err
	}
	var (
		answers  []storedAnswer
		attempts []int64
	)
	for _, e := range entries {
		if e.Outcome != nil {
			answers, attempts = append(answers, storedAnswer{id, int64(e.Position), &e.Outcome.Answer}), append(attempts, int64(e.Position))
		}
	}
	urls, err := s.attemptURLs(ctx, attempts)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		e.URL = urls[int64(e.Position)]
	}
	return engine.NewList(paging, entries, func(e *HistoryEntry) engine.Cursor { return engine.Cursor{Major: int64(e.Position)} }), s.redactOldResponses(ctx, answers)
}

func (s *Store) scanHistoryEntry(row pgx.CollectableRow) (*HistoryEntry, error) {
	var (
		entry                                  HistoryEntry
		data                                   journal.ChangeData
		outcome                                engine.Outcome
		startedAt, dueAt                       pgtype.Timestamptz
		id, cancelled, details, earlierDetails pgtype.UUID
		sealed, earlierSealed                  []byte
		matched                                int64
		earlier                                *engine.Settings
	)
	place, answer := &outcome.Delivery.Place, &outcome.Answer
	if err := row.Scan(&entry.Position, &entry.OccurredAt, &entry.Kind, &id, &data,
		&place.Cause, &place.Message, &entry.Number, &startedAt, &outcome.Duration, &answer.StatusCode, &answer.Error, &answer.Body,
		&outcome.Result, &dueAt, &outcome.Type, &cancelled, &matched, &details, &sealed, &earlier, &earlierDetails, &earlierSealed); err != nil {
		return nil, err
	}
	entry.Actor = data.Actor
	switch {
	case entry.Kind == engine.EventAttemptFinished:
		outcome.Delivery.MessageID, outcome.StartedAt, outcome.DueAt = id.Bytes, startedAt.Time, dueAt.Time
		entry.Outcome = &outcome
	case entry.Kind == engine.EventReplayCancelled:
		entry.Replay = &Replay{ID: cancelled.Bytes}
	case slices.Contains(followedTasks, entry.Kind):
		entry.Task, entry.Cancel = &Task{ID: id.Bytes, Matched: matched}, data.Cancel
	case data.Replay != nil:
		entry.Replay = &Replay{ID: id.Bytes, Select: data.Replay.Select, Since: data.Replay.Since, Until: data.Replay.Until}
	case data.Settings == nil:
		entry.Circuit = data.Circuit
	default:
		entry.After = &engine.Endpoint{Settings: *data.Settings}
		if err := s.db.OpenDetails(pg.SealedRow{ID: details.Bytes, Bytes: sealed}, entry.After); err != nil || earlier == nil {
			return &entry, err
		}
		entry.Before = &engine.Endpoint{Settings: *earlier}
		return &entry, s.db.OpenDetails(pg.SealedRow{ID: earlierDetails.Bytes, Bytes: earlierSealed}, entry.Before)
	}
	return &entry, nil
}

// EndpointAt folds an endpoint's events up to and including a time. It is not found if it did not
// exist then. A time beyond retention gets an *engine.FieldError.
func (s *Store) EndpointAt(ctx context.Context, tenant engine.Tenant, id engine.EndpointID, at time.Time) (*engine.Endpoint, error) {
	if err := s.checkOwner(ctx, tenant, id); err != nil {
		return nil, err
	}
	endpoints, err := pg.CollectByIndex(ctx, s.db, s.db.ScanEndpoint, `
		SELECT e.id, e.tenant, e.version, e.resumed, e.created_at, e.updated_at, e.settings,
		       e.circuit || jsonb_strip_nulls(jsonb_build_object('last_success', greatest(
		           (e.circuit ->> 'last_success')::timestamptz, e.last_success,
		           (SELECT CASE WHEN result = 'succeeded' THEN started_at + duration_us * interval '1 microsecond' END
		            FROM hookline.events WHERE endpoint_id = ANY (ARRAY[e.id]) AND position <= e.through AND result IS NOT NULL
		            ORDER BY endpoint_id DESC, position DESC LIMIT 1)))),
		       e.details, (SELECT bytes FROM hookline.sealed WHERE id = e.details), '{}'::jsonb
		FROM hookline.fold_endpoint($1, hookline.position_at($2::timestamptz + interval '1 microsecond') - 1) e`, id, at)
	if err != nil {
		return nil, err
	}
	// Asked afterwards, since the horizon only moves on.
	switch h, err := s.upkeep.Horizon(ctx); {
	case err != nil:
		return nil, err
	case at.Before(h.Since):
		return nil, &engine.FieldError{Field: "at", Remedy: fmt.Sprintf(
			"it lies beyond retention: ask for a time after %s", h.Since.Format(time.RFC3339Nano))}
	case len(endpoints) == 0 || endpoints[0].Status == engine.Deleted:
		return nil, engine.ErrNotFound
	default:
		return endpoints[0], nil
	}
}
