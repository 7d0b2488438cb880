package svix

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/input"
	"github.com/hookline/hookline/internal/service"
)

// pingType is the one that has an example without being in the catalogue.
const pingType, pingPayload = "svix.ping", `{"success": true}`

// exampleTimeout outlasts the longest timeout of an endpoint.
const exampleTimeout = defaultTimeout + 30*time.Second

var errNoExample = badRequest("invalid_scheme", `the event type has no example: give its schema "examples"`)

func (d *dialect) routeExamples() {
	handleBody(d, route{
		method: http.MethodPost, path: endpointPath + "/send-example", action: service.Ping,
		fields: map[string]string{"type": "eventType"}, timeout: exampleTimeout,
	}, sendExample)
}

type exampleIn struct {
	EventType engine.MessageType `json:"eventType"`
	Index     int                `json:"exampleIndex"`
	rest
}

// sendExample makes a test request. That leaves no attempt to look at, so its failure is the call's.
func sendExample(ctx context.Context, c *call, in *exampleIn) (reply, error) {
	id, err := c.endpointID(ctx)
	if err != nil {
		return reply{}, err
	}
	example, err := c.example(ctx, in)
	if err != nil {
		return reply{}, err
	}
	pinged, err := c.Ping(ctx, id, in.EventType, example, nil)
	if err != nil {
		return reply{}, err
	}
	if answer := pinged.Answer; !answer.Succeeded() {
		return reply{}, badRequest("example_failed", "the endpoint did not accept the example: "+cmp.Or(answer.Error, fmt.Sprint("it answered ", answer.StatusCode)))
	}
	return ok(showMessage(pinged.Message, true)), nil
}

func (c *call) example(ctx context.Context, in *exampleIn) ([]byte, error) {
	switch {
	case !in.EventType.Valid():
		return nil, input.Invalid("eventType", `give the name of an event type, such as "invoice.paid"`)
	case in.Index != 0:
		return nil, notOffered("exampleIndex", "an event type has one example")
	case in.EventType == pingType:
		return []byte(pingPayload), nil
	}
	defer c.End() // or a slow receiver would keep the tenant's reads waiting
	t, err := c.EventType(ctx, in.EventType)
	switch {
	case err != nil:
		return nil, err
	case t.Example == nil:
		return nil, errNoExample
	default:
		return t.Example, nil
	}
}
