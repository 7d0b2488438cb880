package query

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// versionsPerAttempt allows for changes to an endpoint while a request was in flight.
const versionsPerAttempt = 4

// storedAnswer is the answer to an attempt, on its way to a reader.
type storedAnswer struct {
	endpoint engine.EndpointID
	position int64
	answer   *engine.Answer
}

// redactOldResponses masks secrets in the responses that were stored before that was done on arrival.
// Where retention has taken the version of the endpoint that made the request, the whole response is withheld.
func (s *Store) redactOldResponses(ctx context.Context, answers []storedAnswer) error {
	answers = slices.DeleteFunc(answers, func(a storedAnswer) bool { return len(a.answer.Body) == 0 })
	if len(answers) == 0 {
		return nil
	}
	positions, endpoints := make([]int64, len(answers)), make([][16]byte, len(answers))
	for i, a := range answers {
		positions[i], endpoints[i] = a.position, a.endpoint
	}
	type version struct {
		// Answers are the ordinals of those that it may have caused. It is lost if Sealed is nil.
		Answers  []int
		Settings engine.Settings
		ID       [16]byte
		Sealed   []byte
	}
	versions, err := pg.CollectByIndex(ctx, s.db, pgx.RowToStructByPos[version], `
		SELECT array_agg(a.ordinal), v.settings, v.details, (SELECT bytes FROM hookline.sealed WHERE id = v.details)
		FROM unnest($1::bigint[], $2::uuid[]) WITH ORDINALITY AS a (position, endpoint_id, ordinal), LATERAL (
			(SELECT data -> 'settings' AS settings, (data ->> 'details')::uuid AS details FROM hookline.events
			 WHERE kind > 'attempt.finished' AND endpoint_id = ANY (ARRAY[a.endpoint_id]) AND position < a.position AND data ? 'settings'
			 ORDER BY endpoint_id DESC, position DESC LIMIT $3)
			UNION ALL
			SELECT settings, CASE WHEN version < a.position THEN details ELSE gen_random_uuid() END
			FROM hookline.endpoint_snapshots WHERE id = a.endpoint_id) v
		WHERE a.position <= coalesce((SELECT through FROM hookline.unredacted_responses), a.position)
		GROUP BY v.settings, v.details`, positions, endpoints, versionsPerAttempt)
	causes := make([][]*engine.Endpoint, len(answers))
	for _, v := range versions {
		e := &engine.Endpoint{Settings: v.Settings}
		err = errors.Join(err, s.db.OpenDetails(pg.SealedRow{ID: v.ID, Bytes: v.Sealed}, e))
		for _, ordinal := range v.Answers {
			causes[ordinal-1] = append(causes[ordinal-1], e)
			if v.Sealed == nil {
				answers[ordinal-1].answer.Body = []byte(engine.Mask)
			}
		}
	}
	var redactor engine.Redactor
	for i, a := range answers {
		if i == 0 || !slices.Equal(causes[i], causes[i-1]) {
			redactor = engine.NewRedactor(causes[i]...)
		}
		a.answer.Body = redactor.Apply(a.answer.Body)
	}
	return err
}
