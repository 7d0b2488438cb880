package journal_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/control"
	"github.com/hookline/hookline/eventstore/dispatch"
	"github.com/hookline/hookline/eventstore/internal/storetest"
	"github.com/hookline/hookline/eventstore/journal"
)

// routingModel takes turns at two nodes, whose feeds and router move at random, and notes what each endpoint is owed.
type routingModel struct {
	random  *rand.Rand
	nodes   []*routingRig
	routers map[engine.Tenant]*dispatch.TenantRouter

	endpoints []*engine.Endpoint
	owed      map[engine.EndpointID][]engine.Position
}

func TestAMessageGetsTheSameDeliveriesWhetherItIsDeferredOrNot(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := newRoutingRig(t)
			m := &routingModel{
				random: rand.New(rand.NewPCG(seed, 0)), nodes: []*routingRig{r, r.peer()}, owed: map[engine.EndpointID][]engine.Position{},
				routers: map[engine.Tenant]*dispatch.TenantRouter{"acme": storetest.RouterOf(r.Store, "acme"), "globex": storetest.RouterOf(r.Store, "globex")},
			}
			for range 150 {
				m.step()
			}
			for tenant := range m.routers {
				storetest.RouteAll(t, r.Store, tenant)
			}
			for _, e := range m.endpoints {
				require.Equal(t, m.owed[e.ID], r.backlog(e))
			}
			const direct = `SELECT count(*) FROM hookline.backlog b JOIN hookline.events e ON e.position = b.message WHERE b.xmin = e.xmin`
			require.Positive(t, storetest.QueryInt(t, r.Store, direct))
			require.Less(t, storetest.QueryInt(t, r.Store, direct), storetest.QueryInt(t, r.Store, `SELECT count(*) FROM hookline.backlog`))
			require.Zero(t, storetest.QueryInt(t, r.Store, `SELECT count(*) FROM (
				SELECT message <= lag(message) OVER (PARTITION BY endpoint_id ORDER BY number, message) AS overtaken FROM hookline.verdict_facts
			) facts WHERE overtaken`), "an endpoint's deliveries are stored in the order of the log")
		})
	}
}

func oneOf[T any](m *routingModel, choices ...T) T { return choices[m.random.IntN(len(choices))] }

func (m *routingModel) step() {
	node, tenant := oneOf(m, m.nodes...), oneOf(m, slices.Sorted(maps.Keys(m.routers))...)
	switch luck := m.random.IntN(20); {
	case luck == 0 || len(m.endpoints) < 4:
		m.endpoints = append(m.endpoints, node.endpoint(tenant))
	case luck < 3:
		m.change(node, oneOf(m, m.endpoints...))
	case luck < 7:
		node.Journal.Notice(journal.Decided)
		node.hints()
	case luck < 12:
		_, err := m.routers[tenant].RouteDeferred(node.Context())
		require.NoError(node, err)
	default:
		m.publish(node, tenant)
	}
}

func (m *routingModel) change(node *routingRig, e *engine.Endpoint) {
	e.Status = oneOf(m, engine.Active, engine.Active, engine.Paused, engine.Disabled)
	e.EventTypes = oneOf(m, []engine.TypePattern{"*"}, []engine.TypePattern{"a.*"}, []engine.TypePattern{"b.x", "a.x"})
	e.Filter = oneOf(m, "", "", "message.data == 1")
	_, err := node.Control.UpdateEndpoint(node.Context(), e.Tenant, e.ID, func(stored *engine.Endpoint) (control.Resumption, error) {
		stored.Status, stored.EventTypes, stored.Filter = e.Status, e.EventTypes, e.Filter
		return control.Resumption{}, nil
	})
	require.NoError(node, err)
}

func (m *routingModel) publish(node *routingRig, tenant engine.Tenant) {
	messages := make([]*engine.Message, 1+m.random.IntN(3))
	for i := range messages {
		messages[i] = storetest.DraftMessage("")
		messages[i].Tenant, messages[i].Type, messages[i].Data = tenant, oneOf[engine.MessageType](m, "a.x", "a.y", "b.x"), []byte(oneOf(m, "1", "2"))
	}
	_, err := node.Journal.Publish(node.Context(), messages...)
	require.NoError(node, err)
	for _, message := range messages {
		for _, e := range m.endpoints {
			subscription := engine.Subscription{EventTypes: e.EventTypes}
			if e.Tenant == tenant && e.Status.Collects() && subscription.CoversType(message.Type) && (e.Filter == "" || string(message.Data) == "1") {
				m.owed[e.ID] = append(m.owed[e.ID], message.Position)
			}
		}
	}
}
