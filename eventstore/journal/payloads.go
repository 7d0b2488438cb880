package journal

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// readAheadBytes bounds the payloads that one read brings into the cache.
const readAheadBytes = 128 << 10

// CachedMessage returns a message if that takes no I/O, or nil.
func (s *Store) CachedMessage(id engine.MessageID) *engine.Message { return s.cache.get(id) }

// LoadMessage returns the message of a delivery, or engine.ErrNotFound if it is
// erased. Those of the upcoming deliveries are read into the cache with it.
// Endpoints that want the same message at the same time share one read.
func (s *Store) LoadMessage(ctx context.Context, tenant engine.Tenant, d *engine.Delivery, upcoming []engine.Delivery) (*engine.Message, error) {
	loaded, err, _ := s.loads.Do(string(d.MessageID[:]), func() (any, error) {
		if m := s.cache.get(d.MessageID); m != nil {
			return m, nil
		}
		return s.readMessage(ctx, tenant, d, upcoming)
	})
	m, _ := loaded.(*engine.Message)
	return m, err
}

func (s *Store) readMessage(ctx context.Context, tenant engine.Tenant, d *engine.Delivery, upcoming []engine.Delivery) (*engine.Message, error) {
	positions := append(make([]int64, 0, 1+len(upcoming)), int64(d.Place.Message))
	for _, next := range upcoming {
		if s.cache.get(next.MessageID) == nil {
			positions = append(positions, int64(next.Place.Message))
		}
	}
	erasures := s.Erasures()
	messages, err := s.loadMessages(ctx, tenant, positions, readAheadBytes)
	if err != nil {
		return nil, err
	}
	s.cache.put(erasures, messages...)
	if len(messages) == 0 || messages[0].ID != d.MessageID {
		return nil, engine.ErrNotFound
	}
	return messages[0], nil
}

// loadMessages leaves out erased messages, and reads no idempotency keys.
func (s *Store) loadMessages(ctx context.Context, tenant engine.Tenant, positions []int64, budget int) (messages []*engine.Message, err error) {
	err = s.db.Reads.InTurn(ctx, tenant, pg.StatementTimeout, func(ctx context.Context, db pg.Querier) error {
		rows, _ := db.Query(ctx, `SELECT * FROM hookline.load_messages($1, $2, $3)`, string(tenant), positions, budget)
		messages, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (*engine.Message, error) {
			var m engine.Message
			err := row.Scan((*int64)(&m.Position), (*[16]byte)(&m.ID), (*string)(&m.Tenant), (*string)(&m.Type),
				&m.Timestamp, &m.AcceptedAt, &m.Traceparent, &m.Channels, &m.OrderingKey, &m.Data)
			m.Timestamp = m.Timestamp.UTC()
			return &m, err
		})
		return err
	})
	return messages, err
}

// ErasePayload erases a message's data, keys and stored responses, and cancels its pending deliveries.
func (s *Store) ErasePayload(ctx context.Context, tenant engine.Tenant, id engine.MessageID, entry *engine.AuditEntry) error {
	c := NewChange(engine.EventMessageErased, &engine.Endpoint{Tenant: tenant})
	c.Data.MessageID, c.Audit = pg.NullID(id), entry
	var erased bool
	err := s.db.Queries.QueryRow(ctx, `SELECT p.position, p.data IS NULL FROM hookline.payloads p JOIN hookline.events e USING (position)
		WHERE p.message_id = $1 AND e.tenant = $2 AND position > (SELECT hookline.tenant_floor($2))`, id, tenant).Scan(&c.Data.Message, &erased)
	if err != nil || erased {
		return pg.Classify(err)
	}
	if err := s.Append(ctx, c); err != nil {
		return err
	}
	s.cache.forget(id)
	s.AwaitTask(ctx, c.Position())
	return nil
}

// Erasures rises when this process hears that a message has been erased. Whoever keeps a payload reads it again then.
func (s *Store) Erasures() int64 { return s.cache.erasures.Load() }
