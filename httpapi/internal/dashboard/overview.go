package dashboard

import (
	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

// An overview counts the surveySize endpoints with the largest backlog, and names the worst maxTroubled of all.
const surveySize, maxTroubled = 100, 8

// survey is how the endpoints are doing.
type survey struct {
	Endpoints, Pending int64
	Troubled           []*endpoint
	// MoreTroubled says that some are left out of Troubled.
	MoreTroubled bool
	// MoreEndpoints and MorePending say that there are more than were counted.
	MoreEndpoints, MorePending bool
}

func (s *survey) count(v *visit) error {
	part, err := v.endpoints(client.EndpointFilter{Sort: api.SortBacklog}).Page(v.asVisitor, client.Paging{Limit: surveySize})
	if err != nil {
		return err
	}
	s.Endpoints, s.MoreEndpoints = int64(len(part.Data)), part.NextCursor != nil
	for _, e := range part.Data {
		s.Pending, s.MorePending = s.Pending+e.Health.Pending, s.MoreEndpoints && e.Health.Pending > 0
	}
	return nil
}

func (s *survey) findTroubled(v *visit) error {
	part, err := v.endpoints(client.EndpointFilter{Health: api.HealthUnhealthy, Sort: api.SortSeverity}).Page(v.asVisitor, client.Paging{Limit: maxTroubled})
	if err != nil {
		return err
	}
	s.MoreTroubled = part.NextCursor != nil
	for _, e := range part.Data {
		if conditionOf(&e).Reason != "" { // it may have caught up a moment ago
			s.Troubled = append(s.Troubled, &e)
		}
	}
	return nil
}

func showHome(v *visit) error {
	if !v.isStaff() {
		return v.redirect(withQuery(v.home(), v.r.URL.Query()))
	}
	return showOverview(v)
}

func showOverview(v *visit) error {
	var (
		page struct {
			Activity *activity
			Survey   survey
		}
		reads errgroup.Group
	)
	reads.Go(func() error { return page.Survey.count(v) })
	reads.Go(func() error { return page.Survey.findTroubled(v) })
	reads.Go(func() (err error) {
		page.Activity, err = loadActivity(v)
		return err
	})
	if err := reads.Wait(); err != nil {
		return err
	}
	return v.render(screen{Template: "overview", Title: "Overview", Section: "Overview"}, page)
}
