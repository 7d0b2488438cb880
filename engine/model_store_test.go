package engine

import (
	"slices"
	"time"
)

// modelStore is the backlog as Postgres keeps it, small enough to read.
type modelStore struct {
	backlog []Delivery // in queue order
	verdict int64
	// barriers has, by whether it is in the background, the position of a replay that is still being queued.
	barriers map[bool]Position
	// background has the terms of the background replays.
	background map[Position]*ReplayTerms
}

func (s *modelStore) inBackground(p Place) bool { return s.background[p.Cause] != nil }

func (s *modelStore) find(place Place) (int, bool) {
	return slices.BinarySearchFunc(s.backlog, place, func(d Delivery, p Place) int { return d.Place.Compare(p) })
}

func (s *modelStore) insert(d Delivery) {
	index, _ := s.find(d.Place)
	s.backlog = slices.Insert(s.backlog, index, d)
}

func (s *modelStore) remove(place Place) {
	if index, found := s.find(place); found {
		copy(s.backlog[1:], s.backlog[:index]) // what ends is near the front
		s.backlog = s.backlog[1:]
	}
}

// snapshot returns the backlog with each delivery's predecessor, and the first place of each lane.
func (s *modelStore) snapshot(ordering Ordering) ([]Delivery, map[Lane]Place) {
	all := slices.Clone(s.backlog)
	heads, last := map[Lane]Place{}, map[Lane]Place{}
	for i, d := range all {
		if ordering != ByKey || d.Lane == 0 {
			continue
		}
		if all[i].Previous, last[d.Lane] = last[d.Lane], d.Place; all[i].Previous == (Place{}) {
			heads[d.Lane] = d.Place
		}
	}
	return all, heads
}

func first(deliveries []Delivery, limit int, keep func(Delivery) bool) (kept []Delivery) {
	for _, d := range deliveries {
		if len(kept) >= limit {
			break
		}
		if keep(d) {
			kept = append(kept, d)
		}
	}
	return kept
}

func (s *modelStore) load(l *Load) *Page {
	barrier := s.barriers[l.Background]
	page := &Page{Verdict: s.verdict, Barred: barrier != 0, HasBackground: len(s.background) > 0}
	unended := modelStore{backlog: first(s.backlog, len(s.backlog), func(d Delivery) bool {
		return s.inBackground(d.Place) == l.Background && d.Place.Compare(l.Ended[d.Lane]) > 0
	})}
	all, heads := unended.snapshot(l.Ordering)
	visible := all
	if hidden := slices.IndexFunc(all, func(d Delivery) bool { return barrier != 0 && d.Place.Cause > barrier }); hidden >= 0 {
		visible = all[:hidden]
	}

	skips := func(lane Lane) bool {
		head, exists := heads[lane]
		return exists && slices.Contains(l.SkipLanes, lane) && head.Compare(l.After) <= 0
	}
	page.Queue = first(visible, l.Limit, func(d Delivery) bool {
		return d.Place.Compare(l.After) > 0 && (l.Ordering == Strict || d.DueAt.IsZero() && !skips(d.Lane))
	})
	skipped := slices.ContainsFunc(l.SkipLanes, skips)
	for _, d := range s.backlog {
		if skipped && (barrier == 0 || d.Place.Cause <= barrier) {
			page.Last = d.Place
		}
		if d.DueAt.After(l.Now) {
			page.NextDue = sooner(page.NextDue, d.DueAt)
		}
	}
	for _, lane := range l.Lanes {
		page.Lanes = append(page.Lanes, first(visible, l.LaneLimit, func(d Delivery) bool { return d.Lane == lane })...)
	}
	if l.Newest {
		page.Newest = slices.Clone(visible)
		slices.Reverse(page.Newest)
	}

	byDue := func(d Delivery, at time.Time, place Place) int {
		if order := d.DueAt.Compare(at); order != 0 {
			return order
		}
		return d.Place.Compare(place)
	}
	retries := first(all, len(all), func(d Delivery) bool { return !d.DueAt.IsZero() })
	slices.SortFunc(retries, func(a, b Delivery) int { return byDue(a, b.DueAt, b.Place) })
	page.Due = first(retries, l.DueLimit, func(d Delivery) bool { return byDue(d, l.DueAfter, l.DueAfterPlace) > 0 && !d.DueAt.After(l.Now) })
	return page
}
