package engine

import "time"

// ReplayPhase says how far a replay, or a job of them, has come.
type ReplayPhase string

// The phases of a replay.
const (
	PhaseQueueing  ReplayPhase = "queueing"
	PhaseSending   ReplayPhase = "sending"
	PhaseFinished  ReplayPhase = "finished"
	PhaseCancelled ReplayPhase = "cancelled"
)

// ReplayProgress counts the messages of a replay, or of a job. Once all are queued, Matched is Queued plus Skipped.
type ReplayProgress struct {
	Phase                            ReplayPhase
	Matched, Queued, Skipped         int64
	Sent, Failed, Cancelled, Pending int64
	// EndsAt is an estimate. It is zero after the end, and while nothing can be said.
	EndsAt time.Time
}

// Unfinished reports whether more is to be sent.
func (p *ReplayProgress) Unfinished() bool {
	return p.Phase == PhaseQueueing || p.Phase == PhaseSending
}

// ReplayPace is what is known of a replay's speed.
type ReplayPace struct {
	// Rate, unless zero, is its limit.
	Rate float64
	// Recent deliveries have ended since RecentSince.
	Recent      int64
	RecentSince time.Time
	// LastDue is when the last of its retries is due.
	LastDue time.Time
}

// maxEstimate keeps a slow pace from overflowing a time.
const maxEstimate = 100 * 365 * 24 * time.Hour

// Estimate sets EndsAt, for an endpoint that is active. Until a delivery has ended, the replay may be waiting behind any amount of other work.
func (p *ReplayProgress) Estimate(pace ReplayPace, now time.Time) {
	if !p.Unfinished() || pace.RecentSince.IsZero() || !now.After(pace.RecentSince) {
		return
	}
	speed := float64(pace.Recent) / now.Sub(pace.RecentSince).Seconds()
	if pace.Rate > 0 {
		speed = min(speed, pace.Rate)
	}
	seconds := min(float64(p.Pending+p.Matched-p.Queued-p.Skipped)/speed, maxEstimate.Seconds())
	p.EndsAt = later(now.Add(time.Duration(seconds*float64(time.Second))), pace.LastDue)
}

// SumReplays returns the progress of a job that has requested all its replays.
func SumReplays(replays []ReplayProgress) ReplayProgress {
	sum, unknown := ReplayProgress{Phase: PhaseFinished}, false
	for _, p := range replays {
		sum.Matched, sum.Queued, sum.Skipped = sum.Matched+p.Matched, sum.Queued+p.Queued, sum.Skipped+p.Skipped
		sum.Sent, sum.Failed, sum.Cancelled, sum.Pending = sum.Sent+p.Sent, sum.Failed+p.Failed, sum.Cancelled+p.Cancelled, sum.Pending+p.Pending
		if p.Unfinished() {
			sum.EndsAt, unknown = later(sum.EndsAt, p.EndsAt), unknown || p.EndsAt.IsZero()
			if sum.Phase != PhaseQueueing {
				sum.Phase = p.Phase
			}
		}
	}
	if unknown {
		sum.EndsAt = time.Time{}
	}
	return sum
}
