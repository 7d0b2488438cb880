package httpapi

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/input"
)

const (
	pingType = "test.ping"
	// pingPatience outlasts the longest timeout of an endpoint.
	pingPatience = defaultPatience + 30*time.Second
)

func (a *server) routeEndpointActions() {
	handleBody(a, route{
		method: http.MethodPost, path: endpointPath + "/test", access: managers, optionalBody: true, carriesData: true, patience: pingPatience, duringUpgrade: true,
		id: "testEndpoint", tag: "Endpoints", summary: "Send a test request",
		description: "Sends one signed request now, whatever the endpoint's status. It is not retried or recorded.",
	}, a.pingEndpoint)
	handleBody(a, route{
		method: http.MethodPost, path: endpointPath + "/secret/rotate", access: managers, optionalBody: true, repeatable: true, conditional: true,
		id: "rotateSecret", tag: "Endpoints", summary: "Rotate the signing secret",
		description: "During the overlap each request is signed with the old secret and with the new one.",
	}, a.rotateSecret)
}

func (a *server) pingEndpoint(ctx context.Context, in *param.Item, body *api.PingRequest) (*reply[api.PingResult], error) {
	e, err := a.endpoint(ctx, *in)
	if err != nil {
		return nil, err
	}
	m := &engine.Message{
		ID: engine.MessageID(uuid.Must(uuid.NewV7())), Tenant: e.Tenant, Type: engine.MessageType(cmp.Or(body.Type, pingType)),
		Timestamp: time.Now().UTC().Truncate(time.Microsecond), Data: body.Data,
	}
	if m.Data == nil {
		m.Data = fmt.Appendf(nil, `{"endpoint_id":"%s"}`, e.ID)
	}
	if err := cmp.Or(m.Validate(), input.CheckSize(m.Data, a.MaxPayload), input.CheckDepth("data", m.Data)); err != nil {
		return nil, err
	}
	done, err := a.pingTurns.take(ctx, string(e.Tenant))
	if err != nil {
		return nil, err
	}
	defer done()
	attempt := a.Courier.Ping(ctx, e, m)
	return replyWith(api.PingResult{Success: attempt.Answer.Succeeded(), Answer: showAnswer(&attempt.Answer, attempt.Duration)}), nil
}
