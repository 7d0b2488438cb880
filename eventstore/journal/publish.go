package journal

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// Receipt says under which id a published message is stored.
type Receipt struct {
	ID        engine.MessageID
	Timestamp time.Time
	// Duplicate says that the idempotency key was known, and ID is that of its first message.
	Duplicate bool
}

// Publish stores valid messages, all or none, in order, and returns after the
// commit. It takes them over: the caller must not change them or their data.
//
// A message without an ID gets one. A message that comes with its ID is stored
// only if that ID is not, so it may be published again after a crash. Its producer has
// committed it, so it counts toward the publish_rate, and is not refused for it.
//
// The first message's tenant is the one whose terms apply.
func (s *Store) Publish(ctx context.Context, messages ...*engine.Message) ([]Receipt, error) {
	return s.PublishWithin(ctx, AdmissionWait, messages...)
}

// PublishWithin is Publish for a caller that says how long it waits for room, before it gets engine.ErrOverloaded.
func (s *Store) PublishWithin(ctx context.Context, patience time.Duration, messages ...*engine.Message) ([]Receipt, error) {
	if len(messages) == 0 {
		return nil, nil
	}
	spans := s.instruments.startAppend(messages)
	receipts, stored, err := s.publish(ctx, patience, messages)
	s.instruments.endAppend(spans, messages, receipts, stored, err)
	return receipts, err
}

// publish also returns how many of the messages were new.
func (s *Store) publish(ctx context.Context, patience time.Duration, messages []*engine.Message) (receipts []Receipt, stored int, err error) {
	r := &request{tenant: messages[0].Tenant}
	for _, m := range messages {
		if m.ID.IsZero() {
			m.ID = pg.NewID[engine.MessageID]()
		} else {
			r.mayBeStored = true
		}
		m.Timestamp = m.Timestamp.UTC().Truncate(time.Microsecond) // as it will be read back
	}
	identified := r.mayBeStored
	if r.messages, err = withoutRepeatedKeys(messages); err != nil {
		return nil, 0, err
	}
	r.proposal = s.directory.propose(ctx, r.messages)
	rate, err := s.directory.checkTenant(ctx, r.tenant)
	if err != nil {
		return nil, 0, err
	}
	if rate > 0 {
		if err := s.rates.take(r.tenant, rate, len(r.messages), !identified); err != nil {
			return nil, 0, err
		}
		defer func() { s.rates.settle(r.tenant, len(r.messages), stored) }()
	}
	admitted, err := s.admission.admit(ctx, patience, r.messages, r.proposal)
	if err != nil {
		return nil, 0, err
	}
	s.activity.matched(r.messages, r.proposal)
	err = s.appender.await(ctx, r, func() { s.admission.appended(admitted, r.deferredThrough) })
	if err != nil && !errors.Is(err, engine.ErrIdempotencyConflict) {
		return nil, 0, err
	}

	receipts = make([]Receipt, len(messages))
	for i, m := range messages {
		receipts[i] = Receipt{ID: m.ID, Timestamp: m.Timestamp}
	}
	if len(r.known) == 0 && len(r.messages) == len(messages) {
		return receipts, len(messages), nil
	}
	if lookupErr := s.findFirstUses(ctx, messages, receipts, err == nil && !identified); lookupErr != nil {
		return nil, 0, lookupErr
	}
	if identified {
		return receipts, len(r.messages) - len(r.known), err
	}
	for _, receipt := range receipts { // one that is known under the id made here was stored by a try whose reply was lost
		if !receipt.Duplicate {
			stored++
		}
	}
	return receipts, stored, err
}

// withoutRepeatedKeys keeps the first message of each idempotency key.
func withoutRepeatedKeys(messages []*engine.Message) ([]*engine.Message, error) {
	if len(messages) == 1 {
		return messages, nil
	}
	distinct := make([]*engine.Message, 0, len(messages))
	firsts := map[tenantKey]*engine.Message{}
	for i, m := range messages {
		key := tenantKey{m.Tenant, m.IdempotencyKey}
		if first := firsts[key]; first != nil {
			if first.Fingerprint() != m.Fingerprint() {
				return nil, &engine.KeyConflictError{Index: i}
			}
			continue
		}
		if m.IdempotencyKey != "" {
			firsts[key] = m
		}
		distinct = append(distinct, m)
	}
	return distinct, nil
}

// findFirstUses corrects the receipts of duplicates. It is a query of its own
// because the reply of an append has to stay small. allStored says that every key should be there.
func (s *Store) findFirstUses(ctx context.Context, messages []*engine.Message, receipts []Receipt, allStored bool) error {
	tenants, keys := make([]string, len(messages)), make([]string, len(messages))
	for i, m := range messages {
		tenants[i], keys[i] = string(m.Tenant), m.IdempotencyKey
	}
	ctx, cancel := context.WithTimeout(ctx, pg.StatementTimeout)
	defer cancel()
	rows, _ := s.db.Queries.Query(ctx, `
		SELECT m.ordinal - 1, k.message_id, k.timestamp, k.fingerprint
		FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS m (tenant, key, ordinal), hookline.find_key(m.tenant, m.key) k
		ORDER BY m.ordinal DESC`, tenants, keys)
	var (
		index       int
		first       Receipt
		fingerprint []byte
		conflict    error
	)
	_, err := pgx.ForEachRow(rows, []any{&index, &first.ID, &first.Timestamp, &fingerprint}, func() error {
		keys[index] = ""
		if m := messages[index]; first.ID != m.ID {
			receipts[index] = Receipt{ID: first.ID, Timestamp: first.Timestamp.UTC(), Duplicate: true}
			if m.Fingerprint() != [32]byte(fingerprint) {
				conflict = &engine.KeyConflictError{Index: index}
			}
		}
		return nil
	})
	if err != nil {
		return pg.Classify(err)
	}
	if allStored && slices.ContainsFunc(keys, func(key string) bool { return key != "" }) {
		// Without it a duplicate cannot be told from a stored message. Published again, it is stored.
		return pg.Classify(errors.New("an idempotency key was removed at the moment of its use"))
	}
	return conflict
}

// FirstUse returns the type and receipt of the message that first used an idempotency key.
// The type is empty if the key has outlived the message.
func (s *Store) FirstUse(ctx context.Context, tenant engine.Tenant, key string) (messageType engine.MessageType, _ Receipt, _ error) {
	receipt, err := pg.OneByIndex(ctx, s.db, func(row pgx.CollectableRow) (Receipt, error) {
		first := Receipt{Duplicate: true}
		err := row.Scan(&first.ID, &first.Timestamp, &messageType)
		return first, err
	}, `SELECT message_id, timestamp, coalesce((SELECT type FROM hookline.events WHERE position = k.position AND id = k.message_id), '')
		FROM hookline.find_key($1, $2) k WHERE position > hookline.tenant_floor($1)`, tenant, key)
	receipt.Timestamp = receipt.Timestamp.UTC()
	return messageType, receipt, err
}
