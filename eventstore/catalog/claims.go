package catalog

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// KeyMemory is how long an idempotency key lasts at least.
const KeyMemory = 24 * time.Hour

// MaxTokenClaims bounds the claims that a tenant's tokens hold at a time.
const MaxTokenClaims = 10_000

var (
	// ErrTooManyClaims means that a tenant's tokens hold MaxTokenClaims.
	ErrTooManyClaims = errors.New("the tenant holds too many idempotency keys")

	errMadeBefore = errors.New("another try of the request has made the record")
)

// Claim is what all tries of a request with an idempotency key share.
//
// It is stored before the change, and fixes what the request would leave to
// chance: the id of what it makes, and its secrets. So tries need not wait for
// each other, or know how the last one ended. Each makes the same change, which
// the database takes once.
type Claim struct {
	row   uuid.UUID
	terms claimTerms
	// used says that this try has asked for a change.
	used bool
}

// claimTerms is sealed. Its JSON is a stored format.
type claimTerms struct {
	// Fingerprint is of a body that may hold a guessable password.
	Fingerprint []byte    `json:"fingerprint"`
	ID          uuid.UUID `json:"id"`
	Seed        []byte    `json:"seed"`
	Reply       *Reply    `json:"reply,omitempty"`
}

// Reply is how a request was answered. Its JSON is a stored format.
type Reply struct {
	Status int    `json:"status"`
	ETag   string `json:"etag,omitempty"`
	Body   []byte `json:"body"`
}

// Claim joins or starts the claim on a key, which is a hash that includes whose it is. The tenant may be empty.
// The error is engine.ErrIdempotencyConflict if the key is in use for a request with another fingerprint.
func (s *Store) Claim(ctx context.Context, tenant engine.Tenant, key, fingerprint [sha256.Size]byte) (*Claim, error) {
	c := &Claim{row: pg.NewID[uuid.UUID](), terms: claimTerms{Fingerprint: fingerprint[:], ID: pg.NewID[uuid.UUID](), Seed: make([]byte, sha256.Size)}}
	rand.Read(c.terms.Seed)
	stored, err := pg.OneByIndex(ctx, s.db, pgx.RowToStructByPos[pg.SealedRow], `SELECT * FROM hookline.claim_key($1, $2, $3, $4, $5, $6, $7, $8)`,
		tenant, key[:], !CallOf(ctx).ByAdmin(), MaxTokenClaims, s.db.Clock.Earliest(KeyMemory), s.db.Clock.Now().Add(KeyMemory), c.row, s.sealClaim(c))
	if errors.Is(err, engine.ErrNotFound) {
		return nil, ErrTooManyClaims
	} else if err != nil {
		return nil, err
	}
	plaintext, err := s.db.Sealer.Open(stored.Bytes, stored.ID[:])
	if err != nil {
		return nil, fmt.Errorf("%w of an idempotency key: %w", pg.ErrSealed, err)
	}
	c = &Claim{row: stored.ID}
	if err := json.Unmarshal(plaintext, &c.terms); err != nil {
		return nil, err
	}
	if !hmac.Equal(c.terms.Fingerprint, fingerprint[:]) {
		return nil, errors.Join(engine.ErrIdempotencyConflict, s.Release(ctx, c))
	}
	return c, nil
}

func (s *Store) sealClaim(c *Claim) []byte {
	plaintext, _ := json.Marshal(&c.terms) // bytes, strings and a number
	return s.db.Sealer.Seal(plaintext, c.row[:])
}

// Reply returns the reply of an earlier try, or nil.
func (c *Claim) Reply() *Reply { return c.terms.Reply }

// Used reports whether this try has asked for a change.
func (c *Claim) Used() bool { return c.used }

// useClaim has the reply kept for later tries, where the change takes no id from the claim.
func (c Call) useClaim() {
	if c.Claim != nil {
		c.Claim.used = true
	}
}

// Random returns secret bytes. They are the same for each try of a request that has a claim.
func (c Call) Random(purpose string) (random [sha256.Size]byte) {
	if c.Claim == nil {
		rand.Read(random[:])
		return random
	}
	mac := hmac.New(sha256.New, c.Claim.terms.Seed)
	mac.Write([]byte(purpose))
	return [sha256.Size]byte(mac.Sum(nil))
}

// Answer keeps the reply for later tries.
func (s *Store) Answer(ctx context.Context, c *Claim, reply *Reply) error {
	c.terms.Reply = reply
	return s.db.Exec(ctx, `UPDATE hookline.sealed SET bytes = $2 WHERE id = $1`, c.row, s.sealClaim(c))
}

// Release says that this try has changed nothing. When all tries have said so, the key is free again.
func (s *Store) Release(ctx context.Context, c *Claim) error {
	return s.db.Exec(ctx, `SELECT hookline.release_claim($1)`, c.row)
}

// ClaimedID returns the id of what the call makes.
func ClaimedID[I ~[16]byte](ctx context.Context) I {
	c := CallOf(ctx).Claim
	if c == nil {
		return pg.NewID[I]()
	}
	c.used = true
	return I(c.terms.ID)
}

// AppendedBefore reports whether another try of the call has appended its change.
func (s *Store) AppendedBefore(ctx context.Context) (bool, error) {
	c := CallOf(ctx).Claim
	if c == nil {
		return false, nil
	}
	return pg.OneByIndex(ctx, s.db, pgx.RowTo[bool], `SELECT EXISTS (SELECT FROM hookline.events WHERE id = $1 AND kind > 'attempt.finished')`, c.terms.ID)
}

// insertOnce makes a record that is no part of the log, or returns errMadeBefore. A
// unique id would not do: a late try could bring back a token that has been revoked.
func insertOnce[T any](ctx context.Context, s *Store, scan pgx.RowToFunc[T], insert string, args ...any) (record T, err error) {
	ctx, cancel := context.WithTimeout(ctx, pg.StatementTimeout)
	defer cancel()
	var batch pgx.Batch // one transaction
	if c := CallOf(ctx).Claim; c != nil {
		batch.Queue(`UPDATE hookline.claims SET spent = spent + 1 WHERE id = $1`, c.row)
	}
	batch.Queue(insert, args...).Query(func(rows pgx.Rows) (err error) {
		record, err = pgx.CollectOneRow(rows, scan)
		return err
	})
	err = s.db.Queries.SendBatch(ctx, &batch).Close()
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.ConstraintName == "claim_spent_once" {
		return record, errMadeBefore
	}
	return record, pg.Classify(err)
}
