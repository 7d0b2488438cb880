package engine

import (
	"errors"
	"iter"
	"slices"
	"strings"
)

// Subscriber is an endpoint that collects deliveries, as routing sees it.
type Subscriber struct {
	ID         EndpointID
	EventTypes []TypePattern
	Channels   Channels
	Filter     string
}

// Match is what becomes of a message at an endpoint that subscribes to its type.
type Match struct {
	Endpoint EndpointID
	// Erred says that the filter failed. If it Delivers all the same, the delivery is undecided.
	Delivers, Erred bool
}

// Roster holds one tenant's subscribers, and finds those of a topic without
// looking at most others. The zero value is empty. Match may run beside itself.
type Roster struct {
	members map[EndpointID]*member
	// shelves are by channelKey for the members that have channels, and else by indexKey.
	shelves map[string]*shelf
	bytes   int
}

type member struct {
	Subscriber
	// places has one for each of its keys.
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

// channelKey is no indexKey.
func channelKey(c Channel) string { return "#" + string(c) }

// keys returns those of the shelves on which it stands, perhaps with repeats.
func (s *Subscriber) keys() (keys []string) {
	for _, channel := range s.Channels {
		keys = append(keys, channelKey(channel))
	}
	if keys == nil {
		for _, pattern := range s.EventTypes {
			keys = append(keys, indexKey(pattern))
		}
	}
	return keys
}

// takesOn reports whether it subscribes to the topic. Of several shelves, it
// counts on that of its first channel, or else its first pattern, that matches.
func (s *Subscriber) takesOn(key string, topic Topic) bool {
	first := slices.IndexFunc(s.EventTypes, func(p TypePattern) bool { return p.Takes(topic) })
	switch {
	case first < 0:
		return false
	case len(s.Channels) > 0:
		return string(s.Channels.firstShared(topic.Channels)) == key[1:]
	default:
		return indexKey(s.EventTypes[first]) == key
	}
}

// shelvesOf yields, with their keys, the shelves on which a subscriber of the topic may stand.
func (r *Roster) shelvesOf(topic Topic) iter.Seq2[string, *shelf] {
	return func(yield func(string, *shelf) bool) {
		keys := append(make([]string, 0, 3), string(topic.Type), "")
		if segment := firstSegment(string(topic.Type)); segment != "" {
			keys = append(keys, segment)
		}
		for _, channel := range topic.Channels {
			keys = append(keys, channelKey(channel))
		}
		for _, key := range keys {
			if on := r.shelves[key]; on != nil && !yield(key, on) {
				return
			}
		}
	}
}

func (m *member) size() int {
	const perMember, perPattern, perChannel = 300, 100, 200
	size := perMember + len(m.Filter) + perChannel*len(m.Channels) + 2*m.Channels.size()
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
	for _, key := range s.keys() {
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

// Candidates returns, without looking at them, how many subscribers and patterns Match may have to try for a topic.
func (r *Roster) Candidates(topic Topic) (subscribers, patterns int) {
	for _, on := range r.shelvesOf(topic) {
		// Looking for a channel costs about as much as a pattern.
		subscribers, patterns = subscribers+len(on.members), patterns+on.patterns+len(on.members)*len(topic.Channels)
	}
	return subscribers, patterns
}

// FilterFunc applies a filter to the message at hand, as Filter.Matches does. It gives up with ErrOverBudget.
type FilterFunc func(source string) (passes bool, err error)

// Match appends what becomes of a message at each subscriber that gets it, or whose filter fails on it.
// It reports false, with a part of the matches, if filter gave up.
func (r *Roster) Match(matches []Match, topic Topic, filter FilterFunc) ([]Match, bool) {
	for key, on := range r.shelvesOf(topic) {
		for _, m := range on.members {
			if !m.takesOn(key, topic) {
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
