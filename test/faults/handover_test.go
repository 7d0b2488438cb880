package faults

import (
	"net/http"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

// handover is a node that has got SIGTERM while 30 strict endpoints wait for an answer, and the one that replaces it.
type handover struct {
	leaver, heir *blackbox.Server
	slow         *blackbox.Receiver
	endpoints    []blackbox.Endpoint
	// first is the message in flight, and second waits behind it.
	first, second string
	release       func()
}

const slowEndpoints = 30

func beginHandover(t *testing.T, env Env) *handover {
	t.Helper()
	held, release := blackbox.Hold(blackbox.Status(http.StatusOK))
	h := &handover{leaver: blackbox.Start(t, env), slow: blackbox.NewReceiver(t, held), release: release}
	tenant := h.leaver.Tenant(t)
	h.endpoints = tenant.Endpoints(slowEndpoints, func(int) J { return h.slow.Fields(J{"timeout": "30s", "ordering": "strict"}) })
	h.first = tenant.Publish("order.paid", `{}`)
	h.slow.WaitRequests(slowEndpoints)

	h.heir = h.leaver.Peer()
	h.leaver.Signal(syscall.SIGTERM)
	waitBalanced(t, h.heir)
	tenant = h.heir.TenantNamed(t, tenant.Name)
	for i, e := range h.endpoints {
		h.endpoints[i] = tenant.EndpointWithID(e.ID)
	}
	h.second = tenant.Publish("order.paid", `{}`)
	return h
}

func TestOnlyTheEndpointsThatAreBusyWaitInAHandover(t *testing.T) {
	t.Parallel()
	for name, env := range map[string]Env{"cluster": clustered, "standby": nil} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := beginHandover(t, env)
			const healthyEndpoints = 20
			neighbour, healthy := h.heir.Tenant(t), blackbox.NewReceiver(t)
			neighbour.Endpoints(healthyEndpoints, func(int) J { return healthy.Fields() })
			neighbour.Publish("order.paid", `{}`)
			healthy.WaitRequests(healthyEndpoints)
			if env != nil {
				h.endpoints[0].WaitDeliveries("in_flight", "ordering")
			}
			require.Equal(t, slowEndpoints, h.slow.Count())

			h.release()
			require.Zero(t, h.leaver.ExitCode())
			for _, e := range h.endpoints {
				e.WaitDeliveries("succeeded", "succeeded")
			}
			require.Equal(t, slices.Concat(slices.Repeat([]string{h.first}, slowEndpoints), slices.Repeat([]string{h.second}, slowEndpoints)), h.slow.IDs())
			requireProjectionsMatch(t, h.heir)
		})
	}
}

func TestEndpointsMoveOnWhenTheNodeThatIsFinishingThemDies(t *testing.T) {
	t.Parallel()
	h := beginHandover(t, Env{"HOOKLINE_LEASE": "2s"})
	h.leaver.Kill()
	for _, request := range h.slow.WaitRequests(2 * slowEndpoints) {
		require.Equal(t, h.first, request.Header.Get("webhook-id"))
	}
	h.release()
	for _, e := range h.endpoints {
		e.WaitDeliveries("succeeded", "succeeded")
	}
}
