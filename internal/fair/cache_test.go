package fair_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/fair"
)

func TestATenantThatKeepsAddingEvictsItsOwn(t *testing.T) {
	cache := fair.NewCache[int](160)
	quiet, _ := cache.Add("quiet", -1, 10)
	for n := range 1000 {
		_, evicted := cache.Add("loud", n, 1)
		if n < 150 {
			require.Empty(t, evicted, "it may use all that is free")
		} else {
			require.Equal(t, []int{n - 150}, evicted)
		}
	}
	_, evicted := cache.Add("new", -2, 2)
	require.Equal(t, []int{850, 851}, evicted)
	require.Same(t, quiet, cache.Oldest())
	cache.Remove(quiet)
	require.Equal(t, 852, cache.Oldest().Value)
}

func TestAmongModestTenantsTheOldestItemGoes(t *testing.T) {
	cache := fair.NewCache[int](160)
	for n := range 160 {
		cache.Add(engine.Tenant(strconv.Itoa(n)), n, 1)
	}
	for n := range 10 {
		_, evicted := cache.Add("busy", 1000+n, 1)
		require.Equal(t, []int{n}, evicted)
	}
	_, evicted := cache.Add("busy", 2000, 1)
	require.Equal(t, []int{1000}, evicted)
	_, evicted = cache.Add("huge", 3000, 161)
	require.Equal(t, []int{3000}, evicted)
}
