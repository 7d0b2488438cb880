package engine

import (
	"slices"
	"time"
)

// SentRequest is an attempt's request, made again from what the log holds. Its URL and its custom headers are masked.
type SentRequest struct {
	URL     string
	Headers []Header
	Body    []byte
}

// Sent is what the log holds of an attempt's request.
type Sent struct {
	// Endpoint is the version by which it was sent.
	Endpoint Endpoint
	// SignedAt is zero if it is not known.
	SignedAt time.Time
	// Replay is zero unless the request named one.
	Replay ReplayID
}

// Request makes the request again. Whoever has its signatures can send it to the receiver too, so they are masked unless signed is set.
func (s *Sent) Request(m *Message, signed bool) (*SentRequest, error) {
	masked := s.Endpoint
	masked.Headers = s.Endpoint.Masked().Headers
	target, err := NewTarget(&masked)
	if err != nil {
		return nil, err
	}
	request := target.Request(m, s.SignedAt)
	headers := slices.DeleteFunc(request.Headers, func(h Header) bool {
		return s.SignedAt.IsZero() && (h.Name == headerTimestamp || (target.svix && h.Name == svixTimestamp) || target.isSignature(h))
	})
	for i, h := range headers {
		if h.Name == headerAuthorization || (!signed && target.isSignature(h)) {
			headers[i].Value = Mask
		}
	}
	if s.Endpoint.OAuth2 != nil {
		headers = append(headers, Header{headerAuthorization, Mask})
	}
	if !s.Replay.IsZero() {
		headers = append(headers, Header{ReplayHeader, s.Replay.String()})
	}
	return &SentRequest{s.Endpoint.Masked().URL, headers, request.Body}, nil
}

func (t *Target) isSignature(h Header) bool {
	return h.Name == headerSignature || h.Name == t.legacy.Header || (t.svix && h.Name == svixSignature)
}
