package httpapi

import (
	"context"
	"encoding/base64"
	"net/http"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/service"
)

func (a *restAPI) routeParkedRecords() {
	const path = sourcePath + "/parked"
	handle(a, route{
		method: http.MethodGet, path: path, action: service.Inspect,
		id: "listParkedRecords", tag: "Sources", summary: "List the records that a source has parked",
	}, listParkedRecords)
	handle(a, route{
		method: http.MethodGet, path: path + "/{number}", action: service.Inspect,
		id: "getParkedRecord", tag: "Sources", summary: "Get a parked record whole",
	}, getParkedRecord)
	handleBody(a, route{
		method: http.MethodPost, path: path + "/retry",
		id: "retryParkedRecords", tag: "Sources", summary: "Have parked records judged again",
		description: "By the source's present settings. One that is still unfit is parked anew.",
	}, changeParkedRecords(engine.RetryParked))
	handleBody(a, route{
		method: http.MethodPost, path: path + "/discard",
		id: "discardParkedRecords", tag: "Sources", summary: "Delete parked records",
	}, changeParkedRecords(engine.DiscardParked))
}

type listParkedRecordsInput struct {
	param.Item
	param.Paging
	Of string `query:"for_tenant" doc:"Only the records that name this tenant."`
}

func listParkedRecords(ctx context.Context, c *call, in *listParkedRecordsInput) (*reply[api.List[api.ParkedRow]], error) {
	var id engine.SourceID
	if err := pathID(in.ID, &id); err != nil {
		return nil, err
	}
	paging, err := parsePaging(in.Paging)
	if err != nil {
		return nil, err
	}
	list, err := c.ParkedRecords(ctx, id, in.Of, paging)
	if err != nil {
		return nil, err
	}
	return page(paging, list, func(row engine.ParkedRow) api.ParkedRow { return api.ParkedRow(row) }), nil
}

type parkedRecordInput struct {
	param.Item
	Number string `path:"number"`
}

func getParkedRecord(ctx context.Context, c *call, in *parkedRecordInput) (*reply[api.ParkedRecord], error) {
	var id engine.SourceID
	if err := pathID(in.ID, &id); err != nil {
		return nil, err
	}
	number, err := strconv.ParseInt(in.Number, 10, 64)
	if err != nil {
		return nil, engine.ErrNotFound
	}
	record, err := c.ParkedRecord(ctx, id, number)
	if err != nil {
		return nil, err
	}
	shown := api.ParkedRecord{Number: record.Number, CreatedAt: record.CreatedAt, Reason: record.Reason}
	shown.Body, shown.BodyBase64 = showBytes(string(record.Body))
	shown.Headers = convert.Each(record.Headers, func(h engine.RecordHeader) (header api.RecordHeader) {
		header.Name, _ = showBytes(h.Name)
		header.Value, header.ValueBase64 = showBytes(h.Value)
		return header
	})
	return replyWith(shown), nil
}

// showBytes adds base64 where the text cannot be exact.
func showBytes(bytes string) (text, exact string) {
	if utf8.ValidString(bytes) {
		return bytes, ""
	}
	return strings.ToValidUTF8(bytes, "\uFFFD"), base64.StdEncoding.EncodeToString([]byte(bytes))
}

func changeParkedRecords(action engine.ParkedAction) func(context.Context, *call, *param.Item, *api.ParkedSelection) (*reply[api.ParkedResult], error) {
	return func(ctx context.Context, c *call, in *param.Item, rows *api.ParkedSelection) (*reply[api.ParkedResult], error) {
		var id engine.SourceID
		if err := pathID(in.ID, &id); err != nil {
			return nil, err
		}
		return showParkedResult(c.ChangeParkedRecords(ctx, id, action, *rows))
	}
}

func readBroker(f *api.SourceBrokerFields) (engine.Broker, engine.BrokerSecrets) {
	tls := convert.ValueOr(f.TLS, api.BrokerTLS{})
	broker := engine.Broker{
		URL: f.URL, Topic: f.Topic, Consumer: f.Consumer, Start: f.Start, Paused: convert.ValueOr(f.Paused, false), Mechanism: f.Mechanism,
		TLS: f.TLS != nil, CA: tls.CA, Certificate: tls.Certificate,
	}
	return broker, engine.BrokerSecrets{
		Username: engine.Secret(f.Username), Password: engine.Secret(f.Password), Token: engine.Secret(f.Token), NKey: engine.Secret(f.NKey), Key: engine.Secret(tls.Key),
	}
}

func showBroker(s *service.SourceFields) api.SourceBrokerFields {
	if !s.HasBroker() {
		return api.SourceBrokerFields{}
	}
	b, masks := &s.Broker, &s.BrokerSecrets
	shown := api.SourceBrokerFields{
		URL: b.URL, Topic: b.Topic, Consumer: b.Consumer, Start: b.Start, Paused: new(b.Paused), Mechanism: b.Mechanism,
		Username: string(masks.Username), Password: string(masks.Password), Token: string(masks.Token), NKey: string(masks.NKey),
	}
	if b.TLS {
		shown.TLS = &api.BrokerTLS{CA: b.CA, Certificate: b.Certificate, Key: string(masks.Key)}
	}
	return shown
}

func showConsumption(s *catalog.Source) *api.SourceConsumption {
	shown := &api.SourceConsumption{State: api.ConsumptionRunning, Waiting: s.Held.Waiting, Parked: s.Held.Parked}
	switch report := s.Consumption(); {
	case s.Broker.Paused:
		shown.State = api.ConsumptionPaused
	case report == nil:
		shown.State = api.ConsumptionPending
	case report.Problem != "":
		shown.State, shown.Problem, shown.Lag = api.ConsumptionFailing, report.Problem, report.Lag
	default:
		shown.Lag = report.Lag
	}
	return shown
}
