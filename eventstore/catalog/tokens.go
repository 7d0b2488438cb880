package catalog

import (
	"context"
	"crypto/sha256"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

const (
	// expiredTokenMemory is how long the holder of an expired token is told just that.
	expiredTokenMemory = 24 * time.Hour
	// tokensSwept is how many forgotten tokens each new one clears away.
	tokensSwept = 100
)

// TokenHash is all that is stored of a token's text.
type TokenHash = [sha256.Size]byte

// Token is a credential that is narrower than the admin key.
type Token struct {
	ID engine.TokenID
	// Tenant is empty for a token that publishes for all tenants.
	Tenant    engine.Tenant
	Scope     engine.Scope
	Name      string
	CreatedAt time.Time
	// ExpiresAt is zero for a token that lasts until it is revoked.
	ExpiresAt time.Time
	// LinkExpiresAt is zero unless the token has a portal link with a secret of its own.
	LinkExpiresAt time.Time
	// ReturnURL is where its portal leads back to, or "".
	ReturnURL string

	number int64
}

//nolint:gosec // names of columns
const (
	tokenColumns = `id, number, coalesce(tenant, ''), scope, name, created_at, expires_at`
	tokenFields  = tokenColumns + `, (SELECT l.expires_at FROM hookline.portal_links l WHERE l.token_id = id),
		coalesce((SELECT l.return_url FROM hookline.portal_links l WHERE l.token_id = id), '')`
)

func scanToken(row pgx.CollectableRow) (*Token, error) {
	var (
		t                        Token
		expiresAt, linkExpiresAt pgtype.Timestamptz
	)
	err := row.Scan(&t.ID, &t.number, &t.Tenant, &t.Scope, &t.Name, &t.CreatedAt, &expiresAt, &linkExpiresAt, &t.ReturnURL)
	t.ExpiresAt, t.LinkExpiresAt = expiresAt.Time, linkExpiresAt.Time
	return &t, err
}

// CreateToken gives a token its ID, and returns it as stored. The link is stored only if the draft says when it expires.
func (s *Store) CreateToken(ctx context.Context, draft *Token, hash, link TokenHash) (*Token, error) {
	id := ClaimedID[engine.TokenID](ctx)
	token, err := insertOnce(ctx, s, scanToken, `
		WITH swept AS (
			DELETE FROM hookline.tokens WHERE id = ANY (ARRAY(
				SELECT id FROM hookline.tokens WHERE expires_at < $8 LIMIT $9 FOR UPDATE SKIP LOCKED))),
		     link AS (
			INSERT INTO hookline.portal_links (token_id, hash, expires_at, return_url)
			SELECT $1::uuid, $10::bytea, $11::timestamptz, $12::text WHERE $11 IS NOT NULL)
		INSERT INTO hookline.tokens (id, hash, tenant, scope, name, created_at, expires_at)
		VALUES ($1, $2, hookline.set_up_tenant(nullif($3, ''), now()), $4, $5, $6, $7) RETURNING `+tokenColumns+`, $11, $12`,
		id, hash[:], draft.Tenant, draft.Scope, draft.Name, draft.CreatedAt, pg.NullTime(draft.ExpiresAt),
		draft.CreatedAt.Add(-expiredTokenMemory), tokensSwept, link[:], pg.NullTime(draft.LinkExpiresAt), draft.ReturnURL)
	if errors.Is(err, errMadeBefore) {
		return s.TokenByHash(ctx, hash)
	}
	return token, err
}

// TokenHashOfLink finds the token of a portal link. Either may have expired.
func (s *Store) TokenHashOfLink(ctx context.Context, link TokenHash) (TokenHash, error) {
	hash, err := pg.OneByIndex(ctx, s.db, pgx.RowTo[[]byte], `
		SELECT hash FROM hookline.tokens WHERE id = (SELECT l.token_id FROM hookline.portal_links l WHERE l.hash = $1)`, link[:])
	if err != nil {
		return TokenHash{}, err
	}
	return TokenHash(hash), nil
}

// TokenByHash returns a token that has not been revoked. It may have expired.
func (s *Store) TokenByHash(ctx context.Context, hash TokenHash) (*Token, error) {
	return pg.OneByIndex(ctx, s.db, scanToken, `SELECT `+tokenFields+` FROM hookline.tokens WHERE hash = $1`, hash[:])
}

// Tokens lists a tenant's tokens or, without a tenant, all of them.
func (s *Store) Tokens(ctx context.Context, tenant engine.Tenant, paging engine.Paging) (*engine.List[*Token], error) {
	tokens, err := pg.CollectByIndex(ctx, s.db, scanToken, pg.Directed(paging, `
		SELECT `+tokenFields+` FROM hookline.tokens WHERE ($1 = '' OR tenant = $1) AND number {past} $2 ORDER BY number {order} LIMIT $3`),
		tenant, paging.Start().Major, paging.Limit+1)
	return engine.NewList(paging, tokens, func(t *Token) engine.Cursor { return engine.Cursor{Major: t.number} }), err
}

// RevokeToken deletes one of a tenant's tokens or, without a tenant, any token.
func (s *Store) RevokeToken(ctx context.Context, tenant engine.Tenant, id engine.TokenID) error {
	_, err := pg.OneByIndex(ctx, s.db, pgx.RowTo[bool], `DELETE FROM hookline.tokens WHERE id = $1 AND ($2 = '' OR tenant = $2)
		RETURNING hookline.audit($3::jsonb || jsonb_build_object('tenant', coalesce(tenant, '')))`,
		id, tenant, Entry(ctx, engine.Deed{Action: engine.AuditTokenRevoked, Object: id.String()}))
	return err
}
