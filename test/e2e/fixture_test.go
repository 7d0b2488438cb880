package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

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
	for path, reply := range f.Replies {
		var want, got any
		require.NoError(t, json.Unmarshal(reply, &want))
		require.NoError(t, json.Unmarshal(tenant.Get(path).Expect(http.StatusOK).Body, &got))
		requireStillSaid(t, path, want, got)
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
			requireStillSaid(t, path+"."+name, value, got.(map[string]any)[name])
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

// generateFixture leaves every endpoint paused, disabled or deleted, so that opening the fixture sends nothing unasked.
func generateFixture(t *testing.T, name string) {
	t.Helper()
	started := time.Now().UTC()
	server := blackbox.Start(t, fixtureEnv, Env{"HOOKLINE_RETENTION": "1s"})
	tenant, db := server.TenantNamed(t, fixtureTenant), tablesOf(t, server)
	unreached := blackbox.NewReceiver(t)
	waiting := tenant.Endpoint(unreached, paused, J{"ordering": "strict", "headers": J{"X-Key": "a header's value"}, "external_id": "waiting"})
	f := fixture{EncryptionKey: server.Env["HOOKLINE_ENCRYPTION_KEY"], Waiting: waiting.ID, Secret: unreached.Secret, Replies: map[string]json.RawMessage{}}
	f.Backlog = []string{publishOne(tenant)}
	db.waitCount(1, "carried_facts") // what retention leaves is part of the format
	server.Stop()
	server.Restart(Env{"HOOKLINE_RETENTION": "0"})

	busy := tenant.Endpoint(blackbox.NewReceiver(t, blackbox.Text(500, "sorry"), ok, blackbox.Status(404), broken).SkipVerifying(), J{
		"name": "Busy", "metadata": J{"team": "billing"}, "signature": "ed25519", "filter": `message.type != "ignored"`,
		"retry": J{"schedule": []string{"10ms", "1h"}, "stop_on_4xx": true}, "breaker": J{"failures": 1, "cooldown": "100ms"},
	})
	f.Keyed = tenant.PublishAll(fixtureMessage)[0]
	busy.WaitDeliveries("succeeded")
	busy.Update(noBreaker)
	time.Sleep(changeLag)
	failed, retried, erased := publishOne(tenant), publishOne(tenant), tenant.Publish("ignored", `"private"`)
	blackbox.Wait(t, "the last retry to be scheduled", func() bool {
		deliveries := busy.Deliveries()
		return len(deliveries) == 3 && len(deliveries[2].Attempts) == 2
	})
	f.Backlog = append(f.Backlog, f.Keyed, failed, retried)
	tenant.Delete("/messages/" + erased + "/payload").Expect(http.StatusNoContent)
	busy.Post("/secret/rotate", J{}).Expect(http.StatusOK)
	busy.Update(J{"status": "disabled"})
	busy.Delete("/replays/" + replay(t, busy, J{"select": "failed"}).Str("id")).Expect(http.StatusOK)
	replay(t, busy, J{"message_ids": []string{f.Keyed, retried}})
	tenant.Endpoint(unreached).Delete("").Expect(http.StatusNoContent)
	former := server.TenantNamed(t, "former")
	publishOne(former)
	former.Delete("").Expect(http.StatusNoContent)
	f.Token = tenant.Post("/tokens", J{"scope": "read"}).Expect(http.StatusCreated).Str("token")
	f.Source = tenant.Post("/sources", J{"name": "shop", "type": "shop", "verify": J{"scheme": "token", "secret": fixtureSourceSecret}}).
		Expect(http.StatusCreated).Str("path")
	db.waitCount(0, "tasks WHERE NOT done")
	db.waitCount(1, "stats_offset WHERE through >= (SELECT max(position) FROM events)")

	hour := started.Truncate(time.Hour)
	for _, path := range []string{
		"/endpoints", "/messages", "/tokens", "/sources", "/endpoints/" + waiting.ID + "/deliveries",
		"/endpoints/" + busy.ID + "/deliveries", "/endpoints/" + busy.ID + "/history", "/endpoints/" + busy.ID + "/replays",
		"/stats?step=2h&since=" + hour.Format(time.RFC3339) + "&until=" + hour.Add(2*time.Hour).Format(time.RFC3339),
	} {
		f.Replies[path] = tenant.Get(path).Expect(http.StatusOK).Body
	}
	server.Stop()

	require.NoError(t, os.MkdirAll(fixtureFolder, 0o750))
	runPostgresTool(t, "pg_dump", "--schema=hookline", "--no-owner", "--no-privileges", "--file="+name+".sql", server.Env["HOOKLINE_DATABASE_URL"])
	text, err := os.ReadFile(name + ".sql")
	require.NoError(t, err)
	// Only a recent psql knows these commands.
	require.NoError(t, os.WriteFile(name+".sql", regexp.MustCompile(`(?m)^\\(un)?restrict .*\n`).ReplaceAll(text, nil), 0o600))
	text, err = json.MarshalIndent(f, "", "  ")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(name+".json", append(text, '\n'), 0o600))
}
