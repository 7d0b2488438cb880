package svix

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/internal/service"
)

const messagePath = appPath + "/msg/{message}"

var (
	// historyParams are those of a list of messages or attempts, and historyFields their names in Hookline.
	historyParams = []string{"channel", "event_types", "before", "after", "with_content"}
	historyFields = map[string]string{"until": "before"}
	// statusParams come with a list that shows statuses. SDKs ask for expanded ones by themselves, and take the plain ones too.
	statusParams = []string{"status", "expanded_statuses"}
)

func (d *dialect) routeMessages() {
	d.handle(route{
		method: http.MethodGet, path: appPath + "/msg", action: service.Read, paged: true, params: historyParams, fields: historyFields,
	}, listMessages)
	d.handle(route{method: http.MethodGet, path: messagePath, action: service.Read, params: []string{"with_content"}}, getMessage)
	d.handle(route{method: http.MethodDelete, path: messagePath + "/content"}, expungeMessage)
	d.handle(route{
		method: http.MethodGet, path: endpointPath + "/msg", action: service.Read, paged: true,
		params: slices.Concat(historyParams, statusParams), fields: historyFields,
	}, listEndpointMessages)
	d.handle(route{method: http.MethodGet, path: messagePath + "/endpoint", action: service.Read, paged: true}, listDestinations)
}

type messageOut struct {
	ID        engine.MessageID   `json:"id"`
	EventType engine.MessageType `json:"eventType"`
	EventID   string             `json:"eventId,omitzero"`
	Channels  engine.Channels    `json:"channels,omitempty"`
	Timestamp time.Time          `json:"timestamp"`
	Payload   jsontext.Value     `json:"payload"`
}

func showMessage(m *engine.Message, withContent bool) messageOut {
	shown := messageOut{ID: m.ID, EventType: m.Type, Channels: m.Channels, Timestamp: m.Timestamp.UTC(), Payload: m.Data}
	if uidForm.MatchString(m.IdempotencyKey) {
		shown.EventID = m.IdempotencyKey
	}
	switch {
	case !withContent:
		shown.Payload = jsontext.Value(`{}`)
	case m.Data == nil:
		shown.Payload = jsontext.Value(`{"expired":true}`)
	case shown.Payload.Kind() != '{': // which would fail an SDK's whole list
		shown.Payload = slices.Concat([]byte(`{"data":`), m.Data, []byte(`}`))
	}
	return shown
}

// history is what lists of messages and of attempts ask for alike.
type history struct {
	paging      paging
	period      engine.Period
	about       query.About
	withContent bool
}

func (c *call) history() (h history, err error) {
	var errs [4]error
	h.paging, errs[0] = c.paging(descending)
	h.period.Since, errs[1] = c.time("after")
	h.period.Until, errs[2] = c.time("before")
	h.withContent, errs[3] = c.flag("with_content", true)
	h.about.Channel = engine.Channel(c.query.Get("channel"))
	for _, list := range c.query["event_types"] {
		for name := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
			h.about.Types = append(h.about.Types, engine.MessageType(name))
		}
	}
	// With only a start, Svix gives the page that lies next to it, from which prevIterator leads on.
	if !h.period.Since.IsZero() && h.period.Until.IsZero() && c.query.Get("iterator") == "" && !h.paging.Ascending {
		h.paging.Ascending, h.paging.reversed = true, true
	}
	return h, cmp.Or(errs[:]...)
}

// message returns the one that the path names by its id or eventId. It keeps no turn, so that a change can take one of its own kind.
func (c *call) message(ctx context.Context) (*engine.Message, error) {
	defer c.End()
	return c.FindMessage(ctx, c.request.PathValue("message"))
}

func listMessages(ctx context.Context, c *call) (reply, error) {
	h, err := c.history()
	if err != nil {
		return reply{}, err
	}
	list, err := c.Messages(ctx, query.MessageFilter{Period: h.period, About: h.about}, h.paging.Paging)
	if err != nil {
		return reply{}, err
	}
	return ok(page(h.paging, list, func(m *engine.Message) messageOut { return showMessage(m, h.withContent) })), nil
}

func getMessage(ctx context.Context, c *call) (reply, error) {
	withContent, err := c.flag("with_content", true)
	if err != nil {
		return reply{}, err
	}
	m, err := c.FindMessage(ctx, c.request.PathValue("message"))
	if err != nil {
		return reply{}, err
	}
	return ok(showMessage(m, withContent)), nil
}

func expungeMessage(ctx context.Context, c *call) (reply, error) {
	m, err := c.message(ctx)
	if err != nil {
		return reply{}, err
	}
	return noContent, c.ErasePayload(ctx, m.ID)
}

type endpointMessageOut struct {
	messageOut
	progressOut
}

func listEndpointMessages(ctx context.Context, c *call) (reply, error) {
	h, err := c.history()
	statuses, none, statusErr := c.statusFilter(deliveryStatuses)
	if err := cmp.Or(err, statusErr); err != nil {
		return reply{}, err
	}
	id, err := c.endpointID(ctx)
	if err != nil {
		return reply{}, err
	}
	list := new(engine.List[service.EndpointMessage])
	if !none {
		if list, err = c.EndpointMessages(ctx, id, query.LatestFilter{Period: h.period, About: h.about, Statuses: statuses}, h.paging.Paging); err != nil {
			return reply{}, err
		}
	}
	return ok(page(h.paging, list, func(m service.EndpointMessage) endpointMessageOut {
		return endpointMessageOut{showMessage(m.Message, h.withContent), showProgress(m.Latest)}
	})), nil
}

type destinationOut struct {
	endpointOut
	progressOut
	// Metadata hides the endpoint's, which Svix leaves out here.
	Metadata struct{} `json:"metadata,omitzero"`
}

func listDestinations(ctx context.Context, c *call) (reply, error) {
	p, err := c.paging(ascending)
	if err != nil {
		return reply{}, err
	}
	m, err := c.message(ctx)
	if err != nil {
		return reply{}, err
	}
	list, err := c.Destinations(ctx, m.ID, p.Paging)
	if err != nil {
		return reply{}, err
	}
	return ok(page(p, list, func(d service.Destination) destinationOut {
		return destinationOut{endpointOut: showEndpoint(d.Endpoint), progressOut: showProgress(d.Latest)}
	})), nil
}
