package engine

import "time"

const (
	// ClockSlack is how far two times may differ and still be the same. The SQL functions know it too.
	ClockSlack = 2 * time.Second
	// clockTrial is how long a clock has to run evenly after a jump, before it is believed.
	clockTrial = 30 * time.Second
	// maxClockSkew is how far Postgres's clock may be from the process's and still be followed.
	maxClockSkew = 5 * time.Minute
)

// Clock is the time by which a process stamps the log and plans its waits. It runs with the
// monotonic clock, and is set by Postgres's, which all nodes share. A jump of that
// one is followed only once the process's wall clock bears it out.
//
// Each clock is known by its origin: what it would have shown when the monotonic clock showed zero.
type Clock struct {
	origin            time.Time
	database, process witness
	// Steps counts the times that it was set by more than ClockSlack.
	Steps int
	// previous and lowest are the last and the earliest origin from which it has stepped, the last time at stepped.
	previous, lowest time.Time
	stepped          time.Duration
}

type witness struct {
	origin time.Time
	// trialEnds is zero unless it has jumped.
	trialEnds time.Duration
}

func (w *witness) hear(origin time.Time, at time.Duration) (steady bool) {
	if !w.origin.IsZero() && !within(origin, w.origin, ClockSlack) {
		w.trialEnds = at + clockTrial
	}
	w.origin = origin
	return at >= w.trialEnds
}

func within(a, b time.Time, bound time.Duration) bool { return a.Sub(b).Abs() <= bound }

// ClockReading is Postgres's answer to a question for the time.
type ClockReading struct {
	// Asked and Answered are by the monotonic clock.
	Asked, Answered time.Duration
	// Process is the wall clock at the answer. Neither time may carry a monotonic reading.
	Database, Process time.Time
}

// Observe takes a reading. The first sets the clock, whatever it says.
func (c *Clock) Observe(r ClockReading) {
	first := c.origin.IsZero()
	if !first && r.Answered-r.Asked > ClockSlack/2 {
		return
	}
	process := r.Process.Add(-r.Answered)
	// Postgres read its clock at some moment of the round trip. The process's own is more exact, if it fits.
	low, high := r.Database.Add(-r.Answered), r.Database.Add(-r.Asked)
	database := later(low, sooner(c.origin, high))
	if !database.Equal(c.origin) && !process.Before(low) && !process.After(high) {
		database = process
	}
	databaseSteady, processSteady := c.database.hear(database, r.Answered), c.process.hear(process, r.Answered)
	switch {
	case first || within(database, c.origin, ClockSlack):
	case databaseSteady && within(database, process, maxClockSkew),
		within(database, process, ClockSlack) && (processSteady || within(database, c.previous, ClockSlack)):
		c.previous, c.lowest, c.stepped = c.origin, sooner(c.lowest, c.origin), r.Answered
		c.Steps++
	default:
		return
	}
	c.origin = database
}

// At returns the time at a reading of the monotonic clock.
func (c *Clock) At(elapsed time.Duration) time.Time { return c.origin.Add(elapsed) }

// Skew returns how far Postgres's clock was ahead of the process's at the last reading.
func (c *Clock) Skew() time.Duration { return c.database.origin.Sub(c.process.origin) }

// Sure reports whether the process's wall clock bears this one out.
func (c *Clock) Sure() bool { return within(c.origin, c.process.origin, maxClockSkew) }

// Earliest returns the time from which an age is to be counted before something is removed for it: the
// earliest that any clock shows. A step forward does not count until that age has really passed.
func (c *Clock) Earliest(elapsed, age time.Duration) time.Time {
	origin := sooner(c.origin, sooner(c.database.origin, c.process.origin))
	if elapsed-c.stepped < age {
		origin = sooner(origin, c.lowest)
	}
	return origin.Add(elapsed)
}
