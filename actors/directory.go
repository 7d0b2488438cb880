package actors

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore"
)

// A directory that holds more than this is dropped, and fills again with what is in use.
const (
	maxDirectoryTenants = 100_000
	maxDirectoryFilters = 20_000
)

// directory knows who subscribes to what, for the tenants that have published lately.
type directory struct {
	tenants map[engine.Tenant]*roster
	filters map[string]*engine.Filter
}

// roster holds one tenant's endpoints that collect deliveries.
type roster struct {
	byID map[engine.EndpointID]*subscriber
	// byKey finds the candidates for a type without looking at the others; see indexKey.
	byKey map[string][]*subscriber
}

type subscriber struct {
	eventstore.Subscriber
	// lastSeen keeps a subscriber with several patterns from getting a message twice.
	lastSeen engine.Position
}

func newDirectory() *directory {
	return &directory{tenants: map[engine.Tenant]*roster{}, filters: map[string]*engine.Filter{}}
}

func (d *directory) overfull() bool {
	return len(d.tenants) > maxDirectoryTenants || len(d.filters) > maxDirectoryFilters
}

// load reads, as of a position, the tenants of the events' messages that are not known yet.
func (d *directory) load(ctx context.Context, store *eventstore.Store, events []eventstore.Event, at engine.Position) error {
	var missing []engine.Tenant
	for i := range events {
		if e := &events[i]; e.Kind == engine.EventMessagePublished && d.tenants[e.Tenant] == nil {
			d.tenants[e.Tenant] = &roster{}
			missing = append(missing, e.Tenant)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return store.Subscribers(ctx, missing, at, func(s eventstore.Subscriber) { d.tenants[s.Tenant].add(s) })
}

// update applies a change of settings.
func (d *directory) update(e *eventstore.Event) {
	r := d.tenants[e.Tenant]
	if r == nil {
		return
	}
	r.remove(e.EndpointID)
	if e.Settings.Status.Collects() {
		r.add(eventstore.Subscriber{ID: e.EndpointID, Tenant: e.Tenant, EventTypes: e.Settings.EventTypes, Filter: e.Settings.Filter})
	}
}

// subscribed yields, once each, the endpoints whose event_types match a message.
func (d *directory) subscribed(e *eventstore.Event) iter.Seq[*subscriber] {
	return func(yield func(*subscriber) bool) {
		r := d.tenants[e.Tenant]
		matches := func(p engine.TypePattern) bool { return p.Matches(e.Type) }
		for _, key := range [...]string{string(e.Type), firstSegment(string(e.Type)), ""} {
			for _, s := range r.byKey[key] {
				if s.lastSeen == e.Position {
					continue
				}
				if s.lastSeen = e.Position; slices.ContainsFunc(s.EventTypes, matches) && !yield(s) {
					return
				}
			}
		}
	}
}

func (d *directory) passes(s *subscriber, input *engine.FilterInput) (bool, error) {
	filter := d.filters[s.Filter]
	if filter == nil {
		var err error
		if filter, err = engine.CompileFilter(s.Filter); err != nil {
			return false, err
		}
		d.filters[s.Filter] = filter
	}
	return filter.Matches(input)
}

// indexKey is the whole type if the pattern is exact, else its first segment with the dot, else nothing.
func indexKey(p engine.TypePattern) string {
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

func (r *roster) add(stored eventstore.Subscriber) {
	if r.byID == nil {
		r.byID, r.byKey = map[engine.EndpointID]*subscriber{}, map[string][]*subscriber{}
	}
	s := &subscriber{Subscriber: stored}
	r.byID[s.ID] = s
	for _, pattern := range s.EventTypes {
		key := indexKey(pattern)
		r.byKey[key] = append(r.byKey[key], s)
	}
}

func (r *roster) remove(id engine.EndpointID) {
	s := r.byID[id]
	if s == nil {
		return
	}
	delete(r.byID, id)
	for _, pattern := range s.EventTypes {
		key := indexKey(pattern)
		if r.byKey[key] = slices.DeleteFunc(r.byKey[key], func(other *subscriber) bool { return other == s }); len(r.byKey[key]) == 0 {
			delete(r.byKey, key)
		}
	}
}
