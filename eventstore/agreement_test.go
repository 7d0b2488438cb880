package eventstore_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/storetest"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

// Go decides what is sent, and SQL says why a delivery waits. Both know the rule of ordering.
func TestSQLAndTheMachineAgreeOnWhatOrderingBlocks(t *testing.T) {
	t.Parallel()
	s, ctx := storetest.Open(t, pgtest.NewMigratedDatabase(t)), t.Context()
	for seed := range uint64(18) {
		random, tenant := rand.New(rand.NewPCG(seed, 0)), engine.Tenant(fmt.Sprint("t", seed))
		draft := &engine.Endpoint{Tenant: tenant, Settings: engine.DefaultSettings()}
		draft.Ordering, draft.MaxInFlight = []engine.Ordering{engine.Strict, engine.ByKey, engine.BestEffort}[seed%3], 64
		e, err := s.Control.CreateEndpoint(ctx, draft)
		require.NoError(t, err)
		messages := make([]*engine.Message, 2+random.IntN(12))
		for i := range messages {
			messages[i] = storetest.DraftMessage("")
			messages[i].Tenant, messages[i].OrderingKey = tenant, []string{"", "a", "b", "c"}[random.IntN(4)]
		}
		_, err = s.Journal.Publish(ctx, messages...)
		require.NoError(t, err)
		storetest.RouteAll(t, s, tenant)
		_, err = s.SQL.Exec(ctx, `UPDATE hookline.backlog SET due_at = now() + interval '1 day' WHERE message = $1`,
			messages[random.IntN(len(messages))].Position)
		require.NoError(t, err)

		listed, err := s.Query.Deliveries(ctx, tenant, e.ID, query.DeliveryFilter{}, engine.Paging{Limit: 100, Ascending: true})
		require.NoError(t, err)
		require.Len(t, listed.Items, len(messages))
		var free []engine.Place
		for _, d := range listed.Items {
			if !d.Waiting.Blocked && d.Waiting.DueAt.IsZero() {
				free = append(free, d.Place)
			}
		}
		require.Equal(t, free, startable(t, s, e), "seed %d", seed)
	}
}

// startable returns what a machine sends while nothing is answered.
func startable(t *testing.T, s *storetest.Store, e *engine.Endpoint) []engine.Place {
	t.Helper()
	now := time.Now()
	machine := engine.NewMachine(e, 0, now)
	page, err := s.Dispatch.LoadWindow(t.Context(), e.Tenant, e.ID, machine.NextLoad(now))
	require.NoError(t, err)
	for machine.Loaded(page); machine.CanStart(now); now = now.Add(time.Minute) {
		machine.Start(now)
	}
	return machine.InFlight()
}

func TestSQLAndGoAgreeOnWhatATypePatternMatches(t *testing.T) {
	t.Parallel()
	s, random := storetest.Open(t, pgtest.NewMigratedDatabase(t)), rand.New(rand.NewPCG(1, 0))
	dotted := func(segments ...string) string {
		parts := make([]string, 1+random.IntN(3))
		for i := range parts {
			parts[i] = segments[random.IntN(len(segments))]
		}
		return strings.Join(parts, ".")
	}
	messages := make([]*engine.Message, 60)
	for i := range messages {
		messages[i] = storetest.DraftMessage("")
		messages[i].Type = engine.MessageType(dotted("a", "b", "a_b", "a-b"))
	}
	_, err := s.Journal.Publish(t.Context(), messages...)
	require.NoError(t, err)
	for range 40 {
		pattern := engine.TypePattern(dotted("a", "b", "a-b", "*", "*"))
		found, err := s.Query.Messages(t.Context(), "acme", query.MessageFilter{Type: pattern}, engine.Paging{Limit: 100, Ascending: true})
		require.NoError(t, err)
		var want, got []engine.MessageID
		for _, m := range messages {
			if pattern.Matches(m.Type) {
				want = append(want, m.ID)
			}
		}
		for _, m := range found.Items {
			got = append(got, m.ID)
		}
		require.Equal(t, want, got, pattern)
	}
}
