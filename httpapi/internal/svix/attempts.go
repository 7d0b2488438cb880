package svix

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/internal/input"
	"github.com/hookline/hookline/internal/service"
)

const attemptPath = messagePath + "/attempt/{attempt}"

// attemptID is the id of the attempt's event, under Svix's prefix.
type attemptID = engine.ID[attemptPrefix]

type attemptPrefix struct{}

func (attemptPrefix) Prefix() string { return "atmpt_" }

// trigger says why an attempt was made.
type trigger int

const (
	scheduled trigger = iota
	manual
)

// statusClasses are by their first digit.
var statusClasses = []string{"0", "100", "200", "300", "400", "500"}

func (d *dialect) routeAttempts() {
	params := slices.Concat(historyParams, statusParams, []string{"status_code_class"})
	for path, params := range map[string][]string{
		appPath + "/attempt/endpoint/{endpoint}":     params,
		messagePath + "/endpoint/{endpoint}/attempt": params,
		appPath + "/attempt/msg/{message}":           slices.Concat(params, []string{"endpoint_id"}),
		messagePath + "/attempt":                     slices.Concat(params, []string{"endpoint_id"}),
	} {
		d.handle(route{method: http.MethodGet, path: path, action: service.Read, paged: true, params: params, fields: historyFields}, listAttempts)
	}
	d.handle(route{method: http.MethodGet, path: attemptPath, action: service.Read, params: []string{"expanded_statuses"}}, getAttempt)
	d.handle(route{method: http.MethodDelete, path: attemptPath + "/content"}, expungeAttempt)
}

type attemptOut struct {
	ID         attemptID        `json:"id"`
	MessageID  engine.MessageID `json:"msgId"`
	EndpointID string           `json:"endpointId"`
	URL        string           `json:"url"`
	Timestamp  time.Time        `json:"timestamp"`
	Trigger    trigger          `json:"triggerType"`
	statusOut
	StatusCode int    `json:"responseStatusCode"`
	DurationMS int64  `json:"responseDurationMs"`
	Response   string `json:"response"`
}

func showAttempt(logged *query.LoggedAttempt, withContent bool) attemptOut {
	a := &logged.Attempts[0]
	shown := attemptOut{
		ID: attemptID(logged.Position.EventID()), MessageID: logged.MessageID, EndpointID: shownID(&logged.Endpoint),
		URL:       cmp.Or(a.URL, "about:blank"), // SDKs require one, also where no request was made
		Timestamp: a.StartedAt.UTC(), Trigger: scheduled, statusOut: showStatus(attemptStatuses, logged.Status),
		StatusCode: a.Answer.StatusCode, DurationMS: a.Duration.Milliseconds(),
	}
	if logged.Place.Replayed() {
		shown.Trigger = manual
	}
	switch {
	case !withContent:
		shown.Response = "{}"
	case a.ResponseErased:
		shown.Response = "EXPUNGED"
	default:
		shown.Response = strings.ToValidUTF8(cmp.Or(string(a.Answer.Body), a.Answer.Error), "\uFFFD")
	}
	return shown
}

// listAttempts lists those of the message, the endpoint, or both, that the request names.
func listAttempts(ctx context.Context, c *call) (reply, error) {
	h, err := c.history()
	results, none, statusErr := c.statusFilter(attemptStatuses)
	class, classErr := c.statusClass()
	if err := cmp.Or(err, statusErr, classErr); err != nil {
		return reply{}, err
	}
	filter := query.AttemptFilter{Period: h.period, About: h.about, Results: results, StatusClass: class}
	if c.request.PathValue("message") != "" {
		m, err := c.message(ctx)
		if err != nil {
			return reply{}, err
		}
		filter.Message = m.ID
	}
	if name := cmp.Or(c.request.PathValue("endpoint"), c.query.Get("endpoint_id")); name != "" {
		if filter.Endpoint, err = c.EndpointID(ctx, name); err != nil {
			return reply{}, err
		}
	}
	list := new(engine.List[*query.LoggedAttempt])
	if !none {
		if list, err = c.Attempts(ctx, filter, h.paging.Paging); err != nil {
			return reply{}, err
		}
	}
	return ok(page(h.paging, list, func(a *query.LoggedAttempt) attemptOut {
		return showAttempt(a, h.withContent)
	})), nil
}

// statusClass is nil if the parameter is absent.
func (c *call) statusClass() (*int, error) {
	text := c.query.Get("status_code_class")
	switch class := slices.Index(statusClasses, text); {
	case text == "":
		return nil, nil
	case class < 0:
		return nil, input.Invalid("status_code_class", "use one of %s", strings.Join(statusClasses, ", "))
	default:
		return &class, nil
	}
}

// attemptPlace returns what the path names.
func (c *call) attemptPlace(ctx context.Context) (engine.MessageID, engine.Position, error) {
	var id attemptID
	err := id.UnmarshalText([]byte(c.request.PathValue("attempt")))
	position, possible := engine.PositionOf(engine.EventID(id))
	if err != nil || !possible {
		return engine.MessageID{}, 0, engine.ErrNotFound
	}
	m, err := c.message(ctx)
	if err != nil {
		return engine.MessageID{}, 0, err
	}
	return m.ID, position, nil
}

func getAttempt(ctx context.Context, c *call) (reply, error) {
	message, position, err := c.attemptPlace(ctx)
	if err != nil {
		return reply{}, err
	}
	a, err := c.Attempt(ctx, message, position)
	if err != nil {
		return reply{}, err
	}
	return ok(showAttempt(a, true)), nil
}

func expungeAttempt(ctx context.Context, c *call) (reply, error) {
	message, position, err := c.attemptPlace(ctx)
	if err != nil {
		return reply{}, err
	}
	return noContent, c.EraseResponse(ctx, message, position)
}
