package engine

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAReplayEndsByItsRateOrItsSpeedAndAfterItsLastRetry(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	lately := now.Add(-10 * time.Second)
	for pace, want := range map[ReplayPace]time.Time{
		{}:                                {},
		{Rate: 10}:                        {},
		{Recent: 50, RecentSince: lately}: now.Add(2 * time.Minute),
		{Rate: 10, Recent: 50, RecentSince: lately}:                    now.Add(2 * time.Minute),
		{Rate: 1, Recent: 50, RecentSince: lately}:                     now.Add(10 * time.Minute),
		{Recent: 50, RecentSince: lately, LastDue: now.Add(time.Hour)}: now.Add(time.Hour),
		{Rate: 1e-9, Recent: 1, RecentSince: lately}:                   now.Add(maxEstimate),
	} {
		p := ReplayProgress{Phase: PhaseQueueing, Matched: 1000, Skipped: 100, Queued: 500, Sent: 300, Pending: 200}
		p.Estimate(pace, now)
		require.Equal(t, want, p.EndsAt, "%+v", pace)
	}
}
