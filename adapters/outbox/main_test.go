package outbox

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// memoryLog stands in for the store where a test needs to choose its answers.
type memoryLog struct {
	mu     sync.Mutex
	stored []engine.Message
	answer func([]*engine.Message) error
	// ours has the ids that it has marked or drained.
	ours map[[16]byte]bool
}

func (l *memoryLog) OutboxClaim(_ context.Context, id [16]byte) (engine.OutboxClaim, error) {
	return engine.OutboxClaim{Ours: l.ours[id], Notes: id}, nil
}

func (l *memoryLog) ClaimOutbox(_ context.Context, id, _ [16]byte) error {
	l.ours[id] = true
	return nil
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

func (l *memoryLog) Remember(_ context.Context, id [16]byte, rows []engine.OutboxRow) ([]engine.OutboxRow, error) {
	l.ours[id] = true
	return rows, nil
}

func (*memoryLog) Forget(context.Context, [16]byte, []engine.MessageID) error { return nil }

// fixture is an application's database, and an installation that drains it.
type fixture struct {
	memoryLog
	*drainer
	t      *testing.T
	config *pgx.ConnConfig
	// app is one session of the application.
	app *pgx.Conn
}

// onEachServer runs a test in an empty database of the installed PostgreSQL, and of version 18.
func onEachServer(t *testing.T, test func(*fixture)) {
	t.Helper()
	t.Parallel()
	for _, server := range []string{"installed", "18"} {
		t.Run(server, func(t *testing.T) {
			t.Parallel()
			var url string
			if server == "18" {
				url = pgtest.NewDatabaseOn(t, 18)
			} else {
				url = pgtest.NewDatabase(t)
			}
			config, err := pgx.ParseConfig(url)
			require.NoError(t, err)
			test(connect(t, config))
		})
	}
}

// withOutbox is onEachServer with the present script applied.
func withOutbox(t *testing.T, test func(*fixture)) {
	t.Helper()
	onEachServer(t, func(f *fixture) {
		f.install()
		test(f)
	})
}

// connect returns an installation that has not met the database yet.
func connect(t *testing.T, config *pgx.ConnConfig) *fixture {
	t.Helper()
	box, err := Open(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(box.Close)
	f := &fixture{t: t, config: config}
	f.app, err = pgx.ConnectConfig(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(func() { _ = f.app.Close(context.Background()) })
	f.ours = map[[16]byte]bool{}
	f.drainer = &drainer{outbox: box, log: &f.memoryLog, held: map[engine.Tenant]time.Time{}, announcer: announcer{notices: noticeLimit(time.Minute)}, Options: Options{
		MaxPayload: 1 << 20, Poll: time.Minute, LockTimeout: 3 * time.Minute, Logger: slog.New(slog.DiscardHandler), Report: func(error) {},
	}}
	return f
}

// as is connect for another role.
func (f *fixture) as(role string) *fixture {
	f.t.Helper()
	config := f.config.Copy()
	config.User = role
	return connect(f.t, config)
}

// newRole returns a name that is the test's own: roles belong to the whole server.
func (f *fixture) newRole(name string) string {
	f.t.Helper()
	name += "_" + f.config.Database
	f.run(`CREATE ROLE ` + name + ` LOGIN`)
	return name
}

func (f *fixture) try(sql string) error {
	_, err := f.app.Exec(f.t.Context(), sql)
	return err
}

func (f *fixture) run(sql string) {
	f.t.Helper()
	require.NoError(f.t, f.try(sql))
}

func (f *fixture) text(query string) (text string) {
	f.t.Helper()
	require.NoError(f.t, f.app.QueryRow(f.t.Context(), `SELECT (`+query+`)::text`, pgx.QueryExecModeExec).Scan(&text))
	return text
}

func (f *fixture) install(publishers ...string) {
	f.t.Helper()
	schema, err := SchemaSQL(publishers, nil)
	require.NoError(f.t, err)
	f.run(schema)
}

// installReleased applies the first release's schema, and returns the role that it makes a drainer.
func (f *fixture) installReleased() (drainer string) {
	f.t.Helper()
	drainer = f.newRole("drainer")
	f.run(strings.ReplaceAll(f.released("outbox"), "released_drainer", drainer))
	return drainer
}

// released returns a script as the first release printed it. Those files never change.
func (f *fixture) released(name string) string {
	f.t.Helper()
	script, err := os.ReadFile("testdata/released/" + name + ".sql")
	require.NoError(f.t, err)
	return string(script)
}

func (f *fixture) watch(w Watch) error {
	f.t.Helper()
	if w.Name = cmp.Or(w.Name, "watch"); w.TenantColumn == "" {
		w.Tenant = cmp.Or(w.Tenant, "acme")
	}
	if w.Operations == nil {
		w.Operations = []string{"insert", " Update", "delete"}
	}
	script, err := w.SQL()
	require.NoError(f.t, err)
	return f.try(script)
}

// changes drains, and returns what was stored since the last call as "tenant type record old_record".
func (f *fixture) changes() (lines []string) {
	f.t.Helper()
	f.drain()
	slices.SortStableFunc(f.stored, func(a, b engine.Message) int { return cmp.Compare(a.Tenant, b.Tenant) }) // tenants have no order
	for _, m := range f.stored {
		_, records, _ := strings.Cut(strings.TrimSuffix(string(m.Data), "}"), `"record":`)
		lines = append(lines, fmt.Sprint(m.Tenant, " ", m.Type, " ", strings.Replace(records, `,"old_record":`, " ", 1)))
	}
	f.stored = nil
	return lines
}

func (f *fixture) outdated() (commands []string) {
	f.t.Helper()
	scripts, err := f.outbox.Outdated(f.t.Context())
	require.NoError(f.t, err)
	for _, script := range scripts {
		commands = append(commands, script.Command)
	}
	return commands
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
	parked, err := f.outbox.Parked(f.t.Context(), "", engine.Paging{Limit: passRows, Ascending: true})
	require.NoError(f.t, err)
	for _, row := range parked.Items {
		reasons = append(reasons, row.Reason)
	}
	return reasons
}
