package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/internal/input"
)

const (
	// missingPeriod is how far back traffic is searched for types that the catalogue lacks.
	missingPeriod = 30 * 24 * time.Hour
	maxMissing    = 250
	// maxSuggestions is how many of an endpoint's patterns are compared with each name.
	maxSuggestions = 5
)

// PutEventType makes or replaces an entry of the catalogue.
func (c *Call) PutEventType(ctx context.Context, draft engine.EventType) (stored *catalog.EventType, created bool, err error) {
	return c.EditEventType(ctx, draft.Name, func(t *engine.EventType, _ bool) error {
		*t = draft
		return nil
	})
}

// EditEventType makes or changes an entry of the catalogue.
func (c *Call) EditEventType(ctx context.Context, name engine.MessageType, edit catalog.EventTypeEdit) (stored *catalog.EventType, created bool, err error) {
	ctx, err = c.beginAcross(ctx, Administer)
	if err := cmp.Or(err, (&engine.EventType{Name: name}).Validate()); err != nil {
		return nil, false, err
	}
	return c.service.store.Catalog.SetEventType(ctx, name, func(t *engine.EventType, exists bool) error {
		if err := edit(t, exists); err != nil {
			return err
		}
		t.Description, t.Schema, t.Example = strings.TrimSpace(t.Description), compacted(t.Schema), compacted(t.Example)
		if err := cmp.Or(t.Validate(), input.CheckDepth("example", t.Example)); err != nil {
			return err
		}
		if int64(len(t.Example)) > c.service.maxPayload {
			return input.Invalid("example", "use at most %d bytes, as a message's data does", c.service.maxPayload)
		}
		if t.Schema == nil {
			return nil
		}
		return input.CheckSchema(ctx, t.Schema, t.Example)
	})
}

// compacted takes JSON, and keeps the order of its fields and the spelling of its values. Null is nil.
func compacted(text []byte) []byte {
	value := jsontext.Value(text).Clone()
	if value.Compact() != nil || value.Kind() == 'n' {
		return nil
	}
	return value
}

// DeleteEventType removes an entry. Messages of its type are delivered as before.
func (c *Call) DeleteEventType(ctx context.Context, name engine.MessageType) error {
	ctx, err := c.beginAcross(ctx, Administer)
	if err := cmp.Or(err, checkTypeName(name)); err != nil {
		return err
	}
	return c.service.store.Catalog.DeleteEventType(ctx, name)
}

// checkTypeName keeps from the store what cannot be the name of an entry.
func checkTypeName(name engine.MessageType) error {
	if !name.Valid() {
		return engine.ErrNotFound
	}
	return nil
}

// EventType returns an entry, unless that is beyond the limits of the call's tenant.
func (c *Call) EventType(ctx context.Context, name engine.MessageType) (*catalog.EventType, error) {
	ctx, err := c.beginAcross(ctx, Browse)
	if err != nil {
		return nil, err
	}
	return c.eventType(ctx, name)
}

func (c *Call) eventType(ctx context.Context, name engine.MessageType) (*catalog.EventType, error) {
	allowed, err := c.catalogueLimit(ctx)
	if err := cmp.Or(err, checkTypeName(name)); err != nil {
		return nil, err
	}
	if !allowed.Allow(name) {
		return nil, engine.ErrNotFound
	}
	return c.service.store.Catalog.EventType(ctx, name)
}

// exampleOf returns nil if the type has none that the call's tenant may see.
func (c *Call) exampleOf(ctx context.Context, name engine.MessageType) ([]byte, error) {
	t, err := c.eventType(ctx, name)
	switch {
	case errors.Is(err, engine.ErrNotFound):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return t.Example, nil
}

// EventTypeQuery asks for a part of the catalogue, which is in the order of its names.
type EventTypeQuery struct {
	After      engine.MessageType
	Limit      int
	Descending bool
	// Brief leaves out schemas and examples.
	Brief           bool
	IncludeArchived bool
}

// EventTypes lists the entries within the limits of the call's tenant, and reports whether more follow.
func (c *Call) EventTypes(ctx context.Context, q EventTypeQuery) (types []*catalog.EventType, more bool, err error) {
	ctx, err = c.beginAcross(ctx, Browse)
	if err != nil {
		return nil, false, err
	}
	names, err := c.eventTypeNames(ctx, q.IncludeArchived)
	if err != nil {
		return nil, false, err
	}
	if q.Descending {
		slices.Reverse(names)
	}
	if q.After != "" {
		names = slices.DeleteFunc(names, func(name engine.MessageType) bool { return name == q.After || (name < q.After) != q.Descending })
	}
	types, cut, err := c.service.store.Catalog.EventTypes(ctx, names[:min(len(names), q.Limit)], q.Brief)
	return types, len(types) > 0 && (len(names) > q.Limit || cut && len(types) < len(names)), err
}

func (c *Call) eventTypeNames(ctx context.Context, includeArchived bool) ([]engine.MessageType, error) {
	allowed, err := c.catalogueLimit(ctx)
	if err != nil {
		return nil, err
	}
	names, err := c.service.store.Catalog.EventTypeNames(ctx, includeArchived)
	return slices.DeleteFunc(names, func(name engine.MessageType) bool { return !allowed.Allow(name) }), err
}

// catalogueLimit binds staff too if their call names a tenant, so that they see what the tenant can get.
func (c *Call) catalogueLimit(ctx context.Context) (engine.AllowedTypes, error) {
	if c.tenant == "" {
		return nil, nil
	}
	terms, err := c.service.store.Query.Terms(ctx, c.tenant)
	return terms.Limits.EventTypes, err
}

// MissingEventTypes lists the most frequent types that are published and have no entry, and reports whether there are more.
func (c *Call) MissingEventTypes(ctx context.Context) (types []query.MissingType, more bool, err error) {
	if ctx, err = c.beginAcross(ctx, Inspect); err != nil {
		return nil, false, err
	}
	if err := c.service.checkStatsUpgraded(); err != nil {
		return nil, false, err
	}
	types, err = c.service.store.Query.MissingTypes(ctx, missingPeriod, maxMissing+1)
	return types[:min(len(types), maxMissing)], len(types) > maxMissing, err
}

// unmatched warns of each of an endpoint's patterns that matches nothing in the tenant's part of a catalogue.
// It follows a change that is stored, so a failure costs only the advice.
func (c *Call) unmatched(ctx context.Context, e *engine.Endpoint) (warnings []api.Warning) {
	if c.tenant == engine.SystemTenant || slices.Equal(e.EventTypes, engine.DefaultSettings().EventTypes) {
		return nil
	}
	names, err := c.eventTypeNames(ctx, false)
	if err != nil || len(names) == 0 {
		return nil
	}
	_ = c.service.store.Journal.InFilterTurn(ctx, c.tenant, func() {
		for i, pattern := range e.EventTypes {
			if pattern.MatchesAny(names) || (e.Terms.Notices && pattern.MatchesAny(engine.TenantNoticeTypes)) {
				continue
			}
			w := api.Warning{Field: fmt.Sprintf("event_types[%d]", i), Detail: fmt.Sprintf("%q matches no type in the catalogue", pattern)}
			if len(warnings) < maxSuggestions {
				w.Nearest = api.TypePattern(pattern.Nearest(names))
				w.Detail += fmt.Sprintf(": the nearest is %q", w.Nearest)
			}
			warnings = append(warnings, w)
		}
	})
	return warnings
}
