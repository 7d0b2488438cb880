package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestNeitherALullNorAPauseCountsAsFailing(t *testing.T) {
	t.Parallel()
	const limit = 2 * time.Second
	tenant := blackbox.Start(t, Env{"HOOKLINE_DISABLE_AFTER": limit.String()}).Tenant(t)
	idle := tenant.Endpoint(blackbox.NewReceiver(t, broken), retries())
	rested := tenant.Endpoint(blackbox.NewReceiver(t, broken), retries("1h"))
	publishOne(tenant)
	idle.WaitDeliveries("failed")
	rested.WaitDeliveries("retry")
	rested.Update(paused)
	time.Sleep(limit)
	rested.Update(active)
	publishOne(tenant)
	rested.WaitDeliveries("retry", "retry") // not "disabled"
	idle.WaitDeliveries("failed", "failed")
	require.Equal(t, "active", idle.Read().Str("status"))
}

func TestHooklinesOwnDowntimeDisablesNoEndpoint(t *testing.T) {
	t.Parallel()
	const limit = 3 * time.Second
	server := blackbox.Start(t, Env{"HOOKLINE_DISABLE_AFTER": limit.String()})
	tenant := server.Tenant(t)
	endpoint := tenant.Endpoint(blackbox.NewReceiver(t, broken), retries("1h"))
	publishOne(tenant)
	failedAt := endpoint.WaitDeliveries("retry")[0].Attempts[0].StartedAt
	server.Stop()
	server.Restart(Env{"HOOKLINE_DELIVERY": "off"})
	publishOne(tenant)
	server.Stop()
	time.Sleep(time.Until(failedAt.Add(limit)))
	server.Restart(Env{"HOOKLINE_DELIVERY": "on"})
	endpoint.WaitDeliveries("retry", "retry") // not "disabled"
}

func TestANewURLStartsClean(t *testing.T) {
	tenant, old := setUp(t, broken)
	endpoint := tenant.Endpoint(old, retries(), J{"breaker": J{"failures": 1, "cooldown": "5m"}})
	publishOne(tenant)
	endpoint.WaitField("health.breaker", "open")
	require.NotEmpty(t, endpoint.Update(J{"name": "renamed"}).Str("health.failing_since"))

	receiver := blackbox.NewReceiver(t)
	receiver.Secret = old.Secret
	moved := endpoint.Update(J{"url": receiver.URL})
	require.Empty(t, moved.Str("health.failing_since"))
	require.Equal(t, "closed", moved.Str("health.breaker"))
	receiver.WaitAccepted(publishOne(tenant))
}
