package nodes

import "time"

// Now is the time to store, and to compare with stored times: see engine.Clock. Heartbeats keep it set.
func (s *Store) Now() time.Time { return s.db.Clock.Now() }

// ClockSteps changes whenever Now has jumped.
func (s *Store) ClockSteps() int { return s.db.Clock.Steps() }
