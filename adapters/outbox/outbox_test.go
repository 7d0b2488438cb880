package outbox

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// memoryLog stands in for the store where a test needs to choose its answers.
type memoryLog struct {
	mu     sync.Mutex
	stored []engine.Message
	answer func([]*engine.Message) error
}

func (l *memoryLog) Publish(_ context.Context, messages []*engine.Message) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.answer != nil {
		if err := l.answer(messages); err != nil {
			return err
		}
	}
	for _, m := range messages {
		l.stored = append(l.stored, *m)
	}
	return nil
}

func (*memoryLog) Remember(_ context.Context, _ [16]byte, rows []engine.OutboxRow) ([]engine.OutboxRow, error) {
	return rows, nil
}

func (*memoryLog) Forget(context.Context, [16]byte, []engine.MessageID) error { return nil }

type fixture struct {
	memoryLog
	*drainer
	t *testing.T
}

func setUp(t *testing.T, encoding string) *fixture {
	t.Helper()
	config, err := pgx.ParseConfig(pgtest.NewDatabase(t))
	require.NoError(t, err)
	f := &fixture{t: t}
	open := func() {
		box, err := Open(t.Context(), config)
		require.NoError(t, err)
		t.Cleanup(box.Close)
		f.drainer = &drainer{outbox: box, log: &f.memoryLog, maxPayload: 1 << 20, logger: slog.New(slog.DiscardHandler), held: map[engine.Tenant]time.Time{}}
	}
	open()
	if encoding != "UTF8" {
		config.Database += "_encoded"
		f.run(`CREATE DATABASE ` + config.Database + ` TEMPLATE template0 LOCALE 'C' ENCODING '` + encoding + `'`)
		open()
	}
	schema, err := SchemaSQL(nil, nil)
	require.NoError(t, err)
	f.run(schema)
	return f
}

func (f *fixture) try(sql string) error {
	_, err := f.outbox.pool.Exec(f.t.Context(), sql)
	return err
}

func (f *fixture) run(sql string) {
	f.t.Helper()
	require.NoError(f.t, f.try(sql))
}

func (f *fixture) watch(w Watch) error {
	f.t.Helper()
	w.Name, w.Tenant, w.Operations = "watch", "acme", []string{"insert", " Update", "delete"}
	script, err := w.SQL()
	require.NoError(f.t, err)
	return f.try(script)
}

// drain makes passes until one finds nothing, and returns the data of all that is stored.
func (f *fixture) drain() (data []string) {
	f.t.Helper()
	for worked := true; worked; {
		var err error
		worked, err = f.pass(f.t.Context())
		require.NoError(f.t, err)
	}
	for _, m := range f.stored {
		data = append(data, string(m.Data))
	}
	return data
}

func (f *fixture) reasons() (reasons []string) {
	f.t.Helper()
	parked, err := f.outbox.Parked(f.t.Context(), passRows)
	require.NoError(f.t, err)
	for _, row := range parked {
		reasons = append(reasons, string(row.Reason))
	}
	return reasons
}

func TestABusyTenantHoldsBackNoOtherAndKeepsItsOrder(t *testing.T) {
	f := setUp(t, "UTF8")
	f.run(`SELECT hookline_outbox.publish(CASE WHEN n % 600 = 0 THEN 'quiet' ELSE 'busy' END, 'a', n::text) FROM generate_series(1, 1300) n`)
	f.answer = func(messages []*engine.Message) error {
		if messages[0].Tenant == "busy" {
			return ErrBusy
		}
		return nil
	}
	require.Equal(t, []string{"600", "1200"}, f.drain())
	f.answer = nil
	clear(f.held)
	require.Len(t, f.drain(), 1300)
	require.True(t, slices.IsSortedFunc(f.stored[2:], func(a, b engine.Message) int { return a.Timestamp.Compare(b.Timestamp) }))
	require.Empty(t, f.reasons())
}

func TestNothingPassesARowThatCouldNotBeStored(t *testing.T) {
	f := setUp(t, "UTF8")
	f.run(`SELECT hookline_outbox.publish('acme', 'a', n::text) FROM generate_series(1, 8) n`)
	f.answer = func(messages []*engine.Message) error {
		holds := func(data string) bool {
			return slices.ContainsFunc(messages, func(m *engine.Message) bool { return string(m.Data) == data })
		}
		switch {
		case holds("2"):
			return &RefusedError{Reason: "refused"}
		case holds("3"):
			return ErrBusy
		default:
			return nil
		}
	}
	require.Equal(t, []string{"1"}, f.drain())
	f.answer = nil
	clear(f.held)
	require.Equal(t, strings.Fields("1 3 4 5 6 7 8"), f.drain())
	require.Equal(t, []string{"refused"}, f.reasons())
}

func TestAPassIsBoundedInBytes(t *testing.T) {
	f := setUp(t, "UTF8")
	f.run(`SELECT hookline_outbox.publish('acme', 'a', to_json(repeat('x', (1 << 20) - 2))) FROM generate_series(1, 9)`)
	_, err := f.pass(t.Context())
	require.NoError(t, err)
	require.Equal(t, passBytes>>20, len(f.stored)) //nolint:testifylint // Len would print them.
}

func TestTextWithoutAUTF8FormIsParkedAlone(t *testing.T) {
	for encoding, good := range map[string]string{"SQL_ASCII": `\303\251`, "WIN1252": `\351`} {
		f := setUp(t, encoding)
		f.run(`SELECT hookline_outbox.publish('acme', 'a', E'"\201"'), hookline_outbox.publish('acme', 'a', '1', E'\201'),
			hookline_outbox.publish('acme', 'a', E'"` + good + `"')`)
		require.Equal(t, []string{`"é"`}, f.drain())
		require.Equal(t, []string{"data: use valid UTF-8", "idempotency_key: use valid UTF-8"}, f.reasons())
	}
}

func TestAMessagesIDIsAVersion7UUIDOfItsRow(t *testing.T) {
	created, random := time.UnixMicro(1_800_000_000_123_999), uuid.New()
	id := messageID(created, random)
	require.Equal(t, uuid.Version(7), uuid.UUID(id).Version())
	require.Equal(t, created.UnixMilli(), time.Unix(uuid.UUID(id).Time().UnixTime()).UnixMilli())
	require.NotEqual(t, id, messageID(created, uuid.New()))
	require.Less(t, messageID(created.Add(-time.Microsecond), uuid.Max).String(), id.String())
	require.Less(t, id.String(), messageID(created.Add(time.Microsecond), uuid.Nil).String())
}
