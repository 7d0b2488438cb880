package service

import (
	"cmp"
	"slices"

	"github.com/hookline/hookline/engine"
)

// Action is a kind of thing that a caller wants done. The admin may do them all.
type Action int

// The actions. The zero value is the one that fewest may do.
const (
	// Administer changes tenants, keys and sources, and erases data.
	Administer Action = iota
	// Inspect reads keys, tokens, sources and what spans tenants.
	Inspect
	// Grant makes a tenant's token. A portal key gets only its link.
	Grant
	// Revoke ends a key or a token.
	Revoke
	// Resign ends the caller's own token.
	Resign
	// Publish stores messages.
	Publish
	// Read looks at a tenant's messages, endpoints and deliveries.
	Read
	// ReadRequest looks at a request as it was sent, or would be.
	ReadRequest
	// ReadAudit looks at the audit trail.
	ReadAudit
	// Export downloads what one of a tenant's endpoints was sent.
	Export
	// Reveal reads an endpoint's signing secret again.
	Reveal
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
	// roles are those of the keys that may do it, beside the admin's.
	roles []engine.Role
	// payloads says that it needs a key that sees them.
	payloads bool
	// ofNoTenant lets a token do it outside its tenant.
	ofNoTenant bool
	// impliesTenant makes a token's call that names no tenant one about its own.
	impliesTenant bool
	// duringUpgrade says that it changes nothing that an older node would mishandle.
	duringUpgrade bool
	// audited says that it may add to the audit trail, in which a token's room is bounded.
	audited bool
	// turn is what it holds until the call ends. What may take long has turns of its own instead.
	turn turnKind
}

var (
	managers = []engine.Scope{engine.ScopeManage}
	readers  = []engine.Scope{engine.ScopeRead, engine.ScopeManage}
	anyScope = []engine.Scope{engine.ScopePublish, engine.ScopeRead, engine.ScopeManage}
	readKeys = []engine.Role{engine.RoleRead}
	anyRole  = []engine.Role{engine.RoleRead, engine.RolePortal}

	rules = [...]rule{
		Administer:  {turn: changeTurn},
		Inspect:     {roles: readKeys, turn: readTurn, duringUpgrade: true},
		Grant:       {roles: []engine.Role{engine.RolePortal}, turn: changeTurn},
		Revoke:      {turn: changeTurn, duringUpgrade: true},
		Resign:      {scopes: readers, impliesTenant: true, duringUpgrade: true},
		Publish:     {scopes: []engine.Scope{engine.ScopePublish}, duringUpgrade: true},
		Read:        {scopes: readers, roles: readKeys, turn: readTurn, duringUpgrade: true},
		ReadRequest: {scopes: readers, roles: readKeys, payloads: true, turn: readTurn, duringUpgrade: true},
		ReadAudit:   {scopes: readers, roles: readKeys, impliesTenant: true, turn: readTurn, duringUpgrade: true},
		Export:      {scopes: readers, roles: readKeys, payloads: true, audited: true, turn: exportTurn, duringUpgrade: true},
		Reveal:      {scopes: managers, audited: true, turn: readTurn, duringUpgrade: true},
		Manage:      {scopes: managers, audited: true, turn: changeTurn},
		Replay:      {scopes: managers},
		Ping:        {scopes: managers, duringUpgrade: true},
		Browse:      {scopes: anyScope, roles: readKeys, impliesTenant: true, turn: readTurn, duringUpgrade: true},
		Describe:    {scopes: anyScope, roles: anyRole, ofNoTenant: true, duringUpgrade: true},
		Scrape:      {roles: readKeys, duringUpgrade: true},
	}
)

// Scopes returns those of the tokens that may do it.
func (a Action) Scopes() []engine.Scope { return append([]engine.Scope{}, rules[a].scopes...) }

// Roles returns those of the keys that may do it.
func (a Action) Roles() []engine.Role {
	return append([]engine.Role{engine.RoleAdmin}, rules[a].roles...)
}

// Caller is whose a key or a session is. The zero Caller may do nothing.
type Caller struct {
	// admin has the root key, or a named one of that role.
	admin bool
	// scraper has the metrics key.
	scraper bool
	// One of these at most is set. A key is the operator's, and a token a customer's or a producer's.
	key, token *knownToken
}

func callerWith(credential *knownToken) Caller {
	if credential.Role == "" {
		return Caller{token: credential}
	}
	return Caller{admin: credential.Role == engine.RoleAdmin, key: credential}
}

// credential returns the caller's named key or token, or nil.
func (c Caller) credential() *knownToken { return cmp.Or(c.key, c.token) }

// credentialID is zero for the root key.
func (c Caller) credentialID() (id engine.TokenID) {
	if credential := c.credential(); credential != nil {
		id = credential.ID
	}
	return id
}

func (c Caller) may(action Action, tenant engine.Tenant) error {
	switch rule, token := &rules[action], c.token; {
	case c.admin, c.scraper && action == Scrape:
		return nil
	case c.scraper:
		return ErrOnlyMetrics
	case c.key != nil && !slices.Contains(rule.roles, c.key.Role):
		return &RoleError{Has: c.key.Role}
	case rule.payloads && !c.seesPayloads():
		return ErrNoPayloads
	case c.key != nil:
		return nil
	case token == nil:
		return ErrNoKey
	case rule.ofNoTenant, rule.impliesTenant && tenant == "" && token.Tenant == "" && slices.Contains(rule.scopes, token.Scope):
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

// withinRate counts a request against the rate of a read or manage token.
func (c Caller) withinRate() bool {
	return c.token == nil || c.token.Scope == engine.ScopePublish || c.token.limiter.Allow()
}
