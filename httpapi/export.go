package httpapi

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/service"
)

// brokenOff ends an export that failed, for those who keep what has arrived. Its open quote makes it neither JSON nor CSV.
const brokenOff = `"INCOMPLETE: the export broke off here. Export it again.`

func (a *restAPI) routeExport() {
	handle(a, route{
		method: http.MethodGet, path: endpointPath + "/export", action: service.Export,
		id: "exportAttempts", tag: "Deliveries", summary: "Download what an endpoint was sent, with the answers",
		description: "Streams one line or row for each attempt, oldest first. If it fails on the way, the connection is broken. It answers for a deleted endpoint too.",
		status:      http.StatusOK, streams: map[string]reflect.Type{
			api.ExportJSONLines.MediaType(): reflect.TypeFor[api.ExportedAttempt](), api.ExportCSV.MediaType(): reflect.TypeFor[string](),
		},
	}, a.exportAttempts)
}

type exportInput struct {
	param.Item
	Since  string           `query:"since" doc:"An RFC 3339 time: the attempt was recorded then or later." example:"2026-01-31T09:00:00Z"`
	Until  string           `query:"until" doc:"An RFC 3339 time: the attempt was recorded before then."`
	Format api.ExportFormat `query:"format" doc:"By default jsonl."`
}

func (a *restAPI) exportAttempts(ctx context.Context, c *call, in *exportInput) (*huma.StreamResponse, error) {
	id, idErr := endpointID(in.Item)
	period, periodErr := parsePeriod(param.Period{Since: in.Since, Until: in.Until})
	if err := cmp.Or(idErr, periodErr); err != nil {
		return nil, err
	}
	next, err := c.Export(ctx, id, period)
	if err != nil {
		return nil, err
	}
	part, err := next(ctx) // while a failure can still be a problem
	if err != nil {
		return nil, err
	}
	return &huma.StreamResponse{Body: func(reply huma.Context) {
		_, w := humago.Unwrap(reply)
		format := cmp.Or(in.Format, api.ExportJSONLines)
		w.Header().Set("Content-Type", format.MediaType())
		w.Header().Set("Content-Disposition", `attachment; filename="`+id.String()+"."+string(format)+`"`)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.WriteHeader(http.StatusOK)

		ctx, out, control := c.request.Context(), newExportWriter(w, format), http.NewResponseController(w)
		for {
			_ = control.SetWriteDeadline(time.Now().Add(writeTimeout)) // a call in process has none
			if out.write(part) != nil {
				panic(http.ErrAbortHandler)
			}
			if len(part) == 0 {
				return
			}
			if part, err = next(ctx); err != nil {
				a.breakOff(ctx, w, err)
			}
		}
	}}, nil
}

// breakOff drops the connection, since a reply that ended in order would pass for a whole one.
func (a *restAPI) breakOff(ctx context.Context, w http.ResponseWriter, cause error) {
	if ctx.Err() == nil {
		a.Log.WarnContext(ctx, "an export broke off", "error", cause)
	}
	_, _ = io.WriteString(w, brokenOff)
	_ = http.NewResponseController(w).Flush()
	panic(http.ErrAbortHandler)
}

func showExported(sent *query.SentAttempt) api.ExportedAttempt {
	return api.ExportedAttempt{
		ID: showID[api.EventID](sent.Position.EventID()), DeliveryID: showID[api.DeliveryID](sent.Place.DeliveryID(sent.Endpoint.ID)),
		MessageID: showID[api.MessageID](sent.MessageID), Type: api.MessageType(sent.Type), Replayed: sent.Place.Replayed(),
		Attempt: showAttempt(sent.Attempts[0]), Result: api.DeliveryStatus(sent.Status), Erased: sent.Data == nil, Data: sent.Data,
	}
}
