package sviximport

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"slices"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/fromsvix"
)

// copyEndpoints deletes first and creates last, so that a uid is free before it is taken again.
func (r *run) copyEndpoints(ctx context.Context, to *tenant, endpoints []endpoint) error {
	present, err := r.movedEndpoints(ctx, to)
	if err != nil {
		return err
	}
	for formerID, e := range present {
		if printsOf(e) != nil && !slices.ContainsFunc(endpoints, func(atSvix endpoint) bool { return atSvix.ID == formerID }) {
			if err := r.deleteEndpoint(ctx, e); err != nil {
				return err
			}
		}
	}
	var missing []*plan
	for i := range endpoints {
		e := &endpoints[i]
		switch p, err := r.readPlan(ctx, to, e); {
		case isGone(err):
			r.leaveOut(Finding{Tenant: to.ID, Object: e.ID}, LeftOut, goneMeanwhile)
		case err != nil:
			return err
		case present[e.ID] == nil:
			missing = append(missing, p)
		default:
			if err := r.updateEndpoint(ctx, p, present[e.ID]); err != nil {
				return err
			}
		}
	}
	return r.createEndpoints(ctx, to, missing)
}

// movedEndpoints returns the tenant's endpoints by their former ids.
func (r *run) movedEndpoints(ctx context.Context, to *tenant) (map[string]*api.Endpoint, error) {
	moved := map[string]*api.Endpoint{}
	if to.isNew {
		return moved, nil
	}
	for e, err := range r.To.ListEndpoints(to.ID, client.EndpointFilter{}).All(ctx, client.Paging{Limit: pageLength}) {
		if err != nil {
			return nil, err
		}
		if e.FormerID != "" {
			moved[e.FormerID] = e
		}
	}
	return moved, nil
}

func (r *run) readPlan(ctx context.Context, to *tenant, e *endpoint) (*plan, error) {
	path := to.path() + "/endpoint/" + url.PathEscape(e.ID)
	for _, part := range []string{"/secret", "/headers"} {
		if err := r.From.get(ctx, path+part, e); err != nil {
			return nil, err
		}
	}
	holds, err := r.extrasOf(ctx, path)
	return newPlan(e, to.ceilings, holds), err
}

func (r *run) leaveOut(subject Finding, outcome Outcome, detail string) {
	r.report.count(&r.report.Endpoints.LeftOut)
	r.report.add(subject, outcome, detail)
}

func (r *run) deleteEndpoint(ctx context.Context, e *api.Endpoint) error {
	if !r.DryRun {
		if err := r.To.DeleteEndpoint(ctx, e.Tenant, e.ID); err != nil && !errors.Is(err, api.CodeNotFound) {
			return err
		}
	}
	r.report.count(&r.report.Endpoints.Deleted)
	r.report.add(Finding{Tenant: e.Tenant, Object: e.FormerID, Endpoint: e.ID}, Noted, "it was deleted at Svix, so it is here too")
	return nil
}

func (r *run) createEndpoints(ctx context.Context, to *tenant, plans []*plan) (err error) {
	var deleted []string
	if len(plans) > 0 && !to.isNew {
		if deleted, err = r.deletedHere(ctx, to.ID); err != nil {
			return err
		}
	}
	for _, p := range plans {
		subject := Finding{Tenant: to.ID, Object: p.ID}
		if slices.Contains(deleted, p.ID) {
			r.leaveOut(subject, Noted, "it was deleted in Hookline, and is not brought back")
			continue
		}
		subject.Endpoint, err = r.createEndpoint(ctx, to, p)
		if detail, refused := refusal(err); refused {
			r.leaveOut(subject, LeftOut, detail)
			continue
		}
		if err != nil {
			return err
		}
		r.report.count(&r.report.Endpoints.Created)
		r.tellName(subject, p.Description)
		r.tellHolds(subject, p, *p.fields.Status)
	}
	return nil
}

func (r *run) createEndpoint(ctx context.Context, to *tenant, p *plan) (api.EndpointID, error) {
	if r.DryRun {
		return "", r.check(ctx, to.ID, p)
	}
	fields, prints := p.fields, p.fingerprints()
	giveChoices(&fields, r.defaults)
	fromsvix.SetUp(&fields, convert.ValueOr(to.ceilings.MaxInFlight, 0))
	fields.MaxInFlight = under(fields.MaxInFlight, to.ceilings.MaxInFlight)
	fields.FormerID, fields.PrivateMetadata = &p.ID, ledgerPatch(prints, slices.Collect(maps.Keys(prints))...)
	created, err := r.To.CreateEndpoint(ctx, to.ID, fields)
	if err != nil {
		return "", err
	}
	return created.ID, nil
}

// check asks Hookline whether it would take the endpoint. The rate is left out, since a dry run has not set its ceiling.
func (r *run) check(ctx context.Context, to api.Tenant, p *plan) error {
	fields := p.fields
	fields.RateLimit = nil
	return r.To.CheckEndpoint(ctx, to, fields)
}

// tellHolds reports what an endpoint lacks, until a person has made it active. A disabled one was sent nothing at Svix either.
func (r *run) tellHolds(subject Finding, p *plan, status api.EndpointStatus) {
	switch status {
	case api.StatusPaused:
		r.report.add(subject, Held, p.holds...)
	case api.StatusDisabled:
		r.report.add(subject, Noted, convert.Each(p.holds, func(hold string) string { return "before you enable it: " + hold })...)
	case api.StatusActive:
	}
}

// deletedHere returns the former ids of the tenant's deleted endpoints, as far back as their history is kept.
func (r *run) deletedHere(ctx context.Context, to api.Tenant) (formerIDs []string, err error) {
	const deleted = api.TypePattern(api.EventEndpointDeleted)
	for entry, err := range r.To.ListAudit(client.AuditFilter{Tenant: to, Action: deleted}).All(ctx, client.Paging{Limit: pageLength}) {
		if err != nil {
			return nil, err
		}
		events, err := r.To.ListHistory(to, api.EndpointID(*entry.Object), client.HistoryFilter{Type: deleted}).Page(ctx, client.Paging{Limit: 1})
		if errors.Is(err, api.CodeNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		var formerID string
		if len(events.Data) > 0 && json.Unmarshal(events.Data[0].Data.Settings["former_id"], &formerID) == nil {
			formerIDs = append(formerIDs, formerID)
		}
	}
	return formerIDs, nil
}
