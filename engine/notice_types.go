package engine

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/api"
)

// NoticeType describes a type of the messages to SystemTenant.
type NoticeType struct {
	Type    MessageType
	Summary string
	Data    reflect.Type
}

func noticeType[Data any, Name ~string](name Name, summary string) NoticeType {
	return NoticeType{MessageType(name), summary, reflect.TypeFor[Data]()}
}

const (
	deliveryFailed MessageType = "delivery.failed"
	outboxParked   MessageType = "outbox.parked"
)

// NoticeTypes are all that Hookline publishes. The OpenAPI document's webhooks are made from them.
var NoticeTypes = []NoticeType{
	noticeType[api.EndpointNotice](EventEndpointCreated, "An endpoint was created"),
	noticeType[api.EndpointNotice](EventEndpointUpdated, "An endpoint was changed"),
	noticeType[api.EndpointNotice](EventEndpointDisabled, "An endpoint was disabled"),
	noticeType[api.EndpointNotice](EventEndpointDeleted, "An endpoint was deleted"),
	noticeType[api.LagNotice](EventEndpointBehind, "An endpoint has fallen behind"),
	noticeType[api.LagNotice](EventEndpointCaughtUp, "An endpoint has caught up"),
	noticeType[api.CertificateNotice](EventCertificateExpiring, "A certificate of an endpoint expires within 30 days"),
	noticeType[api.EndpointNotice](EventBreakerOpened, "An endpoint's breaker has opened"),
	noticeType[api.EndpointNotice](EventBreakerClosed, "An endpoint's breaker has closed"),
	noticeType[api.FailureNotice](deliveryFailed, "A delivery has failed for good"),
	noticeType[api.ExpiryNotice](EventBacklogExpired, "Retention is taking what a disabled endpoint has not got"),
	noticeType[api.TenantNotice](EventTenantCreated, "A tenant was created"),
	noticeType[api.TenantNotice](EventTenantUpdated, "A tenant was changed"),
	noticeType[api.TenantNotice](EventTenantDeleted, "A tenant was deleted"),
	noticeType[api.OutboxNotice](outboxParked, "Rows of the outbox were parked"),
}

// newNotice makes every message to SystemTenant. One that NoticeTypes lacks is a mistake in the code, which its first test finds.
func newNotice[Data any](messageType MessageType, data Data, orderingKey string, now time.Time) *Message {
	if !slices.ContainsFunc(NoticeTypes, func(n NoticeType) bool { return n.Type == messageType && n.Data == reflect.TypeFor[Data]() }) {
		panic(fmt.Sprintf("NoticeTypes lacks %s with a %T", messageType, data))
	}
	text, _ := json.Marshal(data, jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true), jsontext.AllowInvalidUTF8(true))
	now = now.Truncate(time.Microsecond) // as it will be read back, so that a repeat has the same bytes
	return &Message{Tenant: SystemTenant, Type: messageType, Timestamp: now, Data: text, OrderingKey: orderingKey}
}
