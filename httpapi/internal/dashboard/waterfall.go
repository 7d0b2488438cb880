package dashboard

import (
	"strconv"
	"time"

	"github.com/hookline/hookline/api"
)

const (
	// thinnestBar keeps an attempt of milliseconds visible between waits of hours,
	// and maxStretch bounds how much of the axis such bars may take together.
	thinnestBar percent = 0.008
	maxStretch  percent = 0.2

	aheadKind = "ahead"
)

// waterfall lays a delivery's waits and attempts along one axis of time, which starts when it was queued.
type waterfall struct {
	Steps []step
	Ticks []tick
}

type step struct {
	Label, Took string
	// Kind is the bar's class in the stylesheet.
	Kind     string
	Attempt  *api.Attempt
	X, Width percent
	// Open shows the answer at once, where it is the reason that the message has not arrived.
	Open bool

	from, to time.Time
}

func newWaterfall(d api.Delivery, now time.Time) waterfall {
	steps := stepsOf(d, now)
	if len(steps) == 0 {
		return waterfall{}
	}
	start, last := steps[0].from, steps[len(steps)-1]
	length := last.to.Sub(start)
	if last.Kind == aheadKind { // a long wait to come runs off the axis, rather than squash what has happened
		length = min(length, last.from.Sub(start)*5/4)
	}
	axis := durationAxis(length)
	thinnest := min(thinnestBar, maxStretch/percent(len(steps)))
	var x percent
	for i := range steps {
		s := &steps[i]
		room := 1 - thinnest*percent(len(steps)-1-i)
		end := min(max(axis.at(float64(s.to.Sub(start))), x+thinnest), room)
		s.X, s.Width, s.Took = x, end-x, span(s.to.Sub(s.from))
		x = end
	}
	return waterfall{Steps: steps, Ticks: axis.ticks()}
}

func stepsOf(d api.Delivery, now time.Time) (steps []step) {
	reached := d.CreatedAt
	// Each step begins where the last ended and none runs backwards, although the times come from several clocks.
	add := func(s step, length time.Duration) {
		s.from, s.to = reached, reached.Add(max(length, 0))
		steps, reached = append(steps, s), s.to
	}
	wait := "Waiting to start"
	for i, a := range d.Attempts {
		add(step{Label: wait, Kind: "wait"}, a.StartedAt.Sub(reached))
		add(step{
			Label: "Attempt " + strconv.Itoa(a.Number), Kind: string(answerOf(a.Answer).Tone), Attempt: &a,
			Open: i == len(d.Attempts)-1 && d.Status != api.DeliverySucceeded,
		}, time.Duration(a.DurationMS)*time.Millisecond)
		wait = "Waiting to retry"
	}
	if d.Status == api.DeliveryPending {
		add(step{Label: "Waiting so far", Kind: "wait"}, now.Sub(reached))
		if next := d.NextAttemptAt; next != nil && next.After(now) {
			add(step{Label: "Still to wait", Kind: aheadKind}, next.Sub(reached))
		}
	}
	return steps
}
