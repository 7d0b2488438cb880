package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

// A fixture is a database that some version wrote, as NAME.sql, and what its API said of it, as
// NAME.json. Those of released versions are never written again.
var writeFixture = flag.String("write-fixture", "", "write testdata/databases/`NAME`.sql and .json with this version")

const fixtureFolder = "testdata/databases"

// fixture's keys guard nothing but the fixture.
type fixture struct {
	EncryptionKey string `json:"encryption_key"`
	Token         string `json:"token"`
	// Waiting is a paused endpoint, which signs with Secret. Backlog is what it has to receive.
	Waiting string   `json:"waiting"`
	Secret  string   `json:"secret"`
	Backlog []string `json:"backlog"`
	// Keyed is the id of fixtureMessage.
	Keyed  string `json:"keyed"`
	Source string `json:"source"`
	// Replies are by path, below the tenant.
	Replies map[string]json.RawMessage `json:"replies"`
	// AdminReplies are by whole path. They and Key, which is a named one, are not in the first release's.
	AdminReplies map[string]json.RawMessage `json:"admin_replies,omitempty"`
	Key          string                     `json:"key,omitempty"`
}

const (
	fixtureTenant       = "acme"
	fixtureSourceSecret = "the-secret-of-the-source"
)

var fixtureEnv = Env{"HOOKLINE_PUBLIC_URL": "https://hooks.example.com"}

var fixtureMessage = blackbox.Message{Type: "order.paid", Data: `{"total": 1.10,  "note":"<ü>"}`, IdempotencyKey: "order-1", OrderingKey: "customer-1"}

func TestDatabasesOfEarlierVersionsOpenWhole(t *testing.T) {
	t.Parallel()
	if *writeFixture != "" {
		generateFixture(t, filepath.Join(fixtureFolder, *writeFixture))
	}
	dumps, err := filepath.Glob(filepath.Join(fixtureFolder, "*.sql"))
	require.NoError(t, err)
	require.NotEmpty(t, dumps)
	for _, path := range dumps {
		t.Run(filepath.Base(path), func(t *testing.T) { openFixture(t, strings.TrimSuffix(path, ".sql")) })
	}
}

func openFixture(t *testing.T, name string) {
	t.Helper()
	text, err := os.ReadFile(name + ".json")
	require.NoError(t, err)
	var f fixture
	require.NoError(t, json.Unmarshal(text, &f))
	database := pgtest.NewDatabase(t)
	runPostgresTool(t, "psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--single-transaction", "--file="+name+".sql", database)
	adopt(t, database)

	server := blackbox.Start(t, fixtureEnv, Env{"HOOKLINE_DATABASE_URL": database, "HOOKLINE_ENCRYPTION_KEY": f.EncryptionKey, "HOOKLINE_RETENTION": "0"})
	tenant := server.TenantNamed(t, fixtureTenant)
	requireReplies(t, tenant.Client, f.Replies)
	requireReplies(t, server.Admin(t), f.AdminReplies)
	if f.Key != "" {
		tenant.WithToken(f.Key).Get("/endpoints").Expect(http.StatusOK)
	}
	requireVerified(t, server)
	tenant.WithToken(f.Token).Get("/endpoints").Expect(http.StatusOK)
	require.Equal(t, []string{f.Keyed}, tenant.PublishAll(fixtureMessage))

	receiver := blackbox.NewReceiver(t)
	receiver.Secret = f.Secret
	waiting := tenant.EndpointWithID(f.Waiting)
	waiting.Update(J{"url": receiver.URL, "status": "active", "headers": J{"X-Key": "a header's value"}})
	changed := waiting.Get("/history").Expect(http.StatusOK).Get(`data.#(type=="endpoint.updated").data.changed`).Raw
	require.JSONEq(t, `["status","url"]`, changed, "the header that a new host needs again is the one that was stored")
	inbound := server.Admin(t).WithToken(fixtureSourceSecret).Post(f.Source, `{}`).Expect(http.StatusAccepted).Str("id")
	ids := slices.Concat(f.Backlog, []string{inbound})
	receiver.WaitAccepted(ids...)
	require.Equal(t, ids, receiver.IDs())
	for _, request := range receiver.Requests() {
		require.Equal(t, "a header's value", request.Header.Get("X-Key"))
		if request.ID == f.Keyed {
			require.Equal(t, fixtureMessage.Data, request.Get("data").Raw)
		}
	}
	server.Stop()
	requireRebuiltEqual(t, server, tablesOf(t, server).projections())
}

func requireReplies(t *testing.T, client blackbox.Client, replies map[string]json.RawMessage) {
	t.Helper()
	for path, reply := range replies {
		var want, got any
		require.NoError(t, json.Unmarshal(reply, &want))
		require.NoError(t, json.Unmarshal(client.Get(path).Expect(http.StatusOK).Body, &got))
		requireStillSaid(t, path, want, got)
	}
}

// passing are the fields that depend on when they are read.
var passing = []string{"failure_rate", "lost", "stuck_since", "drain_rate", "caught_up_at", "ends_at", "backlog", "overlap_until", "portal_expires_at"}

// overestimates are the percentiles that the first release put in the middle of the last bin, where they
// could lie above the longest time, with the start of that bin.
var overestimates = map[float64]float64{120.19: 110.22, 1.88: 1.72}

// requireStillSaid allows a later version to add fields.
func requireStillSaid(t *testing.T, path string, want, got any) {
	t.Helper()
	require.IsType(t, want, got, path)
	switch want := want.(type) {
	case map[string]any:
		for name, value := range want {
			if !slices.Contains(passing, name) {
				requireStillSaid(t, path+"."+name, value, got.(map[string]any)[name])
			}
		}
	case []any:
		require.Len(t, got, len(want), path)
		for i, value := range want {
			requireStillSaid(t, fmt.Sprint(path, ".", i), value, got.([]any)[i])
		}
	case float64:
		if start, over := overestimates[want]; over && strings.Contains(path, "_ms.p") {
			want = start
		}
		require.InDelta(t, want, got, 0, path)
	default:
		require.Equal(t, want, got, path)
	}
}
