package outbox_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/propagation"

	script "github.com/hookline/hookline/adapters/outbox"
	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
	"github.com/hookline/hookline/outbox"
)

func TestMain(m *testing.M) { blackbox.Main(m) }

// transact runs work in a transaction, and commits it or rolls it back.
type transact func(commit bool, work func(tx any))

func connect(t *testing.T, config *pgx.ConnConfig) *pgx.Conn {
	t.Helper()
	conn, err := pgx.ConnectConfig(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func drivers(t *testing.T, config *pgx.ConnConfig) map[string]transact {
	t.Helper()
	withPgx := func(config *pgx.ConnConfig) transact {
		conn := connect(t, config)
		return func(commit bool, work func(any)) {
			tx, err := conn.Begin(t.Context())
			require.NoError(t, err)
			defer tx.Rollback(t.Context())
			if work(tx); commit {
				require.NoError(t, tx.Commit(t.Context()))
			}
		}
	}
	simple, latin := config.Copy(), config.Copy()
	simple.DefaultQueryExecMode = pgx.QueryExecModeSimpleProtocol
	latin.RuntimeParams["client_encoding"] = "LATIN1"
	db := stdlib.OpenDB(*config)
	t.Cleanup(func() { _ = db.Close() })
	return map[string]transact{
		"pgx": withPgx(config), "simple": withPgx(simple), "latin": withPgx(latin),
		"sql": func(commit bool, work func(any)) {
			tx, err := db.BeginTx(t.Context(), nil)
			require.NoError(t, err)
			defer func() { _ = tx.Rollback() }()
			if work(tx); commit {
				require.NoError(t, tx.Commit())
			}
		},
	}
}

func install(t *testing.T, conn *pgx.Conn) {
	t.Helper()
	schema, err := script.SchemaSQL(nil, nil)
	require.NoError(t, err)
	_, err = conn.Exec(t.Context(), schema)
	require.NoError(t, err)
}

func TestWhatCommitsIsDeliveredByteForByteWithinItsTrace(t *testing.T) {
	t.Parallel()
	const (
		awkward = `{"z":1.10,  "a":"<é>\ud800\u0000'\\","z":2}`
		traceID = "0af7651916cd43dd8448eb211c80319c"
	)
	url := pgtest.NewDatabase(t)
	config, err := pgx.ParseConfig(url)
	require.NoError(t, err)
	install(t, connect(t, config))
	server := blackbox.Start(t, blackbox.Env{"HOOKLINE_OUTBOX_URL": url})
	traced := propagation.TraceContext{}.Extract(t.Context(), propagation.MapCarrier{"traceparent": "00-" + traceID + "-b7ad6b7169203331-01"})

	receivers := map[string]*blackbox.Receiver{}
	for name, transact := range drivers(t, config) {
		receivers[name] = blackbox.NewReceiver(t)
		server.TenantNamed(t, name).Endpoint(receivers[name], blackbox.J{"format": "raw"})
		plain := outbox.Message{Tenant: api.Tenant(name), Type: "a", Data: json.RawMessage("1")}
		full := outbox.Message{Tenant: plain.Tenant, Type: "b", Data: json.RawMessage(awkward), IdempotencyKey: "clé", OrderingKey: "ordre", Channels: []api.Channel{"y", "x"}}
		transact(false, func(tx any) { require.NoError(t, outbox.Publish(traced, tx, plain)) })
		transact(true, func(tx any) {
			require.NoError(t, outbox.Publish(traced, tx, full))
			require.NoError(t, outbox.Publish(traced, tx, full))
			require.NoError(t, outbox.Publish(t.Context(), tx, plain))
		})
	}
	for name, receiver := range receivers {
		require.Equal(t, awkward, string(receiver.WaitRequests(2)[0].Body), name) //nolint:testifylint // the bytes matter
		stored := server.TenantNamed(t, name).Get("/messages?order=asc")
		require.Equal(t, `["b","a"]`, stored.Get("data.#.type").Raw, name)
		require.Equal(t, `["clé",null]`, stored.Get("data.#.idempotency_key").Raw, name)
		require.Equal(t, `["ordre",null]`, stored.Get("data.#.ordering_key").Raw, name)
		require.Equal(t, `[["x","y"],[]]`, stored.Get("data.#.channels").Raw, name)
		require.Equal(t, traceID, stored.Str("data.0.trace_id"), name)
	}
}

func TestErrorsNameTheirCause(t *testing.T) {
	t.Parallel()
	config, err := pgx.ParseConfig(pgtest.NewDatabase(t))
	require.NoError(t, err)
	owner := connect(t, config)
	good := outbox.Message{Tenant: "acme", Type: "a", Data: json.RawMessage("1")}
	failsWith := func(config *pgx.ConnConfig, want error) {
		for name, transact := range drivers(t, config) {
			transact(false, func(tx any) { require.ErrorIs(t, outbox.Publish(t.Context(), tx, good), want, name) })
		}
	}
	failsWith(config, outbox.ErrNotInstalled)

	install(t, owner)
	stranger := config.Copy()
	stranger.User = "stranger_" + config.Database
	_, err = owner.Exec(t.Context(), `CREATE ROLE `+stranger.User+` LOGIN`)
	require.NoError(t, err)
	failsWith(stranger, outbox.ErrNotGranted)

	require.ErrorContains(t, outbox.Publish(t.Context(), owner, good), "*pgx.Conn is not a transaction")
	require.NoError(t, pgx.BeginFunc(t.Context(), owner, func(tx pgx.Tx) error {
		for cause, spoil := range map[string]func(*outbox.Message){
			"Tenant":         func(m *outbox.Message) { m.Tenant = "" },
			"Type":           func(m *outbox.Message) { m.Type = "" },
			"JSON":           func(m *outbox.Message) { m.Data = nil },
			"UTF-8":          func(m *outbox.Message) { m.Data = []byte("\"\xe9\"") },
			"IdempotencyKey": func(m *outbox.Message) { m.IdempotencyKey = "\x00" },
		} {
			bad := good
			spoil(&bad)
			err := outbox.Publish(t.Context(), tx, bad)
			require.ErrorIs(t, err, outbox.ErrInvalid)
			require.ErrorContains(t, err, cause)
		}
		return outbox.Publish(t.Context(), tx, good)
	}))
}
