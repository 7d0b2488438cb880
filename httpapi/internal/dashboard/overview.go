package dashboard

import (
	"cmp"
	"slices"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

const (
	// An overview looks at the surveySize endpoints with the largest backlog and as many that are unhealthy, and names the worst maxTroubled.
	surveySize  = 100
	maxTroubled = 8
)

var toneRanks = map[tone]int{bad: 0, warning: 1, neutral: 2}

// survey is how the endpoints are doing.
type survey struct {
	Endpoints, Pending int64
	Troubled           []*endpoint
	// MoreTroubled says that some are left out of Troubled.
	MoreTroubled bool
	// MoreEndpoints and MorePending say that there are more than were counted.
	MoreEndpoints, MorePending bool
}

func surveyEndpoints(v *visit) (s survey, err error) {
	paging := client.Paging{Limit: surveySize}
	part, err := v.endpoints(client.EndpointFilter{Sort: api.SortBacklog}).Page(v.asVisitor, paging)
	if err != nil {
		return s, err
	}
	looked := part.Data
	s.Endpoints, s.MoreEndpoints = int64(len(looked)), part.NextCursor != nil
	for _, e := range looked {
		s.Pending, s.MorePending = s.Pending+e.Health.Pending, s.MoreEndpoints && e.Health.Pending > 0
	}
	if s.MoreEndpoints {
		if part, err = v.endpoints(client.EndpointFilter{Sort: api.SortBacklog, Health: api.HealthUnhealthy}).Page(v.asVisitor, paging); err != nil {
			return s, err
		}
		looked = append(looked, part.Data...)
	}
	for _, e := range looked {
		if conditionOf(&e).Reason != "" && !slices.ContainsFunc(s.Troubled, func(known *endpoint) bool { return known.ID == e.ID }) {
			s.Troubled = append(s.Troubled, &e)
		}
	}
	slices.SortStableFunc(s.Troubled, func(a, b *endpoint) int {
		return cmp.Or(toneRanks[conditionOf(a).Tone]-toneRanks[conditionOf(b).Tone], cmp.Compare(b.Health.Pending, a.Health.Pending))
	})
	if len(s.Troubled) > maxTroubled {
		s.Troubled, s.MoreTroubled = s.Troubled[:maxTroubled], true
	}
	return s, nil
}

func showHome(v *visit) error {
	if !v.isStaff() {
		return v.redirect(withQuery(v.home(), v.r.URL.Query()))
	}
	return showOverview(v)
}

func showOverview(v *visit) error {
	charts, err := loadActivity(v)
	if err != nil {
		return err
	}
	endpoints, err := surveyEndpoints(v)
	if err != nil {
		return err
	}
	return v.render(screen{Template: "overview", Title: "Overview", Section: "Overview"}, struct {
		Activity *activity
		Survey   survey
	}{charts, endpoints})
}
