package traffic

import (
	"context"
	"fmt"
	"iter"

	"github.com/valyala/fasthttp"
)

// Records yields the tenant and the data of each message, for a broker.
func (s *Stream) Records() iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for number := range s.Messages() {
			if !yield(s.Tenant(number/s.PerRequest%s.Tenants), appendData(make([]byte, 0, DataBytes+s.Padding), s.id, number, s.Padding)) {
				return
			}
			s.accepted.Add(1)
		}
	}
}

// CreateBrokerSource has a topic feed the tenants that a header names.
func (c *Client) CreateBrokerSource(ctx context.Context, g Group, url, topic, tenantHeader string) error {
	x := exchange{body: fmt.Appendf(nil, `{"broker": {"url": %q, "topic": %q}, "type": "order.created", "tenant_header": %q}`, url, topic, tenantHeader)}
	return c.call(ctx, &x, fasthttp.MethodPost, g.Tenant(0), "/sources", fasthttp.StatusCreated)
}
