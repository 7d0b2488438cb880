// Package wait has the two ways in which goroutines here wait for time or for each other.
package wait

import (
	"context"
	"time"
)

// Nudge wakes whoever waits on a channel of capacity one, now or next.
func Nudge(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

// Sleep reports whether ctx is still alive afterwards.
func Sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return true
	case <-ctx.Done():
		return false
	}
}
