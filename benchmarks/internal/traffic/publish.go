package traffic

import (
	"context"
	"sync"
	"syscall"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/sync/errgroup"
)

// Publish is a closed loop: each producer sends its next request when the last one has been accepted.
func (c *Client) Publish(ctx context.Context, s *Stream, producers int) error {
	return inParallel(ctx, producers, s.Requests, func(ctx context.Context, x *exchange, request int) error {
		return c.publish(ctx, x, s, request)
	})
}

// PublishEvery is an open loop: request i is due at start + i × interval, whether or not
// the earlier ones have been answered. Latency counted from there hides no stall.
func (c *Client) PublishEvery(ctx context.Context, s *Stream, start, interval time.Duration) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(maxConnections)
	exchanges := sync.Pool{New: func() any { return new(exchange) }}
	for request := 0; request < s.Requests && groupCtx.Err() == nil; request++ {
		sleepUntil(start + time.Duration(request)*interval)
		group.Go(func() error {
			x := exchanges.Get().(*exchange)
			defer exchanges.Put(x)
			return c.publish(groupCtx, x, s, request)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return context.Cause(ctx)
}

// sleepUntil leaves the end to the kernel: Go's timers fire up to a millisecond late, which would count as latency.
func sleepUntil(due time.Duration) {
	time.Sleep(due - Now() - 1500*time.Microsecond)
	for left := due - Now(); left > 0; left = due - Now() {
		span := syscall.NsecToTimespec(int64(left))
		_ = syscall.Nanosleep(&span, nil) // The loop resumes after a signal.
	}
}

func (c *Client) publish(ctx context.Context, x *exchange, s *Stream, request int) error {
	if err := c.post(ctx, x, s.Tenant(request%s.Tenants), "order.created", s.PerRequest, func(to []byte, nth int) []byte {
		return appendData(to, s.id, request*s.PerRequest+nth, s.Padding)
	}); err != nil {
		return err
	}
	s.accepted.Add(int64(s.PerRequest))
	return nil
}

// post publishes one message, or a batch.
func (c *Client) post(ctx context.Context, x *exchange, tenant, kind string, count int, appendNth func([]byte, int) []byte) error {
	route, opening, closing := "/messages", "", ""
	if count > 1 {
		route, opening, closing = "/messages/batch", `{"messages":[`, "]}"
	}
	x.body = append(x.body[:0], opening...)
	for i := range count {
		if i > 0 {
			x.body = append(x.body, ',')
		}
		x.body = append(append(append(x.body, `{"type":"`...), kind...), `","data":`...)
		x.body = append(appendNth(x.body, i), '}')
	}
	x.body = append(x.body, closing...)
	return c.call(ctx, x, fasthttp.MethodPost, tenant, route, fasthttp.StatusAccepted)
}
