package engine

import "encoding/binary"

// EventID names an event in the log.
type EventID = ID[eventPrefix]

type eventPrefix struct{}

func (eventPrefix) Prefix() string { return "evt_" }

// PositionOf is the reverse of EventID. It reports false for an id that no event has.
func PositionOf(id EventID) (Position, bool) {
	p := Position(binary.BigEndian.Uint64(id[8:]))
	return p, p > 0 && p.EventID() == id
}

// EventID derives the id of the event at this position, so ids sort as the log does.
func (p Position) EventID() (id EventID) {
	binary.BigEndian.PutUint64(id[8:], uint64(p))
	return id
}
