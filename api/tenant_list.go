package api

import "time"

// TenantSummary is a tenant in a list. Its figures lag by a few seconds, and under load by half a minute.
type TenantSummary struct {
	Name          Tenant       `json:"name" doc:"Its id, as in paths."`
	DisplayName   string       `json:"display_name" doc:"The name in its record."`
	ExternalID    *string      `json:"external_id"`
	Status        TenantStatus `json:"status"`
	CreatedAt     time.Time    `json:"created_at"`
	LastMessageAt *time.Time   `json:"last_message_at"`
	Endpoints     int          `json:"endpoints"`
	Volume        int64        `json:"volume" doc:"Messages of the last 24 hours, from the start of the hour in which those began."`
	FailureRate   *float64     `json:"failure_rate" doc:"The share of attempts that failed in that time. Null without any."`
	Backlog       int64        `json:"backlog" doc:"Pending deliveries."`
}

// TenantSort is what tenants are listed by.
type TenantSort string

// The orders of tenants.
const (
	TenantsByCreation    TenantSort = "created"
	TenantsByVolume      TenantSort = "volume"
	TenantsByFailureRate TenantSort = "failure_rate"
	TenantsByBacklog     TenantSort = "backlog"
)

// Values implements [Enum].
func (TenantSort) Values() []TenantSort {
	return []TenantSort{TenantsByCreation, TenantsByVolume, TenantsByFailureRate, TenantsByBacklog}
}
