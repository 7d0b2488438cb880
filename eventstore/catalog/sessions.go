package catalog

import (
	"context"
	"crypto/sha256"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

const (
	// MaxSessions is how many dashboard sessions one token, or the admin key, may have. Beyond it the oldest end.
	MaxSessions = 1000
	// sessionsSwept is how many expired sessions each new one clears away.
	sessionsSwept = 100
)

// SessionHash is all that is stored of what a browser holds.
type SessionHash = [sha256.Size]byte

// StartSession signs someone in with a token or a named key or, if that is zero, with the admin key.
// It returns engine.ErrNotFound if the token has been revoked.
func (s *Store) StartSession(ctx context.Context, hash SessionHash, tenant engine.Tenant, token engine.TokenID, expiresAt time.Time) error {
	sameOwner := "token_id = $2" // IS NOT DISTINCT FROM would not use the index
	if token.IsZero() {
		sameOwner = "token_id IS NULL"
	}
	_, err := pg.OneByIndex(ctx, s.db, pgx.RowTo[bool], `
		WITH expired AS (SELECT hash FROM hookline.sessions WHERE expires_at < $4 LIMIT $5 FOR UPDATE SKIP LOCKED),
		     surplus AS (
			SELECT hash FROM hookline.sessions WHERE `+sameOwner+` AND number <= (
				SELECT number FROM hookline.sessions WHERE `+sameOwner+` ORDER BY token_id DESC, number DESC OFFSET $6 LIMIT 1)
			FOR UPDATE SKIP LOCKED),
		     swept AS (DELETE FROM hookline.sessions WHERE hash = ANY (ARRAY(TABLE expired UNION ALL TABLE surplus)))
		INSERT INTO hookline.sessions (hash, token_id, expires_at)
		SELECT $1::bytea, $2::uuid, $3::timestamptz WHERE $2 IS NULL OR EXISTS (SELECT FROM hookline.tokens WHERE id = $2 FOR KEY SHARE)
		RETURNING hookline.audit($7)`,
		hash[:], pg.NullID(token), expiresAt, time.Now(), sessionsSwept, MaxSessions-1, Entry(ctx, engine.Deed{Action: engine.AuditSignedIn, Tenant: tenant}))
	return err
}

// CheckSession returns engine.ErrNotFound for a session that has ended or expired.
func (s *Store) CheckSession(ctx context.Context, hash SessionHash) error {
	expiresAt, err := pg.OneByIndex(ctx, s.db, pgx.RowTo[time.Time], `SELECT expires_at FROM hookline.sessions WHERE hash = $1`, hash[:])
	if err == nil && !time.Now().Before(expiresAt) {
		return engine.ErrNotFound
	}
	return err
}

// EndSession signs someone out. It is no error if the session has ended already.
func (s *Store) EndSession(ctx context.Context, hash SessionHash) error {
	_, err := pg.CollectByIndex(ctx, s.db, pgx.RowTo[bool], `DELETE FROM hookline.sessions WHERE hash = $1 RETURNING true`, hash[:])
	return err
}
