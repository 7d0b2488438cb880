package api

import "time"

// EndpointRef begins the data of each of Hookline's own messages about an endpoint. Of its details it has only the name,
// and nothing of a response's body, so it cannot hold a secret.
type EndpointRef struct {
	Tenant       Tenant     `json:"tenant"`
	EndpointID   EndpointID `json:"endpoint_id"`
	ExternalID   string     `json:"external_id,omitzero"`
	EndpointName string     `json:"endpoint_name,omitzero"`
	LastError    string     `json:"last_error,omitzero" doc:"The last failure since the last success." example:"HTTP 503"`
}

// EndpointNotice tells of a change to an endpoint, or to its breaker.
type EndpointNotice struct {
	EndpointRef
	Status         EndpointStatus `json:"status"`
	DisabledReason DisabledReason `json:"disabled_reason,omitzero"`
}

// FailureNotice tells of a delivery that has failed for good.
type FailureNotice struct {
	EndpointRef
	DeliveryID  DeliveryID  `json:"delivery_id"`
	MessageID   MessageID   `json:"message_id"`
	MessageType MessageType `json:"message_type"`
	Attempts    int         `json:"attempts"`
	StatusCode  int         `json:"status_code,omitzero" doc:"Of the last response, if there was one."`
	Error       string      `json:"error,omitzero" doc:"Why there was no response."`
}

// ExpiryNotice tells what retention is taking from a disabled endpoint.
type ExpiryNotice struct {
	EndpointNotice
	Cancelled      int64     `json:"cancelled,omitzero" doc:"Its pending deliveries that are cancelled now."`
	AcceptedBefore time.Time `json:"accepted_before,omitzero" doc:"Messages from before this time are going out of its reach."`
}

// LagNotice tells how far an endpoint is behind. Its last four fields are those of [Health], where they have a value.
type LagNotice struct {
	EndpointRef
	Status               EndpointStatus `json:"status"`
	Pending              int64          `json:"pending"`
	DrainRate            float64        `json:"drain_rate,omitzero" doc:"Deliveries that end in a second."`
	CaughtUpAt           time.Time      `json:"caught_up_at,omitzero" doc:"When the backlog will be gone, if it is shrinking."`
	LimitedBy            Limit          `json:"limited_by,omitzero" doc:"What keeps the backlog from draining faster."`
	SuggestedMaxInFlight int            `json:"suggested_max_in_flight,omitzero"`
}

// CertificateNotice tells that an endpoint's TLS will stop working.
type CertificateNotice struct {
	EndpointNotice
	Expiring  string    `json:"expiring" doc:"The field: tls.certificate or tls.ca."`
	ExpiresAt time.Time `json:"expires_at"`
}

// TenantNotice tells of a change to a tenant.
type TenantNotice struct {
	Tenant  Tenant       `json:"tenant"`
	Name    string       `json:"name,omitzero" doc:"Absent after a deletion, like status."`
	Status  TenantStatus `json:"status,omitzero"`
	Changed []string     `json:"changed,omitempty" doc:"The fields that an update changed."`
}

// OutboxNotice tells of the outbox's parked rows.
type OutboxNotice struct {
	Parked int64       `json:"parked" doc:"All that are parked."`
	Rows   []ParkedRow `json:"rows" doc:"The ten that were parked last."`
}
