package service

import (
	"context"
	"time"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/input"
)

// PreviewQuery names a stored message, or else an example as for Ping.
type PreviewQuery struct {
	MessageID engine.MessageID
	Type      engine.MessageType
	Data      []byte
	// Transform, unless nil, takes the place of the endpoint's.
	Transform *string
}

// Preview is a request that is not sent.
type Preview struct {
	// URL is masked.
	URL string
	// Request is nil if the delivery would fail.
	Request *engine.SentRequest
	// Fault is the transform's.
	Fault error
}

// Preview makes the request that an endpoint would be sent now. Only the admin gets
// its signatures: anyone else could have any body signed, whatever the locks, and leave no trace.
func (c *Call) Preview(ctx context.Context, id engine.EndpointID, q PreviewQuery) (*Preview, error) {
	ctx, err := c.begin(ctx, ReadRequest)
	if err != nil {
		return nil, err
	}
	e, err := c.service.store.Query.Endpoint(ctx, c.tenant, id)
	if err != nil {
		return nil, err
	}
	m, err := c.previewed(ctx, e, q)
	if err != nil {
		return nil, err
	}
	reshaped, err := c.service.reshape(ctx, tidyTransform(convert.ValueOr(q.Transform, e.Transform)), e.Transform, m)
	if err != nil {
		return nil, err
	}
	preview := &Preview{URL: e.Masked().URL, Fault: reshaped.Fault}
	if reshaped.Message != nil {
		preview.Request, err = (&engine.Sent{Endpoint: *e, SignedAt: time.Now()}).Request(reshaped.Message, c.caller.admin)
	}
	return preview, err
}

func (c *Call) previewed(ctx context.Context, e *engine.Endpoint, q PreviewQuery) (*engine.Message, error) {
	if q.MessageID.IsZero() {
		return c.example(ctx, e, q.Type, q.Data)
	}
	if q.Type != "" || q.Data != nil {
		return nil, input.Invalid("message_id", "a stored message has its own type and data: leave those out")
	}
	m, err := c.service.store.Query.Message(ctx, c.tenant, q.MessageID)
	if err == nil && (m.Data == nil || !c.sees.Allow(m.Type)) {
		err = engine.ErrNotFound
	}
	return m, err
}

// reshape applies the saved transform or a draft. It refuses a draft that saving would, and keeps none: they would push other tenants' out of memory.
func (s *Service) reshape(ctx context.Context, source, saved string, m *engine.Message) (reshaped engine.Reshaped, err error) {
	if source == "" || source == saved {
		return s.store.Journal.Reshape(ctx, source, m)
	}
	var transform *engine.Transform
	if err := s.inTurn(ctx, m.Tenant, func() (err error) {
		if transform, err = engine.CompileTransform(source); err != nil {
			return err
		}
		return transform.Validate()
	}); err != nil {
		return reshaped, err
	}
	err = s.inTurn(ctx, m.Tenant, func() (err error) {
		reshaped, err = transform.Reshape(m, engine.MaxFilterWork)
		return err
	})
	return reshaped, err
}
