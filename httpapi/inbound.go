package httpapi

import (
	"cmp"
	"net/http"
	"net/textproto"
	"reflect"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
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
			"The body, JSON or a form and perhaps in gzip, becomes a message's data. A 202 follows the commit, and also answers a repeat. " +
			"A source may answer 200 instead, and does so to its handshake.",
		body:    reflect.TypeFor[any](),
		status:  http.StatusAccepted,
		replies: map[int]reflect.Type{http.StatusAccepted: reflect.TypeFor[api.Receipt](), http.StatusOK: reflect.TypeFor[any]()},
	}, func(w http.ResponseWriter, r *http.Request, _ service.Call) {
		var id engine.SourceID
		err := pathID(r.PathValue("id"), &id)
		if err == nil {
			err = a.receive(w, r, id)
		}
		if err != nil {
			p := a.problemOf(r, err)
			a.Service.NoteRefusal(id, keptRefusal(p))
			writeProblem(w, p)
		}
	})
	handlePlain[inboundInput](a, route{
		method: http.MethodGet, path: inboundPath + "{id}", public: true, status: http.StatusOK,
		id: "checkSourceURL", tag: "Sources", summary: "Answer a sender's check of a source's URL",
		description: "An empty 200 if the source exists, with a secret or without; to HEAD too. Nothing is stored.",
	}, func(w http.ResponseWriter, r *http.Request, _ service.Call) {
		var id engine.SourceID
		err := pathID(r.PathValue("id"), &id)
		if err == nil {
			err = a.Service.CheckSource(r.Context(), id)
		}
		if w.Header().Set("Cache-Control", "no-store"); err != nil {
			a.fail(w, r, err)
		}
	})
}

func keptRefusal(p *problem) catalog.Refusal {
	refusal := catalog.Refusal{Status: p.Status, Code: string(p.Code), Detail: p.Detail}
	if p.Code == api.CodeInvalidJSON { // the parser's words may quote the body
		refusal.Detail = "the body is neither JSON nor a URL-encoded form: set the sender's content type to application/json"
	}
	return refusal
}

func (a *restAPI) receive(w http.ResponseWriter, r *http.Request, id engine.SourceID) error {
	intake, err := a.Service.OpenIntake(r.Context(), id)
	if err != nil {
		return err
	}
	sent, err := a.bodies.read(w, r, intake.Tenant(), a.Service.MaxPayload())
	if err != nil {
		return err
	}
	defer sent.release()
	webhook := engine.Inbound{Header: textproto.MIMEHeader(r.Header), Query: r.URL.Query(), Body: sent.text}
	if sent.isGzip() {
		inflated, err := sent.inflate(a.Service.MaxPayload())
		if err != nil {
			return err
		}
		defer inflated.release()
		webhook.Body, webhook.Compressed = inflated.text, sent.text
		r.Header.Del("Content-Encoding") // or it would be blamed for bad text inside
	}
	answer, err := intake.Receive(producersContext(r), webhook)
	switch status := cmp.Or(answer.Status, http.StatusAccepted); {
	case err != nil:
		return err
	case answer.Silent:
		w.WriteHeader(status)
	case answer.Challenge != "":
		text, _ := encodeJSON(api.SourceChallenge{Challenge: answer.Challenge}) // one string
		writeJSON(w, status, text)
	default:
		writeJSON(w, status, append(appendReceipt(sent.text[:0], answer.Type, answer.Receipt), '\n'))
	}
	return nil
}
