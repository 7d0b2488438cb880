package query

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/internal/convert"
)

const (
	// maxListBytes ends a part of the list early, at the message whose data reaches it.
	maxListBytes = 8 << 20
	// maxMessageScan is how many messages one request passes over in search of a type,
	// a channel or an ordering key, which have no index because publishing would pay for it.
	maxMessageScan = 100_000
)

// MessageFilter narrows a tenant's messages. Zero fields narrow nothing.
type MessageFilter struct {
	engine.Period
	About
	Type           engine.TypePattern
	IdempotencyKey string
	// OrderingKey finds no message that has been erased: its key went with its data.
	OrderingKey string
}

// messageFields reads what scanMessage takes, from the event e and the payload p.
const messageFields = `e.position, e.id, e.tenant, e.type, e.timestamp, e.occurred_at, coalesce(e.traceparent, ''), e.channels,
	coalesce(p.idempotency_key, ''), coalesce(p.ordering_key, ''), p.data`

func scanMessage(row pgx.CollectableRow) (*engine.Message, error) {
	var m engine.Message
	return &m, row.Scan(&m.Position, &m.ID, &m.Tenant, &m.Type, &m.Timestamp, &m.AcceptedAt, &m.Traceparent, &m.Channels,
		&m.IdempotencyKey, &m.OrderingKey, &m.Data)
}

// fromMessageByID takes an id and a tenant.
const fromMessageByID = ` FROM hookline.payloads p, LATERAL (SELECT * FROM hookline.events WHERE position = p.position LIMIT 1) e
	WHERE p.message_id = $1 AND e.tenant = $2 AND p.position > (SELECT hookline.tenant_floor($2))`

// Message returns one of a tenant's messages.
func (s *Store) Message(ctx context.Context, tenant engine.Tenant, id engine.MessageID) (*engine.Message, error) {
	return pg.OneByIndex(ctx, s.db, scanMessage, `SELECT `+messageFields+fromMessageByID, id, tenant)
}

// Messages lists a tenant's messages with their data. A part may be short, or even empty, and still have More.
func (s *Store) Messages(ctx context.Context, tenant engine.Tenant, filter MessageFilter, paging engine.Paging) (*engine.List[*engine.Message], error) {
	within, err := s.messageSpan(ctx, tenant, filter)
	if err != nil {
		return nil, err
	}
	found, err := s.findMessages(ctx, tenant, filter, within, paging)
	if err != nil {
		return nil, err
	}
	part := partOf(found, paging)
	messages, err := s.loadMessages(ctx, convert.Each(part.Items, major))
	return filled(part, messages), err
}

func (s *Store) loadMessages(ctx context.Context, positions []int64) ([]*engine.Message, error) {
	return pg.CollectByIndex(ctx, s.db, scanMessage, `
		SELECT `+messageFields+` FROM unnest($1::bigint[]) AS wanted (position),
		       LATERAL (SELECT * FROM hookline.events WHERE position = wanted.position LIMIT 1) e,
		       LATERAL (SELECT * FROM hookline.payloads WHERE message_id = e.id LIMIT 1) p`, positions)
}

// messagePosition is where one of a tenant's messages lies in the log.
func (s *Store) messagePosition(ctx context.Context, tenant engine.Tenant, id engine.MessageID) (engine.Position, error) {
	return pg.OneByIndex(ctx, s.db, pgx.RowTo[engine.Position], `SELECT p.position`+fromMessageByID, id, tenant)
}

func (s *Store) messageSpan(ctx context.Context, tenant engine.Tenant, filter MessageFilter) (span, error) {
	within, err := s.spanOf(ctx, filter.Period)
	if err != nil || filter.IdempotencyKey == "" {
		return within, err
	}
	position, err := pg.OneByIndex(ctx, s.db, pgx.RowTo[int64], `
		SELECT position FROM hookline.payloads
		WHERE message_id = (SELECT message_id FROM hookline.find_key($1, $2))`,
		tenant, filter.IdempotencyKey)
	if errors.Is(err, engine.ErrNotFound) {
		return span{}, nil // no event has position 0
	}
	return span{max(within.First, position), min(within.Last, position)}, err
}

func (s *Store) findMessages(ctx context.Context, tenant engine.Tenant, filter MessageFilter, within span, paging engine.Paging) ([]scanned, error) {
	start, end := within.after(paging)
	return pg.CollectByIndex(ctx, s.db, pgx.RowToStructByPos[scanned], pg.Directed(paging, `
		SELECT position, 0, coalesce((SELECT length(data) FROM hookline.payloads WHERE message_id = id), 0), matches, n = @scan
		FROM (SELECT position, id, row_number() OVER () AS n,
		             CASE WHEN @key = '' THEN true
		                  WHEN lane = @lane THEN (SELECT ordering_key FROM hookline.payloads WHERE message_id = id) IS NOT DISTINCT FROM @key
		                  ELSE false END AND `+isAbout+` AS matches
		      FROM (SELECT position, id, type, lane, channels FROM hookline.events
		            WHERE kind = 'message.published' AND tenant = ANY (ARRAY[@tenant::text]) AND position {past} @start AND position {upto} @end
		              AND position > (SELECT hookline.tenant_floor(@tenant))
		            ORDER BY tenant {order}, position {order} LIMIT @scan) scanned) judged
		WHERE matches OR n = @scan LIMIT @limit`), filter.with(filter.Type, pgx.NamedArgs{
		"tenant": tenant, "start": start, "end": end, "limit": paging.Limit + 1, "scan": maxMessageScan,
		"key": filter.OrderingKey, "lane": int64((&engine.Message{OrderingKey: filter.OrderingKey}).Lane()),
	}))
}

// typeExpression is a regular expression for the allowed types that a valid pattern matches. It is empty if that is any type.
func typeExpression(pattern engine.TypePattern, allowed engine.AllowedTypes) (expression string) {
	if pattern != "" {
		expression = patternExpression(pattern)
	}
	switch anyAllowed := strings.Join(convert.Each(allowed, patternExpression), "|"); {
	case allowed != nil && pattern != "":
		return "^(?=" + expression + ")(?:" + anyAllowed + ")"
	case allowed != nil:
		return "^(?:" + anyAllowed + ")"
	case pattern != "":
		return "^" + expression
	default:
		return ""
	}
}

func patternExpression(pattern engine.TypePattern) string {
	head, open := strings.CutSuffix(string(pattern), "*")
	expression := strings.ReplaceAll(regexp.QuoteMeta(head), `\*`, `[^.]+`)
	if !open {
		expression += "$"
	}
	return expression
}

// MessageTenant returns the tenant that has a message.
func (s *Store) MessageTenant(ctx context.Context, id engine.MessageID) (engine.Tenant, error) {
	tenant, err := pg.OneByIndex(ctx, s.db, pgx.RowTo[engine.Tenant], `
		SELECT e.tenant FROM hookline.payloads p,
		       LATERAL (SELECT tenant FROM hookline.events WHERE position = p.position LIMIT 1) e
		WHERE p.message_id = $1`, id)
	if err == nil {
		_, err = s.Message(ctx, tenant, id) // which knows what a tenant's deletion hides
	}
	return tenant, err
}
