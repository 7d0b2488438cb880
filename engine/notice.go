package engine

import (
	"cmp"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// EventKind names a kind of event in the log.
type EventKind string

// The kinds of event.
const (
	EventMessagePublished EventKind = "message.published"
	EventMessageErased    EventKind = "message.erased"
	EventEndpointBehind   EventKind = "endpoint.behind"
	EventEndpointCaughtUp EventKind = "endpoint.caught_up"
	EventAttemptFinished  EventKind = "attempt.finished"
	EventEndpointCreated  EventKind = "endpoint.created"
	EventEndpointUpdated  EventKind = "endpoint.updated"
	EventEndpointDisabled EventKind = "endpoint.disabled"
	EventEndpointDeleted  EventKind = "endpoint.deleted"
	EventBreakerOpened    EventKind = "breaker.opened"
	EventBreakerClosed    EventKind = "breaker.closed"
	EventReplayRequested  EventKind = "replay.requested"
	EventReplayCancelled  EventKind = "replay.cancelled"
	EventBacklogExpired   EventKind = "backlog.expired"
	EventBacklogCancelled EventKind = "backlog.cancelled"
	EventBacklogHastened  EventKind = "backlog.hastened"
	EventErasureRequested EventKind = "erasure.requested"
	EventErasureFinished  EventKind = "erasure.finished"
	EventTenantCreated    EventKind = "tenant.created"
	EventTenantUpdated    EventKind = "tenant.updated"
	EventTenantDeleted    EventKind = "tenant.deleted"
)

// notice is the data of a message to SystemTenant. Of the details it has only the name,
// and nothing of a response's body, so it cannot hold a secret. A tenant may get a copy.
type notice struct {
	Tenant         Tenant         `json:"tenant"`
	EndpointID     EndpointID     `json:"endpoint_id"`
	ExternalID     string         `json:"external_id,omitzero"`
	EndpointName   string         `json:"endpoint_name,omitzero"`
	LastError      string         `json:"last_error,omitzero"`
	Status         Status         `json:"status,omitzero"`
	DisabledReason DisabledReason `json:"disabled_reason,omitzero"`
	DeliveryID     DeliveryID     `json:"delivery_id,omitzero"`
	MessageID      MessageID      `json:"message_id,omitzero"`
	MessageType    MessageType    `json:"message_type,omitzero"`
	Attempts       int            `json:"attempts,omitzero"`
	StatusCode     int            `json:"status_code,omitzero"`
	Error          string         `json:"error,omitzero"`
	Expiry
	*Lag
}

// Lag is how far an endpoint is behind.
type Lag struct {
	Pending int64 `json:"pending"`
	Outlook
}

// Expiry is what retention takes from a disabled endpoint.
type Expiry struct {
	// Cancelled counts its pending deliveries that are cancelled now.
	Cancelled int64 `json:"cancelled,omitzero"`
	// AcceptedBefore bounds the messages that are going out of its reach.
	AcceptedBefore time.Time `json:"accepted_before,omitzero"`
}

// EndpointNotice returns the message that tells SystemTenant of an event at an
// endpoint, or nil for that tenant's own endpoints, whose notices would feed on themselves.
func EndpointNotice(kind EventKind, e *Endpoint, now time.Time) *Message {
	return noticeOf(MessageType(kind), e, notice{Status: e.Status, DisabledReason: e.DisabledReason}, now)
}

// FailureNotice is EndpointNotice for a delivery that has failed for good.
func FailureNotice(e *Endpoint, out *Outcome, now time.Time) *Message {
	return noticeOf(deliveryFailed, e, notice{
		DeliveryID:  out.Delivery.Place.DeliveryID(e.ID),
		MessageID:   out.Delivery.MessageID,
		MessageType: out.Type,
		Attempts:    out.Number(),
		StatusCode:  out.Answer.StatusCode,
		Error:       out.Answer.Error,
		LastError:   out.Answer.failure(),
	}, now)
}

// ExpiryNotice is EndpointNotice for EventBacklogExpired.
func ExpiryNotice(e *Endpoint, expiry Expiry, now time.Time) *Message {
	expiry.AcceptedBefore = expiry.AcceptedBefore.UTC()
	return noticeOf(MessageType(EventBacklogExpired), e, notice{Status: e.Status, DisabledReason: e.DisabledReason, Expiry: expiry}, now)
}

// LagNotice is EndpointNotice for EventEndpointBehind and EventEndpointCaughtUp.
func LagNotice(kind EventKind, e *Endpoint, w *Workload) *Message {
	return noticeOf(MessageType(kind), e, notice{Status: e.Status, Lag: &Lag{w.Pending, w.Outlook(e)}}, w.At)
}

const deliveryFailed MessageType = "delivery.failed"

// TenantNoticeTypes are those of the notices that a tenant can get.
var TenantNoticeTypes = []MessageType{
	MessageType(EventEndpointCreated), MessageType(EventEndpointUpdated), MessageType(EventEndpointDeleted), MessageType(EventEndpointDisabled), deliveryFailed,
}

// TenantsCopy returns a notice about e, which has its ID, for e's own tenant; or nil if that is not to get it.
func TenantsCopy(notice *Message, e *Endpoint) *Message {
	if notice == nil || !e.Terms.Notices || !slices.Contains(TenantNoticeTypes, notice.Type) {
		return nil
	}
	copied := *notice
	copied.Tenant, copied.ID = e.Tenant, noticeID(notice.ID)
	return &copied
}

func noticeOf(messageType MessageType, e *Endpoint, body notice, now time.Time) *Message {
	if e.Tenant == SystemTenant {
		return nil
	}
	body.Tenant, body.EndpointID, body.ExternalID = e.Tenant, e.ID, e.ExternalID
	body.EndpointName, body.LastError = e.Name, cmp.Or(body.LastError, e.Circuit.LastError)
	data, _ := json.Marshal(body, jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true), jsontext.AllowInvalidUTF8(true))
	now = now.Truncate(time.Microsecond) // as it will be read back, so that a repeat has the same bytes
	return &Message{Tenant: SystemTenant, Type: messageType, Timestamp: now, Data: data, OrderingKey: e.ID.String()}
}
