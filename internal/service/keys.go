package service

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/input"
)

// keyPrefix is to a named key what tokenPrefix is to a token.
const keyPrefix = "hlk_"

// CreateKey makes a named key.
func (c *Call) CreateKey(ctx context.Context, request api.KeyRequest) (*NewToken, error) {
	ctx, err := c.beginAcross(ctx, Administer)
	if err := cmp.Or(err, checkKey(&request)); err != nil {
		return nil, err
	}
	draft := &catalog.Token{
		Name: request.Name, Role: engine.Role(request.Role), Payloads: convert.ValueOr(request.Payloads, request.Role == api.RoleAdmin), CreatedAt: time.Now(),
	}
	if request.ExpiresIn != nil {
		draft.ExpiresAt = draft.CreatedAt.Add(time.Duration(*request.ExpiresIn))
	}
	made := &NewToken{Key: randomKey(ctx, keyPrefix)}
	if made.Token, err = c.service.store.Catalog.CreateKey(ctx, draft, hashKey(made.Key)); err != nil {
		return nil, err
	}
	return made, nil
}

func checkKey(request *api.KeyRequest) error {
	switch role := request.Role; {
	case strings.TrimSpace(request.Name) == "":
		return input.Invalid("name", "it is required: say whose key it is, for the audit trail")
	case convert.ValueOr(request.ExpiresIn, 1) <= 0:
		return input.Invalid("expires_in", `use a duration above zero, such as "2160h", or leave it out for a key that lasts`)
	case role == api.RoleAdmin && !convert.ValueOr(request.Payloads, true):
		return input.Invalid("payloads", `an admin key always sees them: use the role "read" for one that does not`)
	case role == api.RolePortal && convert.ValueOr(request.Payloads, false):
		return input.Invalid("payloads", "a portal key reads nothing: leave it out")
	default:
		return cmp.Or(engine.ValidateChoice("role", role), engine.ValidateLabel("name", request.Name))
	}
}

// Keys lists the named keys.
func (c *Call) Keys(ctx context.Context, paging engine.Paging) (*engine.List[*catalog.Token], error) {
	ctx, err := c.beginAcross(ctx, Inspect)
	if err != nil {
		return nil, err
	}
	return c.service.store.Catalog.Keys(ctx, paging)
}

// Key returns a named key.
func (c *Call) Key(ctx context.Context, id engine.KeyID) (*catalog.Token, error) {
	ctx, err := c.beginAcross(ctx, Inspect)
	if err != nil {
		return nil, err
	}
	return c.service.store.Catalog.Key(ctx, id)
}

// RevokeKey is RevokeToken for a named key. What the key has made stays.
func (c *Call) RevokeKey(ctx context.Context, id engine.KeyID) error {
	ctx, err := c.beginAcross(ctx, Revoke)
	if err != nil {
		return err
	}
	defer c.service.callers.revocations.Add(1)
	return c.service.store.Catalog.RevokeKey(ctx, id)
}

// OwnKey returns the caller's named key, as it was when this process first saw it.
func (c *Call) OwnKey() (catalog.Token, bool) {
	if c.caller.key == nil {
		return catalog.Token{}, false
	}
	return *c.caller.key.Token, true
}
