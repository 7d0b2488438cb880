package api

// Enum is a type with a fixed list of values. The OpenAPI document and the
// server's checks are made from that list, to which later versions may add.
type Enum[E any] interface {
	~string
	Values() []E
}

// EndpointStatus says whether an endpoint collects and sends deliveries.
type EndpointStatus string

// The statuses of an endpoint.
const (
	StatusActive   EndpointStatus = "active"
	StatusPaused   EndpointStatus = "paused"
	StatusDisabled EndpointStatus = "disabled"
)

// Values implements [Enum].
func (EndpointStatus) Values() []EndpointStatus {
	return []EndpointStatus{StatusActive, StatusPaused, StatusDisabled}
}

// DisabledReason says why an endpoint is disabled.
type DisabledReason string

// The reasons for which an endpoint is disabled.
const (
	DisabledManually  DisabledReason = "manual"
	DisabledGone      DisabledReason = "gone"
	DisabledFailing   DisabledReason = "failing"
	DisabledExhausted DisabledReason = "exhausted"
)

// Values implements [Enum].
func (DisabledReason) Values() []DisabledReason {
	return []DisabledReason{DisabledManually, DisabledGone, DisabledFailing, DisabledExhausted}
}

// Author is who made a change.
type Author string

// The authors of changes.
const (
	ByAdmin    Author = "admin"
	ByToken    Author = "token"
	ByHookline Author = "hookline"
)

// Values implements [Enum].
func (Author) Values() []Author { return []Author{ByAdmin, ByToken, ByHookline} }

// SignatureScheme is how the webhook-signature header is made.
type SignatureScheme string

// The signature schemes.
const (
	SignatureHMAC    SignatureScheme = "hmac"
	SignatureEd25519 SignatureScheme = "ed25519"
)

// Values implements [Enum].
func (SignatureScheme) Values() []SignatureScheme {
	return []SignatureScheme{SignatureHMAC, SignatureEd25519}
}

// HeaderPrefix starts the names of the headers with a webhook's id, timestamp and signature.
type HeaderPrefix string

// The prefixes. The standard headers, which start with "webhook", are always sent.
const (
	HeaderPrefixWebhook HeaderPrefix = "webhook"
	HeaderPrefixSvix    HeaderPrefix = "svix"
)

// Values implements [Enum].
func (HeaderPrefix) Values() []HeaderPrefix {
	return []HeaderPrefix{HeaderPrefixWebhook, HeaderPrefixSvix}
}

// Format is the shape of a webhook's body.
type Format string

// The formats.
const (
	FormatStandard Format = "standard"
	FormatRaw      Format = "raw"
	FormatSlack    Format = "slack"
	FormatDiscord  Format = "discord"
)

// Values implements [Enum].
func (Format) Values() []Format {
	return []Format{FormatStandard, FormatRaw, FormatSlack, FormatDiscord}
}

// Ordering says what may pass an unfinished delivery.
type Ordering string

// The orderings.
const (
	OrderingBestEffort Ordering = "best_effort"
	OrderingStrict     Ordering = "strict"
	OrderingKey        Ordering = "key"
)

// Values implements [Enum].
func (Ordering) Values() []Ordering {
	return []Ordering{OrderingBestEffort, OrderingStrict, OrderingKey}
}

// BreakerState is the state of an endpoint's circuit breaker.
type BreakerState string

// The states of the breaker.
const (
	BreakerClosed   BreakerState = "closed"
	BreakerOpen     BreakerState = "open"
	BreakerHalfOpen BreakerState = "half_open"
)

// Values implements [Enum].
func (BreakerState) Values() []BreakerState {
	return []BreakerState{BreakerClosed, BreakerOpen, BreakerHalfOpen}
}

// DeliveryStatus says whether a delivery has ended, and how.
type DeliveryStatus string

// The statuses of a delivery.
const (
	DeliveryPending   DeliveryStatus = "pending"
	DeliverySucceeded DeliveryStatus = "succeeded"
	DeliveryFailed    DeliveryStatus = "failed"
	DeliveryCancelled DeliveryStatus = "cancelled"
)

// Values implements [Enum].
func (DeliveryStatus) Values() []DeliveryStatus {
	return []DeliveryStatus{DeliveryPending, DeliverySucceeded, DeliveryFailed, DeliveryCancelled}
}

// WaitReason says why a pending delivery has not ended.
type WaitReason string

// What a pending delivery can be waiting for.
const (
	WaitQueue      WaitReason = "queue"
	WaitInFlight   WaitReason = "in_flight"
	WaitRetry      WaitReason = "retry"
	WaitOrdering   WaitReason = "ordering"
	WaitBreaker    WaitReason = "breaker"
	WaitRetryAfter WaitReason = "retry_after"
	WaitRateLimit  WaitReason = "rate_limit"
	WaitPaused     WaitReason = "paused"
	WaitDisabled   WaitReason = "disabled"
	WaitSuspended  WaitReason = "suspended"
)

// Values implements [Enum].
func (WaitReason) Values() []WaitReason {
	return []WaitReason{
		WaitQueue, WaitInFlight, WaitRetry, WaitOrdering, WaitBreaker,
		WaitRetryAfter, WaitRateLimit, WaitPaused, WaitDisabled, WaitSuspended,
	}
}

// EventKind names a kind of entry in an endpoint's history.
type EventKind string

// The kinds of event.
const (
	EventEndpointCreated  EventKind = "endpoint.created"
	EventEndpointUpdated  EventKind = "endpoint.updated"
	EventEndpointDisabled EventKind = "endpoint.disabled"
	EventEndpointDeleted  EventKind = "endpoint.deleted"
	EventEndpointBehind   EventKind = "endpoint.behind"
	EventEndpointCaughtUp EventKind = "endpoint.caught_up"
	EventAttemptFinished  EventKind = "attempt.finished"
	EventBreakerOpened    EventKind = "breaker.opened"
	EventBreakerClosed    EventKind = "breaker.closed"
	EventReplayRequested  EventKind = "replay.requested"
	EventReplayCancelled  EventKind = "replay.cancelled"
	EventBacklogExpired   EventKind = "backlog.expired"
	EventBacklogCancelled EventKind = "backlog.cancelled"
	EventBacklogHastened  EventKind = "backlog.hastened"

	EventCertificateExpiring EventKind = "endpoint.certificate_expiring"
)

// Values implements [Enum].
func (EventKind) Values() []EventKind {
	return []EventKind{
		EventEndpointCreated, EventEndpointUpdated, EventEndpointDisabled, EventEndpointDeleted,
		EventEndpointBehind, EventEndpointCaughtUp, EventAttemptFinished,
		EventBreakerOpened, EventBreakerClosed, EventReplayRequested, EventReplayCancelled, EventBacklogExpired,
		EventBacklogCancelled, EventBacklogHastened, EventCertificateExpiring,
	}
}

// Selection says which messages a replay takes, by what became of them at the endpoint.
type Selection string

// The selections.
const (
	SelectFailed Selection = "failed"
	SelectMissed Selection = "missed"
	SelectAll    Selection = "all"
)

// Values implements [Enum].
func (Selection) Values() []Selection { return []Selection{SelectFailed, SelectMissed, SelectAll} }

// ReplayPhase says how far a replay, or a job, has come.
type ReplayPhase string

// The phases of a replay.
const (
	PhaseQueueing  ReplayPhase = "queueing"
	PhaseSending   ReplayPhase = "sending"
	PhaseFinished  ReplayPhase = "finished"
	PhaseCancelled ReplayPhase = "cancelled"
)

// Values implements Enum.
func (ReplayPhase) Values() []ReplayPhase {
	return []ReplayPhase{PhaseQueueing, PhaseSending, PhaseFinished, PhaseCancelled}
}

// ReplayStatus says whether a replay has been queued.
type ReplayStatus string

// The statuses of a replay.
const (
	ReplayRunning   ReplayStatus = "running"
	ReplayDone      ReplayStatus = "done"
	ReplayCancelled ReplayStatus = "cancelled"
)

// Values implements [Enum].
func (ReplayStatus) Values() []ReplayStatus {
	return []ReplayStatus{ReplayRunning, ReplayDone, ReplayCancelled}
}

// Scope says what a token may do.
type Scope string

// The scopes of a token.
const (
	ScopePublish Scope = "publish"
	ScopeRead    Scope = "read"
	ScopeManage  Scope = "manage"
)

// Values implements [Enum].
func (Scope) Values() []Scope { return []Scope{ScopePublish, ScopeRead, ScopeManage} }

// VerifyScheme is how a sender proves that it knows a source's secret.
type VerifyScheme string

// The schemes of a source.
const (
	VerifyStandard VerifyScheme = "standard"
	VerifyHMAC     VerifyScheme = "hmac"
	VerifyToken    VerifyScheme = "token"
)

// Values implements [Enum].
func (VerifyScheme) Values() []VerifyScheme {
	return []VerifyScheme{VerifyStandard, VerifyHMAC, VerifyToken}
}
