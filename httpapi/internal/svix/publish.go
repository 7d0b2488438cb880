package svix

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"mime"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/input"
	"github.com/hookline/hookline/internal/service"
)

const (
	// filledInRetention is the payloadRetentionPeriod that SDKs send by themselves.
	filledInRetention = 90
	// requestKeyPrefix starts the key of a message that has no eventId. No eventId has a colon.
	requestKeyPrefix = "request:"
	rawPayloadField  = "transformationsParams.rawPayload"
)

var (
	errEventIDTaken = conflict("this application already has a message with this eventId")
	errKeyReused    = conflict("this idempotency-key was used for another message: give each message its own")
)

type messageIn struct {
	EventType engine.MessageType `json:"eventType"`
	EventID   *string            `json:"eventId"`
	Channels  []string           `json:"channels"`
	Payload   jsontext.Value     `json:"payload"`
	// Data is another name for Payload.
	Data        jsontext.Value `json:"data"`
	Raw         rawIn          `json:"transformationsParams"`
	Retention   *int           `json:"payloadRetentionPeriod"`
	Application *applicationIn `json:"application"`
	rest
}

// rawIn is a payload as text, which then stands in for the other.
type rawIn struct {
	Payload *string           `json:"rawPayload"`
	Headers map[string]string `json:"headers"`
	rest
}

func (d *dialect) routePublishing() {
	// It is not repeatable: a message's own idempotency key does that without a further round trip.
	handleBody(d, route{
		method: http.MethodPost, path: appPath + "/msg", action: service.Publish, creates: true, carriesData: true, params: []string{"with_content"},
		fields: map[string]string{"type": "eventType", "data": "payload", "idempotency_key": "eventId", "uid": "eventId"}, timeout: 10 * time.Second,
	}, createMessage)
}

func createMessage(ctx context.Context, c *call, in *messageIn) (reply, error) {
	withContent, flagErr := c.flag("with_content", true)
	request := c.request.Header.Get("Idempotency-Key")
	m, err := in.message(request)
	if err := cmp.Or(flagErr, err); err != nil {
		return reply{}, err
	}
	if err := c.ensureApplication(ctx, in.Application); err != nil {
		return reply{}, err
	}
	shown := showMessage(m, withContent)
	receipts, err := c.Publish(ctx, m)
	switch taken := errors.Is(err, engine.ErrIdempotencyConflict); {
	case taken && in.EventID == nil:
		return reply{}, errKeyReused
	case taken, err == nil && receipts[0].Duplicate && request == "":
		return reply{}, errEventIDTaken
	case err != nil:
		return reply{}, err
	}
	shown.ID, shown.Timestamp = receipts[0].ID, receipts[0].Timestamp
	return reply{http.StatusAccepted, shown}, nil
}

// message takes the request's idempotency-key. A message has one key, so beside an eventId that becomes
// its Nonce: a repeat of the request is then a duplicate, and any other use of the eventId a conflict.
func (in *messageIn) message(request string) (*engine.Message, error) {
	data, err := in.payload()
	if err := cmp.Or(err, checkUID(in.EventID, "msg_")); err != nil {
		return nil, err
	}
	if convert.ValueOr(in.Retention, filledInRetention) != filledInRetention {
		return nil, notOffered("payloadRetentionPeriod", "leave it out; HOOKLINE_RETENTION holds for all messages")
	}
	m := &engine.Message{Type: in.EventType, Timestamp: time.Now(), Data: data, Channels: engine.NewChannels(in.Channels)}
	switch {
	case in.EventID != nil:
		m.IdempotencyKey, m.Nonce = *in.EventID, request
	case request != "":
		sum := sha256.Sum256([]byte(request))
		m.IdempotencyKey = requestKeyPrefix + base64.RawURLEncoding.EncodeToString(sum[:18])
	}
	return m, m.Validate()
}

func (in *messageIn) payload() ([]byte, error) {
	if err := in.Raw.check(); err != nil {
		return nil, err
	}
	if in.Raw.Payload != nil {
		data := []byte(*in.Raw.Payload)
		if fault, invalid := errors.AsType[*engine.FieldError](engine.ValidateData(data)); invalid {
			return nil, input.Invalid(rawPayloadField, "Hookline sends only JSON: %s", fault.Remedy)
		}
		return data, nil
	}
	data := in.Payload
	switch {
	case data == nil:
		data = in.Data
	case in.Data != nil:
		return nil, input.Repeated("payload")
	}
	if data.Kind() != '{' {
		return nil, input.Invalid("payload", "use a JSON object, or give any other JSON as a raw payload")
	}
	return data, input.CheckDepth("payload", data)
}

// check lets pass only the header that is sent anyway.
func (in *rawIn) check() error {
	for name, value := range in.Headers {
		if mediaType, _, _ := mime.ParseMediaType(value); !strings.EqualFold(name, "content-type") || mediaType != "application/json" {
			return notOffered("transformationsParams.headers", "a message has no headers of its own, and is sent as application/json")
		}
	}
	return in.refuseRest("transformationsParams.")
}
