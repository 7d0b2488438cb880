package httpapi

import (
	"bytes"
	"errors"
	"net/http"
	"net/textproto"
	"reflect"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/eventstore/journal"
	"github.com/hookline/hookline/internal/input"
)

const inboundPath = "/in/"

var (
	errNoSource = newProblem(http.StatusNotFound, api.CodeNotFound, "there is no such source: use the path that its creation returned")
	// It is a 503 so that a sender which retries loses nothing while the source is being set up.
	errNotConfigured = newProblem(http.StatusServiceUnavailable, api.CodeNotConfigured,
		"this source has no secret yet, so nothing was stored: set its verify.secret, and send again")
	errFormBody = newProblem(http.StatusBadRequest, api.CodeInvalidJSON,
		"the body is a form, not JSON: set the sender's content type to application/json")
)

type inboundInput struct {
	ID string `path:"id" doc:"The source's id."`
}

func (a *server) routeInbound() {
	handlePlain[inboundInput](a, route{
		method: http.MethodPost, path: inboundPath + "{id}", access: anyone, duringUpgrade: true,
		id: "receiveWebhook", tag: "Sources", summary: "Receive another service's webhook",
		description: "The source's own scheme stands in for a bearer key: 401 if it fails, and 503 while the source has no secret. " +
			"The body becomes a message's data. A 202 follows the commit, and also answers a repeat.",
		body:   reflect.TypeFor[any](),
		status: http.StatusAccepted, replies: map[int]reflect.Type{http.StatusAccepted: reflect.TypeFor[api.Receipt]()},
	}, func(w http.ResponseWriter, r *http.Request) {
		if err := a.receive(w, r); err != nil {
			a.fail(w, r, err)
		}
	})
}

func (a *server) receive(w http.ResponseWriter, r *http.Request) error {
	source, err := a.configuredSource(r)
	if err != nil {
		return err
	}
	body, err := a.bodies.read(w, r, source.Tenant, a.MaxPayload)
	if err != nil {
		return err
	}
	defer body.release()
	request := engine.Inbound{Header: textproto.MIMEHeader(r.Header), Query: r.URL.Query(), Body: body.text}
	if err := source.Verify(request, time.Now()); err != nil {
		return newProblem(http.StatusUnauthorized, api.CodeUnauthorized, "%s", err)
	}
	if request.Body, err = inboundData(body.text); err != nil {
		return err
	}

	m := source.Message(request, time.Now())
	receipts, err := a.publish(r, []*engine.Message{m})
	if errors.Is(err, engine.ErrIdempotencyConflict) {
		// The id decides. Senders change a body between tries, and a 409 would only make them try again.
		receipts = make([]journal.Receipt, 1)
		receipts[0], err = a.Store.Journal.FirstUse(r.Context(), m.Tenant, m.IdempotencyKey)
	}
	if err == nil {
		writeJSON(w, http.StatusAccepted, append(appendReceipt(body.text[:0], m.Type, receipts[0]), '\n'))
	}
	return err
}

func (a *server) configuredSource(r *http.Request) (*catalog.Source, error) {
	var id engine.SourceID
	if err := pathID(r.PathValue("id"), &id); err != nil {
		return nil, err
	}
	done, err := a.sourceTurns.take(r.Context(), id.String())
	if err != nil {
		return nil, err
	}
	defer done()
	source, err := a.sources.find(r.Context(), id)
	switch {
	case errors.Is(err, engine.ErrNotFound):
		return nil, errNoSource
	case err == nil && source.Secret == "":
		return nil, errNotConfigured
	default:
		return source, err
	}
}

// inboundData returns a copy of a verified body, as a message's data.
func inboundData(body []byte) ([]byte, error) {
	data, err := input.Text(body)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(data, []byte("payload=")) { // what GitHub sends unless it is told otherwise
		return nil, errFormBody
	}
	if err := input.CheckSyntax(data); err != nil {
		return nil, err
	}
	return bytes.Clone(data), input.CheckDepth("body", data)
}
