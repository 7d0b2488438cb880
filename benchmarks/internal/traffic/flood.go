package traffic

import (
	"cmp"
	"context"
	"math/rand/v2"
	"time"
)

// A Flood is messages with any data, whose deliveries nobody checks. Its requests go to a group's tenants in turn.
type Flood struct {
	Data []byte
	// PerRequest and Producers are 1 unless set.
	Requests, PerRequest, Producers int
	// Over spreads the requests evenly over that time. Without it they go as fast as they are accepted.
	Over time.Duration
}

// Messages is how many the flood publishes.
func (f Flood) Messages() int { return f.Requests * cmp.Or(f.PerRequest, 1) }

// Flood publishes, and tells of each request's end. It goes on as long as ended returns nil.
func (c *Client) Flood(ctx context.Context, g Group, f Flood, ended func(messages int, err error) error) error {
	start, perRequest := time.Now(), cmp.Or(f.PerRequest, 1)
	return inParallel(ctx, cmp.Or(f.Producers, 1), f.Requests, func(ctx context.Context, x *exchange, request int) error {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(time.Until(start.Add(f.Over * time.Duration(request) / time.Duration(f.Requests)))):
		}
		kind := ownType(request / g.Tenants % g.PerTenant)
		return ended(perRequest, c.post(ctx, x, g.Tenant(request%g.Tenants), kind, perRequest, func(to []byte, _ int) []byte {
			return append(to, f.Data...)
		}))
	})
}

// RandomText is a JSON string of that size, which Postgres cannot compress.
func RandomText(size int) []byte {
	text := make([]byte, size)
	random := rand.New(rand.NewPCG(3, 4))
	for i := range text {
		text[i] = byte('a' + random.IntN(26))
	}
	text[0], text[size-1] = '"', '"'
	return text
}
