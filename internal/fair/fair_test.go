package fair

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
)

func takeAll(s *Share, tenant engine.Tenant, weight int64) (count int) {
	for s.TryAcquire(tenant, weight) {
		count++
	}
	return count
}

func TestEachTenantLeavesRoomForTheNext(t *testing.T) {
	s := New(Rule{Capacity: 64})
	require.Equal(t, []int{32, 16, 8}, []int{takeAll(s, "a", 1), takeAll(s, "b", 1), takeAll(s, "c", 1)})
	require.Equal(t, 48, takeAll(New(Rule{Capacity: 64, Greed: 3}), "a", 1))
	require.Equal(t, 5, takeAll(New(Rule{Capacity: 64, PerTenant: 5}), "a", 1))
	require.Equal(t, 1, takeAll(New(Rule{Capacity: 64}), "a", 1000), "the largest request gets in too")
}

func TestTheReserveOutlastsManyTenants(t *testing.T) {
	s := New(Rule{Capacity: 160, Reserve: 32})
	require.Equal(t, 64, takeAll(s, "first", 1))
	for n := range 16 {
		require.GreaterOrEqual(t, takeAll(s, engine.Tenant(rune('a'+n)), 1), 2)
	}
	require.Less(t, s.Held(), int64(160))
}

func TestWhoHoldsLeastGoesFirstAndEqualsTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := New(Rule{Capacity: 1})
		require.True(t, s.TryAcquire("first", 1))
		var served []engine.Tenant
		for _, tenant := range []engine.Tenant{"a", "a", "a", "b", "b", "c"} {
			go func() {
				if s.Acquire(t.Context(), tenant, 1) == nil {
					served = append(served, tenant)
					s.Release(tenant, 1)
				}
			}()
			synctest.Wait()
		}
		s.Release("first", 1)
		synctest.Wait()
		require.Equal(t, []engine.Tenant{"a", "b", "c", "a", "b", "a"}, served)
		require.Empty(t, s.accounts)
	})
}

func TestWaitingIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := New(Rule{Capacity: 1, MaxWaiting: 1, MaxWait: time.Second})
		require.True(t, s.TryAcquire("a", 1))
		waited := make(chan error)
		go func() { waited <- s.Acquire(t.Context(), "a", 1) }()
		synctest.Wait()
		started := time.Now()
		require.ErrorIs(t, s.Acquire(t.Context(), "a", 1), ErrBusy)
		require.Zero(t, time.Since(started))
		require.ErrorIs(t, <-waited, ErrBusy)
		require.Equal(t, time.Second, time.Since(started))

		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		require.ErrorIs(t, s.Acquire(ctx, "b", 1), context.Canceled)
		s.Release("a", 1)
		require.Empty(t, s.accounts)
	})
}

func TestAQueueKeepsEachTenantsOrderAndTakesThemInTurn(t *testing.T) {
	var q Queue[string]
	for _, item := range []string{"a1", "a2", "a3", "b1", "c1", "b2"} {
		q.Push(engine.Tenant(item[:1]), item)
	}
	q.PushFront("b", "b0")
	var taken []string
	for q.Len() > 0 {
		taken = append(taken, q.Pop())
	}
	require.Equal(t, []string{"a1", "b0", "c1", "a2", "b1", "a3", "b2"}, taken)
	require.Empty(t, q.tenants)
}
