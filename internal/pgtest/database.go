package pgtest

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/adapters/localpg"
)

// patience bounds each start and statement; it is long for the sake of overloaded machines.
const patience = 3 * time.Minute

var (
	// sharedServer starts with the first database, so tests that need none pay nothing.
	sharedServer = sync.OnceValues(func() (*localpg.Server, error) {
		dir, err := scratch.newServerDir()
		if err != nil {
			return nil, err
		}
		server, err := startIn(dir)
		startedServer.Store(server)
		return server, err
	})
	startedServer atomic.Pointer[localpg.Server]
	databaseCount atomic.Int64
)

// Main runs the tests, clears away their servers and exits. Call it from TestMain.
func Main(m interface{ Run() int }) {
	code := m.Run()
	var err error
	if server := startedServer.Load(); server != nil {
		err = server.Abort()
	}
	if err = errors.Join(err, scratch.remove()); err != nil {
		fmt.Fprintln(os.Stderr, "pgtest:", err)
		code = max(code, 1)
	}
	os.Exit(code)
}

// NewDatabase returns the URL of an empty database, which is dropped when the test ends.
func NewDatabase(tb testing.TB) string {
	tb.Helper()
	server, err := sharedServer()
	require.NoError(tb, err)

	name := fmt.Sprintf("test_%d", databaseCount.Add(1))
	require.NoError(tb, execute(server.URL(), "CREATE DATABASE "+name))
	tb.Cleanup(func() {
		require.NoError(tb, execute(server.URL(), "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)"))
	})

	address, err := url.Parse(server.URL())
	require.NoError(tb, err)
	address.Path = "/" + name
	return address.String()
}

func startIn(dir string) (*localpg.Server, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return localpg.Start(ctx, localpg.Options{Dir: dir, Settings: map[string]string{
		"fsync":            "off",
		"full_page_writes": "off",
		"max_connections":  "1000",
		"shared_buffers":   "128MB",
	}})
}

func execute(databaseURL, statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	conn, err := pgconn.Connect(ctx, databaseURL)
	if err != nil {
		return err
	}
	return errors.Join(conn.Exec(ctx, statement).Close(), conn.Close(ctx))
}
