package engine

import "maps"

const (
	// maxLaneEnds bounds the lanes that are remembered. Where more are busy, each has a small share of what has ended.
	maxLaneEnds = 256
	// busyLane is how many deliveries of a lane have to end before the store is told.
	busyLane = 4
)

// laneEnds remembers how far the busy lanes have ended. Postgres keeps ended deliveries in the
// backlog's indexes until a vacuum, or for as long as an old snapshot lives. A load starts behind them.
type laneEnds map[Lane]laneEnd

type laneEnd struct {
	place Place
	count int
}

func (l *laneEnds) note(d *Delivery) {
	end, known := (*l)[d.Lane]
	if !known && len(*l) >= maxLaneEnds {
		if maps.DeleteFunc(*l, func(_ Lane, e laneEnd) bool { return e.count < busyLane }); len(*l) > maxLaneEnds*3/4 {
			clear(*l)
		}
	}
	if *l == nil {
		*l = laneEnds{}
	}
	(*l)[d.Lane] = laneEnd{d.Place, end.count + 1}
}

func (l *laneEnds) busy() (places map[Lane]Place) {
	for lane, end := range *l {
		if end.count < busyLane {
			continue
		}
		if places == nil {
			places = map[Lane]Place{}
		}
		places[lane] = end.place
	}
	return places
}
