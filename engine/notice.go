package engine

import (
	"cmp"
	"slices"
	"time"

	"github.com/hookline/hookline/api"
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

	EventCertificateExpiring EventKind = "endpoint.certificate_expiring"
)

// Lag is how far an endpoint is behind.
type Lag struct {
	Pending int64
	Outlook
}

// Expiry is what retention takes from a disabled endpoint.
type Expiry struct {
	// Cancelled counts its pending deliveries that are cancelled now.
	Cancelled int64
	// AcceptedBefore bounds the messages that are going out of its reach.
	AcceptedBefore time.Time
}

// EndpointNotice returns the message that tells SystemTenant of an event at an
// endpoint, or nil for that tenant's own endpoints, whose notices would feed on themselves.
func EndpointNotice(kind EventKind, e *Endpoint, now time.Time) *Message {
	if kind == EventCertificateExpiring {
		return noticeOf(MessageType(kind), e, api.CertificateNotice{EndpointNotice: statusOf(e), Expiring: e.TLSExpiry.Of, ExpiresAt: e.TLSExpiry.At}, now)
	}
	return noticeOf(MessageType(kind), e, statusOf(e), now)
}

// FailureNotice is EndpointNotice for a delivery that has failed for good.
func FailureNotice(e *Endpoint, out *Outcome, now time.Time) *Message {
	ref := refTo(e)
	ref.LastError = cmp.Or(out.Answer.failure(), ref.LastError)
	return noticeOf(deliveryFailed, e, api.FailureNotice{
		EndpointRef: ref,
		DeliveryID:  api.DeliveryID(out.Delivery.Place.DeliveryID(e.ID).String()),
		MessageID:   api.MessageID(out.Delivery.MessageID.String()),
		MessageType: api.MessageType(out.Type),
		Attempts:    out.Number(),
		StatusCode:  out.Answer.StatusCode,
		Error:       out.Answer.Error,
	}, now)
}

// ExpiryNotice is EndpointNotice for EventBacklogExpired.
func ExpiryNotice(e *Endpoint, expiry Expiry, now time.Time) *Message {
	return noticeOf(MessageType(EventBacklogExpired), e,
		api.ExpiryNotice{EndpointNotice: statusOf(e), Cancelled: expiry.Cancelled, AcceptedBefore: expiry.AcceptedBefore.UTC()}, now)
}

// LagNotice is EndpointNotice for EventEndpointBehind and EventEndpointCaughtUp.
func LagNotice(kind EventKind, e *Endpoint, w *Workload) *Message {
	outlook := w.Outlook(e)
	return noticeOf(MessageType(kind), e, api.LagNotice{
		EndpointRef: refTo(e), Status: api.EndpointStatus(e.Status), Pending: w.Pending,
		DrainRate: outlook.DrainRate, CaughtUpAt: outlook.CaughtUpAt, LimitedBy: api.Limit(outlook.LimitedBy), SuggestedMaxInFlight: outlook.SuggestedInFlight,
	}, w.At)
}

// TenantNoticeTypes are those of the notices that a tenant can get.
var TenantNoticeTypes = []MessageType{
	MessageType(EventEndpointCreated), MessageType(EventEndpointUpdated), MessageType(EventEndpointDeleted), MessageType(EventEndpointDisabled), deliveryFailed,
	MessageType(EventCertificateExpiring),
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

func refTo(e *Endpoint) api.EndpointRef {
	return api.EndpointRef{
		Tenant: api.Tenant(e.Tenant), EndpointID: api.EndpointID(e.ID.String()), ExternalID: e.ExternalID, EndpointName: e.Name, LastError: e.Circuit.LastError,
	}
}

func statusOf(e *Endpoint) api.EndpointNotice {
	return api.EndpointNotice{EndpointRef: refTo(e), Status: api.EndpointStatus(e.Status), DisabledReason: api.DisabledReason(e.DisabledReason)}
}

func noticeOf[Data any](messageType MessageType, e *Endpoint, data Data, now time.Time) *Message {
	if e.Tenant == SystemTenant {
		return nil
	}
	return newNotice(messageType, data, e.ID.String(), now)
}
