package httpapi

import (
	"net/http"
	"net/textproto"
	"reflect"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/service"
)

const inboundPath = "/in/"

type inboundInput struct {
	ID string `path:"id" doc:"The source's id."`
}

func (a *restAPI) routeInbound() {
	handlePlain[inboundInput](a, route{
		method: http.MethodPost, path: inboundPath + "{id}", public: true,
		id: "receiveWebhook", tag: "Sources", summary: "Receive another service's webhook",
		description: "The source's own scheme stands in for a bearer key: 401 if it fails, and 503 while the source has no secret. " +
			"The body becomes a message's data. A 202 follows the commit, and also answers a repeat.",
		body:   reflect.TypeFor[any](),
		status: http.StatusAccepted, replies: map[int]reflect.Type{http.StatusAccepted: reflect.TypeFor[api.Receipt]()},
	}, func(w http.ResponseWriter, r *http.Request, _ service.Call) {
		if err := a.receive(w, r); err != nil {
			a.fail(w, r, err)
		}
	})
}

func (a *restAPI) receive(w http.ResponseWriter, r *http.Request) error {
	var id engine.SourceID
	if err := pathID(r.PathValue("id"), &id); err != nil {
		return err
	}
	intake, err := a.Service.OpenIntake(r.Context(), id)
	if err != nil {
		return err
	}
	body, err := a.bodies.read(w, r, intake.Tenant(), a.Service.MaxPayload())
	if err != nil {
		return err
	}
	defer body.release()
	messageType, receipt, err := intake.Receive(producersContext(r),
		engine.Inbound{Header: textproto.MIMEHeader(r.Header), Query: r.URL.Query(), Body: body.text})
	if err == nil {
		writeJSON(w, http.StatusAccepted, append(appendReceipt(body.text[:0], messageType, receipt), '\n'))
	}
	return err
}
