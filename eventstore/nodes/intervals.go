package nodes

import (
	"time"

	"github.com/hookline/hookline/engine"
)

// Intervals are the times by which a node paces itself. The others derive from them.
type Intervals struct {
	// Lease is how long a node keeps its partitions without a heartbeat.
	Lease time.Duration
	// Poll is how often it looks for what other processes did, if none tells it.
	Poll time.Duration
}

// Patience is 30 seconds unless polls are more frequent than by default.
func (i Intervals) Patience() engine.Patience {
	return engine.Patience(60 * min(i.Poll, DefaultIntervals().Poll))
}

// The bounds of Intervals.Lease.
const (
	ShortestLease = 500 * time.Millisecond
	LongestLease  = time.Minute
)

// DefaultIntervals let a restart after a crash resume within five seconds.
func DefaultIntervals() Intervals {
	return Intervals{Lease: 4 * time.Second, Poll: 500 * time.Millisecond}
}

// SetIntervals replaces the defaults. Call it before the store is used.
func (s *Store) SetIntervals(intervals Intervals) { s.intervals = intervals }

// Intervals returns what SetIntervals was given, or the defaults.
func (s *Store) Intervals() Intervals { return s.intervals }
