package outbox

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgconn"
	"go.opentelemetry.io/otel/propagation"

	"github.com/hookline/hookline/api"
)

// Message is what Publish stores. Its timestamp is the time of that call.
type Message struct {
	Tenant api.Tenant
	Type   api.MessageType
	// Data is one JSON value. It is delivered byte for byte.
	Data json.RawMessage
	// IdempotencyKey, if set, makes Hookline drop a repeat within 24 hours.
	IdempotencyKey string
	// OrderingKey, if set, keeps the message in order with the others that have it.
	OrderingKey string
	// Channels, if any, narrow it to the endpoints that share one, and those that have none.
	Channels []api.Channel
}

// The causes that Publish tells apart.
var (
	// ErrInvalid leaves the transaction as it was. After the others, it can only be rolled back.
	ErrInvalid      = errors.New("outbox: the message is not valid")
	ErrNotInstalled = errors.New("outbox: this database has no outbox, or an outdated one: apply the output of `hookline outbox sql` to it")
	ErrNotGranted   = errors.New("outbox: this role may not publish: apply the output of `hookline outbox sql --grant ROLE`")
)

var causesBySQLState = map[string]error{
	"3F000": ErrNotInstalled, // invalid_schema_name
	"42883": ErrNotInstalled, // undefined_function
	"42703": ErrNotInstalled, // undefined_column
	"42501": ErrNotGranted,   // insufficient_privilege
}

// Rollback tells a transaction from a pool, on which the message would outlive a rollback.
type (
	pgxTx interface {
		Exec(ctx context.Context, query string, args ...any) (pgconn.CommandTag, error)
		Rollback(ctx context.Context) error
	}
	sqlTx interface {
		ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
		Rollback() error
	}
)

// Text travels as bytes, so that the session's client_encoding cannot change it.
const publishSQL = `SELECT hookline_outbox.publish(
	convert_from($1, 'UTF8'), convert_from($2, 'UTF8'), convert_from($3, 'UTF8'),
	nullif(convert_from($4, 'UTF8'), ''), nullif(convert_from($5, 'UTF8'), ''), nullif(convert_from($6, 'UTF8'), ''))`

// The first release's script has no such function, so only a message with channels needs it.
const publishOnChannelsSQL = `SELECT hookline_outbox.publish(
	convert_from($1, 'UTF8'), convert_from($2, 'UTF8'), convert_from($3, 'UTF8'), ARRAY(SELECT json_array_elements_text(convert_from($7, 'UTF8')::json)),
	nullif(convert_from($4, 'UTF8'), ''), nullif(convert_from($5, 'UTF8'), ''), nullif(convert_from($6, 'UTF8'), ''))`

// Publish adds a message to the outbox within tx, which is a pgx.Tx, a *sql.Tx, or a
// type that embeds either. If ctx has an OpenTelemetry span, the deliveries continue its trace.
//
// Hookline checks names and sizes when it takes the message, and parks one that it
// cannot send. `hookline doctor` lists those.
func Publish(ctx context.Context, tx any, message Message) error {
	if err := message.check(); err != nil {
		return err
	}
	trace := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, trace)
	args := []any{
		[]byte(message.Tenant), []byte(message.Type), []byte(message.Data),
		[]byte(message.IdempotencyKey), []byte(message.OrderingKey), []byte(trace["traceparent"]),
	}
	statement := publishSQL
	if len(message.Channels) > 0 {
		channels, _ := json.Marshal(message.Channels)
		statement, args = publishOnChannelsSQL, append(args, channels)
	}
	var err error
	switch tx := tx.(type) {
	case pgxTx:
		_, err = tx.Exec(ctx, statement, args...)
	case sqlTx:
		_, err = tx.ExecContext(ctx, statement, args...)
	default:
		return fmt.Errorf("outbox: %T is not a transaction: pass a pgx.Tx or a *sql.Tx", tx)
	}
	return explain(err)
}

// check refuses what is no message at all, and what Postgres could not hold as text.
func (m Message) check() error {
	switch {
	case m.Tenant == "":
		return fmt.Errorf("%w: it has no Tenant", ErrInvalid)
	case m.Type == "":
		return fmt.Errorf("%w: it has no Type", ErrInvalid)
	case !json.Valid(m.Data) || !utf8.Valid(m.Data):
		return fmt.Errorf("%w: Data is not one JSON value in UTF-8", ErrInvalid)
	}
	for name, text := range map[string]string{
		"Tenant": string(m.Tenant), "Type": string(m.Type), "IdempotencyKey": m.IdempotencyKey, "OrderingKey": m.OrderingKey,
		"Channels": fmt.Sprint(m.Channels),
	} {
		if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
			return fmt.Errorf("%w: %s has a NUL, or is not UTF-8", ErrInvalid, name)
		}
	}
	return nil
}

// serverError is an error of Postgres, from any driver.
type serverError interface {
	error
	SQLState() string
}

func explain(err error) error {
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[serverError](err); ok && causesBySQLState[refusal.SQLState()] != nil {
		return fmt.Errorf("%w (%w)", causesBySQLState[refusal.SQLState()], err)
	}
	return fmt.Errorf("outbox: publish: %w", err)
}
