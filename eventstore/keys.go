package eventstore

import (
	"context"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

const resealBatch = 500

type sealedRow struct {
	ID    [16]byte
	Bytes []byte
}

// keySamples returns one row for each key in use, by skipping through the index.
func (s *Store) keySamples(ctx context.Context) ([]sealedRow, error) {
	rows, _ := s.queries.Query(ctx, `
		WITH RECURSIVE sample AS (
			(SELECT id, bytes FROM hookline.sealed ORDER BY substring(bytes FOR 5) LIMIT 1)
			UNION ALL
			SELECT next.* FROM sample, LATERAL (
				SELECT id, bytes FROM hookline.sealed WHERE substring(bytes FOR 5) > substring(sample.bytes FOR 5)
				ORDER BY substring(bytes FOR 5) LIMIT 1) next)
		SELECT * FROM sample`)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[sealedRow])
}

// checkKeys fails unless every stored secret can be opened. The first start
// stores an empty one, so that two processes cannot begin with different keys.
func (s *Store) checkKeys(ctx context.Context) error {
	if _, err := s.queries.Exec(ctx, `
		INSERT INTO hookline.sealed SELECT $1, $1, $2 WHERE NOT EXISTS (SELECT FROM hookline.sealed WHERE id = $1)
		ON CONFLICT DO NOTHING`, uuid.Nil, s.sealer.Seal(nil, uuid.Nil[:])); err != nil {
		return classify(err)
	}
	samples, err := s.keySamples(ctx)
	if err != nil {
		return classify(err)
	}
	for _, sample := range samples {
		if _, err := s.sealer.Open(sample.Bytes, sample.ID[:]); err != nil {
			return fmt.Errorf("HOOKLINE_ENCRYPTION_KEY does not open the secrets in this database: %w", err)
		}
	}
	return nil
}

// Reseal encrypts again, with the present key, whatever another key sealed, and returns how many values that were.
func (s *Store) Reseal(ctx context.Context) (int, error) {
	samples, err := s.keySamples(ctx)
	if err != nil {
		return 0, classify(err)
	}
	total := 0
	for _, sample := range samples {
		for more := s.sealer.Stale(sample.Bytes); more; {
			count, err := s.resealLike(ctx, sample.Bytes)
			if err != nil {
				return total, err
			}
			total += count
			more = count == resealBatch
		}
	}
	return total, nil
}

func (s *Store) resealLike(ctx context.Context, sample []byte) (int, error) {
	rows, _ := s.queries.Query(ctx, `SELECT id, bytes FROM hookline.sealed
		WHERE substring(bytes FOR 5) = substring($1::bytea FOR 5) LIMIT $2`, sample, resealBatch)
	stale, err := pgx.CollectRows(rows, pgx.RowToStructByPos[sealedRow])
	if err != nil {
		return 0, classify(err)
	}
	var batch pgx.Batch
	for _, row := range stale {
		plaintext, err := s.sealer.Open(row.Bytes, row.ID[:])
		if err != nil {
			return 0, fmt.Errorf("open the stored secret %s: %w", uuid.UUID(row.ID), err)
		}
		batch.Queue(`UPDATE hookline.sealed SET bytes = $3 WHERE id = $1 AND bytes = $2`,
			row.ID, row.Bytes, s.sealer.Seal(plaintext, row.ID[:]))
	}
	return len(stale), classify(s.queries.SendBatch(ctx, &batch).Close())
}
