package httpapi

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/hookline/hookline/api"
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
	// lookupPatience is how long a request waits to learn whether its token or source exists.
	lookupPatience = 5 * time.Second

	// What one read or manage token may ask of one process.
	tokenRate  = 50
	tokenBurst = 200
)

// access says who may call a route. The admin may call them all.
type access int

const (
	adminOnly access = iota
	publishers
	readers
	managers
	// holders is whoever has a valid token, on a route that is of no tenant.
	holders
	anyone
)

var scopesByAccess = map[access][]engine.Scope{
	publishers: {engine.ScopePublish},
	readers:    {engine.ScopeRead, engine.ScopeManage},
	managers:   {engine.ScopeManage},
	holders:    {engine.ScopePublish, engine.ScopeRead, engine.ScopeManage},
}

func (a access) scopes() []engine.Scope { return append([]engine.Scope{}, scopesByAccess[a]...) }

var (
	errNoKey = newProblem(http.StatusUnauthorized, api.CodeUnauthorized,
		`send the admin key or a token in the header "Authorization: Bearer KEY"`)
	errWrongKey = newProblem(http.StatusUnauthorized, api.CodeUnauthorized,
		"the key is wrong or revoked: use HOOKLINE_API_KEY, or a token that the admin made")
	errQuotedKey = newProblem(http.StatusUnauthorized, api.CodeUnauthorized, "the key is in quotes: remove them")
	errLinkAsKey = newProblem(http.StatusUnauthorized, api.CodeUnauthorized,
		`this is from a portal link, which only opens the portal: use the "token" of the same reply`)
	errTokenExpired = newProblem(http.StatusUnauthorized, api.CodeTokenExpired, "the token has expired: ask for a new one")
	errRateLimited  = newProblem(http.StatusTooManyRequests, api.CodeRateLimited,
		"a token may make %d requests a second: wait, and try again", tokenRate)
)

// authenticator knows the admin key and the tokens in use.
type authenticator struct {
	// adminKey is a hash, so that a comparison does not tell the key's length.
	adminKey [sha256.Size]byte
	store    *eventstore.Store
	tokens   *lru.Cache[catalog.TokenHash, *knownToken]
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

func newAuthenticator(adminKey string, store *eventstore.Store) *authenticator {
	tokens, _ := lru.New[catalog.TokenHash, *knownToken](maxTokensKept) // fails only for a size below 1
	return &authenticator{adminKey: hashKey(adminKey), store: store, tokens: tokens, lookups: semaphore.NewWeighted(maxTokenLookups)}
}

func hashKey(key string) [sha256.Size]byte {
	var onStack [128]byte
	return sha256.Sum256(append(onStack[:0], key...))
}

// admit returns nil if the request's caller may use a route, and the tenant in its path, if any, is valid.
func (a *authenticator) admit(r *http.Request, allowed access) error {
	if allowed == anyone {
		return nil
	}
	token, err := a.identify(r)
	if err != nil {
		return err
	}
	tenant := r.PathValue("tenant")
	if token != nil {
		if err := token.permit(allowed, engine.Tenant(tenant)); err != nil {
			return err
		}
	}
	if tenant != "" {
		_, err = engine.ParseTenant(tenant)
	}
	return err
}

func (t *knownToken) permit(allowed access, tenant engine.Tenant) error {
	if allowed == holders {
		return nil
	}
	everyTenant := t.Tenant == "" && tenant != engine.SystemTenant
	switch scopes := scopesByAccess[allowed]; {
	case len(scopes) == 0 || tenant == "":
		return newProblem(http.StatusForbidden, api.CodeForbidden, "no token may do this: use the admin key")
	case !slices.Contains(scopes, t.Scope):
		return newProblem(http.StatusForbidden, api.CodeForbidden, "this token has the scope %q: use one with %q, or the admin key", t.Scope, scopes[0])
	case t.Tenant != tenant && !everyTenant:
		return newProblem(http.StatusForbidden, api.CodeForbidden, "this token is not for the tenant in the path: use one of that tenant's")
	case t.Scope != engine.ScopePublish && !t.limiter.Allow():
		return errRateLimited
	default:
		return nil
	}
}

// identify returns the caller's token, or nil for the admin.
func (a *authenticator) identify(r *http.Request) (*knownToken, error) {
	scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") {
		return a.identifyKey(r.Context(), strings.TrimSpace(key))
	}
	if token, signedIn := r.Context().Value(visitorKey{}).(*knownToken); signedIn {
		return token, nil
	}
	return nil, errNoKey
}

func (a *authenticator) identifyKey(ctx context.Context, key string) (*knownToken, error) {
	switch hash := hashKey(key); {
	case key == "":
		return nil, errNoKey
	case subtle.ConstantTimeCompare(hash[:], a.adminKey[:]) == 1:
		return nil, nil
	case strings.HasPrefix(key, tokenPrefix):
		return a.liveToken(ctx, hash)
	case key[0] == '"' || key[0] == '\'':
		return nil, errQuotedKey
	case strings.HasPrefix(key, linkPrefix):
		return nil, errLinkAsKey
	default:
		return nil, errWrongKey
	}
}

// liveToken returns a token that is neither revoked nor expired.
func (a *authenticator) liveToken(ctx context.Context, hash catalog.TokenHash) (*knownToken, error) {
	token, err := a.token(ctx, hash)
	switch {
	case errors.Is(err, engine.ErrNotFound):
		a.tokens.Remove(hash)
		return nil, errWrongKey
	case err != nil:
		return nil, err
	case !token.ExpiresAt.IsZero() && !time.Now().Before(token.ExpiresAt):
		return nil, errTokenExpired
	default:
		return token, nil
	}
}

func (a *authenticator) tokenHashOfLink(ctx context.Context, link catalog.TokenHash) (catalog.TokenHash, error) {
	ctx, cancel := context.WithTimeout(ctx, lookupPatience)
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
	ctx, cancel := context.WithTimeout(ctx, lookupPatience)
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
	if !known {
		token = &knownToken{Token: stored, hash: hash, limiter: rate.NewLimiter(tokenRate, tokenBurst), checking: semaphore.NewWeighted(1)}
	}
	token.checked.Store(check)
	a.tokens.ContainsOrAdd(hash, token)
	return token, nil
}

func (c *tokenCheck) vouchesFor(request tokenCheck) bool {
	return c.revocations >= request.revocations && request.at.Sub(c.at) < tokenTrust
}
