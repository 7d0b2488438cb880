package api

import "time"

// ParkedRow is a row of the SQL outbox, or a broker's record, that is unfit to send. Its tenant and type are as they were written, up to 255 characters.
type ParkedRow struct {
	Number    int64     `json:"number" doc:"For an outbox row, its number in hookline_outbox.messages, which holds its data."`
	CreatedAt time.Time `json:"created_at"`
	Tenant    string    `json:"tenant" doc:"As it was written, so it may be no valid name."`
	Type      string    `json:"type" doc:"As it was written."`
	Reason    string    `json:"reason"`
	Doubtful  bool      `json:"doubtful" doc:"It may show a tenant what is another's, so only a retry with as_is sends it."`
}

// ParkedSelection chooses parked rows: by their numbers, or a tenant's, or all.
type ParkedSelection struct {
	Numbers []int64 `json:"numbers,omitzero" maxItems:"1000" doc:"Nothing is changed unless each is a parked row's."`
	Tenant  string  `json:"tenant,omitzero"`
	All     bool    `json:"all,omitzero"`
}

// ParkedRetry asks for parked rows to be judged again.
type ParkedRetry struct {
	ParkedSelection
	AsIs bool `json:"as_is,omitzero" doc:"Also send the doubtful rows."`
}

// ParkedResult counts the rows of a ParkedSelection.
type ParkedResult struct {
	Rows     int64 `json:"rows" doc:"Those that were queued or discarded."`
	Doubtful int64 `json:"doubtful" doc:"Those that stay parked for want of as_is."`
}
