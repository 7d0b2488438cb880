package service

import (
	"slices"

	"github.com/hookline/hookline/engine"
)

// Action is a kind of thing that a caller wants done. The admin may do them all.
type Action int

// The actions. The zero value is the one that fewest may do.
const (
	// Administer changes tenants, tokens and sources, and erases data.
	Administer Action = iota
	// Inspect reads tokens, sources and what spans tenants.
	Inspect
	// Revoke ends a token.
	Revoke
	// Publish stores messages.
	Publish
	// Read looks at a tenant's messages, endpoints and deliveries.
	Read
	// Export downloads what one of a tenant's endpoints was sent.
	Export
	// Manage changes a tenant's endpoints.
	Manage
	// Replay counts a replay or a cancellation. Starting one is Manage.
	Replay
	// Ping sends a test request.
	Ping
	// Browse reads the event catalogue.
	Browse
	// Describe asks who the caller is.
	Describe
	// Scrape reads the metrics. It is all that the metrics key may do.
	Scrape
)

// rule is all that is decided about an action before its use case runs.
type rule struct {
	// scopes are those of the tokens that may do it.
	scopes []engine.Scope
	// ofNoTenant lets a token do it outside its tenant.
	ofNoTenant bool
	// impliesTenant makes a token's call that names no tenant one about its own.
	impliesTenant bool
	// duringUpgrade says that it changes nothing that an older node would mishandle.
	duringUpgrade bool
	// turn is what it holds until the call ends. What may take long has turns of its own instead.
	turn turnKind
}

var (
	managers = []engine.Scope{engine.ScopeManage}
	anyScope = []engine.Scope{engine.ScopePublish, engine.ScopeRead, engine.ScopeManage}

	rules = [...]rule{
		Administer: {turn: changeTurn},
		Inspect:    {turn: readTurn, duringUpgrade: true},
		Revoke:     {turn: changeTurn, duringUpgrade: true},
		Publish:    {scopes: []engine.Scope{engine.ScopePublish}, duringUpgrade: true},
		Read:       {scopes: []engine.Scope{engine.ScopeRead, engine.ScopeManage}, turn: readTurn, duringUpgrade: true},
		Export:     {scopes: []engine.Scope{engine.ScopeRead, engine.ScopeManage}, turn: exportTurn, duringUpgrade: true},
		Manage:     {scopes: managers, turn: changeTurn},
		Replay:     {scopes: managers},
		Ping:       {scopes: managers, duringUpgrade: true},
		Browse:     {scopes: anyScope, impliesTenant: true, turn: readTurn, duringUpgrade: true},
		Describe:   {scopes: anyScope, ofNoTenant: true, duringUpgrade: true},
		Scrape:     {duringUpgrade: true},
	}
)

// Scopes returns those of the tokens that may do it.
func (a Action) Scopes() []engine.Scope { return append([]engine.Scope{}, rules[a].scopes...) }

// Caller is whose a key or a session is. The zero Caller may do nothing.
type Caller struct {
	admin bool
	// scraper has the metrics key.
	scraper bool
	token   *knownToken
}

func (c Caller) may(action Action, tenant engine.Tenant) error {
	switch rule, token := &rules[action], c.token; {
	case c.admin, c.scraper && action == Scrape:
		return nil
	case c.scraper:
		return ErrOnlyMetrics
	case token == nil:
		return ErrNoKey
	case rule.ofNoTenant, rule.impliesTenant && tenant == "" && token.Tenant == "":
		return nil
	case len(rule.scopes) == 0 || tenant == "":
		return ErrAdminOnly
	case !slices.Contains(rule.scopes, token.Scope):
		return &ScopeError{Has: token.Scope, Needs: rule.scopes[0]}
	case token.Tenant != tenant && (token.Tenant != "" || tenant == engine.SystemTenant):
		return ErrOtherTenant
	default:
		return nil
	}
}

func (c Caller) actor() engine.Actor {
	if t := c.token; t != nil {
		return engine.Actor{Type: engine.ActorToken, ID: t.ID.String(), Name: t.Name, Scope: t.Scope}
	}
	return engine.Actor{Type: engine.ActorAdmin}
}

// withinRate counts a request against the rate of a read or manage token.
func (c Caller) withinRate() bool {
	return c.token == nil || c.token.Scope == engine.ScopePublish || c.token.limiter.Allow()
}
