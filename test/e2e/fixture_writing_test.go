package e2e

import (
	"encoding/json"
	"net/http"
	"os"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/broker"
	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/brokertest"
	"github.com/hookline/hookline/internal/testkit/certs"
)

// generateFixture leaves every endpoint paused, disabled or deleted, so that opening the fixture sends nothing unasked.
func generateFixture(t *testing.T, name string) {
	t.Helper()
	started := time.Now().UTC()
	server := blackbox.Start(t, fixtureEnv, Env{"HOOKLINE_RETENTION": "1s", "HOOKLINE_AUDIT_RETENTION": "0"})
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
	paths := fillSecondTenant(t, server)
	f.Key = server.Admin(t).Post("/v1/keys", J{"name": "support", "role": "read"}).Expect(http.StatusCreated).Str("token")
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
	f.AdminReplies = map[string]json.RawMessage{}
	for _, path := range append(paths, "/v1/keys", "/v1/audit?order=asc") {
		f.AdminReplies[path] = server.Admin(t).Get(path).Expect(http.StatusOK).Body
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

// fillSecondTenant makes the kinds of record that the first tenant lacks, and returns the paths that show them.
func fillSecondTenant(t *testing.T, server *blackbox.Server) (paths []string) {
	t.Helper()
	const base = "/v1/tenants/globex"
	admin, tenant := server.Admin(t), server.TenantNamed(t, "globex")
	admin.Do(http.MethodPut, "/v1/event-types/order.paid", J{"description": "Paid", "schema": J{"type": "object"}, "example": J{"total": 1}}).Expect(http.StatusCreated)
	tenant.Do(http.MethodPut, "", J{"name": "Globex", "external_id": "g-1", "metadata": J{"plan": "large"}, "notices": true, "limits": J{"endpoints": 5}}).
		Expect(http.StatusCreated)

	identity := certs.Issue(t, nil, "hookline", 100*certs.Year)
	endpoint := tenant.Endpoint(blackbox.NewReceiver(t), paused, J{
		"url": "https://globex.example.com/hooks", "channels": []string{"eu"},
		"header_prefix": "svix", "former_id": "ep_1srOrx2ZWZBpBUvZwXKQmoEYga2", "transform": `{"total": message.data.total}`,
		"locked": []string{"channels"}, "private_metadata": J{"note": 1},
		"oauth2": J{"token_url": "https://auth.example.com/token", "client_id": "hooks", "client_secret": "a client's secret"},
		"tls":    J{"ca": identity.PEM, "certificate": identity.PEM, "key": identity.KeyPEM},
	})
	cancelled := publishOn(tenant, "order.paid", "eu", "us")
	endpoint.Post("/deliveries/cancel", J{"message_ids": []string{cancelled}}).Expect(http.StatusAccepted)
	endpoint.WaitDeliveries("cancelled")
	replay(t, endpoint, J{"select": "missed", "rate": 10})
	tenant.PublishAll(blackbox.Message{Type: "order.paid", Data: `"private"`, OrderingKey: "customer-2"})
	tenant.Post("/erasures", J{"ordering_key": "customer-2"}).Expect(http.StatusAccepted)

	nats := brokertest.NATS(t, brokertest.Options{Credentials: broker.Credentials{Username: "hookline", Password: "a broker's password"}})
	nats.CreateTopic("orders", 1)
	nats.Publish("orders", broker.Record{Body: []byte(`{"total":2}`)}, broker.Record{Body: []byte("no JSON")})
	source := "/sources/" + tenant.Post("/sources", J{
		"type": "order.paid", "broker": J{"url": nats.URL(), "topic": "orders", "username": "hookline", "password": "a broker's password"},
	}).Expect(http.StatusCreated).Str("id")
	blackbox.WaitEqual(t, 1, "the parked records", func() int { return tenant.Get(source).Int("consumption.parked") })
	tenant.Patch(source, J{"broker": J{"paused": true}}).Expect(http.StatusOK)
	tenant.Patch("", J{"status": "suspended"}).Expect(http.StatusOK)

	below := base + "/endpoints/" + endpoint.ID
	return []string{
		"/v1/event-types", base, base + "/messages", base + source, base + source + "/parked",
		below, below + "/deliveries", below + "/history", below + "/replays",
	}
}
