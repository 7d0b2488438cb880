package api

// SentRequest is the request of one attempt, made again from the message and the endpoint's settings of that time.
type SentRequest struct {
	MessageID MessageID `json:"message_id"`
	Attempt   int       `json:"attempt" minimum:"1"`
	URL       string    `json:"url" doc:"Masked."`
	Headers   []Header  `json:"headers" nullable:"false" doc:"Without Host, Content-Length, the default User-Agent and traceparent. Custom values are masks, and so are signatures for a caller who only reads. An attempt that an older version made lacks its timestamp and signatures."`
	Body      string    `json:"body" doc:"In UTF-8, the bytes that were signed."`
}

// Header is a field of a request's head.
type Header struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}
