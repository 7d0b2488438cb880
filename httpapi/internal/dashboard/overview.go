package dashboard

import (
	"cmp"
	"slices"

	"github.com/hookline/hookline/client"
)

const (
	// An overview looks through the newest surveyPages × surveyPageSize endpoints, and names the worst maxTroubled.
	surveyPages    = 4
	surveyPageSize = 250
	maxTroubled    = 8
)

var toneRanks = map[tone]int{bad: 0, warning: 1, neutral: 2}

// survey is how the endpoints are doing.
type survey struct {
	Endpoints, Pending int64
	Troubled           []*endpoint
	// MoreTroubled counts those that are left out of Troubled.
	MoreTroubled int64
	// Partial says that there are more endpoints than were looked at.
	Partial bool
}

func surveyEndpoints(v *visit) (s survey, err error) {
	paging := client.Paging{Limit: surveyPageSize}
	for range surveyPages {
		part, err := v.endpoints(client.EndpointFilter{}).Page(v.asVisitor, paging)
		if err != nil {
			return s, err
		}
		for _, e := range part.Data {
			s.Endpoints, s.Pending = s.Endpoints+1, s.Pending+e.Health.Pending
			if conditionOf(&e).Reason != "" {
				s.Troubled = append(s.Troubled, &e)
			}
		}
		if s.Partial = part.NextCursor != nil; !s.Partial {
			break
		}
		paging.Cursor = *part.NextCursor
	}
	slices.SortStableFunc(s.Troubled, func(a, b *endpoint) int {
		return cmp.Or(toneRanks[conditionOf(a).Tone]-toneRanks[conditionOf(b).Tone], cmp.Compare(b.Health.Pending, a.Health.Pending))
	})
	if len(s.Troubled) > maxTroubled {
		s.Troubled, s.MoreTroubled = s.Troubled[:maxTroubled], int64(len(s.Troubled)-maxTroubled)
	}
	return s, nil
}

func showHome(v *visit) error {
	if !v.who.Admin {
		return v.redirect(v.home())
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
