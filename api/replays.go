package api

import "time"

// ReplayRequest says which messages an endpoint is sent again.
type ReplayRequest struct {
	Select         Selection     `json:"select,omitzero" doc:"failed: the latest delivery failed. missed: none succeeded or is pending. Required unless message_ids is given."`
	Since          time.Time     `json:"since,omitzero" nullable:"true" doc:"Accepted at or after this time."`
	Until          time.Time     `json:"until,omitzero" nullable:"true" doc:"Accepted before this time."`
	EventTypes     []TypePattern `json:"event_types,omitzero" minItems:"1" maxItems:"256" doc:"Narrows the endpoint's own subscription."`
	MessageIDs     []MessageID   `json:"message_ids,omitzero" minItems:"1" maxItems:"1000" doc:"Only these. One that is pending becomes due now."`
	SubscribedOnly bool          `json:"subscribed_only,omitzero" doc:"Leaves out what the endpoint did not exist for, or subscribe to, when it was published."`
	Resume         bool          `json:"resume,omitzero" doc:"Makes the endpoint active in the same step."`
	CatchUp        *bool         `json:"catch_up,omitzero" doc:"With resume: false sends only what this replay selects, and not all that the endpoint missed while Hookline had it disabled."`
	Background     *bool         `json:"background,omitzero" doc:"Lets live messages pass it. It keeps its own order."`
	Rate           *float64      `json:"rate,omitzero" minimum:"0.0001" maximum:"1000000" doc:"At most so many messages a second to an endpoint, retries included. It implies background."`
	AsOf           time.Time     `json:"as_of,omitzero" nullable:"true" doc:"That of a dry run, to send what it counted: messages that were accepted or attempted since are left out."`
	DryRun         bool          `json:"dry_run,omitzero" doc:"Counts, and changes nothing."`
}

// ReplayCount is the answer to a dry run.
type ReplayCount struct {
	Tenant     Tenant     `json:"tenant"`
	EndpointID EndpointID `json:"endpoint_id"`
	ReplayTally
}

// ReplayTally is what a dry run has counted.
type ReplayTally struct {
	AsOf    time.Time `json:"as_of" doc:"Repeat the request with this, and without dry_run, to send what was counted."`
	Matched int64     `json:"matched"`
	Skipped int64     `json:"skipped" doc:"Those of the matched that are erased or pending already."`
	Reach
}

// Reach says whether retention cuts a replay short.
type Reach struct {
	BeyondRetention bool       `json:"beyond_retention" doc:"The range begins before retained_since, so messages in it may have been removed."`
	RetainedSince   *time.Time `json:"retained_since" doc:"The time from which all messages were still there. Null unless beyond_retention."`
}

// ReplayTerms is what was asked of a replay, or of a job.
type ReplayTerms struct {
	ID         ReplayID   `json:"id"`
	Select     Selection  `json:"select"`
	Since      *time.Time `json:"since"`
	Until      *time.Time `json:"until"`
	Background bool       `json:"background"`
	Rate       *float64   `json:"rate"`
	CreatedAt  time.Time  `json:"created_at"`
	Reach
}

// ReplayProgress counts the messages of a replay, or of a job.
type ReplayProgress struct {
	Phase     ReplayPhase `json:"phase" doc:"finished means that none of its deliveries is pending."`
	Matched   int64       `json:"matched" doc:"May still rise while it is queueing. Afterwards, queued plus skipped."`
	Queued    int64       `json:"queued"`
	Skipped   int64       `json:"skipped"`
	Sent      int64       `json:"sent" doc:"Deliveries that got a 2xx. This and the next two leave out messages that retention has removed."`
	Failed    int64       `json:"failed"`
	Cancelled int64       `json:"cancelled"`
	Pending   int64       `json:"pending"`
	EndsAt    *time.Time  `json:"ends_at" doc:"An estimate, by its rate and its recent speed. Null after the end, before a delivery of it has ended, and unless the endpoint is active."`
}

// Unfinished reports whether more is to be sent.
func (p ReplayProgress) Unfinished() bool { return p.Phase == PhaseQueueing || p.Phase == PhaseSending }

// Replay is a replay to one endpoint.
type Replay struct {
	ReplayTerms
	Tenant     Tenant     `json:"tenant"`
	EndpointID EndpointID `json:"endpoint_id"`
	JobID      *ReplayID  `json:"job_id" doc:"The job that requested it."`
	ReplayProgress
	Status   ReplayStatus `json:"status" doc:"Of the queueing alone: done means that all is queued. See phase."`
	Progress float64      `json:"progress" minimum:"0" maximum:"1" doc:"Of the queueing alone."`
}

// ReplayJobRequest says which messages many endpoints are sent again. It implies SubscribedOnly.
type ReplayJobRequest struct {
	ReplayRequest
	Endpoints EndpointSelector `json:"endpoints,omitzero" doc:"By default, all."`
}

// EndpointSelector matches the endpoints that agree with all its fields.
type EndpointSelector struct {
	Tenants   []Tenant       `json:"tenants,omitzero" minItems:"1" maxItems:"1000"`
	IDs       []EndpointName `json:"ids,omitzero" minItems:"1" maxItems:"1000" doc:"In a tenant's job, external ids too."`
	Status    EndpointStatus `json:"status,omitzero"`
	EventType MessageType    `json:"event_type,omitzero" doc:"Those whose event_types match this type."`
}

// EndpointName is an endpoint's id or its external id.
type EndpointName string

// JobEndpoints counts the endpoints of a job.
type JobEndpoints struct {
	Selected int64 `json:"selected" doc:"It rises while the job is queueing."`
	Replayed int64 `json:"replayed" doc:"Those that have something to be sent."`
	LeftOut  int64 `json:"left_out" doc:"Those that stay disabled, or have had too many background replays."`
}

// ReplayJobCount is the answer to a job's dry run.
type ReplayJobCount struct {
	ReplayTally
	Endpoints JobEndpoints  `json:"endpoints"`
	Replays   []ReplayCount `json:"replays" nullable:"false" doc:"The first 10,000 that it would request."`
}

// ReplayJob is a replay to many endpoints, with the sum of their progress.
type ReplayJob struct {
	ReplayTerms
	ReplayProgress
	Endpoints JobEndpoints `json:"endpoints"`
}
