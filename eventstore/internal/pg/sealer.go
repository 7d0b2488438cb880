package pg

import (
	"bytes"
	"context"
	"slices"
	"sync/atomic"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
)

// sealer seals with the database's present key, which every node has.
type sealer struct {
	engine.Keyring
	present atomic.Int32
	// Preferred says that the keyring's first key has been the present one. A
	// process asks for that once, or two that disagree would take turns for ever.
	Preferred atomic.Bool
}

func (s *sealer) Seal(plaintext, context []byte) []byte {
	return s.Keyring.Seal(int(s.present.Load()), plaintext, context)
}

// Use makes a value's key the present one, and reports whether the keyring has it.
func (s *sealer) Use(sealed []byte) bool {
	key := slices.IndexFunc(s.IDs(), func(id []byte) bool { return bytes.HasPrefix(sealed, id) })
	if key >= 0 {
		s.present.Store(int32(key))
	}
	if key == 0 {
		s.Preferred.Store(true)
	}
	return key >= 0
}

// SealedRow is an encrypted value, which opens only under its id.
type SealedRow struct {
	ID    [16]byte
	Bytes []byte
}

// KeySamples returns one row for each key in use, by skipping through the index.
func (db *DB) KeySamples(ctx context.Context) ([]SealedRow, error) {
	rows, _ := db.Queries.Query(ctx, `
		WITH RECURSIVE sample AS (
			(SELECT id, bytes FROM hookline.sealed ORDER BY substring(bytes FOR 5) LIMIT 1)
			UNION ALL
			SELECT next.* FROM sample, LATERAL (
				SELECT id, bytes FROM hookline.sealed WHERE substring(bytes FOR 5) > substring(sample.bytes FOR 5)
				ORDER BY substring(bytes FOR 5) LIMIT 1) next)
		SELECT * FROM sample`)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[SealedRow])
}
