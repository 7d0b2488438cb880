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

// Token is a stored credential: a token, which has a Scope, or a key, which has a Role.
type Token struct {
	ID engine.TokenID
	// Tenant is empty for a token that publishes for all tenants.
	Tenant engine.Tenant
	Scope  engine.Scope
	Name   string
	// Subject is the id of the customer's own user, or "".
	Subject   string
	CreatedAt time.Time
	// ExpiresAt is zero for a token that lasts until it is revoked.
	ExpiresAt time.Time
	// LinkExpiresAt is zero unless the token has a portal link with a secret of its own.
	LinkExpiresAt time.Time
	// ReturnURL is where its portal leads back to, or "".
	ReturnURL string

	Role engine.Role
	// Payloads and LastUsedAt are those of a key.
	Payloads   bool
	LastUsedAt time.Time

	number int64
}

// Expired reports whether its time is up.
func (t *Token) Expired(now time.Time) bool { return !t.ExpiresAt.IsZero() && !now.Before(t.ExpiresAt) }

func (t *Token) cursor() engine.Cursor { return engine.Cursor{Major: t.number} }

//nolint:gosec // names of columns
const (
	tokenColumns = `id, number, coalesce(tenant, ''), coalesce(scope, ''), name, subject, coalesce(role, ''), payloads, last_used_at, created_at, expires_at`
	tokenFields  = tokenColumns + `, (SELECT l.expires_at FROM hookline.portal_links l WHERE l.token_id = id),
		coalesce((SELECT l.return_url FROM hookline.portal_links l WHERE l.token_id = id), '')`
)

func scanToken(row pgx.CollectableRow) (*Token, error) {
	var (
		t                                    Token
		lastUsedAt, expiresAt, linkExpiresAt pgtype.Timestamptz
	)
	err := row.Scan(&t.ID, &t.number, &t.Tenant, &t.Scope, &t.Name, &t.Subject, &t.Role, &t.Payloads, &lastUsedAt,
		&t.CreatedAt, &expiresAt, &linkExpiresAt, &t.ReturnURL)
	t.LastUsedAt, t.ExpiresAt, t.LinkExpiresAt = lastUsedAt.Time, expiresAt.Time, linkExpiresAt.Time
	return &t, err
}

// CreateToken gives a token its ID, and returns it as stored. The link is stored only if the draft says when it expires.
// A deleted tenant is set up again if revive says so; otherwise the error is engine.ErrTenantDeleted.
func (s *Store) CreateToken(ctx context.Context, draft *Token, hash, link TokenHash, revive bool) (*Token, error) {
	id := ClaimedID[engine.TokenID](ctx)
	deed := engine.Deed{Action: engine.AuditTokenCreated, Tenant: draft.Tenant, Object: id.String(), Details: map[string]string{"scope": string(draft.Scope)}}
	if draft.Subject != "" {
		deed.Details["subject"] = draft.Subject
	}
	token, err := insertOnce(ctx, s, scanToken, `
		WITH swept AS (
			DELETE FROM hookline.tokens WHERE id = ANY (ARRAY(
				SELECT id FROM hookline.tokens WHERE expires_at < $8 AND role IS NULL LIMIT $9 FOR UPDATE SKIP LOCKED))),
		     made AS (
			INSERT INTO hookline.tokens (id, hash, tenant, scope, name, created_at, expires_at, subject)
			SELECT $1::uuid, $2::bytea, hookline.set_up_tenant(nullif($3, ''), now()), $4::text, $5::text, $6::timestamptz, $7::timestamptz, $13::text
			WHERE hookline.hold_tenant($3, $14) RETURNING *),
		     link AS (
			INSERT INTO hookline.portal_links (token_id, hash, expires_at, return_url)
			SELECT id, $10::bytea, $11::timestamptz, $12::text FROM made WHERE $11 IS NOT NULL)
		SELECT `+tokenColumns+`, $11, $12 FROM made WHERE hookline.audit($15)`,
		id, hash[:], draft.Tenant, draft.Scope, draft.Name, draft.CreatedAt, pg.NullTime(draft.ExpiresAt),
		draft.CreatedAt.Add(-expiredTokenMemory), tokensSwept, link[:], pg.NullTime(draft.LinkExpiresAt), draft.ReturnURL,
		draft.Subject, revive, Entry(ctx, deed))
	switch {
	case errors.Is(err, errMadeBefore):
		return s.TokenByHash(ctx, hash)
	case errors.Is(err, engine.ErrNotFound):
		return nil, engine.ErrTenantDeleted
	default:
		return token, err
	}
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
		SELECT `+tokenFields+` FROM hookline.tokens WHERE ($1 = '' OR tenant = $1) AND role IS NULL AND number {past} $2 ORDER BY number {order} LIMIT $3`),
		tenant, paging.Start().Major, paging.Limit+1)
	return engine.NewList(paging, tokens, (*Token).cursor), err
}

// RevokeToken deletes one of a tenant's tokens or, without a tenant, any token.
func (s *Store) RevokeToken(ctx context.Context, tenant engine.Tenant, id engine.TokenID) error {
	_, err := pg.OneByIndex(ctx, s.db, pgx.RowTo[bool], `DELETE FROM hookline.tokens WHERE id = $1 AND ($2 = '' OR tenant = $2) AND role IS NULL
		RETURNING hookline.audit($3::jsonb || jsonb_build_object('tenant', coalesce(tenant, '')))`,
		id, tenant, Entry(ctx, engine.Deed{Action: engine.AuditTokenRevoked, Object: id.String()}))
	return err
}
