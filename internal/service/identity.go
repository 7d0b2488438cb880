package service

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore"
	"github.com/hookline/hookline/eventstore/catalog"
)

const (
	// tokenTrust is how long a token is believed without asking the database,
	// and so how long another process's revocation takes to hold here.
	tokenTrust      = 750 * time.Millisecond
	maxTokensKept   = 50_000
	maxTokenLookups = 2
	// lookupTimeout is how long a request waits to learn whether its token or source exists.
	lookupTimeout = 5 * time.Second
)

// What one read or manage token may ask of one process: so many requests a second, and so many at once.
const (
	TokenRate  = 50
	TokenBurst = 200
)

// authenticator knows the root key, the metrics key, and the tokens and named keys in use.
type authenticator struct {
	// The keys are hashes, so that a comparison does not tell their length.
	adminKey, metricsKey [sha256.Size]byte

	store  *eventstore.Store
	tokens *lru.Cache[catalog.TokenHash, *knownToken]
	// lookups keeps made-up tokens from taking every connection to the database.
	lookups *semaphore.Weighted
	// revocations counts those of this process. Each makes every token be looked up again.
	revocations atomic.Int64
}

type knownToken struct {
	*catalog.Token
	hash    catalog.TokenHash
	limiter *rate.Limiter
	checked atomic.Pointer[tokenCheck]
	// checking lets one request ask the database for all that carry the token.
	checking *semaphore.Weighted
}

// tokenCheck is the state of things just before the database was asked.
type tokenCheck struct {
	at          time.Time
	revocations int64
}

func newAuthenticator(adminKey, metricsKey string, store *eventstore.Store) *authenticator {
	tokens, _ := lru.New[catalog.TokenHash, *knownToken](maxTokensKept) // fails only for a size below 1
	return &authenticator{
		adminKey: hashKey(adminKey), metricsKey: hashKey(metricsKey),
		store: store, tokens: tokens, lookups: semaphore.NewWeighted(maxTokenLookups),
	}
}

func hashKey(key string) [sha256.Size]byte {
	var onStack [128]byte
	return sha256.Sum256(append(onStack[:0], key...))
}

// Identify returns whose a key is: the admin's, a scraper's, a named key's or a token's.
func (s *Service) Identify(ctx context.Context, key string) (Caller, error) {
	switch hash := hashKey(key); {
	case key == "": // which is also the metrics key, while none is set
		return Caller{}, ErrNoKey
	case subtle.ConstantTimeCompare(hash[:], s.callers.adminKey[:]) == 1:
		return Caller{admin: true}, nil
	case subtle.ConstantTimeCompare(hash[:], s.callers.metricsKey[:]) == 1:
		return Caller{scraper: true}, nil
	case strings.HasPrefix(key, tokenPrefix), strings.HasPrefix(key, keyPrefix):
		return s.callers.caller(ctx, hash)
	case key[0] == '"' || key[0] == '\'':
		return Caller{}, ErrQuotedKey
	case strings.HasPrefix(key, linkPrefix):
		return Caller{}, ErrLinkAsKey
	default:
		return Caller{}, ErrWrongKey
	}
}

func (a *authenticator) caller(ctx context.Context, hash catalog.TokenHash) (Caller, error) {
	credential, err := a.liveToken(ctx, hash)
	if err != nil {
		return Caller{}, err
	}
	return callerWith(credential), nil
}

// liveToken returns a token or a named key that is neither revoked nor expired.
func (a *authenticator) liveToken(ctx context.Context, hash catalog.TokenHash) (*knownToken, error) {
	token, err := a.token(ctx, hash)
	switch {
	case errors.Is(err, engine.ErrNotFound):
		a.tokens.Remove(hash)
		return nil, ErrWrongKey
	case err != nil:
		return nil, err
	case token.Expired(time.Now()):
		return nil, ErrTokenExpired
	default:
		return token, nil
	}
}

func (a *authenticator) tokenHashOfLink(ctx context.Context, link catalog.TokenHash) (catalog.TokenHash, error) {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	if err := a.lookups.Acquire(ctx, 1); err != nil {
		return catalog.TokenHash{}, err
	}
	defer a.lookups.Release(1)
	return a.store.Catalog.TokenHashOfLink(ctx, link)
}

func (a *authenticator) token(ctx context.Context, hash catalog.TokenHash) (*knownToken, error) {
	arrived := tokenCheck{time.Now(), a.revocations.Load()}
	token, known := a.tokens.Get(hash)
	if known && token.checked.Load().vouchesFor(arrived) {
		return token, nil
	}
	gate := a.lookups
	if known {
		gate = token.checking
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	if err := gate.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer gate.Release(1)
	if token, known = a.tokens.Get(hash); known && token.checked.Load().vouchesFor(arrived) {
		return token, nil
	}

	check := &tokenCheck{time.Now(), a.revocations.Load()}
	stored, err := a.store.Catalog.TokenByHash(ctx, hash)
	if err != nil {
		return nil, err
	}
	_ = a.store.Catalog.NoteUse(ctx, stored) // the next check tries again, and a database that takes no writes may still be read
	if !known {
		token = &knownToken{Token: stored, hash: hash, limiter: rate.NewLimiter(TokenRate, TokenBurst), checking: semaphore.NewWeighted(1)}
	}
	token.checked.Store(check)
	a.tokens.ContainsOrAdd(hash, token)
	return token, nil
}

func (c *tokenCheck) vouchesFor(request tokenCheck) bool {
	return c.revocations >= request.revocations && request.at.Sub(c.at) < tokenTrust
}
