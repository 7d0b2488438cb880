package catalog

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// eventTypePageBytes is the weight of schemas and examples at which a page ends early.
const eventTypePageBytes = 2 << 20

// ErrTooManyEventTypes means that the catalogue has engine.MaxEventTypes entries.
var ErrTooManyEventTypes = errors.New("the catalogue is full")

// EventType is a stored entry of the event catalogue.
type EventType struct {
	engine.EventType
	// HasExample holds also where the example is left out.
	HasExample           bool
	CreatedAt, UpdatedAt time.Time

	version int64
}

// Revision changes with each change of the entry.
func (t *EventType) Revision() Revision { return revision(t.version, t.UpdatedAt) }

const (
	briefEventTypeFields = `name, description, deprecated, archived, created_at, updated_at, version`
	eventTypeFields      = briefEventTypeFields + `, example IS NOT NULL, schema, example`
	// auditedEventType follows a query called changed. $6 is the audit entry.
	auditedEventType = ` SELECT ` + eventTypeFields + ` FROM changed WHERE hookline.audit($6)`
)

func (t *EventType) columns() []any {
	return []any{&t.Name, &t.Description, &t.Deprecated, &t.Archived, &t.CreatedAt, &t.UpdatedAt, &t.version, &t.HasExample, &t.Schema, &t.Example}
}

func scanEventType(row pgx.CollectableRow) (*EventType, error) {
	var t EventType
	return &t, row.Scan(t.columns()...)
}

// EventType returns one entry.
func (s *Store) EventType(ctx context.Context, name engine.MessageType) (*EventType, error) {
	return pg.OneByIndex(ctx, s.db, scanEventType, `SELECT `+eventTypeFields+` FROM hookline.event_types WHERE name = $1`, name)
}

// EventTypeNames returns the names of the entries, in the order of their bytes.
func (s *Store) EventTypeNames(ctx context.Context, includeArchived bool) ([]engine.MessageType, error) {
	return pg.CollectByIndex(ctx, s.db, pgx.RowTo[engine.MessageType], `SELECT name FROM hookline.event_types WHERE $1 OR NOT archived ORDER BY name`, includeArchived)
}

// EventTypes returns the named entries in the order given, and without schemas and examples if brief.
// It leaves out the last ones if they weigh too much, and then says so.
func (s *Store) EventTypes(ctx context.Context, names []engine.MessageType, brief bool) (types []*EventType, cut bool, err error) {
	types, err = pg.CollectByIndex(ctx, s.db, func(row pgx.CollectableRow) (*EventType, error) {
		var t EventType
		return &t, row.Scan(append(t.columns(), &cut)...)
	}, `SELECT `+briefEventTypeFields+`, has_example, schema, example, through >= $3
		FROM (SELECT t.*, place, weight, sum(weight) OVER (ORDER BY place) AS through
		      FROM unnest($1::text[]) WITH ORDINALITY AS wanted (wanted, place),
		           LATERAL (SELECT `+briefEventTypeFields+`, example IS NOT NULL AS has_example,
		                           CASE WHEN NOT $2 THEN schema END AS schema, CASE WHEN NOT $2 THEN example END AS example
		                    FROM hookline.event_types WHERE name = wanted COLLATE "C" OFFSET 0) t,
		           LATERAL (SELECT coalesce(length(schema), 0) + coalesce(length(example), 0) AS weight) w) weighed
		WHERE through - weight < $3 ORDER BY place`, names, brief, eventTypePageBytes)
	return types, cut, err
}

// EventTypeEdit changes an entry, which is blank if it does not exist. It runs again if the entry changed meanwhile.
type EventTypeEdit func(t *engine.EventType, exists bool) error

// SetEventType stores the valid entry that an edit makes, and returns it as stored.
func (s *Store) SetEventType(ctx context.Context, name engine.MessageType, edit EventTypeEdit) (stored *EventType, created bool, err error) {
	for {
		old, err := s.eventTypeToChange(ctx, name)
		switch created = errors.Is(err, engine.ErrNotFound); {
		case created && CallOf(ctx).Expects != nil:
			return nil, false, engine.ErrRevisionMoved
		case created:
			old = &EventType{EventType: engine.EventType{Name: name}}
		case err != nil:
			return nil, false, err
		}
		draft := old.EventType
		if err := edit(&draft, !created); err != nil {
			return nil, false, err
		}
		CallOf(ctx).useClaim()
		if created {
			stored, err = s.createEventType(ctx, &draft)
		} else {
			stored, err = s.replaceEventType(ctx, old, &draft)
		}
		if !errors.Is(err, engine.ErrNotFound) { // else another change came between
			return stored, created, err
		}
	}
}

func (s *Store) createEventType(ctx context.Context, t *engine.EventType) (*EventType, error) {
	// Only staff write here, so a few entries too many, made at the same moment, are not worth a lock.
	count, err := pg.OneByIndex(ctx, s.db, pgx.RowTo[int], `SELECT count(name) FROM hookline.event_types`)
	if err != nil {
		return nil, err
	}
	if count >= engine.MaxEventTypes {
		return nil, ErrTooManyEventTypes
	}
	return pg.OneByIndex(ctx, s.db, scanEventType, `WITH changed AS (INSERT INTO hookline.event_types (name, description, deprecated, schema, example, archived)
		VALUES ($1, $2, $3, $4, $5, $7) ON CONFLICT DO NOTHING RETURNING *)`+auditedEventType,
		t.Name, t.Description, t.Deprecated, t.Schema, t.Example, Entry(ctx, engine.Deed{Action: engine.AuditEventTypeCreated, Object: string(t.Name)}), t.Archived)
}

func (s *Store) replaceEventType(ctx context.Context, old *EventType, t *engine.EventType) (*EventType, error) {
	changed := eventTypeFieldsOf(&old.EventType).Changed(eventTypeFieldsOf(t), nil)
	if len(changed) == 0 { // a deploy may put the whole catalogue each time
		return old, nil
	}
	return pg.OneByIndex(ctx, s.db, scanEventType, `WITH changed AS (UPDATE hookline.event_types
		SET description = $2, deprecated = $3, schema = $4, example = $5, archived = $8, version = version + 1, updated_at = now()
		WHERE name = $1 AND version = $7 RETURNING *)`+auditedEventType, t.Name, t.Description, t.Deprecated, t.Schema, t.Example,
		Entry(ctx, engine.Deed{Action: engine.AuditEventTypeUpdated, Object: string(t.Name), Changed: changed}), old.version, t.Archived)
}

func eventTypeFieldsOf(t *engine.EventType) engine.Fields {
	return engine.Fields{
		"description": []byte(t.Description), "schema": t.Schema, "example": t.Example,
		"deprecated": strconv.AppendBool(nil, t.Deprecated), "archived": strconv.AppendBool(nil, t.Archived),
	}
}

func (s *Store) eventTypeToChange(ctx context.Context, name engine.MessageType) (*EventType, error) {
	t, err := s.EventType(ctx, name)
	if err != nil {
		return nil, err
	}
	return t, CallOf(ctx).Expect(t.Revision())
}

// DeleteEventType removes an entry.
func (s *Store) DeleteEventType(ctx context.Context, name engine.MessageType) error {
	for {
		t, err := s.eventTypeToChange(ctx, name)
		if err != nil {
			return err
		}
		_, err = pg.OneByIndex(ctx, s.db, pgx.RowTo[bool], `DELETE FROM hookline.event_types WHERE name = $1 AND version = $2 RETURNING hookline.audit($3)`,
			name, t.version, Entry(ctx, engine.Deed{Action: engine.AuditEventTypeDeleted, Object: string(name)}))
		if !errors.Is(err, engine.ErrNotFound) {
			return err
		}
	}
}
