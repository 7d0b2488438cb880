package pgtest

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/migrations"
)

const emptyTemplate, migratedTemplate = "template1", "migrated"

var databaseCount atomic.Int64

// NewDatabase returns the URL of an empty database, which is dropped when the test ends.
func NewDatabase(tb testing.TB) string {
	tb.Helper()
	return usual.newDatabase(tb, emptyTemplate)
}

// NewMigratedDatabase is [NewDatabase] with Hookline's schema, which it copies instead of migrating.
func NewMigratedDatabase(tb testing.TB) string {
	tb.Helper()
	require.NoError(tb, migrateTemplate())
	return usual.newDatabase(tb, migratedTemplate)
}

// NewDatabaseOn is [NewDatabase] on one major version of PostgreSQL. See [Binaries].
func NewDatabaseOn(tb testing.TB, major int) string {
	tb.Helper()
	return installationAt(Binaries(tb, major)).newDatabase(tb, emptyTemplate)
}

var migrateTemplate = sync.OnceValue(func() error {
	server, err := usual.shared()
	if err != nil {
		return err
	}
	if err = execute(server.URL(), "CREATE DATABASE "+migratedTemplate); err != nil {
		return err
	}
	config, err := pgx.ParseConfig(server.URL())
	if err != nil {
		return err
	}
	config.Database = migratedTemplate
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit)
	defer cancel()
	_, err = migrations.Apply(ctx, config)
	return err
})

func (i *installation) newDatabase(tb testing.TB, template string) string {
	tb.Helper()
	server, err := i.shared()
	require.NoError(tb, err)

	name := fmt.Sprintf("test_%d", databaseCount.Add(1))
	require.NoError(tb, execute(server.URL(), "CREATE DATABASE "+name+" TEMPLATE "+template+i.byFiles))
	tb.Cleanup(func() {
		require.NoError(tb, execute(server.URL(), "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)"))
	})

	address, err := url.Parse(server.URL())
	require.NoError(tb, err)
	address.Path = "/" + name
	return address.String()
}

func execute(databaseURL, statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit)
	defer cancel()
	conn, err := pgconn.Connect(ctx, databaseURL)
	if err != nil {
		return err
	}
	return errors.Join(conn.Exec(ctx, statement).Close(), conn.Close(ctx))
}
