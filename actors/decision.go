package actors

import (
	"context"
	"time"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore"
)

// decision builds one verdict.
type decision struct {
	directory *directory
	payloads  *eventstore.Payloads
	verdict   eventstore.Verdict
	// deliveries counts those of each event.
	deliveries []int
	opensTasks bool
}

// decide takes events until the verdict is full, and returns how many that were: at least one, if there is one.
func (d *decision) decide(ctx context.Context, events []eventstore.Event) (int, error) {
	d.deliveries = make([]int, 0, len(events))
	total := 0
	for i := range events {
		if d.verdict.Deliveries() >= verdictDeliveries || total >= verdictCost {
			return i, nil
		}
		e, before := &events[i], d.verdict.Deliveries()
		switch e.Kind {
		case engine.EventMessagePublished:
			filtering, err := d.deliver(ctx, events[i:])
			if err != nil {
				return 0, err
			}
			cost := d.verdict.Deliveries() - before + int(filtering/deliveryTime)
			total += cost
			d.noteCost(e.Tenant, cost)
		case engine.EventReplayRequested:
			d.verdict.Wake(e.EndpointID) // what follows must not pass the replay
			d.opensTasks = true
		case engine.EventEndpointDeleted, engine.EventReplayCancelled, engine.EventMessageErased, engine.EventBacklogExpired,
			engine.EventTenantDeleted:
			d.opensTasks = true
		default:
		}
		if e.Settings != nil {
			d.directory.update(e)
		}
		d.deliveries = append(d.deliveries, d.verdict.Deliveries()-before)
	}
	return len(events), nil
}

func (d *decision) noteCost(tenant engine.Tenant, cost int) {
	if cost < notableFanOut {
		return
	}
	if d.verdict.FanOut == nil {
		d.verdict.FanOut = map[engine.Tenant]int{}
	}
	d.verdict.FanOut[tenant] = cost
}

// deliver routes the first event's message, and returns the time that filters took.
func (d *decision) deliver(ctx context.Context, events []eventstore.Event) (filtering time.Duration, err error) {
	e := &events[0]
	delivery := engine.Delivery{
		Place: engine.Place{Cause: e.Position, Message: e.Position}, MessageID: e.MessageID, Lane: e.Lane, QueuedAt: e.OccurredAt,
	}
	var filtered []*subscriber
	for s := range d.directory.subscribed(e) {
		if s.Filter == "" {
			d.verdict.Deliver(s.ID, delivery)
		} else {
			filtered = append(filtered, s)
		}
	}
	if len(filtered) == 0 {
		return 0, nil
	}
	data, err := d.payloads.Data(ctx, events)
	if err != nil || data == nil { // an erased message passes no filter
		return 0, err
	}
	started := time.Now()
	input := engine.NewFilterInput(e.Type, data)
	for _, s := range filtered {
		passes, err := d.directory.passes(s, input)
		if err != nil {
			if d.verdict.FilterErrors == nil {
				d.verdict.FilterErrors = map[engine.EndpointID]int{}
			}
			d.verdict.FilterErrors[s.ID]++
		}
		if delivery.Undecided = engine.Undecided(err); passes || delivery.Undecided {
			d.verdict.Deliver(s.ID, delivery)
		}
	}
	return time.Since(started), nil
}
