package journal_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/storetest"
	"github.com/hookline/hookline/eventstore/journal"
	"github.com/hookline/hookline/eventstore/nodes"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

// routingRig is a store whose feed and router move only when the test says so.
type routingRig struct {
	*testing.T
	*storetest.Store
	url string
}

func newRoutingRig(t *testing.T) *routingRig {
	t.Helper()
	t.Parallel()
	url := pgtest.NewMigratedDatabase(t)
	return &routingRig{t, storetest.Open(t, url), url}
}

func (r *routingRig) peer() *routingRig { return &routingRig{r.T, storetest.Open(r.T, r.url), r.url} }

func (r *routingRig) endpoint(tenant engine.Tenant, types ...engine.TypePattern) *engine.Endpoint {
	settings := engine.DefaultSettings()
	if len(types) > 0 {
		settings.EventTypes = types
	}
	e, err := r.Control.CreateEndpoint(r.Context(), &engine.Endpoint{Tenant: tenant, Settings: settings})
	require.NoError(r, err)
	return e
}

func (r *routingRig) publish(tenant engine.Tenant, count int) (positions []engine.Position) {
	messages := make([]*engine.Message, count)
	for i := range messages {
		messages[i] = storetest.DraftMessage("")
		messages[i].Tenant = tenant
	}
	_, err := r.Journal.Publish(r.Context(), messages...)
	require.NoError(r, err)
	for _, m := range messages {
		positions = append(positions, m.Position)
	}
	return positions
}

func (r *routingRig) backlog(e *engine.Endpoint) (messages []engine.Position) {
	require.NoError(r, r.SQL.QueryRow(r.Context(),
		`SELECT array_agg(message ORDER BY message) FROM hookline.backlog WHERE endpoint_id = $1`, e.ID).Scan(&messages))
	return messages
}

func (r *routingRig) hints() []journal.Hint {
	all, err := r.Journal.PendingHints(r.Context())
	require.NoError(r, err)
	return all
}

func kindsOf(hints []journal.Hint) (kinds []journal.HintKind) {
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
	require.Equal(t, 1, storetest.QueryInt(t, r.Store, fmt.Sprintf(`SELECT count(*) FROM hookline.backlog b, hookline.events e, hookline.verdicts v
		WHERE e.position = %d AND b.xmin = e.xmin AND v.xmin = e.xmin`, position)))
	require.Empty(t, r.backlog(other))

	page, err := r.Dispatch.LoadWindow(t.Context(), "acme", e.ID, &engine.Load{Ordering: engine.Strict, Now: time.Now(), Limit: 9})
	require.NoError(t, err)
	require.Equal(t, []journal.Hint{{Kind: journal.HintOffer, Tenant: "acme", Endpoint: e.ID, Verdict: page.Verdict, Delivery: page.Queue[0]}}, r.hints())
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
	require.NoError(t, r.peer().Control.DeleteEndpoint(t.Context(), "acme", early.ID))
	after := r.publish("acme", 1)
	r.publish("globex", 1)
	require.Equal(t, before, r.backlog(early))
	require.Empty(t, r.backlog(late))
	require.Len(t, r.backlog(neighbour), 2)
	storetest.RouteAll(t, r.Store, engine.SystemTenant)
	require.EqualValues(t, stale[0]-1, storetest.QueryInt(t, r.Store, `SELECT hookline.routed_through()`))

	storetest.RouteAll(t, r.Store, "acme")
	require.Equal(t, slices.Concat(before, stale, current), r.backlog(early))
	require.Equal(t, slices.Concat(stale, current, after), r.backlog(late))
	require.Empty(t, r.Journal.TenantsBehind())
	r.hints()
	direct := r.publish("acme", 1)
	require.Equal(t, slices.Concat(stale, current, after, direct), r.backlog(late))
}

func TestAWideFanOutIsDeferredAndWeighedBeforeItIsAccepted(t *testing.T) {
	r := newRoutingRig(t)
	var e *engine.Endpoint
	for range journal.MaxLead / 1000 {
		e = r.endpoint("acme")
	}
	positions := r.publish("acme", 1000)
	require.Empty(t, r.backlog(e))
	require.False(t, r.Journal.TakeLead("acme"))

	storetest.RouteAll(t, r.peer().Store, "acme")
	require.Equal(t, positions, r.backlog(e))
	r.Journal.Notice(journal.Decided)
	r.hints()
	require.True(t, r.Journal.TakeLead("acme"), "another node's router has made room")
}

func TestAnOfferFollowsTheVerdictsAndChangesOfOtherNodes(t *testing.T) {
	r := newRoutingRig(t)
	e, peer := r.endpoint("acme"), r.peer()
	r.publish("acme", 1)
	r.hints()

	peer.publish("acme", 1)
	r.publish("acme", 1)
	require.Equal(t, []journal.HintKind{journal.HintWake, journal.HintOffer}, kindsOf(r.hints()))

	// A replay changes no subscription, and yet no later message may pass it.
	replay := journal.NewChange(engine.EventReplayRequested, e)
	replay.Data.Replay = &journal.ReplayPlan{}
	require.NoError(t, peer.Journal.Append(t.Context(), replay))
	r.publish("acme", 1)
	require.Equal(t, []journal.HintKind{journal.HintRewind, journal.HintOffer}, kindsOf(r.hints()))
}

func TestMatchesFromAnotherServerOrFromBeforeRetentionAreDeferred(t *testing.T) {
	r := newRoutingRig(t)
	e := r.endpoint("acme")
	first := r.publish("acme", 1)

	storetest.Exec(t, storetest.Connect(t, r.url), `UPDATE hookline.retention SET position = hookline.head()`)
	second := r.publish("acme", 1)
	require.Equal(t, first, r.backlog(e))
	storetest.RouteAll(t, r.Store, "acme")

	r.Journal.Notice(journal.Decided)
	r.hints()
	third := r.publish("acme", 1)
	r.Journal.MissRestart()
	r.publish("acme", 1)
	require.Equal(t, slices.Concat(first, second, third), r.backlog(e))
}

func TestARoutinePollLeavesVerdictsToComeFirstHandButNotForLong(t *testing.T) {
	r := newRoutingRig(t)
	r.Nodes.SetIntervals(nodes.Intervals{Lease: time.Minute, Poll: time.Hour})
	r.endpoint("acme")
	r.publish("acme", 1)
	r.hints()
	r.peer().publish("acme", 1)

	r.Journal.AgePoll(time.Hour, 0)
	require.Empty(t, r.hints())
	r.Journal.AgePoll(time.Hour, time.Hour)
	require.Equal(t, []journal.HintKind{journal.HintWake}, kindsOf(r.hints()))
}
