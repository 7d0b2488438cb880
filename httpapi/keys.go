package httpapi

import (
	"context"
	"net/http"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/service"
)

type keyInput struct {
	ID string `path:"id"`
}

func (a *restAPI) routeKeys() {
	handleBody(a, route{
		method: http.MethodPost, path: "/v1/keys", status: http.StatusCreated, repeatable: true,
		id: "createKey", tag: "Keys", summary: "Create a named key",
	}, createKey)
	handle(a, route{
		method: http.MethodGet, path: "/v1/keys", action: service.Inspect,
		id: "listKeys", tag: "Keys", summary: "List the named keys", description: "One that has expired stays until it is revoked.",
	}, listKeys)
	handle(a, route{
		method: http.MethodGet, path: "/v1/keys/{id}", action: service.Inspect,
		id: "getKey", tag: "Keys", summary: "Get a named key",
	}, getKey)
	handle(a, route{
		method: http.MethodDelete, path: "/v1/keys/{id}", action: service.Revoke,
		id: "revokeKey", tag: "Keys", summary: "Revoke a named key",
		description: "It and its dashboard sessions end at once on this process, and within a second on the others. The keys, tokens and links that it has made stay.",
	}, revokeKey)
}

func createKey(ctx context.Context, c *call, _ *struct{}, body *api.KeyRequest) (*reply[createdKey], error) {
	made, err := c.CreateKey(ctx, *body)
	if err != nil {
		return nil, err
	}
	return replyWith(createdKey{showKey(made.Token), made.Key}), nil
}

func listKeys(ctx context.Context, c *call, query *param.Paging) (*reply[api.List[api.Key]], error) {
	paging, err := parsePaging(*query)
	if err != nil {
		return nil, err
	}
	list, err := c.Keys(ctx, paging)
	if err != nil {
		return nil, err
	}
	return page(paging, list, showKey), nil
}

func getKey(ctx context.Context, c *call, in *keyInput) (*reply[api.Key], error) {
	var id engine.KeyID
	if err := pathID(in.ID, &id); err != nil {
		return nil, err
	}
	key, err := c.Key(ctx, id)
	if err != nil {
		return nil, err
	}
	return replyWith(showKey(key)), nil
}

func revokeKey(ctx context.Context, c *call, in *keyInput) (*noReply, error) {
	var id engine.KeyID
	if err := pathID(in.ID, &id); err != nil {
		return nil, err
	}
	return nil, c.RevokeKey(ctx, id)
}

func showKey(k *catalog.Token) api.Key {
	return api.Key{
		ID: showID[api.KeyID](engine.KeyID(k.ID)), Name: k.Name, Role: api.Role(k.Role), Payloads: k.Payloads,
		CreatedAt: k.CreatedAt.UTC(), ExpiresAt: timeOrNull(k.ExpiresAt), LastUsedAt: timeOrNull(k.LastUsedAt),
	}
}
