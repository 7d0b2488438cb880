package service

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/input"
)

const pingType = "test.ping"

// Pinged is what came of a test request.
type Pinged struct {
	engine.Attempt
	// Message is what was made up for it, before any transform. It is not stored.
	Message *engine.Message
	// Untransformed is why it went without the endpoint's transform.
	Untransformed error
	// URL is masked.
	URL string
	// LeftOut names the saved headers that could not follow the URL.
	LeftOut []string
	// CredentialsLeftOut names the fields that could not.
	CredentialsLeftOut []string
}

// Ping sends one test request now, and records nothing. The type and the data, which is JSON, have defaults:
// that of the data is the type's example. A trial, unless nil, changes the endpoint for this request alone.
func (c *Call) Ping(ctx context.Context, id engine.EndpointID, messageType engine.MessageType, data []byte, trial EndpointEdit) (*Pinged, error) {
	ctx, err := c.begin(ctx, Ping)
	if err != nil {
		return nil, err
	}
	e, err := c.service.store.Query.Endpoint(ctx, c.tenant, id)
	if err != nil {
		return nil, err
	}
	pinged, savedTransform := new(Pinged), e.Transform
	if trial != nil {
		if pinged.LeftOut, pinged.CredentialsLeftOut, err = c.tryOut(ctx, e, trial); err != nil {
			return nil, err
		}
	}
	if e.Terms.Suspended {
		return nil, ErrSuspended
	}
	m, err := c.example(ctx, e, messageType, data)
	if err != nil {
		return nil, err
	}
	done, err := c.service.turns[pingTurn].take(ctx, string(e.Tenant))
	if err != nil {
		return nil, err
	}
	defer done()
	reshaped, err := c.service.reshape(ctx, e.Transform, savedTransform, m)
	if err != nil {
		return nil, err
	}
	pinged.Message = m
	if pinged.URL = c.mask(e, engine.Workload{}).URL; reshaped.Message == nil {
		pinged.Attempt = *engine.Unshapable(engine.Delivery{}, m, reshaped.Fault, m.Timestamp)
	} else {
		pinged.Attempt, pinged.Untransformed = c.service.deliverer.Ping(ctx, e, reshaped.Message), reshaped.Fault
	}
	return pinged, nil
}

// example makes up a message for the endpoint, as Ping describes.
func (c *Call) example(ctx context.Context, e *engine.Endpoint, messageType engine.MessageType, data []byte) (*engine.Message, error) {
	if messageType != "" && messageType != pingType {
		if err := e.Terms.Limits.CheckType("type", messageType); err != nil {
			return nil, err
		}
	}
	m := &engine.Message{
		ID: engine.MessageID(uuid.Must(uuid.NewV7())), Tenant: e.Tenant, Type: cmp.Or(messageType, pingType),
		Timestamp: time.Now().UTC().Truncate(time.Microsecond), Data: data,
	}
	if m.Data == nil && messageType != "" {
		var err error
		if m.Data, err = c.exampleOf(ctx, messageType); err != nil {
			return nil, err
		}
	}
	if m.Data == nil {
		m.Data, m.StandIn = fmt.Appendf(nil, `{"endpoint_id":"%s"}`, e.ID), true
	}
	if err := cmp.Or(m.Validate(), input.CheckSize(m.Data, c.service.maxPayload), input.CheckDepth("data", m.Data)); err != nil {
		return nil, err
	}
	return m, nil
}

// tryOut changes e under the rules of a change that is saved. Where those would ask for saved headers or credentials again, it leaves them out.
func (c *Call) tryOut(ctx context.Context, e *engine.Endpoint, trial EndpointEdit) (leftOut, credentials []string, err error) {
	saved, defaults := *e, c.service.defaults
	_, err = defaults.Change(e, func(fields *api.EndpointFields) (Named, error) {
		named, err := trial(fields)
		credentials = leaveOutProof(fields, &saved)
		if err != nil || saved.MayFollow(strings.TrimSpace(convert.ValueOr(fields.URL, ""))) {
			return named, err
		}
		err = defaults.keepHeaders(fields, &saved)
		for _, name := range slices.Sorted(maps.Keys(fields.Headers)) {
			if convert.ValueOr(fields.Headers[name], "") == api.Mask {
				fields.Headers[name], leftOut = nil, append(leftOut, name)
			}
		}
		return named, err
	}, catalog.CallOf(ctx))
	if err == nil && !catalog.CallOf(ctx).ByAdmin() {
		err = e.CheckLocks(&saved)
	}
	if err != nil {
		return nil, nil, err
	}
	return leftOut, credentials, c.service.checkChanged(ctx, e, &saved)
}
