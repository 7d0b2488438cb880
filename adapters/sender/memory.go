package sender

import (
	"crypto/tls"
	"sync"
	"time"

	"github.com/hookline/hookline/internal/fair"
)

const (
	maxMemoryBytes = 32 << 20
	// recollectionBytes is the weight of a recollection without its session.
	recollectionBytes = 512
	// fallbackMemory is how long a receiver that has asked for HTTP/1.1 is offered nothing else.
	fallbackMemory = time.Hour
)

// recollection is what earlier connections to an origin have left for the next.
type recollection struct {
	origin       origin
	session      *tls.ClientSessionState
	sessionBytes int
	// choseHTTP1 says that the last connection could not be shared, so nobody need wait for the next.
	choseHTTP1 bool
	http1Until time.Time
}

// memory keeps recollections, and forgets those that have not changed for longest.
type memory struct {
	mu    sync.Mutex
	items map[origin]*fair.Item[recollection]
	cache *fair.Cache[recollection]
}

func newMemory() *memory {
	return &memory{items: map[origin]*fair.Item[recollection]{}, cache: fair.NewCache[recollection](maxMemoryBytes)}
}

func (m *memory) recall(of origin) recollection {
	m.mu.Lock()
	defer m.mu.Unlock()
	if item := m.items[of]; item != nil {
		return item.Value
	}
	return recollection{}
}

func (m *memory) note(of origin, change func(*recollection)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	known := recollection{origin: of}
	if item := m.items[of]; item != nil {
		known = item.Value
		m.cache.Remove(item)
	}
	change(&known)
	item, forgotten := m.cache.Add(of.caller.Tenant, known, int64(recollectionBytes+len(of.host)+known.sessionBytes))
	m.items[of] = item
	for _, gone := range forgotten {
		delete(m.items, gone.origin)
	}
}

// sessionOf is the tls.ClientSessionCache of one origin.
type sessionOf struct {
	memory *memory
	origin origin
}

func (s sessionOf) Get(string) (*tls.ClientSessionState, bool) {
	session := s.memory.recall(s.origin).session
	return session, session != nil
}

// Put weighs the session, because the receiver chooses the size of its ticket and its certificates.
func (s sessionOf) Put(_ string, session *tls.ClientSessionState) {
	var size int
	if ticket, state, err := session.ResumptionState(); err == nil && state != nil {
		encoded, _ := state.Bytes()
		size = len(ticket) + parsedPerByte*len(encoded)
	}
	s.memory.note(s.origin, func(r *recollection) { r.session, r.sessionBytes = session, size })
}
