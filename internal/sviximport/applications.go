package sviximport

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/convert"
)

// madeBySvix tells Svix's ids from Hookline's own, which are a character shorter.
var madeBySvix = regexp.MustCompile(`^app_[A-Za-z0-9]{27}$`)

// findStrangers deletes none: a tenant may be of another account, and the token of the wrong one.
func (r *run) findStrangers(ctx context.Context, applications []application) error {
	atSvix := map[api.Tenant]bool{}
	for _, a := range applications {
		atSvix[a.ID] = true
	}
	r.strangers = map[string]api.Tenant{}
	for t, err := range r.To.ListTenants(client.TenantFilter{}).All(ctx, client.Paging{Limit: pageLength}) {
		if err != nil {
			return err
		}
		if atSvix[t.Name] {
			continue
		}
		r.strangers[string(t.Name)], r.strangers[convert.ValueOr(t.ExternalID, string(t.Name))] = t.Name, t.Name
		if r.Only == "" && madeBySvix.MatchString(string(t.Name)) {
			r.report.add(Finding{Tenant: t.Name}, Noted, "this account has no such application: if it was deleted at Svix, delete the tenant")
		}
	}
	return nil
}

func (r *run) copyApplication(ctx context.Context, a *application) error {
	endpoints, err := list[endpoint](ctx, r.From, a.path()+"/endpoint")
	if isGone(err) {
		r.report.count(&r.report.Applications.LeftOut)
		r.report.add(Finding{Tenant: a.ID}, LeftOut, goneMeanwhile)
		return nil
	}
	if err != nil {
		return err
	}
	to, err := r.copyTenant(ctx, a)
	if detail, refused := refusal(err); refused {
		r.report.count(&r.report.Applications.LeftOut)
		r.report.add(Finding{Tenant: a.ID}, LeftOut, detail)
	} else if err != nil {
		return err
	}
	if to == nil {
		for range endpoints {
			r.report.count(&r.report.Endpoints.LeftOut)
		}
		return nil
	}
	if err := r.copyEndpoints(ctx, to, endpoints); err != nil {
		return err
	}
	return r.findDestinations(ctx, a)
}

// tenant is where an application's endpoints go.
type tenant struct {
	*application
	// isNew says that it has no endpoints yet, and no past.
	isNew    bool
	ceilings api.TenantLimits
}

// copyTenant returns the tenant if it exists, also beside a refusal to change it.
func (r *run) copyTenant(ctx context.Context, a *application) (*tenant, error) {
	fields := api.TenantFields{
		Name: new(asName(a.Name)), ExternalID: convert.OrNil(a.UID), Metadata: metadataOf(a.Metadata), Limits: &api.TenantLimitFields{RateLimit: a.rate()},
	}
	present, err := r.To.GetTenant(ctx, a.ID)
	if errors.Is(err, api.CodeNotFound) || errors.Is(err, api.CodeTenantNotFound) {
		created := &api.TenantRecord{EffectiveLimits: api.TenantLimits{RateLimit: a.rate()}}
		if err = r.checkUID(a); err == nil && !r.DryRun {
			created, err = r.To.PutTenant(ctx, a.ID, fields)
		}
		if err != nil {
			return nil, err
		}
		r.tellName(Finding{Tenant: a.ID}, a.Name)
		r.report.count(&r.report.Applications.Created)
		return &tenant{a, true, created.EffectiveLimits}, nil
	}
	if err != nil {
		return nil, err
	}
	to := &tenant{a, false, present.EffectiveLimits}
	switch {
	case present.Name == *fields.Name && convert.ValueOr(present.ExternalID, "") == a.UID &&
		engine.SameMetadata(present.Metadata, fields.Metadata) && convert.ValueOr(present.Limits.RateLimit, 0) == convert.ValueOr(a.rate(), 0):
	case changedLaterHere(present.CreatedAt, present.UpdatedAt, a.UpdatedAt):
		r.report.add(Finding{Tenant: a.ID}, Noted, keptAsItIs)
	default:
		return to, r.updateTenant(ctx, to, present)
	}
	r.report.count(&r.report.Applications.Unchanged)
	return to, nil
}

// updateTenant leaves alone what Svix does not know, such as a suspension and other limits.
func (r *run) updateTenant(ctx context.Context, to *tenant, present *api.TenantRecord) error {
	if err := r.checkUID(to.application); err != nil {
		return err
	}
	if !r.DryRun {
		patch, err := json.Marshal(map[string]any{
			"name": asName(to.Name), "external_id": convert.OrNil(to.UID), "metadata": replacing(present.Metadata, to.Metadata),
			"limits": map[string]*float64{"rate_limit": to.rate()},
		})
		updated, updateErr := r.To.UpdateTenant(ctx, to.ID, api.TenantFields{}, client.RawBody(patch))
		if err := cmp.Or(err, updateErr); err != nil {
			return err
		}
		to.ceilings = updated.EffectiveLimits
	}
	r.tellName(Finding{Tenant: to.ID}, to.Name)
	r.report.count(&r.report.Applications.Updated)
	return nil
}

// checkUID refuses as Hookline would, but in a dry run too, and names the other tenant.
func (r *run) checkUID(a *application) error {
	if other, taken := r.strangers[a.UID]; taken {
		return refuse(fmt.Sprintf("the tenant %s has its uid, and would get its messages: delete that tenant, or change its external_id", other))
	}
	if err := engine.ValidateLabel("uid", a.UID); err != nil {
		return refuse(err.Error())
	}
	return nil
}

func (r *run) tellName(subject Finding, name string) {
	if asName(name) != name {
		r.report.add(subject, Noted, fmt.Sprintf("its name was fitted on one line of %d characters", maxName))
	}
}
