package httpapi

import (
	"cmp"
	"context"
	"net/http"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/input"
)

func (a *server) routeMessages() {
	handle(a, route{
		method: http.MethodGet, path: tenantPath + "/messages", access: readers,
		id: "listMessages", tag: "Messages", summary: "List messages",
		description: "A page ends early at 8 MiB of data, or after a search for a type has passed 200,000 messages.",
	}, a.listMessages)
	handle(a, route{
		method: http.MethodGet, path: tenantPath + "/messages/{id}", access: readers,
		id: "getMessage", tag: "Messages", summary: "Get a message with its deliveries",
	}, a.getMessage)
	handle(a, route{
		method: http.MethodGet, path: "/v1/messages/{id}",
		id: "locateMessage", tag: "Messages", summary: "Find the tenant that has a message",
	}, a.locateMessage)
	handle(a, route{
		method: http.MethodDelete, path: tenantPath + "/messages/{id}/payload",
		id: "erasePayload", tag: "Messages", summary: "Erase a message's data",
		description: "Also erases the stored responses to it, and cancels its pending deliveries.",
	}, a.erasePayload)
}

type listMessagesInput struct {
	param.InTenant
	param.Paging
	param.Period
	Type           engine.TypePattern `query:"type" doc:"A type, or a pattern such as invoice.*"`
	IdempotencyKey string             `query:"idempotency_key" doc:"Finds a message for as long as its key is remembered: at least 24 hours."`
}

func (a *server) listMessages(ctx context.Context, in *listMessagesInput) (*reply[api.List[api.Message]], error) {
	paging, pagingErr := parsePaging(in.Paging)
	period, periodErr := parsePeriod(in.Period)
	if err := cmp.Or(pagingErr, periodErr, engine.ValidateLabel("idempotency_key", in.IdempotencyKey)); err != nil {
		return nil, err
	}
	if in.Type != "" && engine.ValidateTypePatterns("type", []engine.TypePattern{in.Type}) != nil {
		return nil, input.Invalid("type", `use one type or pattern, such as "invoice.paid" or "invoice.*"`)
	}
	list, err := a.Store.Query.Messages(ctx, in.Tenant, query.MessageFilter{Period: period, Type: in.Type, IdempotencyKey: in.IdempotencyKey}, paging)
	if err != nil {
		return nil, err
	}
	return page(paging, list, showEach(list.Items, showMessage)), nil
}

func (a *server) getMessage(ctx context.Context, in *param.Item) (*reply[api.Message], error) {
	id, err := messageID(*in)
	if err != nil {
		return nil, err
	}
	m, err := a.Store.Query.Message(ctx, in.Tenant, id)
	if err != nil {
		return nil, err
	}
	deliveries, err := a.Store.Query.MessageDeliveries(ctx, m)
	if err != nil {
		return nil, err
	}
	shown := showMessage(m)
	shown.Deliveries, shown.MoreDeliveries = a.showDeliveries(ctx, deliveries.Items), deliveries.More
	return replyWith(shown), nil
}

type locateMessageInput struct {
	ID string `path:"id"`
}

func (a *server) locateMessage(ctx context.Context, in *locateMessageInput) (*reply[api.MessageLocation], error) {
	var id engine.MessageID
	if err := pathID(in.ID, &id); err != nil {
		return nil, err
	}
	tenant, err := a.Store.Query.MessageTenant(ctx, id)
	return replyWith(api.MessageLocation{ID: showID[api.MessageID](id), Tenant: api.Tenant(tenant)}), err
}

func (a *server) erasePayload(ctx context.Context, in *param.Item) (*noReply, error) {
	id, err := messageID(*in)
	if err != nil {
		return nil, err
	}
	return nil, a.Store.Journal.ErasePayload(ctx, in.Tenant, id)
}

func showMessage(m *engine.Message) api.Message {
	return api.Message{
		ID: showID[api.MessageID](m.ID), Type: api.MessageType(m.Type), Timestamp: m.Timestamp.UTC(), AcceptedAt: m.AcceptedAt.UTC(),
		IdempotencyKey: orNull(m.IdempotencyKey), OrderingKey: orNull(m.OrderingKey), TraceID: orNull(traceID(m.Traceparent)),
		Erased: m.Data == nil, Data: m.Data,
	}
}
