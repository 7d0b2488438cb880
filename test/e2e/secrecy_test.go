package e2e

import (
	"encoding/base64"
	"encoding/hex"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

func TestGuaranteeTenantsAreApart(t *testing.T) {
	ours, ourReceiver := setUp(t)
	theirs, theirReceiver := blackbox.Shared(t).Tenant(t), blackbox.NewReceiver(t)
	ourEndpoint, theirEndpoint := ours.Endpoint(ourReceiver), theirs.Endpoint(theirReceiver)
	theirMessage := publishOne(theirs)
	ourMessage := publishOne(ours)
	require.Equal(t, []string{ourMessage}, messageIDs(ourEndpoint.WaitDeliveries("succeeded")))

	for _, scope := range []string{"publish", "read", "manage"} {
		token := ours.Post("/tokens", J{"scope": scope}).Expect(http.StatusCreated).Str("token")
		intruder := theirs.WithToken(token)
		intruder.Post("/messages", J{"type": "order.paid", "data": 1}).Expect(http.StatusForbidden)
		intruder.Get("/messages/" + theirMessage).Expect(http.StatusForbidden)
		intruder.Delete("/endpoints/" + theirEndpoint.ID).Expect(http.StatusForbidden)
		blackbox.Shared(t).Admin(t).WithToken(token).Get("/v1/endpoints").Expect(http.StatusForbidden)
	}

	// Their ids mean nothing under our name, even to the admin.
	borrowed := ours.EndpointWithID(theirEndpoint.ID)
	borrowed.Get("").Expect(http.StatusNotFound)
	borrowed.Get("/deliveries").Expect(http.StatusNotFound)
	borrowed.Patch("", paused).Expect(http.StatusNotFound)
	ours.Get("/messages/" + theirMessage).Expect(http.StatusNotFound)
	ours.Delete("/messages/" + theirMessage + "/payload").Expect(http.StatusNotFound)
	ourEndpoint.Post("/replays", J{"select": "all", "message_ids": []string{theirMessage}}).Expect(http.StatusUnprocessableEntity)
	require.Equal(t, []string{theirMessage}, messageIDs(theirEndpoint.WaitDeliveries("succeeded")))
}

func TestGuaranteeSecretsStaySecret(t *testing.T) {
	t.Parallel()
	postgres, spans := pgtest.NewServer(t), newSpanCollector(t)
	database, err := url.Parse(postgres.URL())
	require.NoError(t, err)
	password, set := database.User.Password()
	if !set {
		password = "marker-database"
		database.User = url.UserPassword(database.User.Username(), password)
	}
	server := blackbox.Start(t, spans.env(), Env{"HOOKLINE_DATABASE_URL": database.String(), "HOOKLINE_LOG_LEVEL": "debug", "HOOKLINE_REVEAL_SECRETS": "true"})
	tenant, notices := server.Tenant(t), blackbox.NewReceiver(t)
	server.TenantNamed(t, "_system").Endpoint(notices, J{"event_types": []string{"*"}})

	receiver := blackbox.NewReceiver(t, blackbox.Drop).SkipVerifying()
	endpoints := []blackbox.Endpoint{
		tenant.Endpoint(receiver, retries(), J{
			"url":     strings.Replace(receiver.URL, "//", "//user:marker-password@", 1),
			"secret":  "marker-signing-secret",
			"headers": J{"X-Token": "marker-header"},
		}),
		tenant.Endpoint(receiver, retries(), J{"url": receiver.URL + "/services/marker-chat-path", "format": "slack"}),
	}
	rotated := endpoints[0].Post("/secret/rotate", J{}).Expect(http.StatusOK).Str("secret")
	assert.Equal(t, rotated, endpoints[0].Get("/secret").Expect(http.StatusOK).Str("secret"))
	assert.Contains(t, string(server.Admin(t).Get("/v1/audit").Expect(http.StatusOK).Body), "endpoint.secret_revealed")
	blackbox.Shared(t).Tenant(t).Endpoint(receiver).Get("/secret").Expect(http.StatusForbidden)
	token := tenant.Post("/tokens", J{"scope": "read"}).Expect(http.StatusCreated).Str("token")
	id := publishOne(tenant)

	seen := map[string]string{}
	for _, endpoint := range endpoints {
		require.NotEmpty(t, endpoint.WaitDeliveries("failed")[0].Attempts[0].Error)
		seen["replies"] += string(endpoint.Post("/test", J{}).Expect(http.StatusOK).Body)
		for _, path := range []string{"", "/deliveries", "/history"} {
			seen["replies"] += string(endpoint.Get(path).Expect(http.StatusOK).Body)
		}
	}
	for _, path := range []string{"/endpoints", "/tokens", "/messages/" + id} {
		seen["replies"] += string(tenant.Get(path).Expect(http.StatusOK).Body)
	}
	blackbox.WaitEqual(t, len(endpoints), "notices of the failures", func() int {
		seen["_system messages"] = ""
		for _, request := range notices.Requests() {
			seen["_system messages"] += string(request.Body)
		}
		return strings.Count(seen["_system messages"], `"delivery.failed"`)
	})
	seen["metrics"] = string(server.Admin(t).Get("/metrics").Expect(http.StatusOK).Body)
	seen["the database"] = dump(t, postgres.URL())

	postgres.Stop()
	seen["errors"] = string(tenant.Get("/endpoints").Expect(http.StatusServiceUnavailable).Body) + string(server.Admin(t).Get("/readyz").Body)
	postgres.Start()
	server.Stop()
	seen["logs"], seen["traces"] = server.Output(), spans.text()

	markers := []string{
		"marker-password", base64.StdEncoding.EncodeToString([]byte("user:marker-password")),
		"marker-signing-secret", "marker-header", "marker-chat-path", strings.TrimPrefix(rotated, "whsec_"),
		token, password, server.Env["HOOKLINE_API_KEY"], server.Env["HOOKLINE_ENCRYPTION_KEY"],
	}
	for place, text := range seen {
		require.NotEmpty(t, text, place)
		for _, marker := range markers {
			leaked := strings.Contains(text, marker) || strings.Contains(text, hex.EncodeToString([]byte(marker)))
			assert.False(t, leaked, "%q is in %s", marker, place)
		}
	}
}

// dump returns every row of Hookline's tables as text, with bytea in hex.
func dump(t *testing.T, databaseURL string) string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), databaseURL)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	rows, _ := conn.Query(t.Context(), `SELECT tablename FROM pg_tables WHERE schemaname = 'hookline'`)
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	var all []string
	for _, table := range tables {
		rows, _ = conn.Query(t.Context(), `SELECT whole::text FROM `+pgx.Identifier{"hookline", table}.Sanitize()+` whole`)
		all, err = pgx.AppendRows(all, rows, pgx.RowTo[string])
		require.NoError(t, err)
	}
	return strings.Join(all, "\n")
}

func TestErasureRemovesPayloadAndResponsesAndCancelsWhatIsPending(t *testing.T) {
	server, tenant, receiver := setUpAlone(t, blackbox.Text(http.StatusInternalServerError, "personal response"), ok)
	endpoint := tenant.Endpoint(receiver, retries("1h"), J{"ordering": "strict"})
	erased, kept := tenant.Publish("user.created", `"personal payload"`), publishOne(tenant)
	endpoint.WaitDeliveries("retry", "ordering")
	stored := func(text string) bool {
		return strings.Contains(dump(t, server.Env["HOOKLINE_DATABASE_URL"]), hex.EncodeToString([]byte(text)))
	}
	require.True(t, stored("personal payload") && stored("personal response"))

	tenant.Delete("/messages/" + erased + "/payload").Expect(http.StatusNoContent)
	deliveries := endpoint.WaitDeliveries("cancelled", "succeeded")
	require.Empty(t, deliveries[0].Attempts[0].ResponseBody)
	require.NotContains(t, string(tenant.Get("/messages/"+erased).Expect(http.StatusOK).Body), "personal")
	require.False(t, stored("personal"))

	endpoint.Post("/replays", J{"select": "all", "message_ids": []string{erased}}).Expect(http.StatusUnprocessableEntity)
	done := replay(t, endpoint, J{"select": "all"})
	require.Equal(t, []int{1, 1}, []int{done.Int("queued"), done.Int("skipped")})
	endpoint.WaitDeliveries("cancelled", "succeeded", "succeeded")
	require.Equal(t, []string{erased, kept, kept}, receiver.IDs())
}
