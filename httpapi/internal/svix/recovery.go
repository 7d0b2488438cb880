package svix

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/control"
	"github.com/hookline/hookline/internal/input"
	"github.com/hookline/hookline/internal/service"
)

// statsSpan is how far statistics reach back by default.
const statsSpan = 28 * 24 * time.Hour

var (
	errNoPayload     = badRequest("missing_payload", "the message cannot be sent again: its payload is expunged")
	errNotSubscribed = badRequest("not_subscribed", "the endpoint's event types, channels or filter leave this message out: change those first")
)

func badRequest(code api.Code, detail string) error {
	return &api.Problem{Status: http.StatusBadRequest, Code: code, Detail: detail}
}

func (d *dialect) routeRecovery() {
	d.handle(route{method: http.MethodPost, path: messagePath + "/endpoint/{endpoint}/resend", action: service.Manage, repeatable: true}, resend)
	handleBody(d, route{method: http.MethodPost, path: endpointPath + "/recover", action: service.Manage, repeatable: true}, recoverEndpoint)
	d.handle(route{method: http.MethodGet, path: endpointPath + "/stats", action: service.Read, params: []string{"since", "until"}}, getStats)
}

func resend(ctx context.Context, c *call) (reply, error) {
	id, err := c.endpointID(ctx)
	if err != nil {
		return reply{}, err
	}
	m, err := c.message(ctx)
	if err != nil {
		return reply{}, err
	}
	if m.Data == nil {
		return reply{}, errNoPayload
	}
	replay, err := c.StartReplay(ctx, id, control.ReplayRequest{MessageIDs: []engine.MessageID{m.ID}})
	if err == nil && replay.Matched == 0 {
		err = errNotSubscribed
	}
	return reply{http.StatusAccepted, struct{}{}}, err
}

type recoverIn struct {
	Since time.Time `json:"since"`
	Until time.Time `json:"until"`
	rest
}

type recoverOut struct {
	ID        engine.ReplayID  `json:"id"`
	Task      string           `json:"task"`
	Status    string           `json:"status"`
	UpdatedAt newer[time.Time] `json:"updatedAt,omitempty"`
}

func recoverEndpoint(ctx context.Context, c *call, in *recoverIn) (reply, error) {
	if in.Since.IsZero() {
		return reply{}, input.Invalid("since", "it is required: give the time from which failed messages are sent again")
	}
	id, err := c.endpointID(ctx)
	if err != nil {
		return reply{}, err
	}
	replay, err := c.Recover(ctx, id, engine.Period{Since: in.Since, Until: in.Until})
	if err != nil {
		return reply{}, err
	}
	// Svix's document has no other status for this reply.
	return reply{http.StatusAccepted, recoverOut{replay.ID, "endpoint.recover", "running", newer[time.Time]{replay.CreatedAt.UTC()}}}, nil
}

// statsOut counts deliveries. Nothing has the last two statuses, but SDKs require the fields.
type statsOut struct {
	Success  int64        `json:"success"`
	Fail     int64        `json:"fail"`
	Sending  int64        `json:"sending"`
	Pending  int64        `json:"pending"`
	Canceled newer[int64] `json:"canceled,omitempty"`
}

func getStats(ctx context.Context, c *call) (reply, error) {
	since, sinceErr := c.time("since")
	until, untilErr := c.time("until")
	if err := cmp.Or(sinceErr, untilErr); err != nil {
		return reply{}, err
	}
	if since.IsZero() {
		since = cmp.Or(until, time.Now()).Add(-statsSpan).Truncate(time.Hour)
	}
	e, err := c.endpoint(ctx)
	if err != nil {
		return reply{}, err
	}
	stats, err := c.EndpointStats(ctx, e.ID, engine.Period{Since: since, Until: until}, 0)
	if err != nil {
		return reply{}, err
	}
	return ok(statsOut{Success: stats.Total.Succeeded, Fail: stats.Total.FailedDeliveries, Sending: e.Workload.Pending}), nil
}
