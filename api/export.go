package api

import "encoding/json"

// ExportFormat is how an export is written.
type ExportFormat string

// The formats of an export.
const (
	ExportJSONLines ExportFormat = "jsonl"
	ExportCSV       ExportFormat = "csv"
)

// Values implements [Enum].
func (ExportFormat) Values() []ExportFormat { return []ExportFormat{ExportJSONLines, ExportCSV} }

// MediaType returns the Content-Type of an export in this format.
func (f ExportFormat) MediaType() string {
	if f == ExportCSV {
		return "text/csv; charset=utf-8"
	}
	return "application/x-ndjson"
}

// ExportedAttempt is one line of an export.
type ExportedAttempt struct {
	ID         EventID     `json:"id" doc:"As in the endpoint's history."`
	DeliveryID DeliveryID  `json:"delivery_id"`
	MessageID  MessageID   `json:"message_id"`
	Type       MessageType `json:"type" doc:"Empty once the message is past retention."`
	Replayed   bool        `json:"replayed"`
	Attempt
	Result DeliveryStatus  `json:"result" doc:"The delivery's status after this attempt."`
	Erased bool            `json:"erased" doc:"The data was erased, or is past retention."`
	Data   json.RawMessage `json:"data,omitzero" required:"true" doc:"As published, with a space for each line break between tokens. Null once erased."`
}
