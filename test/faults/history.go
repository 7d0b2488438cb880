package faults

// Tick orders the events of a history. All are drawn from one counter.
type Tick int64

// Never is after all events.
const Never Tick = 1<<63 - 1

// History is a run as seen from outside.
type History struct {
	Messages  []Message
	Endpoints []Endpoint
	// Episodes are in order. Each lasts until the next begins.
	Episodes []Episode
}

// Message is one that a producer was told had been accepted.
type Message struct {
	ID, Tenant, OrderingKey, Data string
	// Sent is before its first request began, and Accepted after the 202.
	Sent, Accepted Tick
	// Index is its place in its batch, whose messages share Sent.
	Index int
	// Seen is only for one that a broker accepted, whose producer hears nothing of Hookline's commit.
	// It is its first receipt, or [Never].
	Seen Tick
	// Lost says that Postgres did not have it after a failover.
	Lost bool
}

// Ordering is what an endpoint was promised.
type Ordering string

// The orderings.
const (
	BestEffort Ordering = "best_effort"
	Strict     Ordering = "strict"
	ByKey      Ordering = "key"
)

// Endpoint subscribes to all messages of its tenant.
type Endpoint struct {
	Tenant      string
	Ordering    Ordering
	MaxInFlight int
	// Receipts are the requests that got a 2xx, in order.
	Receipts []Receipt
	// Moves are its changes of URL, each from after the 200. The first leaves address 0, and so on.
	Moves []Tick
}

// Receipt is written before its 2xx is sent.
type Receipt struct {
	ID, Data string
	At       Tick
	Address  int
}

// Episode is one fault and the recovery from it.
type Episode struct {
	Name  string
	Began Tick
	// Graceful says that nothing may be repeated.
	Graceful bool
	Loss     Loss
}

// Loss is the time in which commits did not reach the replica that was then promoted: from
// before it had last caught up, until after the old primary's end. Most episodes have none.
type Loss struct{ From, To Tick }

// touches says whether a message may have been committed in that time.
func (l Loss) touches(m Message) bool { return m.Sent < l.To && max(m.Accepted, m.Seen) > l.From }
