package sender

import (
	"sync"
	"time"

	"golang.org/x/oauth2"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/fair"
)

const (
	maxTokensBytes = 32 << 20
	// tokenOverheadBytes is the weight of a token without its value.
	tokenOverheadBytes = 512
)

// token is one fetch of a bearer token, and what came of it.
type token struct {
	tenant engine.Tenant
	holder string
	// deadline is when the fetcher's time ends, unless it has to wait for a turn.
	deadline time.Time
	done     chan struct{}

	// These are the fetcher's until done is closed.
	value, failure string
	until          time.Time
	// style is how the token server took the credentials last.
	style  oauth2.AuthStyle
	queued time.Duration
	// abandoned says that the fetcher was cancelled, which is no reason for others to fail.
	abandoned bool

	// kept is nil until then. The mutex of tokens guards it.
	kept *fair.Item[*token]
}

// tokens keeps the latest token of each engine.Proof.Holder.
type tokens struct {
	mu     sync.Mutex
	latest map[string]*token
	cache  *fair.Cache[*token]
}

func newTokens(bytes int64) *tokens {
	return &tokens{latest: map[string]*token{}, cache: fair.NewCache[*token](bytes)}
}

// join returns the holder's token, and whether the caller has to fetch it, within timeLimit, and then call settle.
func (ts *tokens) join(tenant engine.Tenant, holder string, refused *token, timeLimit time.Duration) (_ *token, leads bool) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	now, style := time.Now(), oauth2.AuthStyleInHeader
	if t := ts.latest[holder]; t != nil {
		if t.kept == nil || (t != refused && now.Before(t.until)) {
			return t, false
		}
		ts.cache.Remove(t.kept)
		style = t.style
	}
	ts.latest[holder] = &token{tenant: tenant, holder: holder, deadline: now.Add(timeLimit), done: make(chan struct{}), style: style}
	return ts.latest[holder], true
}

// settle ends a fetch. One that failed serves only those who waited for it, since it has no time of validity.
func (ts *tokens) settle(t *token) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	var evicted []*token
	t.kept, evicted = ts.cache.Add(t.tenant, t, int64(tokenOverheadBytes+len(t.value)))
	for _, gone := range evicted {
		delete(ts.latest, gone.holder)
	}
	close(t.done)
}
