package pg

import (
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hookline/hookline/engine"
)

// Clock drives the process's engine.Clock. It is safe for concurrent use.
type Clock struct {
	zero  time.Time
	log   *slog.Logger
	state atomic.Pointer[engine.Clock]

	mu     sync.Mutex
	skewed bool
}

func newClock(log *slog.Logger) *Clock {
	c := &Clock{zero: time.Now(), log: log}
	c.state.Store(new(engine.Clock))
	return c
}

// Observe takes what clock_timestamp() has just answered, to a statement that was sent at asked.
func (c *Clock) Observe(asked, database time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now, before := time.Now(), c.state.Load()
	after, elapsed := *before, now.Sub(c.zero)
	after.Observe(engine.ClockReading{Asked: asked.Sub(c.zero), Answered: elapsed, Database: database, Process: now.Round(0)})
	c.state.Store(&after)

	skewed := after.Skew().Abs() > engine.ClockSlack
	if skewed && !c.skewed {
		c.log.Warn("the clocks of Postgres and of this process differ: have both follow NTP", "postgres_ahead_by", after.Skew().Round(time.Second))
	} else if c.skewed && !skewed {
		c.log.Info("the clocks of Postgres and of this process agree again")
	}
	c.skewed = skewed
	if after.Steps != before.Steps {
		c.log.Warn("following a jump of the clock", "by", after.At(elapsed).Sub(before.At(elapsed)).Round(time.Second))
	}
}

// Now is the time to store, and to compare with stored times. It carries no monotonic reading.
func (c *Clock) Now() time.Time { return c.state.Load().At(time.Since(c.zero)) }

// Earliest is Now for whatever removes things of some age.
func (c *Clock) Earliest(age time.Duration) time.Time {
	return c.state.Load().Earliest(time.Since(c.zero), age)
}

// Steps changes whenever Now has jumped.
func (c *Clock) Steps() int { return c.state.Load().Steps }

// Sure reports whether Now may be taken to prove later times wrong.
func (c *Clock) Sure() bool { return c.state.Load().Sure() }
