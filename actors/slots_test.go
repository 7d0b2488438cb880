package actors

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// grants records which holders were told of a slot.
type grants []string

func (g *grants) holder(name string) *slotHolder {
	return &slotHolder{granted: func() { *g = append(*g, name) }}
}

func TestEndpointsThatHangLeaveSlotsForTheOthers(t *testing.T) {
	t.Parallel()
	s := newSlots(16)
	var granted grants
	greedy, first, second, late := granted.holder("greedy"), granted.holder("first"), granted.holder("second"), granted.holder("late")
	taken := 0
	for s.take(greedy, "acme") {
		taken++
	}
	require.Equal(t, 12, taken)
	require.Equal(t, []bool{true, true, false}, []bool{s.take(first, "acme"), s.take(second, "acme"), s.take(late, "acme")})

	s.release(first)
	require.False(t, s.take(first, "acme"), "the slot went to the one that waited")
	require.Equal(t, grants{"late"}, granted)
	s.forget(late)
	require.Equal(t, grants{"late", "first"}, granted)
	require.True(t, s.take(first, "acme"))
}

func TestATenantWithManyEndpointsLeavesSlotsForOtherTenants(t *testing.T) {
	t.Parallel()
	s := newSlots(16)
	var (
		granted       grants
		sending, idle []*slotHolder
	)
	for range 100 {
		if h := granted.holder("crowd"); s.take(h, "crowd") {
			sending = append(sending, h)
		} else {
			idle = append(idle, h)
		}
	}
	require.Len(t, sending, 14)

	a, b, c := granted.holder("a"), granted.holder("b"), granted.holder("c")
	require.Equal(t, []bool{true, false, false}, []bool{s.take(a, "acme"), s.take(b, "acme"), s.take(c, "acme")})
	s.release(a)
	require.Equal(t, grants{"b"}, granted, "it does not wait behind the crowd")
	for _, h := range sending[:3] {
		s.release(h)
	}
	require.Equal(t, grants{"b", "crowd", "c"}, granted, "tenants take turns")

	for _, h := range sending[3:] {
		s.release(h)
	}
	for _, h := range append(append(idle, sending...), a, b, c) {
		s.forget(h)
	}
	require.Equal(t, 16, s.free)
	require.Empty(t, s.tenants)
	require.Empty(t, s.turns)
}
