package blackbox

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

const maxBatch = 1000

// Tenant is a client whose paths start at /v1/tenants/{tenant}.
type Tenant struct {
	Client
	Name string
}

// Message is what a producer publishes. Data is JSON text, and is sent untouched.
type Message struct {
	Type, Data, OrderingKey, IdempotencyKey string
}

// JSON returns the body that publishes the message.
func (m Message) JSON() string {
	fields := map[string]string{"type": m.Type, "ordering_key": m.OrderingKey, "idempotency_key": m.IdempotencyKey}
	maps.DeleteFunc(fields, func(_, value string) bool { return value == "" })
	object, _ := json.Marshal(fields)
	return `{"data":` + m.Data + "," + string(object[1:])
}

// Numbered returns count messages of one type, with the data {"n":0} and so on.
func Numbered(messageType string, count int) []Message {
	messages := make([]Message, count)
	for n := range messages {
		messages[n] = Message{Type: messageType, Data: fmt.Sprintf(`{"n":%d}`, n)}
	}
	return messages
}

// Publish publishes one message and returns its id.
func (t Tenant) Publish(messageType, data string) string {
	t.tb.Helper()
	return t.Post("/messages", Message{Type: messageType, Data: data}.JSON()).Expect(http.StatusAccepted).Str("id")
}

// PublishAll publishes in order, in batches, and returns the ids. It tries again after a 429.
func (t Tenant) PublishAll(messages ...Message) []string {
	t.tb.Helper()
	var ids []string
	for batch := range slices.Chunk(messages, maxBatch) {
		items := make([]string, len(batch))
		for i, message := range batch {
			items[i] = message.JSON()
		}
		var reply *Reply
		Wait(t.tb, "room for a batch", func() bool {
			reply = t.Post("/messages/batch", `{"messages":[`+strings.Join(items, ",")+`]}`)
			return reply.Status != http.StatusTooManyRequests
		})
		for _, id := range reply.Expect(http.StatusAccepted).Get("data.#.id").Array() {
			ids = append(ids, id.String())
		}
	}
	require.Len(t.tb, ids, len(messages))
	return ids
}

// Endpoint creates an endpoint with the receiver's URL and secret, and the given fields.
func (t Tenant) Endpoint(receiver *Receiver, fields ...J) Endpoint {
	t.tb.Helper()
	return t.EndpointWithID(t.Post("/endpoints", receiver.Fields(fields...)).Expect(http.StatusCreated).Str("id"))
}

// Endpoints creates count endpoints, each with the fields for its number. It makes
// several requests at once, which share commits, so their order is not certain.
func (t Tenant) Endpoints(count int, fields func(n int) J) []Endpoint {
	t.tb.Helper()
	const atOnce = 16
	// Connections left open would count against a test of the server's sockets.
	client := t.Client
	client.http = &http.Client{Timeout: Timeout, Transport: &http.Transport{MaxIdleConnsPerHost: atOnce}}
	defer client.http.CloseIdleConnections()

	replies := make([]*Reply, count)
	var callers errgroup.Group
	callers.SetLimit(atOnce)
	for n := range count {
		body := fields(n)
		callers.Go(func() (err error) {
			replies[n], err = client.Try(http.MethodPost, "/endpoints", body)
			return err
		})
	}
	require.NoError(t.tb, callers.Wait())
	endpoints := make([]Endpoint, count)
	for n, reply := range replies {
		endpoints[n] = t.EndpointWithID(reply.Expect(http.StatusCreated).Str("id"))
	}
	return endpoints
}

// EndpointWithID returns the client for an endpoint that exists.
func (t Tenant) EndpointWithID(id string) Endpoint {
	return Endpoint{Client: t.Under("/endpoints/" + id), ID: id}
}

// Endpoint is a client whose paths start at /v1/tenants/{tenant}/endpoints/{id}.
type Endpoint struct {
	Client
	ID string
}

// Delivery is an item of an endpoint's deliveries.
type Delivery struct {
	ID            string    `json:"id"`
	MessageID     string    `json:"message_id"`
	Type          string    `json:"type"`
	Status        string    `json:"status"`
	WaitingFor    string    `json:"waiting_for"`
	NextAttemptAt time.Time `json:"next_attempt_at"`
	Attempts      []Attempt `json:"attempts"`
}

// Attempt is one request of a delivery.
type Attempt struct {
	Number       int       `json:"number"`
	StartedAt    time.Time `json:"started_at"`
	DurationMS   float64   `json:"duration_ms"`
	StatusCode   int       `json:"status_code"`
	Error        string    `json:"error"`
	ResponseBody string    `json:"response_body"`
}

// Read fetches the endpoint.
func (e Endpoint) Read() *Reply {
	e.tb.Helper()
	return e.Get("").Expect(http.StatusOK)
}

// Update patches the endpoint.
func (e Endpoint) Update(fields J) *Reply {
	e.tb.Helper()
	return e.Patch("", fields).Expect(http.StatusOK)
}

// WaitField waits until the value at a path of the endpoint reads as want.
func (e Endpoint) WaitField(path, want string) {
	e.tb.Helper()
	WaitEqual(e.tb, want, "the endpoint's "+path, func() string { return e.Read().Str(path) })
}

// Deliveries returns all deliveries, oldest first.
func (e Endpoint) Deliveries() []Delivery {
	e.tb.Helper()
	items := e.List("/deliveries")
	deliveries := make([]Delivery, len(items))
	for i, item := range items {
		require.NoError(e.tb, json.Unmarshal([]byte(item.Raw), &deliveries[i]))
	}
	return deliveries
}

// WaitDeliveries waits until the deliveries, oldest first, are in exactly these states, and
// returns them. A state is "succeeded", "failed", "cancelled" or what a pending one is waiting for.
func (e Endpoint) WaitDeliveries(states ...string) []Delivery {
	e.tb.Helper()
	var deliveries []Delivery
	WaitEqual(e.tb, strings.Join(states, " "), "the deliveries", func() string {
		deliveries = e.Deliveries()
		got := make([]string, len(deliveries))
		for i, delivery := range deliveries {
			if got[i] = delivery.Status; got[i] == "pending" {
				got[i] = delivery.WaitingFor
			}
		}
		return strings.Join(got, " ")
	})
	return deliveries
}
