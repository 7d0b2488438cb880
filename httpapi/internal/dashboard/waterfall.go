package dashboard

import (
	"strconv"
	"time"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/apitypes"
)

// thinnestBar, as a share of the axis, keeps an attempt of milliseconds visible between waits of hours.
const thinnestBar = 0.008

// waterfall lays a delivery's waits and attempts along one axis of time, which starts when it was queued.
type waterfall struct {
	Steps []step
	Ticks []tick
}

type step struct {
	Label, Took string
	// Kind is the bar's class in the stylesheet.
	Kind     string
	Attempt  *apitypes.Attempt
	X, Width percent
	// Open shows the answer at once, where it is the reason that the message has not arrived.
	Open bool

	from, to time.Time
}

func newWaterfall(d apitypes.Delivery, now time.Time) waterfall {
	steps := stepsOf(d, now)
	if len(steps) == 0 {
		return waterfall{}
	}
	start := steps[0].from
	axis := durationAxis(steps[len(steps)-1].to.Sub(start))
	for i := range steps {
		s := &steps[i]
		took := s.to.Sub(s.from)
		s.Took = span(took)
		s.Width = max(axis.at(float64(took)), thinnestBar)
		s.X = min(axis.at(float64(s.from.Sub(start))), 1-s.Width)
	}
	return waterfall{Steps: steps, Ticks: axis.ticks()}
}

func stepsOf(d apitypes.Delivery, now time.Time) (steps []step) {
	reached := d.CreatedAt
	// Each step begins where the last ended and none runs backwards, although the times come from several clocks.
	add := func(s step, length time.Duration) {
		s.from, s.to = reached, reached.Add(max(length, 0))
		steps, reached = append(steps, s), s.to
	}
	wait := "In the queue"
	for i, a := range d.Attempts {
		add(step{Label: wait, Kind: "wait"}, a.StartedAt.Sub(reached))
		add(step{
			Label: "Attempt " + strconv.Itoa(a.Number), Kind: string(answerOf(a.Answer).Tone), Attempt: &a,
			Open: i == len(d.Attempts)-1 && d.Status != engine.Succeeded,
		}, time.Duration(a.DurationMS)*time.Millisecond)
		wait = "Waiting to retry"
	}
	if d.Status == engine.Pending {
		add(step{Label: "Waiting so far", Kind: "wait"}, now.Sub(reached))
		if next := d.NextAttemptAt; next != nil && next.After(now) {
			add(step{Label: "Still to wait", Kind: "ahead"}, next.Sub(reached))
		}
	}
	return steps
}
