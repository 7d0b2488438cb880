//go:build upgrade

package faults

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

// TestUpgrade builds the last release from this clone's history, and upgrades it under load.
func TestUpgrade(t *testing.T) {
	release := buildRelease(t)
	for name, scenario := range map[string]func(*testing.T, string){
		"alone": upgradeAlone, "through a pooler": upgradeThroughAPooler, "as a cluster": upgradeACluster, "frozen": upgradeAFrozenProcess,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario(t, release)
		})
	}
}

// With this tag, each round of random faults begins on the release.
func init() {
	opening = func(t *testing.T) (string, []kind) {
		t.Helper()
		return buildRelease(t), []kind{
			{name: "rolling upgrade", graceful: true, inject: func(r *rig, f fault) { rollingUpgrade(r, f, func() {}) }},
			{name: "rolling upgrade, Postgres crashed midway", inject: func(r *rig, f fault) {
				rollingUpgrade(r, f, func() {
					r.postgres.Crash()
					r.postgres.Start()
				})
			}},
		}
	}
}

func rollingUpgrade(r *rig, f fault, midway func()) {
	for i, node := range r.nodes {
		if i == 1+f.victim%2 {
			midway()
			r.load.catchUp() // A node that stops without Postgres repeats as after a crash.
		}
		node.Program = ""
		rollingRestart(r.load, node)
	}
}

func buildRelease(t *testing.T) string {
	t.Helper()
	commit, err := os.ReadFile("../e2e/testdata/release/commit")
	require.NoError(t, err)
	dir := t.TempDir()
	build := exec.Command("sh", "-ec", `git -C ../.. archive -o "$2/source.tar" "$1"; cd "$2"; tar -xf source.tar
		go build -buildvcs=false -o hookline ./cmd/hookline`, "sh", strings.TrimSpace(string(commit)), dir)
	output, err := build.CombinedOutput()
	require.NoError(t, err, "build the release (in a shallow clone, run `git fetch --unshallow` first):\n%s", output)
	return filepath.Join(dir, "hookline")
}

func startRelease(t *testing.T, release, databaseURL string, changes ...Env) *blackbox.Server {
	t.Helper()
	return blackbox.StartProgram(t, release, Env{"HOOKLINE_DATABASE_URL": databaseURL}.With(changes...))
}

// requireWaiting requires that a new node beside an older one takes messages, and neither delivers nor changes anything.
func requireWaiting(t *testing.T, l *load, node *blackbox.Server) {
	t.Helper()
	node.WaitOutput("waiting for older nodes")
	tenant := node.TenantNamed(t, l.tenants[0])
	endpoint := tenant.EndpointWithID(l.sinks[0].api.ID)
	for _, read := range []string{"", "/deliveries", "/history", "/stats", "/replays"} {
		endpoint.Get(read).Expect(http.StatusOK)
	}
	require.NotEmpty(t, tenant.List("/messages?idempotency_key=1&type=order.*"))
	refused := tenant.Post("/endpoints", J{"url": blackbox.NewReceiver(t).URL}).Expect(http.StatusServiceUnavailable)
	require.NotEmpty(t, refused.Header.Get("Retry-After"))
	require.Zero(t, share(node))
}

func requireUpgraded(t *testing.T, l *load, nodes ...*blackbox.Server) {
	t.Helper()
	waitBalanced(t, nodes...)
	l.publishToAll(burstSize)
	l.requireSound()
	receiver := blackbox.NewReceiver(t)
	tenant := nodes[0].Tenant(t)
	tenant.Endpoint(receiver)
	receiver.WaitAccepted(tenant.Publish("order.paid", `{}`))
	requireProjectionsMatch(t, nodes[0])
}

func upgradeAlone(t *testing.T, release string) { //nolint:thelper // a scenario
	upgradeOne(t, startRelease(t, release, pgtest.NewDatabase(t)))
}

func upgradeThroughAPooler(t *testing.T, release string) { //nolint:thelper // a scenario
	upgradeOne(t, startRelease(t, release, pgtest.NewPooler(t, pgtest.NewOwnedDatabase(t), 16)))
}

func upgradeOne(t *testing.T, old *blackbox.Server) { //nolint:thelper // a scenario
	l := newLoad(t, tenantCount, old)
	l.publish(l.tenants[0], 1)
	l.start()
	// What the release leaves for the contract to mend.
	erased, deleted := old.Tenant(t), old.Tenant(t)
	personal := blackbox.Message{Type: "user.created", Data: `{}`, IdempotencyKey: "jo@example.com", OrderingKey: "jo@example.com"}
	id := erased.PublishAll(personal)[0]
	erased.Delete("/messages/" + id + "/payload").Expect(http.StatusNoContent)
	deleted.Publish("user.created", `{}`)
	deleted.Delete("").Expect(http.StatusNoContent)
	l.publishToAll(burstSize)

	fresh := old.Peer()
	l.publishThrough(old, fresh)
	l.publishToAll(burstSize)
	requireWaiting(t, l, fresh)
	l.publishThrough(fresh)
	l.catchUp()
	l.publishToAll(burstSize)
	old.Stop()
	requireUpgraded(t, l, fresh)

	erased = fresh.TenantNamed(t, erased.Name)
	require.NotContains(t, string(erased.Get("/messages/"+id).Expect(http.StatusOK).Body), "example.com")
	require.Equal(t, []string{id}, erased.PublishAll(personal))
	fresh.TenantNamed(t, deleted.Name).Post("/messages", personal.JSON()).Expect(http.StatusGone)
}

func upgradeACluster(t *testing.T, release string) { //nolint:thelper // a scenario
	first := startRelease(t, release, pgtest.NewDatabase(t), clustered)
	nodes := []*blackbox.Server{first, blackbox.StartProgram(t, release, first.Env), blackbox.StartProgram(t, release, first.Env)}
	waitBalanced(t, nodes...)
	l := newLoad(t, tenantCount, nodes...)
	l.publish(l.tenants[0], 1)
	l.start()
	for i, old := range nodes {
		l.publishToAll(burstSize)
		nodes[i] = old.Peer()
		l.publishThrough(nodes...)
		requireWaiting(t, l, nodes[i])
		l.publishToAll(burstSize)
		old.Stop()
		l.catchUp()
	}
	requireUpgraded(t, l, nodes...)
}

func upgradeAFrozenProcess(t *testing.T, release string) { //nolint:thelper // a scenario
	old := startRelease(t, release, pgtest.NewDatabase(t))
	l := newLoad(t, tenantCount, old).start()
	bystander, silent := old.Tenant(t), blackbox.NewReceiver(t)
	endpoint := bystander.Endpoint(silent)
	token := bystander.Post("/tokens", J{"scope": "read"}).Expect(http.StatusCreated).Str("id")
	l.publishToAll(burstSize)

	l.begin("the old process freezes", false)
	old.Freeze()
	fresh := old.Peer()
	l.publishThrough(fresh)
	waitBalanced(t, fresh)
	l.catchUp()
	l.publishToAll(burstSize)

	// A request that was half written when it froze is completed on waking: that is the freeze's repeat.
	old.Thaw()
	old.WaitOutput(`cannot renew the lease.*function hookline.heartbeat.* does not exist`)
	l.catchUp()
	l.begin("it has woken", true)
	for _, refused := range []*blackbox.Reply{
		bystander.Post("/messages", J{"type": "order.paid", "data": 1}),
		bystander.Post("/endpoints", J{"url": silent.URL}),
		bystander.Post("/tokens", J{"scope": "read"}),
		bystander.Delete("/tokens/" + token),
		bystander.Post("/sources", J{"type": "shop", "verify": J{"scheme": "token", "secret": "a-secret-of-the-source"}}),
		bystander.Delete(""),
		endpoint.Patch("", J{"status": "paused"}),
		endpoint.Post("/test", J{}),
	} {
		refused.Expect(http.StatusServiceUnavailable)
	}
	requireUpgraded(t, l, fresh)
	require.Zero(t, silent.Count())
	bystander = fresh.TenantNamed(t, bystander.Name)
	require.Equal(t, []int{0, 1, 1, 0}, []int{
		len(bystander.List("/messages")), len(bystander.List("/endpoints")), len(bystander.List("/tokens")), len(bystander.List("/sources")),
	})
}
