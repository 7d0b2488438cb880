package faults

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

const partitions = 16

var shareLine = regexp.MustCompile(`"msg":"delivering","partitions":(\d+)|"msg":"standing by`)

// share returns how many partitions a node last said it has.
func share(node *blackbox.Server) int {
	lines := shareLine.FindAllStringSubmatch(node.Stderr(), -1)
	if len(lines) == 0 {
		return 0
	}
	count, _ := strconv.Atoi(lines[len(lines)-1][1])
	return count
}

func ready(t *testing.T, node *blackbox.Server) bool {
	t.Helper()
	reply, err := node.Admin(t).Try(http.MethodGet, "/readyz", nil)
	return err == nil && reply.Status == http.StatusOK
}

// waitBalanced waits until the nodes are ready, and hold all partitions in even shares.
func waitBalanced(t *testing.T, nodes ...*blackbox.Server) {
	t.Helper()
	blackbox.Wait(t, "the nodes to be ready, with even shares", func() bool {
		total := 0
		for _, node := range nodes {
			count := share(node)
			if total += count; count < partitions/len(nodes) || count > partitions/len(nodes)+1 || !ready(t, node) {
				return false
			}
		}
		return total == partitions
	})
}

func except(nodes []*blackbox.Server, node *blackbox.Server) []*blackbox.Server {
	return slices.DeleteFunc(slices.Clone(nodes), func(other *blackbox.Server) bool { return other == node })
}

// verifyProjections compares the projections with a fold of the log.
func verifyProjections(t *testing.T, node *blackbox.Server) *blackbox.Process {
	t.Helper()
	return node.Command("rebuild", "--verify").Run(t)
}

func requireProjectionsMatch(t *testing.T, node *blackbox.Server) {
	t.Helper()
	verify := verifyProjections(t, node)
	require.Zero(t, verify.ExitCode(), verify.Output())
}

// connect opens a connection of the test's own to a node's database.
func connect(t *testing.T, databaseURL string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), databaseURL)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.PgConn().Conn().Close() })
	return conn
}

// unprepared goes before a query's arguments, to get it through a pooler.
const unprepared = pgx.QueryExecModeExec

// holders returns how many leases are held, the router's among them, and by how many nodes.
func holders(t *testing.T, conn *pgx.Conn) (counts [2]int) {
	t.Helper()
	require.NoError(t, conn.QueryRow(t.Context(), `SELECT count(node_id), count(DISTINCT node_id) FROM hookline.leases`).Scan(&counts[0], &counts[1]))
	return counts
}
