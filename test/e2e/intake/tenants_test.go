package intake

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestEveryWayInKeepsToTheTenantsThatExistAndToTheirRate(t *testing.T) {
	app := newApplication(t)
	server := blackbox.Start(t, app.env(), Env{"HOOKLINE_IMPLICIT_TENANTS": "false", "HOOKLINE_TENANT_DEFAULTS": `{"limits": {"publish_rate": 0.01}}`})
	tenant, receiver := server.TenantNamed(t, "acme"), blackbox.NewReceiver(t)
	const secret = "the-secret-of-the-source"
	message := blackbox.J{"type": "order.paid", "data": 1}
	source := blackbox.J{"name": "shop", "type": "shop", "verify": blackbox.J{"scheme": "token", "secret": secret}}
	for path, body := range map[string]blackbox.J{
		"/messages": message, "/messages/batch": {"messages": []blackbox.J{message}},
		"/endpoints": receiver.Fields(), "/sources": source, "/tokens": {"scope": "read"},
	} {
		require.Equal(t, "tenant_not_found", tenant.Post(path, body).Expect(http.StatusNotFound).Str("code"), path)
	}
	server.TenantNamed(t, "_system").Endpoint(receiver)
	app.run(publishNumbers(1, 5))
	app.waitDrained()
	require.Equal(t, 5, app.count(`hookline_outbox.messages WHERE parked_reason LIKE '%no such tenant%'`))

	tenant.Do(http.MethodPut, "", nil).Expect(http.StatusCreated)
	require.Zero(t, server.Command("outbox", "retry", "--all").Run(t).ExitCode())
	app.waitDrained()
	requireNumbers(t, server, 5)

	inbound := server.Admin(t).WithToken(secret).Under(tenant.Post("/sources", source).Expect(http.StatusCreated).Str("path"))
	for _, refused := range []*blackbox.Reply{tenant.Post("/messages", message), inbound.Post("", `{}`)} {
		require.Equal(t, "publish_rate", refused.Expect(http.StatusTooManyRequests).Str("limit"))
		require.NotEqual(t, "1", refused.Header.Get("Retry-After"))
	}
}
