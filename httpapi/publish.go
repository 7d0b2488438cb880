package httpapi

import (
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"strconv"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/journal"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/input"
	"github.com/hookline/hookline/internal/service"
)

const (
	// receiptBytes is room for a receipt with a type of ordinary length.
	receiptBytes = 160
)

type publishInput struct {
	param.InTenant
	IdempotencyKey string `header:"Idempotency-Key" doc:"The same as the field idempotency_key."`
}

func (a *restAPI) routePublishing() {
	const stored = "A 202 follows the commit. After a 503 or a lost connection it may be stored or not: send it again with the same idempotency key."
	handlePlain[publishInput](a, route{
		method: http.MethodPost, path: tenantPath + "/messages", action: service.Publish,
		id: "publishMessage", tag: "Messages", summary: "Publish a message", description: stored,
		body: reflect.TypeFor[api.NewMessage](), conflicts: true,
		status: http.StatusAccepted, replies: map[int]reflect.Type{http.StatusAccepted: reflect.TypeFor[api.Receipt]()},
	}, a.publishMessage)
	handlePlain[param.InTenant](a, route{
		method: http.MethodPost, path: tenantPath + "/messages/batch", action: service.Publish,
		id: "publishBatch", tag: "Messages", summary: "Publish a batch",
		description: "Up to 1,000 messages and 16 MiB, stored in order, all or none. " + stored,
		body:        reflect.TypeFor[api.Batch](), conflicts: true,
		status: http.StatusAccepted, replies: map[int]reflect.Type{http.StatusAccepted: reflect.TypeFor[api.BatchReceipt]()},
	}, a.publishBatch)
}

func (a *restAPI) publishMessage(w http.ResponseWriter, r *http.Request, c service.Call) {
	body, err := a.bodies.readJSON(w, r, a.Service.MaxPayload()+envelopeBytes)
	if err != nil {
		a.fail(w, r, err)
		return
	}
	defer body.release() // its share of the budget stands for the copy of data from here on
	m, err := input.Message(body.text, c.Tenant(), a.Service.MaxPayload(), time.Now())
	if err == nil {
		err = takeKeyFromHeader(m, r.Header[keyHeader])
	}
	var receipts []journal.Receipt
	if err == nil {
		receipts, err = c.Publish(producersContext(r), m)
	}
	if err != nil {
		a.fail(w, r, err)
		return
	}
	writeJSON(w, http.StatusAccepted, append(appendReceipt(body.text[:0], m.Type, receipts[0]), '\n'))
}

func takeKeyFromHeader(m *engine.Message, values []string) error {
	for _, key := range values {
		switch {
		case m.IdempotencyKey == "":
			m.IdempotencyKey = key
		case key != m.IdempotencyKey && key != "":
			return input.Invalid("idempotency_key", "it differs from the header %s: give one key, in either place", keyHeader)
		}
		if err := engine.ValidateLabel(keyHeader, key); err != nil {
			return err
		}
	}
	return nil
}

func (a *restAPI) publishBatch(w http.ResponseWriter, r *http.Request, c service.Call) {
	if r.Header.Get(keyHeader) != "" {
		a.fail(w, r, input.Invalid(keyHeader, "a batch has no key of its own: give each message an idempotency_key"))
		return
	}
	body, err := a.bodies.readJSON(w, r, api.MaxBatchBytes)
	if err != nil {
		a.fail(w, r, err)
		return
	}
	defer body.release()
	messages, err := input.Batch(body.text, c.Tenant(), a.Service.MaxPayload(), time.Now())
	var receipts []journal.Receipt
	if err == nil {
		receipts, err = c.Publish(producersContext(r), messages...)
	}
	if err != nil {
		if conflict, ok := errors.AsType[*engine.KeyConflictError](err); ok {
			err = keyConflict(fmt.Sprintf("messages[%d].idempotency_key", conflict.Index))
		}
		a.fail(w, r, err)
		return
	}
	text := append(make([]byte, 0, (len(receipts)+1)*receiptBytes), `{"data":[`...)
	for i, receipt := range receipts {
		text = append(appendReceipt(text, messages[i].Type, receipt), ',')
	}
	writeJSON(w, http.StatusAccepted, append(text[:len(text)-1], "]}\n"...))
}

// appendReceipt writes an api.Receipt. Ids and valid types need no escaping.
func appendReceipt(text []byte, messageType engine.MessageType, receipt journal.Receipt) []byte {
	text = append(append(text, `{"id":"`...), receipt.ID.String()...)
	text = append(append(text, `","type":"`...), messageType...)
	text = receipt.Timestamp.AppendFormat(append(text, `","timestamp":"`...), time.RFC3339Nano)
	text = strconv.AppendBool(append(text, `","duplicate":`...), receipt.Duplicate)
	return append(text, '}')
}
