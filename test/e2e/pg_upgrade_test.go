package e2e

import (
	"flag"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

var upgradeFrom = flag.String("pg-upgrade-from", "", "run a real failover, and pg_upgrade from the PostgreSQL in this bin `FOLDER` to 18")

// clusterFolder holds data directories, of which one at a time serves at its socket.
type clusterFolder struct {
	t     *testing.T
	dir   string
	runAs *syscall.Credential
}

func newClusterFolder(t *testing.T) *clusterFolder {
	t.Helper()
	dir, err := os.MkdirTemp("", "hookline-clusters-") //nolint:usetesting // A socket's path has to be short.
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(dir)) })
	c := &clusterFolder{t: t, dir: dir}
	if os.Geteuid() == 0 { // as which PostgreSQL does not run
		account, err := user.Lookup("postgres")
		require.NoError(t, err)
		id, err := strconv.Atoi(account.Uid)
		require.NoError(t, err)
		c.runAs = &syscall.Credential{Uid: uint32(id)}
		require.NoError(t, os.Chown(dir, id, 0))
	}
	return c
}

func (c *clusterFolder) command(binaries, line string) *exec.Cmd {
	words := strings.Fields(line)
	command := exec.Command(filepath.Join(binaries, words[0]), words[1:]...)
	command.Dir, command.SysProcAttr = c.dir, &syscall.SysProcAttr{Credential: c.runAs}
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "PGUSER=postgres", "PGHOST=" + c.dir, "LC_ALL=C"}
	return command
}

func (c *clusterFolder) run(binaries, line string) {
	c.t.Helper()
	output, err := c.command(binaries, line).CombinedOutput()
	require.NoError(c.t, err, "%s: %s", line, output)
}

func (c *clusterFolder) start(binaries, name string) {
	c.t.Helper()
	c.t.Cleanup(func() { _ = c.command(binaries, "pg_ctl stop -m immediate -D "+name).Run() }) // it may have stopped
	c.run(binaries, "pg_ctl start -l log -D "+name+" -o --listen_addresses= -o --fsync=off -o --unix_socket_directories="+c.dir)
}

func (c *clusterFolder) url(database string) string {
	return "postgres://postgres@/" + database + "?" + url.Values{"host": {c.dir}}.Encode()
}

func TestAFailoverAndPgUpgradeNeedNoAdoption(t *testing.T) {
	if *upgradeFrom == "" {
		t.Skip("give -pg-upgrade-from")
	}
	c, older, newer := newClusterFolder(t), *upgradeFrom, pgtest.Binaries(t, 18)
	const initdb = "initdb --no-sync --data-checksums -E UTF8 -U postgres -D "
	c.run(older, initdb+"primary")
	c.start(older, "primary")
	c.run(older, "createdb app")
	runPostgresTool(t, "psql", c.url("app"), "-c", blackbox.Command{Args: []string{"outbox", "sql"}}.Run(t).Stdout())

	server := blackbox.Start(t, Env{"HOOKLINE_DATABASE_URL": c.url("postgres"), "HOOKLINE_OUTBOX_URL": c.url("app")})
	receiver := blackbox.NewReceiver(t)
	server.TenantNamed(t, "acme").Endpoint(receiver)
	deliverAndStop := func(count int) {
		runPostgresTool(t, "psql", c.url("app"), "-c", `SELECT hookline_outbox.publish('acme', 'a', '1')`)
		receiver.WaitRequests(count)
		server.Stop()
	}
	deliverAndStop(1)

	c.run(older, "pg_basebackup --no-sync --checkpoint=fast --write-recovery-conf -D replica")
	c.run(older, "pg_ctl stop -m immediate -D primary")
	c.start(older, "replica")
	c.run(older, "pg_ctl promote -D replica")
	server.Restart()
	deliverAndStop(2)

	c.run(older, "pg_ctl stop -D replica")
	c.run(newer, initdb+"upgraded")
	c.run(newer, "pg_upgrade --no-sync -d replica -D upgraded -b "+older)
	c.start(newer, "upgraded")
	server.Restart()
	deliverAndStop(3)

	// The same step by dump and restore is a copy.
	c.run(newer, "pg_dump --format=custom --file=dump postgres")
	c.run(newer, "pg_ctl stop -D upgraded")
	c.run(newer, initdb+"restored")
	c.start(newer, "restored")
	c.run(newer, "pg_restore --dbname=postgres dump")
	requireRefusedAsCopy(t, server.Env)
}
