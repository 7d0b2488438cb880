package httpapi

import (
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/query"
)

func wholeMilliseconds(d time.Duration) int64 { return d.Round(time.Millisecond).Milliseconds() }

func showLatency(d *query.Delivery) *api.Latency {
	if d.Status == engine.Pending || len(d.Attempts) == 0 {
		return nil
	}
	if d.Latency != nil {
		return showParts(d.Latency)
	}
	var receiver time.Duration
	for _, a := range d.Attempts {
		receiver += a.Duration
	}
	last := d.Attempts[len(d.Attempts)-1]
	total := max(receiver, last.StartedAt.Add(last.Duration).Sub(d.QueuedAt))
	return &api.Latency{Total: wholeMilliseconds(total), Receiver: wholeMilliseconds(receiver)}
}

// showParts rounds the running sum, so that the parts still add up.
func showParts(l *engine.Latency) *api.Latency {
	var sum time.Duration
	next := func(part time.Duration) int64 {
		sum += part
		return wholeMilliseconds(sum) - wholeMilliseconds(sum-part)
	}
	return &api.Latency{
		Receiver: next(l.Receiver), Hookline: new(next(l.Hookline)), Queue: new(next(l.Queue)), Held: new(next(l.Held)),
		Total: wholeMilliseconds(l.Total()),
	}
}
