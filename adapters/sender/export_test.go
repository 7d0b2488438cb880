package sender

import "time"

// GiveUpLookupsAfter spares a test the wait for a silent DNS server.
func (s *Sender) GiveUpLookupsAfter(timeout time.Duration) { s.proxy.timeout = timeout }
