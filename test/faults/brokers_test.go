package faults

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/broker"
	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/brokertest"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

// consuming returns the node that has reached the broker.
func consuming(t *testing.T, nodes ...*blackbox.Server) *blackbox.Server {
	t.Helper()
	var at int
	blackbox.Wait(t, "a node to consume", func() bool {
		at = slices.IndexFunc(nodes, func(node *blackbox.Server) bool {
			return strings.Contains(string(node.Admin(t).Get("/metrics").Body), "\nhookline_broker_lag")
		})
		return at >= 0
	})
	return nodes[at]
}

// Each blow comes just after Postgres has committed the start of a burst, whose reply is lost.
func TestNoRecordIsLostDoubledOrOvertakenWhenBrokerAndNodesAreKilled(t *testing.T) {
	t.Parallel()
	const partitions, keys, burst = 3, 12, broker.PageRecords + 200
	brokertest.Each(t, func(t *testing.T, start brokertest.Start) {
		server, network := start(t), pgtest.NewProxy(t, pgtest.NewDatabase(t))
		server.CreateTopic(topicName, partitions)
		first := blackbox.Start(t, clustered, Env{"HOOKLINE_DATABASE_URL": network.URL(), "HOOKLINE_LEASE": lease.String()})
		nodes := []*blackbox.Server{first, first.Peer()}
		waitBalanced(t, nodes...)
		tenant, receiver := first.Tenant(t), blackbox.NewReceiver(t)
		tenant.Endpoint(receiver, J{"ordering": ByKey, "max_in_flight": keys, "format": "raw"})
		addSource(tenant, server)

		var messages []Message
		strike := func(blow func()) {
			records := make([]broker.Record, burst)
			for i := range records {
				n := len(messages)
				m := Message{Tenant: tenant.Name, OrderingKey: strconv.Itoa(n % keys), Data: fmt.Sprintf(`{"n":  %d.0}`, n), Index: n, Sent: 1, Accepted: 2}
				messages, records[i] = append(messages, m), recordOf(m)
				records[i].Partition = int32(n % partitions)
			}
			committed := network.SwallowReply(messages[len(messages)-burst].Data)
			var producing errgroup.Group
			producing.Go(func() error { return server.TryPublish(topicName, records...) })
			blackbox.Wait(t, "the burst's first commit", func() bool {
				select {
				case <-committed:
					return true
				default:
					return false
				}
			})
			network.Stall()
			require.NoError(t, producing.Wait())
			blow()
		}
		strike(func() {
			server.Kill()
			network.Resume()
			server.Start()
		})
		victim := consuming(t, nodes...)
		strike(func() {
			victim.Kill()
			network.Resume()
		})
		survivor := except(nodes, victim)[0]
		strike(func() {
			survivor.Kill()
			server.Kill()
			network.Resume()
			victim.Restart()
			server.Start()
		})

		ids := map[string]string{}
		blackbox.WaitEqual(t, len(messages), "all records to arrive", func() int {
			for _, request := range receiver.Requests() {
				ids[string(request.Body)] = request.ID
			}
			return len(ids)
		})
		blackbox.WaitEqual(t, `["consuming",0,0,0]`, "the broker to have every acknowledgement", func() string {
			sources := victim.TenantNamed(t, tenant.Name).Get("/sources").Expect(http.StatusOK)
			return sources.Get("data.0.consumption.[state,lag,waiting,parked]").Raw
		})
		var stored int
		require.NoError(t, connect(t, network.URL()).QueryRow(t.Context(), `SELECT count(*) FROM hookline.payloads WHERE length(data) < 32`).Scan(&stored))
		require.Equal(t, 3*burst, stored)

		endpoint := Endpoint{Tenant: tenant.Name, Ordering: ByKey, MaxInFlight: keys}
		for i, request := range receiver.Requests() {
			endpoint.Receipts = append(endpoint.Receipts, Receipt{ID: request.ID, Data: string(request.Body), At: Tick(3 + i)})
		}
		for i, m := range messages {
			messages[i].ID = ids[m.Data]
		}
		report := Check(History{Messages: messages, Endpoints: []Endpoint{endpoint}, Episodes: []Episode{{Name: "all blows"}}})
		delete(report.Violations, RepeatsBounded) // The bound is for one fault.
		showViolations(t.Errorf, report)
		require.Equal(t, 3*burst, report.Deliveries)
	})
}
