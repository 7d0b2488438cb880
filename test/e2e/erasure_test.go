package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestErasureLeavesOnlyHashesOfTheKeys(t *testing.T) {
	server, tenant, _ := setUpAlone(t)
	message := blackbox.Message{Type: "user.created", Data: `{}`, IdempotencyKey: "jö@example.com", OrderingKey: "jo@example.org"}
	id := tenant.PublishAll(message)[0]
	require.Contains(t, dump(t, server.Env["HOOKLINE_DATABASE_URL"]), "@example")

	tenant.Delete("/messages/" + id + "/payload").Expect(http.StatusNoContent)
	require.NotContains(t, dump(t, server.Env["HOOKLINE_DATABASE_URL"]), "@example")
	require.NotContains(t, string(tenant.Get("/messages/"+id).Expect(http.StatusOK).Body), "@example")

	require.Equal(t, []string{id}, tenant.PublishAll(message), "a repeat is still known as one")
	require.Equal(t, []string{id}, fieldOfEach(tenant.List("/messages?idempotency_key=j%C3%B6@example.com"), "id"))
	message.Data = `1`
	tenant.Post("/messages", message.JSON()).Expect(http.StatusConflict)
	require.NotContains(t, dump(t, server.Env["HOOKLINE_DATABASE_URL"]), "@example")
}
