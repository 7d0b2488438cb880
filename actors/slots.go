package actors

import "sync"

// slots bounds a node's requests in flight. The last quarter is kept for
// endpoints that have none, so that a few that hang with many requests each
// cannot take them all. Whoever waits is served in turn.
type slots struct {
	mu      sync.Mutex
	free    int
	reserve int
	// first and further hold the endpoints that wait for their only request, and for one more.
	first, further []*slotHolder
}

// slotHolder is one actor's account. All but granted is guarded by the slots' mutex.
type slotHolder struct {
	// granted says that take will succeed. It must not block.
	granted func()

	inUse, unused            int
	waitsFirst, waitsFurther bool
	gone                     bool
}

func newSlots(limit int) *slots { return &slots{free: limit, reserve: limit / 4} }

// take gives the holder a slot, or has it told when there is one.
func (s *slots) take(h *slotHolder) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case h.unused > 0:
		h.unused--
	case s.free > s.reserve || (s.free > 0 && h.inUse == 0):
		s.free--
	case h.inUse == 0 && !h.waitsFirst:
		h.waitsFirst, s.first = true, append(s.first, h)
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

func (s *slots) release(h *slotHolder) {
	s.mu.Lock()
	defer s.mu.Unlock()
	h.inUse--
	s.handOut(1)
}

// returnUnused takes back what was granted and is no longer needed.
func (s *slots) returnUnused(h *slotHolder) {
	s.mu.Lock()
	defer s.mu.Unlock()
	unused := h.unused
	h.unused = 0
	s.handOut(unused)
}

func (s *slots) forget(h *slotHolder) {
	s.mu.Lock()
	h.gone = true
	s.mu.Unlock()
	s.returnUnused(h)
}

// takeUnowned is for test pings, which do not wait and leave the reserve alone.
func (s *slots) takeUnowned() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.free <= s.reserve {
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
	for {
		var h *slotHolder
		switch {
		case s.free > 0 && len(s.first) > 0:
			h, s.first = s.first[0], s.first[1:]
			h.waitsFirst = false
		case s.free > s.reserve && len(s.further) > 0:
			h, s.further = s.further[0], s.further[1:]
			h.waitsFurther = false
		default:
			return
		}
		if !h.gone {
			s.free--
			h.unused++
			h.granted()
		}
	}
}
