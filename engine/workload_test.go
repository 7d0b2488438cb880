package engine

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// afterBurst is an endpoint with the default settings, 30 seconds into a burst of 5,000 to a receiver that takes 250 ms.
func afterBurst() (*Endpoint, *Workload) {
	now := time.Date(2030, 1, 1, 0, 0, 30, 0, time.UTC)
	e := &Endpoint{Settings: DefaultSettings()}
	e.OrderingByDefault = true
	return e, &Workload{
		At: now, Patience: Patience(30 * time.Second), Pending: 4880, OldestUntried: now.Add(-30 * time.Second), Ready: 512, Lanes: 512,
		Recent: RecentAttempts{Since: now.Add(-16 * time.Second), Count: 64, Ended: 64, Succeeded: 64, Took: 16 * time.Second},
	}
}

func TestTheOutlookOfABacklog(t *testing.T) {
	const never = time.Duration(0)
	idle := func(w *Workload) { w.Recent = RecentAttempts{Since: w.At.Add(-time.Minute)} }
	for name, c := range map[string]struct {
		change    func(*Endpoint, *Workload)
		limit     Bottleneck
		suggested int
		left      time.Duration
	}{
		"a burst":             {func(*Endpoint, *Workload) {}, AtInFlight, 32, 1221 * time.Second},
		"some more arrive":    {func(_ *Endpoint, w *Workload) { w.Arrivals = 20 }, AtInFlight, 32, 2441 * time.Second},
		"more than leave":     {func(_ *Endpoint, w *Workload) { w.Arrivals = 2000 }, AtInFlight, 128, never},
		"more than can":       {func(_ *Endpoint, w *Workload) { w.Arrivals = 1e6 }, AtInFlight, 256, never},
		"a rate limit nearby": {func(e *Endpoint, _ *Workload) { e.RateLimit = 10 }, AtInFlight, 4, 1221 * time.Second},
		"a rate limit":        {func(e *Endpoint, _ *Workload) { e.RateLimit = 4 }, AtRate, 0, 1221 * time.Second},
		"strict":              {func(e *Endpoint, _ *Workload) { e.Ordering = Strict }, AtOrdering, 0, 1221 * time.Second},
		"one key":             {func(e *Endpoint, w *Workload) { e.MaxInFlight, w.Lanes = 16, 1 }, AtOrdering, 0, 1221 * time.Second},
		"at the ceiling": {func(e *Endpoint, w *Workload) {
			e.MaxInFlight, w.Recent.Count, w.Recent.Succeeded, w.Recent.Took = 256, 1024, 1024, 4000*time.Second
		}, AtReceiver, 0, 1221 * time.Second},
		"pushing back":     {func(e *Endpoint, w *Workload) { e.MaxInFlight, w.Recent.Count = 16, 70 }, AtReceiver, 0, 1221 * time.Second},
		"a paced replay":   {func(_ *Endpoint, w *Workload) { w.Recent.Took, w.Paced = time.Second, true }, AtReplayRate, 0, 1221 * time.Second},
		"a quick receiver": {func(_ *Endpoint, w *Workload) { w.Recent.Took = time.Second }, AtHookline, 0, 1221 * time.Second},
		"nothing is sent":  {func(_ *Endpoint, w *Workload) { idle(w) }, AtHookline, 0, never},
		"a key is stuck":   {func(_ *Endpoint, w *Workload) { idle(w); w.Retrying, w.Lanes = true, 1 }, AtRetry, 0, never},
		"only retries":     {func(_ *Endpoint, w *Workload) { w.Ready, w.Lanes = 0, 0 }, AtRetry, 0, never},
		"paused":           {func(e *Endpoint, _ *Workload) { e.Status = Paused }, AtPaused, 0, never},
		"the breaker":      {func(e *Endpoint, _ *Workload) { e.Circuit.Cooldown = 1 }, AtBreaker, 0, never},
		"no backlog":       {func(_ *Endpoint, w *Workload) { w.Pending = 0 }, "", 0, never},
	} {
		e, w := afterBurst()
		c.change(e, w)
		outlook, left := w.Outlook(e), never
		if !outlook.CaughtUpAt.IsZero() {
			left = outlook.CaughtUpAt.Sub(w.At)
		}
		assert.Equal(t, c.limit, outlook.LimitedBy, name)
		assert.Equal(t, c.suggested, outlook.SuggestedInFlight, name)
		assert.Equal(t, c.left, left, name)
	}
}

func TestFallingBehindTakesMoreThanStayingBehind(t *testing.T) {
	waited := func(d time.Duration) func(*Endpoint, *Workload) {
		return func(_ *Endpoint, w *Workload) { w.OldestUntried = w.At.Add(-d) }
	}
	for name, c := range map[string]struct {
		change             func(*Endpoint, *Workload)
		late, falls, stays bool
	}{
		"a long wait":      {waited(30 * time.Second), true, true, true},
		"a shorter one":    {waited(10 * time.Second), true, false, true},
		"a brief one":      {waited(time.Second), true, false, false},
		"nearly done":      {func(_ *Endpoint, w *Workload) { w.Pending = 30 }, true, false, true},
		"only a replay":    {func(_ *Endpoint, w *Workload) { w.OldestUntried = time.Time{} }, true, false, false},
		"a key is stuck":   {func(_ *Endpoint, w *Workload) { w.Retrying, w.Lanes, w.Recent.Took = true, 1, time.Second }, false, false, false},
		"retries go first": {waited(time.Hour), false, false, true},
		"a slow request":   {waited(10 * time.Second), false, false, false},
		"nothing is sent":  {func(_ *Endpoint, w *Workload) { w.Recent = RecentAttempts{} }, false, false, true},
		"paused":           {func(e *Endpoint, _ *Workload) { e.Status = Paused }, true, false, true},
		"suspended":        {func(e *Endpoint, _ *Workload) { e.Terms.Suspended = true }, true, false, true},
		"just resumed":     {func(e *Endpoint, w *Workload) { e.Terms.ResumedAt = w.At.Add(-20 * time.Second) }, true, false, true},
		"all have failed":  {func(e *Endpoint, w *Workload) { e.Circuit.FailingSince, w.OldestUntried = w.At, time.Time{} }, false, false, true},
		"the breaker open": {func(e *Endpoint, _ *Workload) { e.Circuit.Cooldown = 1 }, true, false, true},
	} {
		e, w := afterBurst()
		c.change(e, w)
		assert.Equal(t, c.falls, w.Behind(e, c.late), name)
		w.BehindSince = w.At
		assert.Equal(t, c.stays, w.Behind(e, c.late), name)
	}
}
