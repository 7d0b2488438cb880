package nodes

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/hookline/hookline/eventstore/internal/pg"
)

const (
	resealBatch = 500
	// resealTimeout frees a connection that has gone silent. The next heartbeat goes on from there.
	resealTimeout = 10 * time.Minute
)

// checkKeys fails unless every stored secret can be opened. The first start stores
// an empty one under the nil id, whose key is the present one for all nodes.
func (s *Store) checkKeys(ctx context.Context) error {
	if _, err := s.db.Queries.Exec(ctx, `
		INSERT INTO hookline.sealed SELECT $1, $1, $2 WHERE NOT EXISTS (SELECT FROM hookline.sealed WHERE id = $1)
		ON CONFLICT DO NOTHING`, uuid.Nil, s.db.Sealer.Seal(nil, uuid.Nil[:])); err != nil {
		return pg.Classify(err)
	}
	samples, err := s.db.KeySamples(ctx)
	if err != nil {
		return pg.Classify(err)
	}
	for _, sample := range samples {
		if _, err := s.db.Sealer.Open(sample.Bytes, sample.ID[:]); err != nil {
			return fmt.Errorf("HOOKLINE_ENCRYPTION_KEY does not open the secrets in this database: %w", err)
		}
	}
	_, err = s.readPresentKey(ctx)
	return err
}

// readPresentKey returns its id, or nil if the keyring lacks it.
func (s *Store) readPresentKey(ctx context.Context) (id []byte, err error) {
	err = s.db.Queries.QueryRow(ctx, `SELECT substring(bytes FOR 5) FROM hookline.sealed WHERE id = $1`, uuid.Nil).Scan(&id)
	if err != nil || !s.db.Sealer.Use(id) {
		return nil, pg.Classify(err)
	}
	return id, nil
}

// rotateKey makes the keyring's first key the present one if every node has it, and
// encrypts again whatever another key sealed: also what a node wrote before it heard.
func (s *Store) rotateKey(ctx context.Context) error {
	ids := s.db.Sealer.IDs()
	if len(ids) == 1 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, resealTimeout)
	defer cancel()
	if !s.db.Sealer.Preferred.Load() {
		if _, err := s.db.Queries.Exec(ctx, `UPDATE hookline.sealed SET bytes = $2 WHERE id = $1 AND NOT EXISTS (
			SELECT FROM hookline.nodes WHERE expires_at > clock_timestamp() AND ($3 = ANY (keys)) IS NOT TRUE)`,
			uuid.Nil, s.db.Sealer.Keyring.Seal(0, nil, uuid.Nil[:]), ids[0]); err != nil {
			return pg.Classify(err)
		}
	}
	present, err := s.readPresentKey(ctx)
	if present == nil {
		return err
	}
	total := 0
	for _, id := range ids {
		for more := !bytes.Equal(id, present); more; {
			count, err := s.reseal(ctx, id)
			if err != nil {
				return err
			}
			total += count
			more = count == resealBatch
		}
	}
	if total > 0 {
		s.db.Log.Info("encrypted the stored secrets with the new key", "count", total)
	}
	return nil
}

// reseal returns how many values it has taken from a key. It takes none once another node has changed the present key.
func (s *Store) reseal(ctx context.Context, keyID []byte) (int, error) {
	rows, _ := s.db.Queries.Query(ctx, `SELECT id, bytes FROM hookline.sealed
		WHERE substring(bytes FOR 5) BETWEEN $1 AND $1 ORDER BY substring(bytes FOR 5) LIMIT $2`, keyID, resealBatch)
	stale, err := pgx.CollectRows(rows, pgx.RowToStructByPos[pg.SealedRow])
	if err != nil || len(stale) == 0 {
		return 0, pg.Classify(err)
	}
	var (
		batch pgx.Batch
		count int
	)
	for _, row := range stale {
		plaintext, err := s.db.Sealer.Open(row.Bytes, row.ID[:])
		if err != nil {
			return 0, fmt.Errorf("open the stored secret %s: %w", uuid.UUID(row.ID), err)
		}
		batch.Queue(`UPDATE hookline.sealed SET bytes = $3 WHERE id = $1 AND bytes = $2
			AND substring($3::bytea FOR 5) = (SELECT substring(bytes FOR 5) FROM hookline.sealed WHERE id = $4)`,
			row.ID, row.Bytes, s.db.Sealer.Seal(plaintext, row.ID[:]), uuid.Nil,
		).Exec(func(tag pgconn.CommandTag) error {
			count += int(tag.RowsAffected())
			return nil
		})
	}
	err = s.db.Queries.SendBatch(ctx, &batch).Close()
	return count, pg.Classify(err)
}
