package client

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"time"

	"go.opentelemetry.io/otel/propagation"

	"github.com/hookline/hookline/api"
)

const (
	messagesPath = tenantPath + "/messages"
	messagePath  = messagesPath + "/{id}"
)

// PublishMessage returns once the message is stored. Its data is delivered byte for
// byte. If ctx has an OpenTelemetry span, the deliveries continue its trace.
//
// With a key that the client made up, Duplicate says that an earlier try of this call stored it.
func (c *Client) PublishMessage(ctx context.Context, tenant api.Tenant, message api.NewMessage, options ...CallOption) (*api.Receipt, error) {
	r := newPublishing(ctx, messagesPath, tenant)
	r.body = c.encodeMessage(r, message, "data")
	receipt, err := call[api.Receipt](ctx, c, r, options)
	if err == nil && receipt.Type == "" {
		return nil, c.foreignReply()
	}
	return receipt, err
}

// PublishBatch stores up to 1,000 messages in order, all or none, and returns a receipt for each.
func (c *Client) PublishBatch(ctx context.Context, tenant api.Tenant, messages []api.NewMessage, options ...CallOption) ([]api.Receipt, error) {
	r := newPublishing(ctx, messagesPath+"/batch", tenant)
	r.body = []byte(`{"messages":[`)
	for i, message := range messages {
		if i > 0 {
			r.body = append(r.body, ',')
		}
		r.body = append(r.body, c.encodeMessage(r, message, fmt.Sprintf("messages[%d].data", i))...)
	}
	r.body = append(r.body, "]}"...)
	receipts, err := call[api.BatchReceipt](ctx, c, r, options)
	switch {
	case err != nil:
		return nil, err
	case len(receipts.Data) == 0:
		return nil, c.foreignReply()
	default:
		return receipts.Data, nil
	}
}

func newPublishing(ctx context.Context, pattern string, tenant api.Tenant) *request {
	r := newRequest(http.MethodPost, pattern, tenant).repeated(harmless) // each message has a key
	propagation.TraceContext{}.Inject(ctx, propagation.HeaderCarrier(r.header))
	return r
}

func (c *Client) encodeMessage(r *request, message api.NewMessage, dataField string) []byte {
	if message.IdempotencyKey == "" && c.retries() {
		message.IdempotencyKey = rand.Text()
	}
	data := message.Data
	message.Data, message.Timestamp = dataMark, message.Timestamp.UTC() // a zone such as +24:00 can be read, but not written
	return r.encodeAround(message, dataField, data)
}

// MessageFilter narrows a list of messages. Its zero value takes all.
type MessageFilter struct {
	Type           api.TypePattern
	IdempotencyKey string
	OrderingKey    string
	Channel        api.Channel
	// Since, which is inclusive, and Until bound the time of acceptance.
	Since, Until time.Time
}

// ListMessages lists a tenant's messages, without their deliveries.
func (c *Client) ListMessages(tenant api.Tenant, filter MessageFilter) List[api.Message] {
	return newList[api.Message](c, params{
		"type": string(filter.Type), "idempotency_key": filter.IdempotencyKey, "ordering_key": filter.OrderingKey,
		"channel": string(filter.Channel), "since": timeParam(filter.Since), "until": timeParam(filter.Until),
	}, messagesPath, tenant)
}

// GetMessage returns a message with its deliveries.
func (c *Client) GetMessage(ctx context.Context, tenant api.Tenant, id api.MessageID, options ...CallOption) (*api.Message, error) {
	return call[api.Message](ctx, c, newRequest(http.MethodGet, messagePath, tenant, id), options)
}

// LocateMessage finds the tenant that has a message.
func (c *Client) LocateMessage(ctx context.Context, id api.MessageID, options ...CallOption) (*api.MessageLocation, error) {
	return call[api.MessageLocation](ctx, c, newRequest(http.MethodGet, "/v1/messages/{id}", id), options)
}

// ErasePayload erases a message's data for good.
func (c *Client) ErasePayload(ctx context.Context, tenant api.Tenant, id api.MessageID, options ...CallOption) error {
	return c.do(ctx, newRequest(http.MethodDelete, messagePath+"/payload", tenant, id), options)
}
