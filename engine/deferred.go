package engine

import (
	"cmp"
)

// DeferredPage is a stretch of one tenant's log.
type DeferredPage struct {
	Messages []LoggedMessage
	// Changes are those after Since, up to the last of the messages.
	Changes []LoggedChange
	Since   Position
	// Roster is the tenant's at Since. It is nil if that is where DeferredLog.KnownThrough stands.
	Roster *Roster
	// Allowed is as it was when the page was read.
	Allowed AllowedTypes
}

// MatchedMessage is a message with what becomes of it at each subscriber.
type MatchedMessage struct {
	*LoggedMessage
	Matches []Match
}

// DeferredLog routes the messages of one tenant that their appends left. Each is matched
// against the endpoints as they were at its place in the log, however late that happens.
//
// Its driver gives it pages with Continue, and stores each Step. If that fails, it starts over from the zero value.
type DeferredLog struct {
	// unrouted is the rest of the last page. Its roster is moved along.
	unrouted DeferredPage
}

// Len returns how many messages have been read and not routed.
func (d *DeferredLog) Len() int { return len(d.unrouted.Messages) }

// KnownThrough returns the position up to which it knows the tenant's endpoints, or -1.
func (d *DeferredLog) KnownThrough() Position {
	if d.unrouted.Roster == nil {
		return -1
	}
	return d.unrouted.Since
}

// Continue takes the next page, once the last has been routed.
func (d *DeferredLog) Continue(page DeferredPage) {
	page.Roster = cmp.Or(page.Roster, d.unrouted.Roster)
	d.unrouted = page
}

// Step routes the next message, and more until they have enough matches or the time is up.
//
// passes evaluates a filter on the first of the messages that it is given. After ErrOverBudget from it, the step is void.
func (d *DeferredLog) Step(enough int, inTime func() bool, passes func(ahead []LoggedMessage, filter string) (bool, error)) (step []MatchedMessage) {
	page := &d.unrouted
	var matches []Match
	for len(page.Messages) > 0 && (len(step) == 0 || (len(matches) < enough && inTime())) {
		m := &page.Messages[0]
		for ; len(page.Changes) > 0 && page.Changes[0].Position < m.Position; page.Changes = page.Changes[1:] {
			page.Changes[0].ApplyTo(page.Roster)
		}
		all, complete := matches, true
		if page.Allowed.Allow(m.Type) {
			all, complete = page.Roster.Match(matches, m.Topic(), func(filter string) (bool, error) { return passes(page.Messages, filter) })
		}
		if !complete {
			return nil
		}
		step, matches = append(step, MatchedMessage{m, all[len(matches):]}), all
		page.Messages, page.Since = page.Messages[1:], m.Position
	}
	return step
}
