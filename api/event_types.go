package api

import (
	"encoding/json"
	"time"
)

// EventType is an entry of the event catalogue.
type EventType struct {
	Name        MessageType     `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema,omitzero" doc:"A JSON Schema of a message's data, if there is one."`
	Example     json.RawMessage `json:"example,omitzero" doc:"A message's data, if there is an example."`
	HasExample  bool            `json:"has_example" doc:"Also in a brief list."`
	Deprecated  bool            `json:"deprecated"`
	Archived    bool            `json:"archived,omitzero"`
	CreatedAt   time.Time       `json:"created_at"`
	UpdatedAt   time.Time       `json:"updated_at"`
}

// EventTypeFields are the whole of an entry: what is left out is cleared.
type EventTypeFields struct {
	Description string          `json:"description,omitzero" nullable:"true" maxLength:"2000" doc:"Plain text. Lists show its first line."`
	Schema      json.RawMessage `json:"schema,omitzero" doc:"A JSON Schema of a message's data, up to 128 KiB, that refers only to itself. By default of draft 2020-12."`
	Example     json.RawMessage `json:"example,omitzero" doc:"A message's data, up to 64 KiB. It must fit the schema, and a test of this type sends it."`
	Deprecated  bool            `json:"deprecated,omitzero" nullable:"true" doc:"Tells readers not to subscribe. Delivery goes on."`
	Archived    bool            `json:"archived,omitzero" nullable:"true" doc:"Leaves it out of lists, and so out of the portal. Delivery goes on."`

	// These let an entry be sent back as it was read. The name must be that in the path.
	Name       MessageType `json:"name,omitzero" readOnly:"true"`
	HasExample bool        `json:"has_example,omitzero" readOnly:"true"`
	CreatedAt  time.Time   `json:"created_at,omitzero" readOnly:"true"`
	UpdatedAt  time.Time   `json:"updated_at,omitzero" readOnly:"true"`
}

// MissingEventTypes are the types that were published in the last 30 days, and that the catalogue lacks.
type MissingEventTypes struct {
	Data []MissingEventType `json:"data" nullable:"false" doc:"The most frequent first."`
	More bool               `json:"more" doc:"There are more than these 250."`
}

// MissingEventType is one of [MissingEventTypes].
type MissingEventType struct {
	Name     MessageType `json:"name"`
	Messages int64       `json:"messages"`
}

// Warning is about something that was stored as asked, and is probably a mistake.
type Warning struct {
	Field   string      `json:"field" example:"event_types[0]"`
	Detail  string      `json:"detail" doc:"For people."`
	Nearest TypePattern `json:"nearest,omitzero" doc:"The type in the catalogue, or the pattern that matches one, that may have been meant."`
}
