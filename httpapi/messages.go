package httpapi

import (
	"cmp"
	"context"
	"net/http"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/service"
)

func (a *restAPI) routeMessages() {
	handle(a, route{
		method: http.MethodGet, path: tenantPath + "/messages", action: service.Read,
		id: "listMessages", tag: "Messages", summary: "List messages",
		description: "A page ends early at 8 MiB of data, or after a search for a type or an ordering key has passed 100,000 messages.",
	}, listMessages)
	handle(a, route{
		method: http.MethodGet, path: tenantPath + "/messages/{id}", action: service.Read,
		id: "getMessage", tag: "Messages", summary: "Get a message with its deliveries",
	}, getMessage)
	handle(a, route{
		method: http.MethodGet, path: "/v1/messages/{id}", action: service.Inspect,
		id: "locateMessage", tag: "Messages", summary: "Find the tenant that has a message",
	}, locateMessage)
	handle(a, route{
		method: http.MethodDelete, path: tenantPath + "/messages/{id}/payload",
		id: "erasePayload", tag: "Messages", summary: "Erase a message's data",
		description: "Also erases the stored responses to it, and cancels its pending deliveries.",
	}, erasePayload)
}

type listMessagesInput struct {
	param.InTenant
	param.Paging
	param.Period
	Type           engine.TypePattern `query:"type" doc:"A type, or a pattern such as invoice.*"`
	IdempotencyKey string             `query:"idempotency_key" doc:"Finds a message for as long as its key is remembered: at least 24 hours."`
	OrderingKey    string             `query:"ordering_key" doc:"An erased message has none."`
	Channel        engine.Channel     `query:"channel"`
}

func listMessages(ctx context.Context, c *call, in *listMessagesInput) (*reply[api.List[api.Message]], error) {
	paging, pagingErr := parsePaging(in.Paging)
	period, periodErr := parsePeriod(in.Period)
	if err := cmp.Or(pagingErr, periodErr); err != nil {
		return nil, err
	}
	filter := query.MessageFilter{Period: period, Type: in.Type, IdempotencyKey: in.IdempotencyKey, OrderingKey: in.OrderingKey}
	filter.Channel = in.Channel
	list, err := c.Messages(ctx, filter, paging)
	if err != nil {
		return nil, err
	}
	return page(paging, list, showMessage), nil
}

func getMessage(ctx context.Context, c *call, in *param.Item) (*reply[api.Message], error) {
	id, err := messageID(*in)
	if err != nil {
		return nil, err
	}
	m, deliveries, err := c.Message(ctx, id)
	if err != nil {
		return nil, err
	}
	shown := showMessage(m)
	shown.TraceURL = c.traceLink(traceID(m.Traceparent))
	shown.Deliveries, shown.MoreDeliveries = convert.Each(deliveries.Items, showDelivery), deliveries.More
	return replyWith(shown), nil
}

type locateMessageInput struct {
	ID string `path:"id"`
}

func locateMessage(ctx context.Context, c *call, in *locateMessageInput) (*reply[api.MessageLocation], error) {
	var id engine.MessageID
	if err := pathID(in.ID, &id); err != nil {
		return nil, err
	}
	tenant, err := c.MessageTenant(ctx, id)
	return replyWith(api.MessageLocation{ID: showID[api.MessageID](id), Tenant: api.Tenant(tenant)}), err
}

func erasePayload(ctx context.Context, c *call, in *param.Item) (*noReply, error) {
	id, err := messageID(*in)
	if err != nil {
		return nil, err
	}
	return nil, c.ErasePayload(ctx, id)
}

func showMessage(m *engine.Message) api.Message {
	return api.Message{
		ID: showID[api.MessageID](m.ID), Type: api.MessageType(m.Type), Timestamp: m.Timestamp.UTC(), AcceptedAt: m.AcceptedAt.UTC(),
		IdempotencyKey: convert.OrNil(m.IdempotencyKey), OrderingKey: convert.OrNil(m.OrderingKey), TraceID: convert.OrNil(traceID(m.Traceparent)),
		Channels: showChannels(m.Channels), Erased: m.Data == nil, Data: m.Data,
	}
}

func showChannels(channels engine.Channels) []api.Channel {
	return append([]api.Channel{}, convert.Strings[api.Channel](channels)...)
}
