package api

import "encoding/json"

// PreviewRequest asks what an endpoint would be sent.
type PreviewRequest struct {
	MessageID MessageID       `json:"message_id,omitzero" doc:"A stored message, in place of type and data."`
	Type      MessageType     `json:"type,omitzero" doc:"By default test.ping."`
	Data      json.RawMessage `json:"data,omitzero" doc:"By default the type's example in the event catalogue, or else an object with the endpoint's id."`
	Transform *string         `json:"transform,omitzero" nullable:"false" doc:"A draft in place of the endpoint's transform, which is not saved. Empty means none."`
}

// Preview is the request that an endpoint would be sent for a message, whether it subscribes to that or not.
type Preview struct {
	URL           string   `json:"url" doc:"Masked."`
	Headers       []Header `json:"headers" nullable:"false" doc:"Without Host, Content-Length, the default User-Agent and traceparent. Custom values are masks, and so are signatures except to the admin. Empty with an error."`
	Body          *string  `json:"body" doc:"In UTF-8, the bytes that would be signed. Null with an error."`
	Error         *string  `json:"error" doc:"Why the delivery would fail without a request."`
	Untransformed string   `json:"untransformed,omitzero" doc:"Why the transform failed on a message that Hookline made, which is then sent without it."`
}
