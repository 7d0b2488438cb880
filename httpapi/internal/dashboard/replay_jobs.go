package dashboard

import (
	"net/http"

	"github.com/hookline/hookline/api"
)

// These pages are of the visit's tenant or, without one, span all.

func (v *visit) jobsURL() string { return Root + v.tenantPath() + "/replays" }

func showReplayJobs(v *visit) error {
	form := &replayForm{Action: v.jobsURL()}
	if err := form.fill(v, func(replay api.ReplayRequest) (err error) {
		var count *api.ReplayJobCount
		if request := (api.ReplayJobRequest{ReplayRequest: replay}); v.tenant == "" {
			count, err = v.rest.CountGlobalReplayJob(v.asVisitor, request)
		} else {
			count, err = v.rest.CountReplayJob(v.asVisitor, v.tenant, request)
		}
		if err != nil {
			return err
		}
		if form.Preview, form.Endpoints = &count.ReplayTally, &count.Endpoints; form.Sendable() == 0 {
			form.Outage, err = findOutage(v)
		}
		return err
	}); err != nil {
		return err
	}
	// It decides which endpoints are counted, so it comes before the preview.
	form.Fields = append(form.Fields, field{
		Name: "resume", Label: "Disabled for failing", Control: menu, Choices: []choice{{"", "Leave out"}, {"on", "Enable, and catch up"}},
	}.filled(v, form.Faults))
	all := v.rest.ListGlobalReplayJobs()
	if v.tenant != "" {
		all = v.rest.ListReplayJobs(v.tenant)
	}
	jobs, err := listAs(v, all, func(terms api.ReplayTerms) replayView {
		return replayView{ReplayTerms: terms, URL: v.jobsURL() + "/" + terms.ID.String()}
	})
	if err != nil {
		return err
	}
	return v.render(screen{Template: "replay_jobs", Title: "Replay to all", Section: endpointsSection, Status: form.Faults.status()}, struct {
		Form *replayForm
		Jobs listing[replayView]
	}{form, jobs})
}

func startReplayJob(v *visit) (err error) {
	var job *api.ReplayJob
	faults := fieldErrors{}
	switch request := (api.ReplayJobRequest{ReplayRequest: readReplay(v, faults)}); {
	case len(faults) > 0:
		return showReplayJobs(v)
	case v.tenant == "":
		job, err = v.rest.StartGlobalReplayJob(v.asVisitor, request)
	default:
		job, err = v.rest.StartReplayJob(v.asVisitor, v.tenant, request)
	}
	if err != nil {
		return err
	}
	return v.redirect(v.jobsURL() + "/" + job.ID.String())
}

func showReplayJob(v *visit) (err error) {
	var job *api.ReplayJob
	all := v.rest.ListReplaysOfGlobalJob(v.replayID())
	if v.tenant == "" {
		job, err = v.rest.GetGlobalReplayJob(v.asVisitor, v.replayID())
	} else {
		all = v.rest.ListReplaysOfJob(v.tenant, v.replayID())
		job, err = v.rest.GetReplayJob(v.asVisitor, v.tenant, v.replayID())
	}
	if err != nil {
		return err
	}
	replays, err := listAs(v, all, newReplayView)
	if err != nil {
		return err
	}
	return v.render(screen{Template: "replay_job", Title: "Replay to all", Section: endpointsSection, Status: http.StatusOK}, struct {
		Replay    replayView
		Endpoints api.JobEndpoints
		Replays   listing[replayView]
	}{replayView{ReplayTerms: job.ReplayTerms, ReplayProgress: job.ReplayProgress, URL: v.jobsURL() + "/" + job.ID.String()}, job.Endpoints, replays})
}

func cancelReplayJob(v *visit) (err error) {
	var job *api.ReplayJob
	if v.tenant == "" {
		job, err = v.rest.CancelGlobalReplayJob(v.asVisitor, v.replayID())
	} else {
		job, err = v.rest.CancelReplayJob(v.asVisitor, v.tenant, v.replayID())
	}
	if err != nil {
		return err
	}
	return v.done(v.jobsURL()+"/"+v.replayID().String(), tellCancellation(job.ReplayProgress))
}
