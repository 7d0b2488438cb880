package outbox

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/w3c"
)

const (
	// A pass ends at the row that reaches one of these.
	passRows  = 500
	passBytes = 8 << 20
	// longestLabel is more than any tenant, type or key may have, so that one cut to it is still refused.
	longestLabel = 1100
	// longestChannels is more than any valid list has in JSON, unless it repeats itself.
	longestChannels = 8 << 10
)

// row is a waiting row, and what a pass has made of it.
type row struct {
	number  int64
	message engine.Message
	size    int64
	trusted bool
	// channels is JSON, or nil. check puts them into the message.
	channels []byte

	stored bool
	// reason is why it is to be parked.
	reason string
}

// readRows returns the first waiting rows of all but the held tenants. Data over the limit stays in the database.
func readRows(ctx context.Context, tx pgx.Tx, held []string, maxPayload int64) ([]*row, error) {
	// A table of the first release has no channels, and then the name is that of the outer column.
	rows, _ := tx.Query(ctx, `SELECT waiting.* FROM (SELECT NULL::text[] AS channels) absent, LATERAL (
		WITH next AS (
			SELECT *, coalesce(octet_length(data), 0) AS size FROM hookline_outbox.messages
			WHERE parked_reason IS NULL AND coalesce(tenant, '') <> ALL ($1) ORDER BY number LIMIT $2
		), weighed AS (
			SELECT *, sum(size) FILTER (WHERE size <= $3) OVER (ORDER BY number ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW) AS ahead FROM next)
		SELECT number, id, created_at, size, CASE WHEN size <= $3 THEN hookline_outbox.utf8(data) END,
		       hookline_outbox.utf8(left(tenant, $5)), hookline_outbox.utf8(left(type, $5)),
		       hookline_outbox.utf8(left(idempotency_key, $5)), hookline_outbox.utf8(left(ordering_key, $5)),
		       hookline_outbox.utf8(left(traceparent, $5)), hookline_outbox.utf8(left(to_json(channels)::text, $6))
		FROM weighed WHERE coalesce(ahead, 0) < $4) waiting ORDER BY number`, held, passRows, maxPayload, passBytes, longestLabel, longestChannels)
	return pgx.CollectRows(rows, func(scanned pgx.CollectableRow) (*row, error) {
		var (
			r                                                             row
			random                                                        [16]byte
			tenant, messageType, idempotencyKey, orderingKey, traceparent []byte
		)
		m := &r.message
		err := scanned.Scan(&r.number, &random, &m.Timestamp, &r.size, &m.Data, &tenant, &messageType, &idempotencyKey, &orderingKey, &traceparent, &r.channels)
		m.ID, m.Tenant, m.Type = messageID(m.Timestamp, random), engine.Tenant(tenant), engine.MessageType(messageType)
		m.IdempotencyKey, m.OrderingKey, m.Traceparent = string(idempotencyKey), string(orderingKey), w3c.UsableTraceparent(string(traceparent))
		r.trusted = uuid.UUID(random).Version() == trustedVersion
		r.size = max(r.size, int64(len(m.Data))) // it may have grown on the way to UTF-8
		return &r, err
	})
}

// messageID is a version 7 UUID: the row's time, to the microsecond, and the random half of its own UUID.
func messageID(created time.Time, random [16]byte) engine.MessageID {
	const version = 0x7000
	micros := uint64(created.UnixMicro())
	binary.BigEndian.PutUint64(random[:8], micros/1000<<16|version|micros%1000*4096/1000)
	return random
}

// check says why the row cannot be sent. It quotes nothing of the row.
func (r *row) check(maxPayload int64) error {
	if _, err := parseTenant(string(r.message.Tenant)); err != nil {
		return err
	}
	if r.channels != nil {
		var err error
		if r.message.Channels, err = engine.ParseChannels(r.channels); err != nil {
			return err
		}
	}
	if err := r.message.Validate(); err != nil {
		return err
	}
	switch {
	case r.size > maxPayload:
		return fmt.Errorf("data: %d bytes are more than the limit of %d: send less, or raise HOOKLINE_MAX_PAYLOAD", r.size, maxPayload)
	case r.message.Data == nil:
		return errors.New("data: it is SQL's NULL: pass a JSON value, which may be 'null'")
	default:
		return engine.ValidateData(r.message.Data)
	}
}

func parseTenant(name string) (engine.Tenant, error) {
	if engine.Tenant(name) == engine.SystemTenant {
		return "", errors.New("tenant: _system is for Hookline's own notices: choose another")
	}
	return engine.ParseTenant(name)
}
