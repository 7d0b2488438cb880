package eventstore

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/pgtest"
)

// routingRig is a store whose feed and router move only when the test says so.
type routingRig struct {
	*testing.T
	*Store
	url string
}

func newRoutingRig(t *testing.T) *routingRig {
	t.Helper()
	t.Parallel()
	url := pgtest.NewMigratedDatabase(t)
	return &routingRig{t, openStore(t, url), url}
}

func (r *routingRig) peer() *routingRig { return &routingRig{r.T, openStore(r.T, r.url), r.url} }

func (r *routingRig) endpoint(tenant engine.Tenant, types ...engine.TypePattern) *engine.Endpoint {
	settings := engine.DefaultSettings()
	if len(types) > 0 {
		settings.EventTypes = types
	}
	e, err := r.CreateEndpoint(r.Context(), &engine.Endpoint{Tenant: tenant, Settings: settings})
	require.NoError(r, err)
	return e
}

func (r *routingRig) publish(tenant engine.Tenant, count int) (positions []engine.Position) {
	messages := make([]*engine.Message, count)
	for i := range messages {
		messages[i] = draftMessage("")
		messages[i].Tenant = tenant
	}
	_, err := r.Publish(r.Context(), messages...)
	require.NoError(r, err)
	for _, m := range messages {
		positions = append(positions, m.Position)
	}
	return positions
}

func (r *routingRig) backlog(e *engine.Endpoint) (messages []engine.Position) {
	require.NoError(r, r.queries.QueryRow(r.Context(),
		`SELECT array_agg(message ORDER BY message) FROM hookline.backlog WHERE endpoint_id = $1`, e.ID).Scan(&messages))
	return messages
}

// hints returns what the feed has now, without those of _system.
func (r *routingRig) hints() (all []Hint) {
	for r.feed.pause() <= 0 {
		h, err := r.feed.next(r.Context())
		require.NoError(r, err)
		ReadHints(message.NewMessage("", message.Payload(h)), func(h Hint) { all = append(all, h) })
	}
	return all
}

func kindsOf(hints []Hint) (kinds []HintKind) {
	for _, h := range hints {
		kinds = append(kinds, h.Kind)
	}
	return kinds
}

func TestAMessageAndItsDeliveriesShareOneCommitAndAreOfferedFirstHand(t *testing.T) {
	r := newRoutingRig(t)
	e, other := r.endpoint("acme"), r.endpoint("acme", "other")
	r.hints()
	position := r.publish("acme", 1)[0]
	require.Equal(t, 1, queryInt(t, r.Store, fmt.Sprintf(`SELECT count(*) FROM hookline.backlog b, hookline.events e, hookline.verdicts v
		WHERE e.position = %d AND b.xmin = e.xmin AND v.xmin = e.xmin`, position)))
	require.Empty(t, r.backlog(other))

	page, err := r.LoadWindow(t.Context(), "acme", e.ID, &engine.Load{Ordering: engine.Strict, Now: time.Now(), Limit: 9})
	require.NoError(t, err)
	require.Equal(t, []Hint{{HintOffer, "acme", e.ID, page.Verdict, page.Queue[0]}}, r.hints())
}

func TestMatchesAgainstOlderEndpointsAreDeferredAndSoIsWhatFollowsForThatTenantAlone(t *testing.T) {
	r := newRoutingRig(t)
	early, neighbour := r.endpoint("acme"), r.endpoint("globex")
	before := r.publish("acme", 1)
	r.publish("globex", 1)
	late := r.peer().endpoint("acme")
	stale := r.publish("acme", 2)
	r.hints()
	current := r.publish("acme", 1)
	require.NoError(t, r.peer().DeleteEndpoint(t.Context(), "acme", early.ID))
	after := r.publish("acme", 1)
	r.publish("globex", 1)
	require.Equal(t, before, r.backlog(early))
	require.Empty(t, r.backlog(late))
	require.Len(t, r.backlog(neighbour), 2)
	routeAll(t, r.Store, engine.SystemTenant)
	require.EqualValues(t, stale[0]-1, queryInt(t, r.Store, `SELECT hookline.routed_through()`))

	routeAll(t, r.Store, "acme")
	require.Equal(t, slices.Concat(before, stale, current), r.backlog(early))
	require.Equal(t, slices.Concat(stale, current, after), r.backlog(late))
	require.Empty(t, r.admission.behind())
	r.hints()
	direct := r.publish("acme", 1)
	require.Equal(t, slices.Concat(stale, current, after, direct), r.backlog(late))
}

func TestAWideFanOutIsDeferredAndWeighedBeforeItIsAccepted(t *testing.T) {
	r := newRoutingRig(t)
	var e *engine.Endpoint
	for range maxLead / 1000 {
		e = r.endpoint("acme")
	}
	positions := r.publish("acme", 1000)
	require.Empty(t, r.backlog(e))
	require.False(t, r.admission.lead.TryAcquire("acme", 1))

	routeAll(t, r.peer().Store, "acme")
	require.Equal(t, positions, r.backlog(e))
	r.Notice(Decided)
	r.hints()
	require.True(t, r.admission.lead.TryAcquire("acme", 1), "another node's router has made room")
}

func TestOfTwoRoutersOnlyOneRoutesAMessage(t *testing.T) {
	r := newRoutingRig(t)
	r.publish("acme", 1)
	e := r.peer().endpoint("acme")
	position := r.publish("acme", 1)
	slow, replaced := routerOf(r.Store, "acme"), routerOf(r.Store, "acme")
	require.NoError(t, slow.readDeferred(t.Context()))

	lease, _ := claimLease(t, r.Store, 1, time.Hour, RouterPartition)
	_, err := replaced.RouteDeferred(t.Context())
	require.ErrorIs(t, err, ErrOvertaken)
	require.Empty(t, r.backlog(e))

	_, err = r.Routing(lease).Tenant("acme").RouteDeferred(t.Context())
	require.NoError(t, err)
	require.Equal(t, position, r.backlog(e))
	mustExec(t, connectBeside(t, r.url), `DELETE FROM hookline.backlog`) // as if it had been delivered
	slow.lease = lease
	_, err = slow.RouteDeferred(t.Context())
	require.ErrorIs(t, err, ErrOvertaken)
	require.Empty(t, r.backlog(e))
}

func TestAnOfferFollowsTheVerdictsAndChangesOfOtherNodes(t *testing.T) {
	r := newRoutingRig(t)
	e, peer := r.endpoint("acme"), r.peer()
	r.publish("acme", 1)
	r.hints()

	peer.publish("acme", 1)
	r.publish("acme", 1)
	require.Equal(t, []HintKind{HintWake, HintOffer}, kindsOf(r.hints()))

	// A replay changes no subscription, and yet no later message may pass it.
	replay := newChange(engine.EventReplayRequested, e)
	replay.Data.Replay = &replayPlan{}
	require.NoError(t, peer.appender.appendChanges(t.Context(), replay))
	r.publish("acme", 1)
	require.Equal(t, []HintKind{HintWake, HintOffer}, kindsOf(r.hints()))
}

func TestMatchesFromAnotherServerOrFromBeforeRetentionAreDeferred(t *testing.T) {
	r := newRoutingRig(t)
	e := r.endpoint("acme")
	first := r.publish("acme", 1)

	mustExec(t, connectBeside(t, r.url), `UPDATE hookline.retention SET position = hookline.head()`)
	second := r.publish("acme", 1)
	require.Equal(t, first, r.backlog(e))
	routeAll(t, r.Store, "acme")

	r.Notice(Decided)
	r.hints()
	third := r.publish("acme", 1)
	r.directory.mu.Lock()
	r.directory.server = r.directory.server.Add(-time.Hour)
	r.directory.mu.Unlock()
	r.publish("acme", 1)
	require.Equal(t, slices.Concat(first, second, third), r.backlog(e))
}

func TestATaskWaitsOnlyForItsTenantsEarlierMessages(t *testing.T) {
	first, second := engine.EndpointID{1}, engine.EndpointID{2}
	router := &TenantRouter{}
	router.AddTasks([]Task{
		{10, engine.EventReplayRequested, first}, {20, engine.EventReplayRequested, first}, {30, engine.EventReplayRequested, second},
		{40, engine.EventEndpointDeleted, second}, {Position: 50, Kind: engine.EventTenantDeleted},
	})
	ready := func(deferredFrom engine.Position) (positions []engine.Position) {
		for _, task := range router.tasks {
			if router.ready(task, deferredFrom) {
				positions = append(positions, task.Position)
			}
		}
		return positions
	}
	require.Equal(t, []engine.Position{40, 10, 30}, ready(0))
	require.Equal(t, []engine.Position{10}, ready(25))
}
