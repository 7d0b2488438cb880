package e2e

import (
	"net/http"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestARestartAloneResumesWhatWasAcceptedOrInFlight(t *testing.T) {
	server, tenant, receiver := setUpAlone(t, blackbox.Hang)
	endpoint := tenant.Endpoint(receiver, patient, retries())
	inFlight := publishOne(tenant)
	receiver.WaitRequests(1)
	justAccepted := publishOne(tenant)
	server.Kill()

	receiver.Script(ok)
	server.Restart()
	receiver.WaitAccepted(inFlight, justAccepted)
	endpoint.WaitDeliveries("succeeded", "succeeded")
	require.Equal(t, []string{inFlight, inFlight, justAccepted}, receiver.IDs())
}

func TestAStopWaitsForTheRequestInFlight(t *testing.T) {
	held, release := blackbox.Hold(ok)
	server, tenant, receiver := setUpAlone(t, held)
	endpoint := tenant.Endpoint(receiver, patient)
	publishOne(tenant)
	receiver.WaitRequests(1)

	server.Signal(syscall.SIGTERM)
	blackbox.Wait(t, "the stop to begin", func() bool {
		reply, err := server.Admin(t).Try(http.MethodGet, "/readyz", nil)
		return err != nil || reply.Status != http.StatusOK
	})
	release()
	require.Zero(t, server.ExitCode())

	server.Restart(Env{"HOOKLINE_DELIVERY": "off"})
	require.Equal(t, "succeeded", endpoint.Deliveries()[0].Status)
}

func TestAStopGivesUpOnAHangingRequestWithoutLosingIt(t *testing.T) {
	t.Parallel()
	server := blackbox.Start(t, Env{"HOOKLINE_SHUTDOWN_TIMEOUT": "1s"})
	tenant, receiver := server.Tenant(t), blackbox.NewReceiver(t, blackbox.Hang, ok)
	endpoint := tenant.Endpoint(receiver, patient, retries())
	publishOne(tenant)
	receiver.WaitRequests(1)
	server.Stop()
	server.Restart()
	require.Equal(t, []int{200}, statusCodes(endpoint.WaitDeliveries("succeeded")[0]))
}

func TestASecondProcessAcceptsNeverDeliversTwiceAndTakesOver(t *testing.T) {
	first, tenant, receiver := setUpAlone(t)
	tenant.Endpoint(receiver, J{"ordering": "strict"})
	ids := publishMany(tenant, 1)
	receiver.WaitAccepted(ids...)

	second := first.Peer()
	throughSecond := second.TenantNamed(t, tenant.Name)
	for range 10 {
		ids = append(ids, publishMany(throughSecond, 10)...)
		ids = append(ids, publishMany(tenant, 10)...)
	}
	receiver.WaitAccepted(ids...)

	ids = append(ids, publishMany(throughSecond, 500)...)
	first.Stop()
	ids = append(ids, publishMany(throughSecond, 10)...)
	receiver.WaitAccepted(ids...)
	second.Stop()
	requireOrder(t, ids, receiver.IDs())
}

func TestAFrozenProcessIsReplacedAndSendsNothingStaleWhenItWakes(t *testing.T) {
	first, tenant, receiver := setUpAlone(t, blackbox.Hang, ok)
	id := tenant.Endpoint(receiver, patient, retries("10ms"), J{"ordering": "strict"}).ID
	ids := publishMany(tenant, 50)
	receiver.WaitRequests(1)
	second := first.Peer()
	endpoint := second.TenantNamed(t, tenant.Name).EndpointWithID(id)

	first.Freeze()
	endpoint.WaitDeliveries(times(len(ids), "succeeded")...)
	first.Thaw()
	blackbox.Wait(t, "the old owner to drop its request", func() bool { return receiver.Requests()[0].Context().Err() != nil })
	second.Stop()

	ids = append(ids, publishUntilAccepted(t, tenant, 0))
	for _, delivery := range tenant.EndpointWithID(id).WaitDeliveries(times(len(ids), "succeeded")...) {
		require.Equal(t, []int{200}, statusCodes(delivery))
	}
	requireOrder(t, ids, receiver.IDs()[1:])
}
