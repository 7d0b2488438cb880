package eventstore

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/hookline/hookline/engine"
)

const (
	// readAheadBytes bounds the payloads that one read brings into the cache.
	readAheadBytes = 128 << 10
	// scanTimeout allows for the few reads that pass over much of a large backlog.
	scanTimeout = 30 * time.Second
	// newestForProbe is how many of the last deliveries are read, to find one that is due.
	newestForProbe = 256
)

// takeTurn has actors queue before their timeout starts. In the pool's own queue, a
// crowd would each get a connection with no time left, lose it, and queue again.
// The router takes no turn, so it never waits behind them all.
func (s *Store) takeTurn(ctx context.Context) error {
	select {
	case s.turns <- struct{}{}:
		return nil
	case <-ctx.Done():
		return classify(ctx.Err())
	}
}

func (s *Store) endTurn() { <-s.turns }

// EndpointToServe returns an endpoint for its actor, even a deleted one.
func (s *Store) EndpointToServe(ctx context.Context, id engine.EndpointID) (*engine.Endpoint, error) {
	if err := s.takeTurn(ctx); err != nil {
		return nil, err
	}
	defer s.endTurn()
	return s.readEndpoint(ctx, s.actors, id)
}

// LoadWindow reads a part of an endpoint's backlog.
func (s *Store) LoadWindow(ctx context.Context, id engine.EndpointID, load *engine.Load) (*engine.Page, error) {
	if err := s.takeTurn(ctx); err != nil {
		return nil, err
	}
	defer s.endTurn()
	timeout := s.actorTimeout
	if len(load.SkipLanes) > 0 {
		timeout = scanTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	newest := 0
	if load.Newest {
		newest = newestForProbe
	}
	rows, _ := s.actors.Query(ctx, `SELECT * FROM hookline.load_window($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)`,
		[16]byte(id), string(load.Ordering), load.Now,
		int64(load.After.Cause), int64(load.After.Message), load.Limit, load.SkipLanes,
		load.DueAfter, int64(load.DueAfterPlace.Cause), int64(load.DueAfterPlace.Message), load.DueLimit,
		load.Lanes, load.LaneLimit, newest)
	var (
		page                                                               engine.Page
		part                                                               string
		cause, message, lane, previousCause, previousMessage, verdict, try zeronull.Int8
		messageID                                                          pgtype.UUID
		queuedAt, dueAt                                                    pgtype.Timestamptz
		barred, undecided                                                  pgtype.Bool
	)
	_, err := pgx.ForEachRow(rows, []any{
		&part, &cause, &message, &messageID, &lane, &try, &queuedAt, &dueAt, &previousCause, &previousMessage, &verdict, &barred, &undecided,
	}, func() error {
		d := engine.Delivery{
			Place:     engine.Place{Cause: engine.Position(cause), Message: engine.Position(message)},
			MessageID: messageID.Bytes, Lane: engine.Lane(lane), Attempts: int(try), QueuedAt: queuedAt.Time, DueAt: dueAt.Time,
			Previous:  engine.Place{Cause: engine.Position(previousCause), Message: engine.Position(previousMessage)},
			Undecided: undecided.Bool,
		}
		switch part {
		case "queue":
			page.Queue = append(page.Queue, d)
		case "due":
			page.Due = append(page.Due, d)
		case "lane":
			page.Lanes = append(page.Lanes, d)
		case "newest":
			page.Newest = append(page.Newest, d)
		case "summary":
			page.Last, page.NextDue, page.Verdict, page.Barred = d.Place, d.DueAt, int64(verdict), barred.Bool
		}
		return nil
	})
	if err != nil {
		return nil, classify(err)
	}
	return &page, nil
}

// CachedMessage returns a message if that takes no I/O, or nil.
func (s *Store) CachedMessage(id engine.MessageID) *engine.Message { return s.cache.get(id) }

// LoadMessage returns the message of a delivery, or ErrNotFound if it is
// erased. Those of the upcoming deliveries are read into the cache with it.
// Endpoints that want the same message at the same time share one read.
func (s *Store) LoadMessage(ctx context.Context, d *engine.Delivery, upcoming []engine.Delivery) (*engine.Message, error) {
	loaded, err, _ := s.loads.Do(string(d.MessageID[:]), func() (any, error) {
		if m := s.cache.get(d.MessageID); m != nil {
			return m, nil
		}
		return s.readMessage(ctx, d, upcoming)
	})
	m, _ := loaded.(*engine.Message)
	return m, err
}

func (s *Store) readMessage(ctx context.Context, d *engine.Delivery, upcoming []engine.Delivery) (*engine.Message, error) {
	if err := s.takeTurn(ctx); err != nil {
		return nil, err
	}
	defer s.endTurn()
	positions := append(make([]int64, 0, 1+len(upcoming)), int64(d.Place.Message))
	for _, next := range upcoming {
		if s.cache.get(next.MessageID) == nil {
			positions = append(positions, int64(next.Place.Message))
		}
	}
	messages, err := s.loadMessages(ctx, positions, readAheadBytes)
	if err != nil {
		return nil, err
	}
	s.cache.put(messages...)
	if len(messages) == 0 || messages[0].ID != d.MessageID {
		return nil, ErrNotFound
	}
	return messages[0], nil
}

// loadMessages leaves out erased messages, and reads no keys.
func (s *Store) loadMessages(ctx context.Context, positions []int64, budget int) ([]*engine.Message, error) {
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	rows, _ := s.actors.Query(ctx, `SELECT * FROM hookline.load_messages($1, $2)`, positions, budget)
	messages, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (*engine.Message, error) {
		var m engine.Message
		err := row.Scan((*int64)(&m.Position), (*[16]byte)(&m.ID), (*string)(&m.Tenant), (*string)(&m.Type),
			&m.Timestamp, &m.AcceptedAt, &m.Traceparent, &m.Data)
		m.Timestamp = m.Timestamp.UTC()
		return &m, err
	})
	return messages, classify(err)
}

// DueEndpoints returns, for each active endpoint of the partitions that has a
// backlog, when it first has something due; zero is now. It skips through the
// index, so it costs by the endpoint, not by the delivery.
func (s *Store) DueEndpoints(ctx context.Context, partitions []Partition) (map[engine.EndpointID]time.Time, error) {
	ctx, cancel := context.WithTimeout(ctx, scanTimeout)
	defer cancel()
	rows, _ := s.actors.Query(ctx, `
		WITH RECURSIVE first AS (
			(SELECT endpoint_id, due_at FROM hookline.backlog WHERE due_at IS NOT NULL ORDER BY endpoint_id, due_at LIMIT 1)
			UNION ALL
			SELECT next.* FROM first, LATERAL (
				SELECT endpoint_id, due_at FROM hookline.backlog WHERE due_at IS NOT NULL AND endpoint_id > first.endpoint_id
				ORDER BY endpoint_id, due_at LIMIT 1) next)
		SELECT endpoint_id, nullif(due_at, '-infinity') FROM first
		WHERE get_byte(uuid_send(endpoint_id), 15) % $1 = ANY ($2::smallint[])
		  AND (SELECT status FROM hookline.endpoints WHERE id = endpoint_id) = 'active'`, Partitions, partitions)
	var (
		due = map[engine.EndpointID]time.Time{}
		id  engine.EndpointID
		at  pgtype.Timestamptz
	)
	_, err := pgx.ForEachRow(rows, []any{&id, &at}, func() error {
		due[id] = at.Time
		return nil
	})
	return due, classify(err)
}
