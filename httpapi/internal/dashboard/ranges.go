package dashboard

import (
	"maps"
	"net/url"
	"slices"
	"time"
)

// timeRange is a stretch that the charts can show, with a bar for each step and a label for each interval.
type timeRange struct {
	choice
	length, step, interval time.Duration
	stepName, tickLayout   string
}

const defaultRange = "24h"

// scales go from fine to coarse. Those with a choice are offered, and any other period takes the first that is long enough.
var scales = []timeRange{
	{choice{}, 15 * time.Minute, time.Minute, 5 * time.Minute, "minute", "15:04"},
	{choice{"1h", "1 hour"}, time.Hour, time.Minute, 15 * time.Minute, "minute", "15:04"},
	{choice{}, 2 * time.Hour, 2 * time.Minute, 30 * time.Minute, "2 minutes", "15:04"},
	{choice{}, 6 * time.Hour, 5 * time.Minute, 2 * time.Hour, "5 minutes", "15:04"},
	{choice{defaultRange, "24 hours"}, day, 30 * time.Minute, 6 * time.Hour, "half hour", "15:04"},
	{choice{}, 3 * day, time.Hour, day, "hour", "Jan 2"},
	{choice{"7d", "7 days"}, 7 * day, 3 * time.Hour, 2 * day, "3 hours", "Jan 2"},
	{choice{"30d", "30 days"}, 30 * day, 12 * time.Hour, 7 * day, "12 hours", "Jan 2"},
	{choice{}, 120 * day, day, 28 * day, "day", "Jan 2"},
	{choice{}, 730 * day, 7 * day, 182 * day, "week", "Jan 2006"},
	{choice{}, 3660 * day, 28 * day, 896 * day, "4 weeks", "Jan 2006"},
}

// shownPeriod is the period that a page covers, with the links and the form that change it. Until is zero for now.
type shownPeriod struct {
	timeRange
	since, until time.Time
	Ranges       []link
	Fields       []field
	// Kept holds the rest of the page's query, which the form has to send again.
	Kept url.Values
}

// choosePeriod reads since and until, or else range. A period that cannot be read gives the default, and its faults.
func choosePeriod(v *visit) shownPeriod {
	faults := fieldErrors{}
	since, until := v.period(faults)
	end := until
	if end.IsZero() {
		end = time.Now()
	}
	if since.IsZero() && !until.IsZero() {
		since = until.Add(-day)
	}
	scale := slices.IndexFunc(scales, func(r timeRange) bool { return r.length >= end.Sub(since) })
	if len(faults) == 0 && !since.IsZero() && (scale < 0 || !since.Before(end)) {
		faults["since"] = "Choose a time within the ten years before the end."
	}
	p := shownPeriod{Fields: []field{sinceField.filled(v, faults), untilField.filled(v, faults)}, Kept: v.r.URL.Query()}
	if len(faults) == 0 && !since.IsZero() {
		p.timeRange, p.since, p.until = scales[scale], since.UTC(), until.UTC()
		p.choice = choice{}
	} else {
		for _, r := range scales {
			if r.Value != "" && (r.Value == v.input("range") || r.Value == defaultRange && p.Value == "") {
				p.timeRange, p.since = r, time.Now().UTC().Add(-r.length).Truncate(time.Minute)
			}
		}
	}
	for _, name := range []string{"range", "since", "until", "cursor"} {
		p.Kept.Del(name)
	}
	for _, r := range scales {
		if r.Value != "" {
			query := maps.Clone(p.Kept)
			query.Set("range", r.Value)
			p.Ranges = append(p.Ranges, link{Label: r.Label, URL: withQuery(v.r.URL.EscapedPath(), query), Current: r.Value == p.Value})
		}
	}
	return p
}

// link leads to another page for the same period.
func (p *shownPeriod) link(path string, query url.Values) string {
	all := url.Values{"range": {p.Value}}
	if p.Value == "" {
		all = periodQuery(p.since, p.until)
	}
	maps.Copy(all, query)
	return withQuery(path, all)
}

func periodQuery(since, until time.Time) url.Values {
	query := url.Values{"since": {since.UTC().Format(momentLayout)}}
	if !until.IsZero() {
		query.Set("until", until.UTC().Format(momentLayout))
	}
	return query
}
