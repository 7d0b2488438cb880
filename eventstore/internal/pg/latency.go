package pg

import (
	"time"

	"github.com/hookline/hookline/engine"
)

// Latency takes what hookline.latency_of returns.
type Latency []int64

// Parts returns nil if there are none.
func (l Latency) Parts() *engine.Latency {
	if len(l) == 0 {
		return nil
	}
	part := func(i int) time.Duration { return time.Duration(l[i]) * time.Microsecond }
	return &engine.Latency{Hookline: part(0), Queue: part(1), Held: part(2), Receiver: part(3)}
}
