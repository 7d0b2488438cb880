package traffic

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/sync/errgroup"
)

const (
	// maxConnections bounds the open loop, where a stalled server makes requests pile up.
	maxConnections = 2048
	// requestLimit covers a request and its retries after 429.
	requestLimit = 2 * time.Minute
)

// A Client calls one server's API.
type Client struct {
	host          fasthttp.HostClient
	authorization string
	throttled     atomic.Int64
}

// NewClient takes a URL of the form http://host:port.
func NewClient(url, apiKey string) *Client {
	return &Client{authorization: "Bearer " + apiKey, host: fasthttp.HostClient{
		Addr:               strings.TrimPrefix(url, "http://"),
		MaxConns:           maxConnections,
		MaxConnWaitTimeout: requestLimit,
		// An unseen resend would look like the server's repeat.
		MaxIdemponentCallAttempts: 1,
	}}
}

// Close drops the connections.
func (c *Client) Close() { c.host.CloseIdleConnections() }

// Throttled counts the 429 answers so far.
func (c *Client) Throttled() int { return int(c.throttled.Load()) }

// An AnswerError is an answer with another status than the call expects.
type AnswerError struct {
	Status int
	text   string
}

func (e *AnswerError) Error() string { return e.text }

// An exchange holds the buffers of one call.
type exchange struct {
	request  fasthttp.Request
	response fasthttp.Response
	body     []byte
}

// call sends x.body to a tenant's route, again after each 429 once its Retry-After has passed.
func (c *Client) call(ctx context.Context, x *exchange, method, tenant, route string, want int) error {
	x.request.Header.SetMethod(method)
	x.request.SetRequestURI("/v1/tenants/" + tenant + route)
	x.request.Header.SetHost(c.host.Addr)
	x.request.Header.SetContentType("application/json")
	x.request.Header.Set("Authorization", c.authorization)
	x.request.SetBodyRaw(x.body)
	deadline := time.Now().Add(requestLimit)
	for ctx.Err() == nil {
		if err := c.host.DoDeadline(&x.request, &x.response, deadline); err != nil {
			return fmt.Errorf("%s %s: %w", method, route, err)
		}
		status := x.response.StatusCode()
		if status == want {
			return nil
		}
		seconds, err := fasthttp.ParseUint(x.response.Header.Peek("Retry-After"))
		if status != fasthttp.StatusTooManyRequests || err != nil {
			return &AnswerError{status, fmt.Sprintf("%s %s answered %d: %s", method, route, status, x.response.Body())}
		}
		c.throttled.Add(1)
		select {
		case <-ctx.Done():
		case <-time.After(min(time.Duration(seconds)*time.Second, time.Until(deadline))):
		}
	}
	return context.Cause(ctx)
}

// inParallel calls do for 0 to count-1. Each worker takes the next number when it is free.
func inParallel(ctx context.Context, workers, count int, do func(context.Context, *exchange, int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for range min(workers, count) {
		group.Go(func() error {
			var x exchange
			for i := int(taken.Add(1)) - 1; i < count; i = int(taken.Add(1)) - 1 {
				if err := do(ctx, &x, i); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}
