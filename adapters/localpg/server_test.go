package localpg

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres/v2"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

const timeLimit = 2 * time.Minute

// tempDir is short enough for a socket. It has mode 0700, so under root the
// server's account cannot traverse it, as with /root.
func tempDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp(shortTempDir, "localpg-") //nolint:usetesting // t.TempDir is too long.
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(dir)) })
	if os.Geteuid() == 0 && runtime.GOOS != "linux" {
		require.NoError(t, os.Chmod(dir, 0o711))
	}
	return dir
}

// unsynced saves the time that initdb spends on the disk.
func unsynced(dir string) Options {
	return Options{Dir: dir, Settings: map[string]string{"fsync": "off"}}
}

// blankData is a cluster in which nothing has happened. TestMain removes it.
var blankData string

// existingDir is tempDir for tests that are not about a cluster's creation: it holds a copy of one, which is cheaper than initdb.
func existingDir(t *testing.T) string {
	t.Helper()
	if blankData == "" {
		first := tempDir(t)
		require.NoError(t, start(t, unsynced(first)).Stop())
		kept, err := os.MkdirTemp(shortTempDir, "localpg-") //nolint:usetesting // It outlives this test.
		require.NoError(t, err)
		blankData = filepath.Join(kept, dataName)
		require.NoError(t, os.Rename(filepath.Join(first, dataName), blankData))
	}
	dir := tempDir(t)
	require.NoError(t, exec.CommandContext(t.Context(), "cp", "-a", blankData, dir).Run())
	return dir
}

func start(t *testing.T, options Options) *Server {
	t.Helper()
	server, err := Start(t.Context(), options)
	require.NoError(t, err)
	t.Cleanup(func() { _ = server.Abort() })
	return server
}

// query returns the one value that sql yields, or "" if there is no row.
func query(t *testing.T, url, sql string) string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	var value string
	if err := conn.QueryRow(t.Context(), sql).Scan(&value); !errors.Is(err, pgx.ErrNoRows) {
		require.NoError(t, err)
	}
	return value
}

func writeNote(t *testing.T, url string) {
	t.Helper()
	query(t, url, "CREATE TABLE notes AS SELECT 'kept' AS body")
}

func requireNote(t *testing.T, url string) {
	t.Helper()
	require.Equal(t, "kept", query(t, url, "SELECT body FROM notes"))
}

func requirePrivate(t *testing.T, dir string) {
	t.Helper()
	info, err := os.Stat(dir)
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o700), info.Mode().Perm())
}

func TestServerIsDurablePrivateAndKeepsItsData(t *testing.T) {
	t.Setenv("PGPORT", "1")
	t.Setenv("PGDATA", "/nowhere")
	options := Options{Dir: filepath.Join(tempDir(t), "Application Support", "día+1")}
	server := start(t, options)
	for setting, want := range map[string]string{
		"fsync": "on", "synchronous_commit": "on", "listen_addresses": "", "server_encoding": "UTF8",
	} {
		require.Equal(t, want, query(t, server.URL(), "SHOW "+setting), setting)
	}
	requirePrivate(t, filepath.Join(options.Dir, socketName))
	writeNote(t, server.URL())
	query(t, server.URL(), "CREATE DATABASE other")
	query(t, server.URL(), "CHECKPOINT")
	require.NoError(t, server.Stop())
	require.NoError(t, server.Stop())

	requireNote(t, start(t, options).URL())
}

func TestPathsThatCannotHoldASocketStillWork(t *testing.T) {
	for name, leaf := range map[string]string{"long": strings.Repeat("long", 40), "comma": `a,b "c"`} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(tempDir(t), leaf)
			server := start(t, unsynced(dir))
			requirePrivate(t, server.socketDir)
			url, err := RunningURL(dir)
			require.NoError(t, err)
			require.Equal(t, "1", query(t, url, "SELECT '1'"))
			require.NoError(t, server.Stop())
			require.NoDirExists(t, server.socketDir)
		})
	}
}

func TestSecondStartIsRefusedAndMayConnectInstead(t *testing.T) {
	dir := existingDir(t)
	first := start(t, unsynced(dir))
	writeNote(t, first.URL())

	_, err := Start(t.Context(), unsynced(dir))
	require.ErrorIs(t, err, ErrInUse)
	url, err := RunningURL(dir)
	require.NoError(t, err)
	requireNote(t, url)

	require.NoError(t, first.Stop())
	_, err = RunningURL(dir)
	require.ErrorContains(t, err, "no private Postgres is running")
}

func TestInterruptedCreationLeavesNoData(t *testing.T) {
	dir := tempDir(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		defer cancel()
		for ctx.Err() == nil {
			if _, err := os.Stat(filepath.Join(dir, stagingName, "PG_VERSION")); err == nil {
				return
			}
			time.Sleep(time.Millisecond)
		}
	}()
	_, err := Start(ctx, unsynced(dir))
	require.ErrorIs(t, err, context.Canceled)
	require.NoDirExists(t, filepath.Join(dir, dataName))

	// A killed initdb would not have tidied up.
	require.NoError(t, os.MkdirAll(filepath.Join(dir, stagingName, "base"), 0o700))
	writeNote(t, start(t, unsynced(dir)).URL())
}

func TestUnusableDataIsExplainedAndLeftAlone(t *testing.T) {
	for version, want := range map[string]string{
		"11\n": "written by PostgreSQL 11, which is not installed",
		"":     "restore it from a backup",
	} {
		dir := tempDir(t)
		versionFile := filepath.Join(dir, dataName, "PG_VERSION")
		require.NoError(t, os.Mkdir(filepath.Dir(versionFile), 0o700))
		require.NoError(t, os.WriteFile(versionFile, []byte(version), 0o600))

		_, err := Start(t.Context(), unsynced(dir))
		require.ErrorContains(t, err, want)
		after, err := os.ReadFile(versionFile)
		require.NoError(t, err)
		require.Equal(t, version, string(after))
	}
}

func TestFailedStartQuotesTheLogAndFreesTheFolder(t *testing.T) {
	options := unsynced(existingDir(t))
	options.Settings["no_such_setting"] = "1"
	_, err := Start(t.Context(), options)
	require.ErrorContains(t, err, `unrecognized configuration parameter "no_such_setting"`)
	start(t, unsynced(options.Dir))
}

func TestKilledServerIsReportedAndItsReusedPidBlocksNothing(t *testing.T) {
	options := unsynced(existingDir(t))
	server := start(t, options)
	writeNote(t, server.URL())
	require.NoError(t, syscall.Kill(server.postmaster.pid(), syscall.SIGKILL))
	<-server.Exited()
	require.ErrorContains(t, server.Stop(), "killed")

	// After a reboot, the old pid may be any other process of the same account.
	bystander, err := startProcess(server.folder.account.command(t.Context(), "sleep", "600"))
	require.NoError(t, err)
	require.Eventually(t, func() bool { return !postgresLockHeld(options.Dir) }, timeLimit, pollInterval)
	replacePID(t, filepath.Join(options.Dir, postgresLockName), bystander.pid())
	replacePID(t, filepath.Join(options.Dir, dataName, pidFileName), bystander.pid())

	requireNote(t, start(t, options).URL())
	require.ErrorContains(t, bystander.stop(syscall.SIGTERM), "terminated", "nothing had signalled it before")
}

func TestRootTakesUpACopiedBackup(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root runs the server as another account")
	}
	options := unsynced(existingDir(t))
	server := start(t, options)
	writeNote(t, server.URL())
	require.NoError(t, server.Stop())
	root := account{&syscall.Credential{}}
	require.NoError(t, root.ownTree(filepath.Join(options.Dir, dataName)))

	requireNote(t, start(t, options).URL())
}

func TestANewClusterTakesThePostgresOnPathUnlessItIsTooOld(t *testing.T) {
	root := tempDir(t)
	require.NoError(t, os.Chmod(root, 0o755))
	for _, major := range []string{"13", "14", "17"} {
		require.NoError(t, os.Mkdir(filepath.Join(root, major), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(root, major, "postgres"), []byte("#!/bin/sh\necho 'postgres (PostgreSQL) "+major+".1'"), 0o755))
	}
	packaged := packagedServers
	packagedServers = []string{filepath.Join(root, "*", "postgres")}
	defer func() { packagedServers = packaged }()
	for onPath, want := range map[string]string{"14": "14", "13": "17", "none": "17"} {
		t.Setenv("PATH", filepath.Join(root, onPath))
		found, err := findBinaries(t.Context(), noCluster, account{}, quiet(Options{}))
		require.NoError(t, err)
		require.Equal(t, want, filepath.Base(found.dir))
	}
}

func TestDownloadIsUsedOnlyWhenNothingIsInstalled(t *testing.T) {
	runAs, err := chooseAccount(filepath.Join(tempDir(t), dataName))
	require.NoError(t, err)
	installed, err := findBinaries(t.Context(), noCluster, runAs, quiet(Options{}))
	require.NoError(t, err)
	require.NoError(t, installed.release())

	// The cache as embedded-postgres lays it out, under two 0700 folders.
	cached := filepath.Join(tempDir(t), "entry", "postgresql")
	require.NoError(t, os.Mkdir(filepath.Dir(cached), 0o700))
	require.NoError(t, os.Mkdir(cached, 0o755))
	require.NoError(t, os.Symlink(installed.dir, filepath.Join(cached, "bin")))
	var leases int
	siteErr := errors.New("no route to the site")
	options := unsynced(tempDir(t))
	options.downloads = embeddedpostgres.ProviderFunc(func(context.Context, embeddedpostgres.BinaryRequest) (*embeddedpostgres.Installation, error) {
		if siteErr != nil {
			return nil, siteErr
		}
		leases++
		return &embeddedpostgres.Installation{Dir: cached, Release: func() error { leases--; return nil }}, nil
	})
	if installed.download == nil {
		_, err = findBinaries(t.Context(), noCluster, runAs, quiet(options))
		require.NoError(t, err)
	}

	t.Setenv("PATH", "")
	packaged := packagedServers
	packagedServers = nil
	defer func() { packagedServers = packaged }()
	_, err = Start(t.Context(), options)
	require.ErrorIs(t, err, siteErr)
	require.ErrorContains(t, err, "HOOKLINE_DATABASE_URL")

	siteErr = nil
	server := start(t, options)
	writeNote(t, server.URL())
	require.Equal(t, 1, leases)
	require.NoError(t, server.Stop())
	require.Zero(t, leases)
}
