package intake

import (
	"net/http"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/internal/testkit/awkward"
	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/outbox"
)

func TestEveryWayInTakesAwkwardNames(t *testing.T) {
	app := newApplication(t)
	server := blackbox.Start(t, app.env())
	run := func(args ...string) string {
		process := server.Command(args...).Run(t)
		require.Zero(t, process.ExitCode(), process.Output())
		return process.Stdout()
	}
	for _, name := range awkward.Names {
		tenant, receiver := server.TenantNamed(t, name.Tenant), blackbox.NewReceiver(t)
		endpoint := tenant.Endpoint(receiver, J{"event_types": []string{name.Type, name.Type + ".*"}})

		tenant.Post("/messages", J{"type": name.Type, "data": 1, "timestamp": "2030-01-31 09:00:00.25+00"}).Expect(http.StatusAccepted)
		run("publish", "-t", name.Tenant, "--", name.Type, "1")
		const secret = "the-secret-of-the-source"
		source := tenant.Post("/sources", J{"type": name.Type, "type_pointer": "/topic", "verify": J{"scheme": "token", "secret": secret}})
		server.Admin(t).WithToken(secret).Post(source.Expect(http.StatusCreated).Str("path"), J{"topic": "orders/create"}).Expect(http.StatusAccepted)
		require.NoError(t, pgx.BeginFunc(t.Context(), app, func(tx pgx.Tx) error {
			return outbox.Publish(t.Context(), tx, outbox.Message{Tenant: api.Tenant(name.Tenant), Type: api.MessageType(name.Type), Data: []byte("1")})
		}))
		app.run(`DROP TABLE IF EXISTS orders; CREATE TABLE orders (id int PRIMARY KEY)`)
		app.apply("watch", "orders", "--tenant", name.Tenant, "--columns", "id")
		app.run(`INSERT INTO orders VALUES (1)`)
		app.waitDrained()

		require.Equal(t, []string{name.Type, name.Type, name.Type + ".orders_create", name.Type, "orders.insert"}, field(tenant, "type"))
		require.Equal(t, "2030-01-31T09:00:00.25Z", field(tenant, "timestamp")[0])
		endpoint.WaitDeliveries("succeeded", "succeeded", "succeeded", "succeeded")
		require.Equal(t, name.Tenant, gjson.Get(run("tenants", "get", "--json", "--", name.Tenant), "id").Str)
	}
	require.Contains(t, server.Command("tenants", "get", "-Hn2x").Run(t).Output(), `then "--", then the arguments`)
	require.Contains(t, server.Command("messages", "-t", "--json").Run(t).Output(), "expected string value")
}
