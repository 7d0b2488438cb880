package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestSecretsAreResealedWhenEveryNodeCanReadThem(t *testing.T) {
	old, tenant, receiver := setUpAlone(t)
	before := tenant.Endpoint(receiver)
	newKey := blackbox.NewKey()
	both := old.Peer(Env{"HOOKLINE_ENCRYPTION_KEY": newKey + "," + old.Env["HOOKLINE_ENCRYPTION_KEY"]})

	// The old process delivers, also to what the new one makes.
	second := blackbox.NewReceiver(t)
	during := both.TenantNamed(t, tenant.Name).Endpoint(second)
	before.Read()
	tenant.EndpointWithID(during.ID).Read()
	id := publishOne(tenant)
	receiver.WaitAccepted(id)
	second.WaitAccepted(id)

	old.Stop()
	both.WaitOutput("encrypted the stored secrets with the new key")
	onlyNew := both.Peer(Env{"HOOKLINE_ENCRYPTION_KEY": newKey})
	both.Stop()
	id = publishOne(onlyNew.TenantNamed(t, tenant.Name))
	receiver.WaitAccepted(id)
	second.WaitAccepted(id)
}

func TestANodeThatSleptThroughARotationSaysSoAndExits(t *testing.T) {
	t.Parallel()
	old := blackbox.Start(t, Env{"HOOKLINE_LEASE": "1s"})
	old.Tenant(t).Endpoint(blackbox.NewReceiver(t))
	old.WaitOutput(`"msg":"delivering"`)
	old.Freeze()
	both := old.Peer(Env{"HOOKLINE_ENCRYPTION_KEY": blackbox.NewKey() + "," + old.Env["HOOKLINE_ENCRYPTION_KEY"]})
	both.WaitOutput("encrypted the stored secrets with the new key")
	old.Thaw()
	require.Equal(t, 1, old.ExitCode())
	require.Contains(t, old.Stderr(), "a key that this one lacks")
	both.Admin(t).Get("/readyz").Expect(http.StatusOK)
}
