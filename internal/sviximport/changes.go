package sviximport

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
	"github.com/hookline/hookline/engine"
)

// updateEndpoint writes what has changed at Svix since the last run, and leaves all else as Hookline has it.
func (r *run) updateEndpoint(ctx context.Context, p *plan, present *api.Endpoint) error {
	subject := Finding{Tenant: present.Tenant, Object: p.ID, Endpoint: present.ID}
	changed := p.fingerprints().changedSince(printsOf(present))
	if len(changed) == 0 {
		r.report.count(&r.report.Endpoints.Unchanged)
		r.tellHolds(subject, p, present.Status)
		return nil
	}
	edited, err := r.editedHere(ctx, present)
	if err != nil {
		return err
	}
	if r.DryRun {
		err = r.check(ctx, present.Tenant, p)
	} else {
		err = r.apply(ctx, p, present, changed)
	}
	if detail, refused := refusal(err); refused {
		r.leaveOut(subject, Held, "its change at Svix was refused: "+detail)
		return r.hold(ctx, p, present)
	}
	if err != nil {
		return err
	}
	r.report.count(&r.report.Endpoints.Updated)
	status := present.Status
	for _, name := range changed {
		switch header, isHeader := strings.CutPrefix(name, headerMember); {
		case name == "secret" && rotates(p, present):
			r.report.add(subject, Noted, "its secret was rotated at Svix: the one that it had here signs too, for 24 hours")
		case edited[name], isHeader && edited["headers"] && present.Headers[header] != "":
			r.report.add(subject, Noted, fmt.Sprintf("%s is now as at Svix, over any change that was made in Hookline", name))
		}
		if name == "status" {
			status = *p.fields.Status
		}
	}
	r.tellHolds(subject, p, status)
	return nil
}

// rotates reports whether a new secret comes with an overlap, as it does at Svix. A new scheme has none.
func rotates(p *plan, present *api.Endpoint) bool {
	return p.fields.Secret != nil && present.Signature == *p.fields.Signature
}

func (r *run) apply(ctx context.Context, p *plan, present *api.Endpoint, changed []string) error {
	members := p.members()
	members["metadata"] = replacing(present.Metadata, p.Metadata)
	written := slices.Clone(changed)
	if slices.Contains(changed, "url") { // saved headers do not follow to another host
		for name := range p.fields.Headers {
			written = append(written, headerMember+name)
		}
	}
	patch, headers := map[string]any{engine.PrivateField: ledgerPatch(p.fingerprints(), changed...)}, map[string]json.RawMessage{}
	for _, name := range written {
		if header, isHeader := strings.CutPrefix(name, headerMember); isHeader {
			headers[header], patch["headers"] = members[name], headers
		} else {
			patch[name] = members[name] // null, if it is gone
		}
	}
	if p.fields.Secret == nil || rotates(p, present) {
		delete(patch, "secret")
	}
	// This comes first and can be repeated: after the patch, no run would know that it is due.
	if slices.Contains(changed, "secret") && rotates(p, present) {
		if _, err := r.To.RotateSecret(ctx, present.Tenant, present.ID, api.RotateRequest{Secret: p.fields.Secret}); err != nil {
			return err
		}
	}
	body, err := json.Marshal(patch)
	if err == nil {
		_, err = r.To.UpdateEndpoint(ctx, present.Tenant, present.ID, api.EndpointFields{}, client.RawBody(body))
	}
	return err
}

// hold stops an endpoint that has fallen behind Svix's. Its status loses its fingerprint, so the run that brings the change sets that too.
func (r *run) hold(ctx context.Context, p *plan, present *api.Endpoint) error {
	if r.DryRun || present.Status == api.StatusDisabled {
		return nil
	}
	fields := api.EndpointFields{Status: new(api.StatusPaused), PrivateMetadata: ledgerPatch(nil, "status")}
	if p.Disabled {
		fields.Status = p.fields.Status
	}
	_, err := r.To.UpdateEndpoint(ctx, present.Tenant, present.ID, fields)
	return err
}

// editedHere says of each field whether its last change was not an import's, which always has the private metadata among its own.
func (r *run) editedHere(ctx context.Context, e *api.Endpoint) (map[string]bool, error) {
	edited := map[string]bool{}
	for entry, err := range r.To.ListAudit(client.AuditFilter{Object: e.ID.String()}).All(ctx, client.Paging{Limit: pageLength, OldestFirst: true}) {
		if err != nil {
			return nil, err
		}
		for _, name := range entry.Changed {
			edited[name] = !slices.Contains(entry.Changed, engine.PrivateField)
		}
	}
	return edited, nil
}
