package httpapi

import (
	"context"
	"net/http"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/service"
)

const (
	parkedPath = "/v1/outbox/parked"
	// parkedTimeout allows for changing millions of rows.
	parkedTimeout = 4 * time.Minute
)

func (a *restAPI) routeOutbox() {
	handle(a, route{
		method: http.MethodGet, path: parkedPath, action: service.Inspect,
		id: "listParkedRows", tag: "Outbox", summary: "List the outbox's parked rows", description: "A process that drains no outbox answers 404.",
	}, listParkedRows)
	handleBody(a, route{
		method: http.MethodPost, path: parkedPath + "/retry", timeout: parkedTimeout,
		id: "retryParkedRows", tag: "Outbox", summary: "Have parked rows judged again", description: "One that is still unfit is parked anew.",
	}, retryParkedRows)
	handleBody(a, route{
		method: http.MethodPost, path: parkedPath + "/discard", timeout: parkedTimeout,
		id: "discardParkedRows", tag: "Outbox", summary: "Delete parked rows",
	}, discardParkedRows)
}

type listParkedInput struct {
	param.Paging
	Tenant string `query:"tenant"`
}

func listParkedRows(ctx context.Context, c *call, in *listParkedInput) (*reply[api.List[api.ParkedRow]], error) {
	paging, err := parsePaging(in.Paging)
	if err != nil {
		return nil, err
	}
	list, err := c.ParkedRows(ctx, in.Tenant, paging)
	if err != nil {
		return nil, err
	}
	return page(paging, list, func(row engine.ParkedRow) api.ParkedRow { return api.ParkedRow(row) }), nil
}

func retryParkedRows(ctx context.Context, c *call, _ *struct{}, body *api.ParkedRetry) (*reply[api.ParkedResult], error) {
	action := engine.RetryParked
	if body.AsIs {
		action = engine.RetryParkedAsIs
	}
	return showParkedResult(c.ChangeParkedRows(ctx, action, body.ParkedSelection))
}

func discardParkedRows(ctx context.Context, c *call, _ *struct{}, body *api.ParkedSelection) (*reply[api.ParkedResult], error) {
	return showParkedResult(c.ChangeParkedRows(ctx, engine.DiscardParked, *body))
}

func showParkedResult(result engine.ParkedResult, err error) (*reply[api.ParkedResult], error) {
	return replyWith(api.ParkedResult{Rows: result.Done, Doubtful: result.Doubtful}), err
}
