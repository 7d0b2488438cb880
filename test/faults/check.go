package faults

import (
	"fmt"
	"sort"
)

// runAhead is how many uncommitted successes the documented bound on repeats allows an endpoint.
const runAhead = 64

// Guarantee names what a violation breaks.
type Guarantee string

// The guarantees that a history can show broken.
const (
	NothingMissing  Guarantee = "nothing accepted is missing"
	NothingInvented Guarantee = "nothing arrives that was not accepted for the tenant"
	BytesKept       Guarantee = "bytes are kept"
	OrderKept       Guarantee = "order is kept"
	RepeatsBounded  Guarantee = "repeats are bounded"
)

// Report is the verdict on a history.
type Report struct {
	// Violations describes each breach.
	Violations map[Guarantee][]string
	// Deliveries counts first receipts.
	Deliveries int
	// Repeats has an item for each episode.
	Repeats []Repeats
}

// Repeats counts receipts after a message's first.
type Repeats struct{ Total, MostAtOneEndpoint int }

// Check compares what producers were told with what receivers saw.
func Check(history History) Report {
	report := Report{Violations: map[Guarantee][]string{}, Repeats: make([]Repeats, len(history.Episodes))}
	for _, endpoint := range history.Endpoints {
		c := endpointCheck{&report, endpoint, map[string]Message{}}
		for _, message := range history.Messages {
			if message.Tenant != endpoint.Tenant {
				continue
			}
			if _, taken := c.owed[message.ID]; taken {
				c.violate(NothingMissing, "two messages were accepted as %s", message.ID)
			}
			c.owed[message.ID] = message
		}
		firsts, repeats := c.arrivals()
		report.Deliveries += len(firsts)
		c.order(firsts)
		c.repeats(repeats, history.Episodes)
	}
	return report
}

type endpointCheck struct {
	report   *Report
	endpoint Endpoint
	owed     map[string]Message
}

func (c endpointCheck) violate(guarantee Guarantee, format string, args ...any) {
	where := fmt.Sprintf("%s, %s endpoint: ", c.endpoint.Tenant, c.endpoint.Ordering)
	c.report.Violations[guarantee] = append(c.report.Violations[guarantee], where+fmt.Sprintf(format, args...))
}

// arrivals checks that exactly the owed messages came, and returns them in the order of their first receipts.
func (c endpointCheck) arrivals() (firsts []Message, repeats []Receipt) {
	seen := map[string]bool{}
	for _, receipt := range c.endpoint.Receipts {
		message, owed := c.owed[receipt.ID]
		switch {
		case !owed:
			c.violate(NothingInvented, "%s arrived with %s", receipt.ID, receipt.Data)
			continue
		case seen[receipt.ID]:
			repeats = append(repeats, receipt)
		default:
			seen[receipt.ID] = true
			firsts = append(firsts, message)
		}
		if receipt.Data != message.Data {
			c.violate(BytesKept, "%s was sent as %s and arrived as %s", receipt.ID, message.Data, receipt.Data)
		}
	}
	for id := range c.owed {
		if !seen[id] {
			c.violate(NothingMissing, "%s never arrived", id)
		}
	}
	return firsts, repeats
}

// order needs no look at the log: a message is ahead of another there if it
// was accepted before the other was sent, or came earlier in the same batch.
func (c endpointCheck) order(firsts []Message) {
	type batch struct {
		lane string
		sent Tick
	}
	latestSent, latestOfBatch := map[string]Message{}, map[batch]Message{}
	for _, message := range firsts {
		lane := ""
		switch {
		case c.endpoint.Ordering == ByKey && message.OrderingKey != "":
			lane = message.OrderingKey
		case c.endpoint.Ordering != Strict:
			continue
		}
		if other := latestSent[lane]; other.Sent > message.Accepted {
			c.violate(OrderKept, "%s overtook %s", other.ID, message.ID)
		} else if message.Sent > other.Sent {
			latestSent[lane] = message
		}
		if other := latestOfBatch[batch{lane, message.Sent}]; other.Index > message.Index {
			c.violate(OrderKept, "%s overtook %s of its own batch", other.ID, message.ID)
		} else {
			latestOfBatch[batch{lane, message.Sent}] = message
		}
	}
}

func (c endpointCheck) repeats(repeats []Receipt, episodes []Episode) {
	counts := make([]int, len(episodes))
	for _, receipt := range repeats {
		if after := sort.Search(len(episodes), func(i int) bool { return episodes[i].Began > receipt.At }); after > 0 {
			counts[after-1]++
		} else {
			c.violate(RepeatsBounded, "%s was repeated before any fault", receipt.ID)
		}
	}
	for i, count := range counts {
		bound := runAhead + c.endpoint.MaxInFlight
		if episodes[i].Graceful {
			bound = 0
		}
		if count > bound {
			c.violate(RepeatsBounded, "%d repeats in fault %d (%s), which allows %d", count, i+1, episodes[i].Name, bound)
		}
		total := &c.report.Repeats[i]
		total.Total, total.MostAtOneEndpoint = total.Total+count, max(total.MostAtOneEndpoint, count)
	}
}
