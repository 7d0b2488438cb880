package migrations_test

import (
	"fmt"
	"io/fs"
	"maps"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/internal/testkit/pgtest"
	"github.com/hookline/hookline/migrations"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type database struct {
	*testing.T
	config *pgx.ConnConfig
	conn   *pgx.Conn
}

func newDatabase(t *testing.T) *database {
	t.Helper()
	t.Parallel()
	config, err := pgx.ParseConfig(pgtest.NewDatabase(t))
	require.NoError(t, err)
	db := &database{T: t, config: config}
	db.conn = db.connect("test")
	return db
}

func (db *database) connect(name string) *pgx.Conn {
	config := db.config.Copy()
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	config.RuntimeParams["application_name"] = name
	conn, err := pgx.ConnectConfig(db.Context(), config)
	require.NoError(db, err)
	db.Cleanup(func() { _ = conn.PgConn().Conn().Close() })
	return conn
}

// node adds a live node, and returns a session of its own.
func (db *database) node(id uuid.UUID) *pgx.Conn {
	conn := db.connect("hookline " + id.String())
	_, err := conn.Exec(db.Context(), `INSERT INTO hookline.nodes VALUES ($1, 1, 'infinity', true, '')`, id.String())
	require.NoError(db, err)
	return conn
}

func (db *database) exec(sql string) {
	_, err := db.conn.Exec(db.Context(), sql)
	require.NoError(db, err)
}

func (db *database) text(query string) (value string) {
	require.NoError(db, db.conn.QueryRow(db.Context(), "SELECT ("+query+")::text").Scan(&value))
	return value
}

func (db *database) apply(s migrations.Schema) migrations.Status {
	status, err := s.Apply(db.Context(), db.config)
	require.NoError(db, err)
	return status
}

// edited returns this program's schema with more or other files. NEXT in a name is the next version.
func edited(t *testing.T, changes map[string]string) migrations.Schema {
	t.Helper()
	all := fstest.MapFS{}
	require.NoError(t, fs.WalkDir(migrations.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			all[name] = &fstest.MapFile{}
			all[name].Data, err = migrations.Files.ReadFile(name)
		}
		return err
	}))
	for name, text := range changes {
		all[strings.Replace(name, "NEXT", fmt.Sprintf("%04d", migrations.Current()+1), 1)] = &fstest.MapFile{Data: []byte(text)}
	}
	return migrations.ReadSchema(all)
}

func function(signature, result string) string {
	return fmt.Sprintf("CREATE OR REPLACE FUNCTION hookline.%s RETURNS text LANGUAGE sql AS $$ SELECT '%s' $$;\n", signature, result)
}

func TestTheInstalledFunctionsAreExactlyThoseOfTheSource(t *testing.T) {
	db := newDatabase(t)
	require.NoError(t, db.apply(edited(t, nil)).Unfinished())
	sources, err := migrations.Files.ReadDir("functions")
	require.NoError(t, err)
	var names []string
	for _, source := range sources {
		name := strings.TrimSuffix(source.Name(), ".sql")
		text, err := migrations.Files.ReadFile("functions/" + source.Name())
		require.NoError(t, err)
		names = append(names, name)
		assert.Equal(t, 1, strings.Count(string(text), "CREATE OR REPLACE FUNCTION hookline."+name+"("), name)
		assert.Contains(t, string(text), db.text(`SELECT prosrc FROM pg_proc WHERE oid = 'hookline.`+name+`'::regproc`))
	}
	require.ElementsMatch(t, names,
		strings.Fields(db.text(`SELECT string_agg(proname, ' ') FROM pg_proc WHERE pronamespace = 'hookline'::regnamespace`)))
	require.ElementsMatch(t, append(migrations.Unfenced, "migrations"), strings.Fields(db.text(`SELECT string_agg(relname, ' ') FROM pg_class c
		WHERE relnamespace = 'hookline'::regnamespace AND relkind = 'r'
		  AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgname = 'fence')`)))
}

func TestAnEditedFunctionIsInstalledAtTheSameVersionAndOthersAreLeftAlone(t *testing.T) {
	db := newDatabase(t)
	db.apply(edited(t, map[string]string{"functions/greet.sql": function("greet()", "before")}))
	db.exec(function("operators_own()", "kept"))
	db.apply(edited(t, map[string]string{"functions/greet.sql": function("greet()", "after")}))
	require.Equal(t, "after kept", db.text(`hookline.greet() || ' ' || hookline.operators_own()`))
}

func TestAnUpgradeOnlyAddsUntilTheOlderNodeHasGoneAndThenShutsItOut(t *testing.T) {
	db := newDatabase(t)
	files := map[string]string{"functions/same.sql": function("same()", "old"), "functions/other.sql": function("other()", "old")}
	db.apply(edited(t, files))
	old := db.node(migrations.NewNodeID(migrations.Current()))
	maps.Copy(files, map[string]string{
		"NEXT_notes.sql":          "-- +goose Up\nCREATE TABLE hookline.notes (note text);",
		"contract/NEXT_notes.sql": "INSERT INTO hookline.notes VALUES ('contracted');\n",
		"functions/same.sql":      function("same()", "new"),
		"functions/other.sql":     function("other(integer)", "new"),
	})
	next := edited(t, files)

	require.Error(t, db.apply(next).Unfinished())
	require.Equal(t, "old old new 0", db.text(`concat_ws(' ', hookline.same(), hookline.other(), hookline.other(1), (SELECT count(*) FROM hookline.notes))`))
	_, err := old.Exec(t.Context(), `DELETE FROM hookline.tokens`)
	require.NoError(t, err)

	db.exec(`UPDATE hookline.nodes SET expires_at = now()`)
	var finishers errgroup.Group
	for range 3 {
		finishers.Go(func() error { _, err := next.Apply(t.Context(), db.config); return err })
	}
	require.NoError(t, finishers.Wait())
	require.Equal(t, "new new 1", db.text(`concat_ws(' ', hookline.same(), to_regprocedure('hookline.other()'), hookline.other(1),
		(SELECT count(*) FROM hookline.notes))`))

	released := db.connect("hookline " + uuid.Must(uuid.NewV7()).String())
	for _, statement := range []string{
		`DELETE FROM hookline.tokens`, `DELETE FROM hookline.notes`, `DELETE FROM hookline.events`, `DELETE FROM hookline.nodes`,
		`SELECT hookline.circuit_of(NULL)`,
	} {
		for _, outdated := range []*pgx.Conn{old, released} {
			_, err := outdated.Exec(t.Context(), statement)
			require.ErrorContains(t, err, "a newer hookline has upgraded the database", statement)
		}
	}
	db.node(migrations.NewNodeID(migrations.Current() + 1))
	_, err = migrations.Apply(t.Context(), db.config)
	require.ErrorContains(t, err, "run the newer hookline")
}

func TestAVersionThatIsOvertakenWhileItWaitsLeavesTheNewerOnesFunctions(t *testing.T) {
	db := newDatabase(t)
	db.apply(edited(t, nil))
	db.node(migrations.NewNodeID(migrations.Current()))
	files := map[string]string{"NEXT_one.sql": "-- +goose Up\nSELECT;", "functions/greet.sql": function("greet()", "one")}
	one := edited(t, files)
	db.apply(one)
	files["9999_two.sql"], files["functions/greet.sql"] = "-- +goose Up\nSELECT;", function("greet(integer)", "two")
	db.apply(edited(t, files))

	db.exec(`DELETE FROM hookline.nodes`)
	finished, err := one.Finish(t.Context(), db.conn)
	require.NoError(t, err)
	require.True(t, finished)
	require.Equal(t, "one two", db.text(`hookline.greet() || ' ' || hookline.greet(1)`))
}

func TestAMigrationThatWaitsForABackupLetsWritersPass(t *testing.T) {
	db := newDatabase(t)
	db.apply(edited(t, nil))
	backup := db.connect("pg_dump")
	_, err := backup.Exec(t.Context(), `BEGIN; LOCK hookline.nodes IN ACCESS SHARE MODE`)
	require.NoError(t, err)
	next := edited(t, map[string]string{"NEXT_note.sql": "-- +goose Up\nALTER TABLE hookline.nodes ADD note text;"})
	var upgrade errgroup.Group
	upgrade.Go(func() error { _, err := next.Apply(t.Context(), db.config); return err })
	for db.text(`EXISTS (SELECT FROM pg_locks WHERE relation = 'hookline.nodes'::regclass AND NOT granted)`) != "true" {
		time.Sleep(5 * time.Millisecond)
	}

	db.exec(`SET lock_timeout = '1min'; DELETE FROM hookline.nodes`)
	_, err = backup.Exec(t.Context(), `COMMIT`)
	require.NoError(t, err)
	require.NoError(t, upgrade.Wait())
	db.exec(`SELECT note FROM hookline.nodes`)
}

func TestAnIndexIsBuiltConcurrentlyWhileOtherProcessesWaitToMigrate(t *testing.T) {
	db := newDatabase(t)
	db.exec(`ALTER DATABASE ` + db.config.Database + ` SET default_transaction_isolation = 'repeatable read'`)
	next := edited(t, map[string]string{"NEXT_index.sql": `-- +goose NO TRANSACTION
-- +goose Up
CREATE INDEX CONCURRENTLY by_type ON hookline.events (type);`})
	var starts errgroup.Group
	for range 3 {
		starts.Go(func() error { _, err := next.Apply(t.Context(), db.config); return err })
	}
	require.NoError(t, starts.Wait())
	require.Equal(t, "true", db.text(`SELECT indisvalid FROM pg_index WHERE indexrelid = 'hookline.by_type'::regclass`))
}
