package actors

import (
	"sync"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/fair"
)

// slotKind says whether a request is the one that an endpoint may always ask for, or one beside that.
type slotKind int

const (
	firstSlot slotKind = iota
	furtherSlot
	slotKinds
)

// slots bounds a node's requests in flight. An endpoint's further requests need a
// place in a second, smaller share too, so that a few endpoints that hang with many
// requests each cannot keep the others from their first.
type slots struct{ all, further *fair.Share }

func newSlots(limit int) *slots {
	all := int64(limit)
	return &slots{
		all:     fair.New(fair.Rule{Capacity: all, Reserve: all / 8, Greed: all}),
		further: fair.New(fair.Rule{Capacity: all - all/4, Reserve: all / 16, Greed: all}),
	}
}

// ask is fair.Share.Ask for a slot.
func (s *slots) ask(tenant engine.Tenant, kind slotKind, granted func()) bool {
	if kind == furtherSlot && !s.further.Ask(tenant, 1, func() {
		if s.all.Ask(tenant, 1, granted) {
			granted()
		}
	}) {
		return false
	}
	return s.all.Ask(tenant, 1, granted)
}

// tryFurther is for test pings, which do not wait.
func (s *slots) tryFurther(tenant engine.Tenant) bool {
	if !s.further.TryAcquire(tenant, 1) {
		return false
	}
	if !s.all.TryAcquire(tenant, 1) {
		s.further.Release(tenant, 1)
		return false
	}
	return true
}

func (s *slots) release(tenant engine.Tenant, kind slotKind) {
	s.all.Release(tenant, 1)
	if kind == furtherSlot {
		s.further.Release(tenant, 1)
	}
}

// slotHolder is one actor's account.
type slotHolder struct {
	slots  *slots
	tenant engine.Tenant
	// granted says that take will succeed. It must not block.
	granted func()

	mu sync.Mutex
	// asked slots have been asked for and not taken yet; ready ones have also been granted.
	asked, ready     [slotKinds]bool
	firstInUse, gone bool
}

// take returns a slot, or has granted called when there is one.
func (h *slotHolder) take() (kind slotKind, ok bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.firstInUse || (h.ready[furtherSlot] && !h.ready[firstSlot]) {
		kind = furtherSlot
	}
	if wanted := kind; !h.ready[kind] && (h.asked[kind] || !h.slots.ask(h.tenant, kind, func() { h.grant(wanted) })) {
		h.asked[kind] = true
		return kind, false
	}
	h.asked[kind], h.ready[kind], h.firstInUse = false, false, h.firstInUse || kind == firstSlot
	return kind, true
}

func (h *slotHolder) grant(kind slotKind) {
	h.mu.Lock()
	gone := h.gone
	h.ready[kind] = !gone
	h.mu.Unlock()
	if gone {
		go h.slots.release(h.tenant, kind) // not from within another release: many may have gone in a row
	} else {
		h.granted()
	}
}

func (h *slotHolder) release(kind slotKind) {
	if kind == firstSlot {
		h.mu.Lock()
		h.firstInUse = false
		h.mu.Unlock()
	}
	h.slots.release(h.tenant, kind)
}

// returnUnused gives back what was granted and is no longer needed.
func (h *slotHolder) returnUnused() {
	for kind := range slotKinds {
		h.mu.Lock()
		unused := h.ready[kind]
		h.asked[kind], h.ready[kind] = h.asked[kind] && !unused, false
		h.mu.Unlock()
		if unused {
			h.slots.release(h.tenant, kind)
		}
	}
}

// forget is for a holder that has no slot in use, and will take none.
func (h *slotHolder) forget() {
	h.mu.Lock()
	h.gone = true
	h.mu.Unlock()
	h.returnUnused()
}
