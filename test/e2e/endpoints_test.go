package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestDeletingAnEndpointCancelsItsBacklog(t *testing.T) {
	held, release := blackbox.Hold(broken)
	server, tenant, receiver := setUpAlone(t, held)
	endpoint := tenant.Endpoint(receiver, patient, retries("10ms"))
	ids := publishMany(tenant, 20)
	receiver.WaitRequests(1)

	endpoint.Delete("").Expect(http.StatusNoContent)
	time.Sleep(changeLag)
	release()
	server.Stop() // The late outcome is stored by now, if it ever will be.
	server.Restart()
	for _, id := range ids {
		blackbox.WaitEqual(t, "cancelled", "the delivery", func() string { return tenant.Get("/messages/" + id).Str("deliveries.0.status") })
	}
	endpoint.Get("").Expect(http.StatusNotFound)
	require.Equal(t, 1, receiver.Count())
}

func TestARetryGoesToTheNewURL(t *testing.T) {
	tenant, old := setUp(t, broken)
	endpoint := tenant.Endpoint(old, retries("1h"))
	id := publishOne(tenant)
	endpoint.WaitDeliveries("retry")

	moved := blackbox.NewReceiver(t)
	endpoint.Update(J{"url": moved.URL, "secret": moved.Secret})
	time.Sleep(changeLag)
	replay(t, endpoint, J{"select": "all", "message_ids": []string{id}})
	require.Equal(t, []int{500, 200}, statusCodes(endpoint.WaitDeliveries("succeeded")[0]))
	require.Equal(t, []string{id}, moved.IDs())
}

// endpointsAt creates count endpoints, each with its number as its path at the receiver.
func endpointsAt(tenant blackbox.Tenant, receiver *blackbox.Receiver, count int) []blackbox.Endpoint {
	return tenant.Endpoints(count, func(n int) J {
		return receiver.Fields(retries("10ms"), patient, J{"url": fmt.Sprint(receiver.URL, "/", n)})
	})
}

func TestInAWideFanOutOnlyTheEndpointsThatFailedAreRetried(t *testing.T) {
	const count = 1000
	_, tenant, receiver := setUpAlone(t, broken, broken, ok)
	endpointsAt(tenant, receiver, count)
	id := publishOne(tenant)
	receiver.WaitRequests(count + 2)
	blackbox.WaitEqual(t, count, "the deliveries to succeed", func() int {
		return len(tenant.Get("/messages/" + id).Get(`deliveries.#(status=="succeeded")#`).Array())
	})

	requests, perPath := receiver.Requests(), map[string]int{}
	for _, request := range requests {
		perPath[request.URL.Path]++
	}
	require.Len(t, requests, count+2)
	require.Len(t, perPath, count)
	require.Equal(t, []int{2, 2}, []int{perPath[requests[0].URL.Path], perPath[requests[1].URL.Path]})
}

func metric(t *testing.T, server *blackbox.Server, name string) int {
	t.Helper()
	match := regexp.MustCompile(`(?m)^` + name + ` (\d+)$`).FindSubmatch(server.Admin(t).Get("/metrics").Expect(http.StatusOK).Body)
	require.NotNil(t, match, "/metrics has no %s", name)
	value, err := strconv.Atoi(string(match[1]))
	require.NoError(t, err)
	return value
}

func TestConnectionsAreReusedAndDeletedEndpointsLeaveNothingBehind(t *testing.T) {
	const inFlight, slack = 32, 30 // The database pools may grow by the slack.
	server, tenant, receiver := setUpAlone(t)
	busy := tenant.Endpoint(receiver, J{"max_in_flight": inFlight})
	receiver.WaitAccepted(publishMany(tenant, 5000)...)
	require.LessOrEqual(t, receiver.Connections(), inFlight+inFlight/2)
	busy.WaitField("health.pending", "0")

	before := map[string]int{"go_goroutines": metric(t, server, "go_goroutines")}
	if runtime.GOOS == "linux" {
		before["process_open_fds"] = metric(t, server, "process_open_fds")
	}
	// Kept alive, these connections would stay for the sender's idle timeout, which its own tests cover.
	other, passing := server.Tenant(t), blackbox.NewReceiver(t, ok.WithHeader("Connection", "close"))
	endpoints := endpointsAt(other, passing, 1000)
	publishOne(other)
	passing.WaitRequests(len(endpoints))
	for _, endpoint := range endpoints {
		endpoint.Delete("").Expect(http.StatusNoContent)
	}
	for name, level := range before {
		blackbox.WaitEqual(t, 0, "the surplus of "+name, func() int { return max(0, metric(t, server, name)-level-slack) })
	}
}

func TestTypesAndFiltersChooseTheMessages(t *testing.T) {
	tenant, receiver := setUp(t)
	endpoint := tenant.Endpoint(receiver, J{
		"event_types": []string{"order.*", "*.deleted"},
		"filter":      `message.type == "user.deleted" || message.data.total > 100`,
	})
	ids := tenant.PublishAll(
		blackbox.Message{Type: "order.paid", Data: `{"total":250}`},
		blackbox.Message{Type: "order.paid", Data: `{"total":50}`},
		blackbox.Message{Type: "order.paid", Data: `{}`},
		blackbox.Message{Type: "order.paid", Data: `"no object"`},
		blackbox.Message{Type: "invoice.paid", Data: `{}`},
		blackbox.Message{Type: "order.item.added", Data: `{"total":100.5}`},
		blackbox.Message{Type: "user.deleted", Data: `null`})
	require.Equal(t, []string{ids[0], ids[5], ids[6]}, messageIDs(endpoint.WaitDeliveries(times(3, "succeeded")...)))
	endpoint.WaitField("health.filter_errors", "2")

	refusal := endpoint.Patch("", J{"filter": "message.data.total >"}).Expect(http.StatusUnprocessableEntity)
	require.Contains(t, refusal.Str("detail"), "filter")
	require.Contains(t, endpoint.Read().Str("filter"), "user.deleted")

	// A replay goes by the subscription as it is now.
	endpoint.Update(J{"filter": "message.data.total < 100"})
	replay(t, endpoint, J{"select": "missed"})
	require.Equal(t, ids[1], endpoint.WaitDeliveries(times(4, "succeeded")...)[3].MessageID)
}

func TestSystemMessagesTellAnEndpointsStory(t *testing.T) {
	server, tenant, notices := setUpAlone(t)
	system := server.TenantNamed(t, "_system")
	system.Endpoint(notices, J{"ordering": "strict"})
	noisy := system.Endpoint(blackbox.NewReceiver(t, blackbox.Status(http.StatusGone))) // Its own fate says nothing new.

	endpoint := tenant.Endpoint(blackbox.NewReceiver(t, broken, ok, blackbox.Status(http.StatusGone)),
		retries("10ms"), J{"breaker": J{"failures": 1, "cooldown": "100ms"}})
	endpoint.Update(J{"name": "renamed"})
	publishOne(tenant)
	endpoint.WaitDeliveries("succeeded")
	failed := publishOne(tenant)
	endpoint.WaitField("status", "disabled")
	noisy.WaitField("status", "disabled")
	endpoint.Delete("").Expect(http.StatusNoContent)

	var story []string
	for _, request := range notices.WaitRequests(7) {
		story = append(story, request.Get("type").String())
		require.Equal(t, tenant.Name, request.Get("data.tenant").String())
		require.Equal(t, endpoint.ID, request.Get("data.endpoint_id").String())
		if request.Get("type").String() == "delivery.failed" {
			require.Equal(t, failed, request.Get("data.message_id").String())
		}
	}
	require.Equal(t, []string{"endpoint.created", "endpoint.updated", "breaker.opened", "breaker.closed"}, story[:4])
	require.ElementsMatch(t, []string{"delivery.failed", "endpoint.disabled"}, story[4:6])
	require.Equal(t, []string{"endpoint.deleted"}, story[6:])
}
