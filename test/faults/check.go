package faults

import (
	"fmt"
	"slices"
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
	ChangesHold     Guarantee = "a change holds for the messages that follow it"
)

// Report is the verdict on a history.
type Report struct {
	// Violations describes each breach.
	Violations map[Guarantee][]string
	// Deliveries counts first receipts, and Excused the messages that a failover took, whose receipts are not among them.
	Deliveries, Excused int
	// Repeats has an item for each episode.
	Repeats []Repeats
}

// Repeats counts receipts after a message's first.
type Repeats struct{ Total, MostAtOneEndpoint int }

// Check compares what producers were told with what receivers saw.
//
// A message is excused only if it was being accepted during a [Loss], and is lost. It may then arrive or not, in any order.
func Check(history History) Report {
	report := Report{Violations: map[Guarantee][]string{}, Repeats: make([]Repeats, len(history.Episodes))}
	var kept []Message
	doubtful := map[string]Message{}
	for _, message := range history.Messages {
		touched := slices.ContainsFunc(history.Episodes, func(e Episode) bool { return e.Loss.touches(message) })
		if touched {
			doubtful[message.Data] = message
		}
		if touched && message.Lost {
			report.Excused++
		} else {
			kept = append(kept, message)
		}
	}
	for _, endpoint := range history.Endpoints {
		c := endpointCheck{&report, endpoint, map[string]Message{}, doubtful}
		for _, message := range kept {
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
	// doubtful has, by their data, the messages that a lost commit may have held. If its 202 was lost too, nobody knows that id.
	doubtful map[string]Message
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
		original, doubtful := c.doubtful[receipt.Data]
		switch {
		case !owed && doubtful && original.Tenant == c.endpoint.Tenant:
			continue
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
		if moves := c.endpoint.Moves; receipt.Address < len(moves) && moves[receipt.Address] < message.Sent {
			c.violate(ChangesHold, "%s went to a URL that had been replaced", receipt.ID)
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
		bound := c.repeatsAllowed(episodes[i])
		if count > bound {
			c.violate(RepeatsBounded, "%d repeats in fault %d (%s), which allows %d", count, i+1, episodes[i].Name, bound)
		}
		total := &c.report.Repeats[i]
		total.Total, total.MostAtOneEndpoint = total.Total+count, max(total.MostAtOneEndpoint, count)
	}
}

func (c endpointCheck) repeatsAllowed(e Episode) int {
	if e.Graceful {
		return 0
	}
	bound := runAhead + c.endpoint.MaxInFlight
	if e.Loss == (Loss{}) {
		return bound
	}
	// Besides the successes of that time, those are unknown that were uncommitted at either end of it.
	bound *= 2
	for _, receipt := range c.endpoint.Receipts {
		if e.Loss.From < receipt.At && receipt.At < e.Loss.To {
			bound++
		}
	}
	return bound
}
