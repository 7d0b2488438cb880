package sender

import (
	"time"

	"github.com/hookline/hookline/engine"
)

// GiveUpLookupsAfter spares a test the wait for a silent DNS server.
func (s *Sender) GiveUpLookupsAfter(timeout time.Duration) { s.proxy.timeout = timeout }

// TakeAllTurns stands for a tenant's flood of handshakes, until release is called.
func (s *Sender) TakeAllTurns(tenant engine.Tenant) (release func()) {
	var held int64
	for s.turns.computing.TryAcquire(tenant, 1) {
		held++
	}
	return func() { s.turns.computing.Release(tenant, held) }
}
