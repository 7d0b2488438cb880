package catalog

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// A key is a Token with a Role. So it is looked up, signs in, expires and is revoked as one.

// lastUsePrecision keeps a busy key from being written to all the time.
const lastUsePrecision = time.Minute

// CreateKey gives a key its ID, and returns it as stored.
func (s *Store) CreateKey(ctx context.Context, draft *Token, hash TokenHash) (*Token, error) {
	id := ClaimedID[engine.KeyID](ctx)
	key, err := insertOnce(ctx, s, scanToken, `
		WITH made AS (
			INSERT INTO hookline.tokens (id, hash, name, role, payloads, created_at, expires_at) VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING *)
		SELECT `+tokenFields+` FROM made WHERE hookline.audit($8)`,
		id, hash[:], draft.Name, draft.Role, draft.Payloads, draft.CreatedAt, pg.NullTime(draft.ExpiresAt),
		Entry(ctx, engine.Deed{Action: engine.AuditKeyCreated, Object: id.String(), Details: map[string]string{
			"name": draft.Name, "role": string(draft.Role), "payloads": strconv.FormatBool(draft.Payloads),
		}}))
	if errors.Is(err, errMadeBefore) {
		return s.TokenByHash(ctx, hash)
	}
	return key, err
}

// Key returns a key that has not been revoked. It may have expired.
func (s *Store) Key(ctx context.Context, id engine.KeyID) (*Token, error) {
	return pg.OneByIndex(ctx, s.db, scanToken, `SELECT `+tokenFields+` FROM hookline.tokens WHERE id = $1 AND role IS NOT NULL`, id)
}

// Keys lists them, the expired too.
func (s *Store) Keys(ctx context.Context, paging engine.Paging) (*engine.List[*Token], error) {
	keys, err := pg.CollectByIndex(ctx, s.db, scanToken, pg.Directed(paging, `
		SELECT `+tokenFields+` FROM hookline.tokens WHERE role IS NOT NULL AND number {past} $1 ORDER BY number {order} LIMIT $2`),
		paging.Start().Major, paging.Limit+1)
	return engine.NewList(paging, keys, (*Token).cursor), err
}

// NoteUse stores that a key, as it was just read, is in use. It does nothing for a token.
func (s *Store) NoteUse(ctx context.Context, key *Token) error {
	now := time.Now()
	if key.Role == "" || key.Expired(now) || now.Sub(key.LastUsedAt).Abs() < lastUsePrecision {
		return nil
	}
	return s.db.Exec(ctx, `UPDATE hookline.tokens SET last_used_at = $2
		WHERE id = (SELECT id FROM hookline.tokens WHERE id = $1 FOR NO KEY UPDATE SKIP LOCKED)`, key.ID, now)
}

// RevokeKey deletes a key, and its sessions with it.
func (s *Store) RevokeKey(ctx context.Context, id engine.KeyID) error {
	_, err := pg.OneByIndex(ctx, s.db, pgx.RowTo[bool], `DELETE FROM hookline.tokens WHERE id = $1 AND role IS NOT NULL RETURNING hookline.audit($2)`,
		id, Entry(ctx, engine.Deed{Action: engine.AuditKeyRevoked, Object: id.String()}))
	return err
}
