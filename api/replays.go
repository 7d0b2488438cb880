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
	DryRun         bool          `json:"dry_run,omitzero" doc:"Counts, and changes nothing."`
}

// ReplayCount is the answer to a dry run.
type ReplayCount struct {
	Matched int64 `json:"matched"`
	Skipped int64 `json:"skipped" doc:"Those of the matched that are erased or pending already."`
	Reach
}

// Reach says whether retention cuts a replay short.
type Reach struct {
	BeyondRetention bool       `json:"beyond_retention" doc:"The range begins before retained_since, so messages in it may have been removed."`
	RetainedSince   *time.Time `json:"retained_since" doc:"The time from which all messages were still there. Null unless beyond_retention."`
}

// Replay is a replay's progress.
type Replay struct {
	ID        ReplayID     `json:"id"`
	Status    ReplayStatus `json:"status" doc:"done means that all is queued, not that it has arrived."`
	Select    Selection    `json:"select"`
	Since     *time.Time   `json:"since"`
	Until     *time.Time   `json:"until"`
	Matched   int64        `json:"matched" doc:"May still rise while a large replay runs. When it is done, queued plus skipped."`
	Queued    int64        `json:"queued"`
	Skipped   int64        `json:"skipped"`
	Progress  float64      `json:"progress" minimum:"0" maximum:"1"`
	CreatedAt time.Time    `json:"created_at"`
	Reach
}
