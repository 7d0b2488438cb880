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
func (c *Client) PublishEvery(ctx context.Context, s *Stream, interval time.Duration) (start time.Duration, err error) {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(maxConnections)
	exchanges := sync.Pool{New: func() any { return new(exchange) }}
	start = Now() + interval
	for request := 0; request < s.Requests && groupCtx.Err() == nil; request++ {
		sleepUntil(start + time.Duration(request)*interval)
		group.Go(func() error {
			x := exchanges.Get().(*exchange)
			defer exchanges.Put(x)
			return c.publish(groupCtx, x, s, request)
		})
	}
	if err := group.Wait(); err != nil {
		return 0, err
	}
	return start, context.Cause(ctx)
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
	route, opening, closing := "/messages", "", ""
	if s.PerRequest > 1 {
		route, opening, closing = "/messages/batch", `{"messages":[`, "]}"
	}
	x.body = append(x.body[:0], opening...)
	for i := range s.PerRequest {
		if i > 0 {
			x.body = append(x.body, ',')
		}
		x.body = append(x.body, `{"type":"order.created","data":`...)
		x.body = append(appendData(x.body, s.id, request*s.PerRequest+i), '}')
	}
	x.body = append(x.body, closing...)
	if err := c.call(ctx, x, fasthttp.MethodPost, s.tenant(request%s.Tenants), route, fasthttp.StatusAccepted); err != nil {
		return err
	}
	s.accepted.Add(int64(s.PerRequest))
	return nil
}
