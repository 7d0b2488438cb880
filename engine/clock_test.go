package engine

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestWhichClockIsBelieved(t *testing.T) {
	const second, hour, days = time.Second, time.Hour, 20 * 24 * time.Hour
	// For some seconds the two clocks are off by so much. At the end so are Hookline's, and that of its retention.
	type phase struct {
		seconds                        int
		database, process, now, oldest time.Duration
	}
	right := phase{seconds: 1}
	for name, phases := range map[string][]phase{
		"Postgres jumps ahead":        {right, {600, days, 0, 0, 0}, right},
		"Postgres jumps back":         {right, {600, -days, 0, 0, -days}, right},
		"the process is set back":     {right, {600, 0, -hour, 0, -hour}, right},
		"the process jumps ahead":     {right, {600, 0, days, 0, 0}, right},
		"both jump for a moment":      {right, {2, days, days, 0, 0}, right, {2, -days, -days, 0, -days}, right},
		"both stay ahead, and return": {right, {40, days, days, days, 0}, right},
		"both are set back":           {right, {20, -hour, -hour, 0, -hour}, {20, -hour, -hour, -hour, -hour}},
		"both start behind":           {{1, -days, -days, -days, -days}, {40, 0, 0, 0, -days}, {3600, 0, 0, 0, 0}},
		"Postgres starts ahead":       {{1, days, 0, days, 0}, right},
		"the process starts behind":   {{600, 0, -hour, 0, -hour}, right},
		"a new server is a bit ahead": {right, {20, 90 * second, 0, 0, 0}, {20, 90 * second, 0, 90 * second, 0}},
		"Postgres drifts":             {right, {1, second, 0, second, 0}, {1, 2 * second, 0, 2 * second, 0}},
	} {
		var (
			clock   Clock
			elapsed time.Duration
			start   = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
		)
		for i, p := range phases {
			for range p.seconds {
				elapsed += second
				now := start.Add(elapsed)
				clock.Observe(ClockReading{
					Asked: elapsed - time.Millisecond, Answered: elapsed, Database: now.Add(p.database), Process: now.Add(p.process),
				})
			}
			require.WithinDuration(t, start.Add(elapsed+p.now), clock.At(elapsed), time.Millisecond, "%s, phase %d", name, i)
			require.WithinDuration(t, start.Add(elapsed+p.oldest), clock.Earliest(elapsed, hour), time.Millisecond, "%s, phase %d", name, i)
		}
	}
}

func TestNoWaitOutlastsTheClockThatWasSetBack(t *testing.T) {
	e, store, now := &Endpoint{Settings: DefaultSettings()}, &modelStore{}, time.Now().Round(0)
	e.Ordering, e.RateLimit = BestEffort, 1
	store.insert(Delivery{Place: Place{1, 1}})
	store.insert(Delivery{Place: Place{2, 2}})
	m := NewMachine(e, 0, now)
	canStart := func(now time.Time) bool {
		if load := m.NextLoad(now); load != nil {
			m.Loaded(store.load(load))
		}
		return m.CanStart(now)
	}
	require.True(t, canStart(now))
	m.Finish(Attempt{Delivery: m.Start(now), StartedAt: now, Answer: Answer{StatusCode: 429, RetryAfter: "5"}}, 0)
	m.SetClock(now.Add(3 * time.Second))
	require.False(t, canStart(now.Add(3*time.Second)), "a wait that began in the past holds")
	m.SetClock(now.Add(-time.Hour))
	require.True(t, canStart(now.Add(-time.Hour)))
}
