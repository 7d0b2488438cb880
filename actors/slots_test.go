package actors

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
)

// slotRig notes who was granted a slot after waiting.
type slotRig struct {
	*slots
	grants []string
}

func (r *slotRig) holder(tenant engine.Tenant, name string) *slotHolder {
	return &slotHolder{slots: r.slots, tenant: tenant, granted: func() { r.grants = append(r.grants, name) }}
}

func takes(h *slotHolder) bool {
	_, ok := h.take()
	return ok
}

func TestEndpointsThatHangLeaveSlotsForTheOthers(t *testing.T) {
	t.Parallel()
	r := &slotRig{slots: newSlots(16)}
	greedy, first, second, late := r.holder("acme", "greedy"), r.holder("acme", "first"), r.holder("acme", "second"), r.holder("acme", "late")
	taken := 0
	for takes(greedy) {
		taken++
	}
	require.Equal(t, 12, taken)
	require.Equal(t, []bool{true, true, false}, []bool{takes(first), takes(second), takes(late)})

	first.release(firstSlot)
	require.False(t, takes(first), "the slot went to the one that waited")
	require.Equal(t, []string{"late"}, r.grants)
	late.forget()
	require.Equal(t, []string{"late", "first"}, r.grants)
	require.True(t, takes(first))

	greedy.release(furtherSlot)
	require.Equal(t, []string{"late", "first", "greedy"}, r.grants)
	greedy.returnUnused()
	require.Equal(t, []int64{13, 10}, []int64{r.all.Held(), r.further.Held()})
}

func TestATenantWithManyEndpointsLeavesSlotsForOtherTenants(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := &slotRig{slots: newSlots(16)}
		var sending, idle []*slotHolder
		for range 100 {
			if h := r.holder("crowd", "crowd"); takes(h) {
				sending = append(sending, h)
			} else {
				idle = append(idle, h)
			}
		}
		require.Len(t, sending, 14)

		a, b, c := r.holder("acme", "a"), r.holder("acme", "b"), r.holder("acme", "c")
		require.Equal(t, []bool{true, false, false}, []bool{takes(a), takes(b), takes(c)})
		a.release(firstSlot)
		require.Equal(t, []string{"b"}, r.grants, "it does not wait behind the crowd")
		for _, h := range sending[:3] {
			h.release(firstSlot)
		}
		require.Equal(t, []string{"b", "c", "crowd"}, r.grants, "who holds least goes first")

		for _, h := range append(idle, a, b, c) {
			h.forget()
		}
		for _, h := range sending[3:] {
			h.release(firstSlot)
		}
		synctest.Wait()
		require.Zero(t, r.all.Held())
	})
}
