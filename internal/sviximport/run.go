package sviximport

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

// workers is how many applications are copied at once, and so how many requests are open.
const workers = 8

// Options say what to copy where.
type Options struct {
	From *Source
	// To has an admin key.
	To *client.Client
	// Only, unless empty, is the id or the uid of the one application to copy.
	Only string
	// DryRun changes nothing.
	DryRun bool
	// Progress is told how many applications are done, by one goroutine at a time.
	Progress func(done, total int)
}

// run is one import.
type run struct {
	Options
	report Report
	// defaults are the settings of a new endpoint.
	defaults *api.EndpointDefaults
	// lacking has the extras for which the server has no route.
	lacking sync.Map
	// strangers are the tenants that are none of the account's applications, by their ids and external ids.
	strangers map[string]api.Tenant
}

// Run copies the account. What Hookline refuses is a finding; anything else that fails ends the run. The report is never nil.
func Run(ctx context.Context, options Options) (*Report, error) {
	r := &run{Options: options, report: Report{Findings: []Finding{}}}
	err := r.copyAccount(ctx)
	r.report.sort()
	return &r.report, err
}

func (r *run) copyAccount(ctx context.Context) error {
	if caller, err := r.To.GetIdentity(ctx); err != nil {
		return err
	} else if !caller.Admin {
		return errors.New("an import needs an admin key of Hookline")
	}
	applications, err := list[application](ctx, r.From, apiPath+"/app")
	if err != nil {
		return err
	}
	if err := r.findStrangers(ctx, applications); err != nil {
		return err
	}
	if r.Only != "" {
		applications = slices.DeleteFunc(applications, func(a application) bool { return string(a.ID) != r.Only && a.UID != r.Only })
		if len(applications) == 0 {
			return fmt.Errorf("the account has no application with the id or uid %q", r.Only)
		}
	}
	if r.defaults, err = r.To.GetEndpointDefaults(ctx, api.SystemTenant); err != nil {
		return err
	}
	if err := r.copyEventTypes(ctx); err != nil {
		return err
	}
	if err := r.findAccountExtras(ctx); err != nil {
		return err
	}
	return r.copyApplications(ctx, applications)
}

func (r *run) copyApplications(ctx context.Context, applications []application) error {
	var (
		progress sync.Mutex
		done     int
	)
	group, working := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for i := 0; i < len(applications) && working.Err() == nil; i++ {
		group.Go(func() error {
			if err := r.copyApplication(working, &applications[i]); err != nil {
				return err
			}
			progress.Lock()
			defer progress.Unlock()
			done++
			r.Progress(done, len(applications))
			return nil
		})
	}
	if err := group.Wait(); err != nil || done == len(applications) {
		return err
	}
	return ctx.Err()
}

// refusal returns Hookline's words if it has turned down one record, which is no reason to stop.
func refusal(err error) (detail string, refused bool) {
	problem, ok := errors.AsType[*api.Problem](err)
	if !ok {
		return "", false
	}
	switch problem.Status {
	case http.StatusConflict, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return problem.Detail, true
	default:
		return problem.Detail, problem.Code == api.CodeLimitExceeded
	}
}

// changedLaterHere decides between two versions of a record that has no place for fingerprints.
func changedLaterHere(created, updated, updatedAtSvix time.Time) bool {
	return updated.After(created) && updated.After(updatedAtSvix)
}

const (
	keptAsItIs    = "it differs from Svix's, and stays as it is, because it was last changed in Hookline"
	goneMeanwhile = "Svix listed it, and then did not find it: run the import again"
)

// refuse returns a refusal that is known without asking.
func refuse(detail string) error {
	return &api.Problem{Status: http.StatusUnprocessableEntity, Code: api.CodeInvalidField, Detail: detail}
}
