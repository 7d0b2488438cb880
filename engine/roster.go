package engine

import (
	"errors"
	"slices"
	"strings"
)

// Subscriber is an endpoint that collects deliveries, as routing sees it.
type Subscriber struct {
	ID         EndpointID
	EventTypes []TypePattern
	Filter     string
}

// Match is what becomes of a message at an endpoint that subscribes to its type.
type Match struct {
	Endpoint EndpointID
	// Erred says that the filter failed. If it Delivers all the same, the delivery is undecided.
	Delivers, Erred bool
}

// Roster holds one tenant's subscribers, and finds those of a type without
// looking at most others. The zero value is empty. Match may run beside itself.
type Roster struct {
	members map[EndpointID]*member
	// shelves are by indexKey.
	shelves map[string]*shelf
	bytes   int
}

type member struct {
	Subscriber
	// places has one for each key among its patterns.
	places []shelfPlace
}

type shelfPlace struct {
	key   string
	index int
}

type shelf struct {
	members  []*member
	patterns int
}

// indexKey is the whole type if the pattern is exact, else its first segment with the dot, else nothing.
func indexKey(p TypePattern) string {
	switch {
	case p.Exact():
		return string(p)
	case p[0] == '*':
		return ""
	default:
		return firstSegment(string(p))
	}
}

func firstSegment(name string) string { return name[:strings.IndexByte(name, '.')+1] }

// keysOf returns the keys under which a pattern that matches the type may stand.
func keysOf(messageType MessageType) []string {
	keys := [...]string{string(messageType), "", firstSegment(string(messageType))}
	if keys[2] == "" {
		return keys[:2]
	}
	return keys[:]
}

func (m *member) size() int {
	const perMember, perPattern = 300, 100
	size := perMember + len(m.Filter)
	for _, pattern := range m.EventTypes {
		size += perPattern + len(pattern)
	}
	return size
}

func (m *member) placeOn(key string) int {
	return slices.IndexFunc(m.places, func(p shelfPlace) bool { return p.key == key })
}

// Len returns the number of subscribers.
func (r *Roster) Len() int { return len(r.members) }

// Size is about how many bytes the roster takes.
func (r *Roster) Size() int { return r.bytes }

// Filters returns the source of each subscriber's filter.
func (r *Roster) Filters() (sources []string) {
	for _, m := range r.members {
		if m.Filter != "" {
			sources = append(sources, m.Filter)
		}
	}
	return sources
}

// Set adds a subscriber, or replaces the one with its ID.
func (r *Roster) Set(s Subscriber) {
	r.Remove(s.ID)
	if r.members == nil {
		r.members, r.shelves = map[EndpointID]*member{}, map[string]*shelf{}
	}
	m := &member{Subscriber: s}
	r.members[s.ID] = m
	r.bytes += m.size()
	for _, pattern := range s.EventTypes {
		key := indexKey(pattern)
		if m.placeOn(key) >= 0 {
			continue
		}
		if r.shelves[key] == nil {
			r.shelves[key] = &shelf{}
		}
		on := r.shelves[key]
		m.places = append(m.places, shelfPlace{key, len(on.members)})
		on.members, on.patterns = append(on.members, m), on.patterns+len(s.EventTypes)
	}
}

// Remove does nothing if there is no such subscriber.
func (r *Roster) Remove(id EndpointID) {
	m := r.members[id]
	if m == nil {
		return
	}
	delete(r.members, id)
	r.bytes -= m.size()
	for _, place := range m.places {
		on := r.shelves[place.key]
		last := len(on.members) - 1
		moved := on.members[last]
		moved.places[moved.placeOn(place.key)].index = place.index
		on.members[place.index] = moved
		on.members, on.patterns = slices.Delete(on.members, last, last+1), on.patterns-len(m.EventTypes)
		if last == 0 {
			delete(r.shelves, place.key)
		}
	}
}

// Candidates returns, without looking at them, how many subscribers and patterns Match may have to try for a type.
func (r *Roster) Candidates(messageType MessageType) (subscribers, patterns int) {
	for _, key := range keysOf(messageType) {
		if on := r.shelves[key]; on != nil {
			subscribers, patterns = subscribers+len(on.members), patterns+on.patterns
		}
	}
	return subscribers, patterns
}

// FilterFunc applies a filter to the message at hand, as Filter.Matches does. It gives up with ErrOverBudget.
type FilterFunc func(source string) (passes bool, err error)

// Match appends what becomes of a message at each subscriber that gets it, or whose filter fails on it.
// It reports false, with a part of the matches, if filter gave up.
func (r *Roster) Match(matches []Match, topic Topic, filter FilterFunc) ([]Match, bool) {
	covers := func(p TypePattern) bool { return p.Takes(topic) }
	for _, key := range keysOf(topic.Type) {
		on := r.shelves[key]
		if on == nil {
			continue
		}
		for _, m := range on.members {
			// Of several shelves, it counts on that of its first pattern that matches.
			if first := slices.IndexFunc(m.EventTypes, covers); first < 0 || indexKey(m.EventTypes[first]) != key {
				continue
			}
			if m.Filter == "" {
				matches = append(matches, Match{Endpoint: m.ID, Delivers: true})
				continue
			}
			passes, err := filter(m.Filter)
			if errors.Is(err, ErrOverBudget) {
				return matches, false
			}
			if passes || err != nil {
				matches = append(matches, Match{Endpoint: m.ID, Delivers: passes || Undecided(err), Erred: err != nil})
			}
		}
	}
	return matches, true
}
