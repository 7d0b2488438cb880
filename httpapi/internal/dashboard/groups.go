package dashboard

import (
	"cmp"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

const groupsPath = "/groups"

var groupSorts = []choice{{"", "Most messages"}, {"failed_attempts", "Most failures"}, {"latency", "Slowest"}}

// groupRow is a tenant or a type, with where it leads, if anywhere.
type groupRow struct {
	api.StatsGroup
	URL string
}

func showGroups(v *visit) error {
	p, by := choosePeriod(v), cmp.Or(api.StatsGrouping(v.input("by")), api.GroupByType)
	stats, err := v.stats(client.StatsQuery{
		StatsPeriod: client.StatsPeriod{Since: p.since, Until: p.until}, GroupBy: by, Sort: api.StatsSort(v.input("sort")),
	})
	if err != nil {
		return err
	}
	rows := make([]groupRow, len(stats.Groups))
	for i, g := range stats.Groups {
		if rows[i].StatsGroup = g; g.Tenant != "" {
			rows[i].URL = p.link(Root+tenantPath(g.Tenant), nil)
		} else if v.tenant != "" {
			query := periodQuery(p.since, p.until)
			query.Set("type", string(g.Type))
			rows[i].URL = withQuery(v.scopeURL()+"/messages", query)
		}
	}
	return v.render(screen{Template: "groups", Title: "By " + string(by), Section: "Overview"}, struct {
		shownPeriod
		Sorts []link
		Rows  []groupRow
		More  bool
	}{p, v.filterLinks("sort", v.input("sort"), groupSorts), rows, stats.MoreGroups})
}
