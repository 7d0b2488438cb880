package actors

import (
	"slices"
	"sync"

	"github.com/hookline/hookline/engine"
)

// slots bounds a node's requests in flight. The last quarter is kept for
// endpoints that have none, so that a few that hang with many requests each
// cannot take them all. The last eighth is kept for tenants that have few, so
// that one with a great many endpoints cannot either. Tenants wait in turn,
// and so do the endpoints of each.
type slots struct {
	endpointReserve, tenantReserve, tenantShare int

	mu   sync.Mutex
	free int
	// tenants has those with an actor that has asked for a slot.
	tenants map[engine.Tenant]*tenantSlots
	// turns holds the tenants whose endpoints wait for their only request, and further the endpoints that wait for one more.
	turns   []*tenantSlots
	further []*slotHolder
}

type tenantSlots struct {
	name          engine.Tenant
	holders, held int
	waiting       []*slotHolder
}

// slotHolder is one actor's account. All but granted is guarded by the slots' mutex.
type slotHolder struct {
	// granted says that take will succeed. It must not block.
	granted func()

	tenant                   *tenantSlots
	inUse, unused            int
	waitsFirst, waitsFurther bool
	gone                     bool
}

func newSlots(limit int) *slots {
	return &slots{
		endpointReserve: limit / 4, tenantReserve: limit / 8, tenantShare: max(1, limit/128),
		free: limit, tenants: map[engine.Tenant]*tenantSlots{},
	}
}

// take gives the holder a slot, or has it told when there is one.
func (s *slots) take(h *slotHolder, tenant engine.Tenant) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if h.tenant == nil {
		s.enrol(h, tenant)
	}
	switch t := h.tenant; {
	case h.unused > 0:
		h.unused--
	case s.free > s.endpointReserve || (h.inUse == 0 && s.hasFirstFor(t)):
		s.free--
		t.held++
	case h.inUse == 0 && !h.waitsFirst:
		if len(t.waiting) == 0 {
			s.turns = append(s.turns, t)
		}
		h.waitsFirst, t.waiting = true, append(t.waiting, h)
		return false
	case h.inUse > 0 && !h.waitsFurther:
		h.waitsFurther, s.further = true, append(s.further, h)
		return false
	default:
		return false
	}
	h.inUse++
	return true
}

func (s *slots) enrol(h *slotHolder, tenant engine.Tenant) {
	if s.tenants[tenant] == nil {
		s.tenants[tenant] = &tenantSlots{name: tenant}
	}
	h.tenant = s.tenants[tenant]
	h.tenant.holders++
}

// hasFirstFor reports whether one of the tenant's endpoints may start its only request.
func (s *slots) hasFirstFor(t *tenantSlots) bool {
	return s.free > s.tenantReserve || (s.free > 0 && t.held < s.tenantShare)
}

func (s *slots) release(h *slotHolder) {
	s.mu.Lock()
	defer s.mu.Unlock()
	h.inUse--
	h.tenant.held--
	s.handOut(1)
}

// returnUnused takes back what was granted and is no longer needed.
func (s *slots) returnUnused(h *slotHolder) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if unused := h.unused; unused > 0 {
		h.unused = 0
		h.tenant.held -= unused
		s.handOut(unused)
	}
}

// forget is for a holder that has no slot in use, and will take none.
func (s *slots) forget(h *slotHolder) {
	s.mu.Lock()
	h.gone = true
	if t := h.tenant; t != nil {
		if t.holders--; t.holders == 0 {
			delete(s.tenants, t.name)
		}
	}
	s.mu.Unlock()
	s.returnUnused(h)
}

// takeUnowned is for test pings, which do not wait and leave the reserves alone.
func (s *slots) takeUnowned() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.free <= s.endpointReserve {
		return false
	}
	s.free--
	return true
}

func (s *slots) releaseUnowned() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handOut(1)
}

func (s *slots) handOut(freed int) {
	s.free += freed
	for h := s.next(); h != nil; h = s.next() {
		if !h.gone {
			s.free--
			h.tenant.held++
			h.unused++
			h.granted()
		}
	}
}

// next takes the holder whose turn it is out of its queue, if there is a slot for it.
func (s *slots) next() (h *slotHolder) {
	if s.free == 0 {
		return nil
	}
	// Each tenant that is passed over holds its share, so there are few of them.
	if i := slices.IndexFunc(s.turns, s.hasFirstFor); i >= 0 {
		t := s.turns[i]
		copy(s.turns[1:], s.turns[:i])
		s.turns = s.turns[1:]
		if h, t.waiting = t.waiting[0], t.waiting[1:]; len(t.waiting) > 0 {
			s.turns = append(s.turns, t)
		}
		h.waitsFirst = false
	} else if s.free > s.endpointReserve && len(s.further) > 0 {
		h, s.further = s.further[0], s.further[1:]
		h.waitsFurther = false
	}
	return h
}
