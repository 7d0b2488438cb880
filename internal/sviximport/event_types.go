package sviximport

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/fromsvix"
	"github.com/hookline/hookline/internal/input"
)

// copyEventTypes deletes none, since the catalogue may have others. Svix itself only archives them.
func (r *run) copyEventTypes(ctx context.Context) error {
	types, err := list[eventType](ctx, r.From, apiPath+"/event-type", "include_archived", "with_content")
	if err != nil {
		return err
	}
	catalogue := map[api.MessageType]*api.EventType{}
	for t, err := range r.To.ListEventTypes(client.EventTypeView{IncludeArchived: true}).All(ctx, client.Paging{Limit: pageLength}) {
		if err != nil {
			return err
		}
		catalogue[t.Name] = t
	}
	for _, t := range types {
		err := r.copyEventType(ctx, &t, catalogue[t.Name])
		if detail, refused := refusal(err); refused {
			r.report.count(&r.report.EventTypes.LeftOut)
			r.report.add(Finding{Object: string(t.Name)}, LeftOut, detail)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (r *run) copyEventType(ctx context.Context, t *eventType, present *api.EventType) error {
	subject, counts := Finding{Object: string(t.Name)}, &r.report.EventTypes
	fields, losses := t.fields(ctx)
	if err := (&engine.EventType{Name: engine.MessageType(t.Name), Description: fields.Description}).Validate(); err != nil {
		return refuse(err.Error())
	}
	counter := &counts.Updated
	switch {
	case present == nil:
		counter = &counts.Created
	case present.Description == fields.Description && present.Archived == fields.Archived && present.Deprecated == fields.Deprecated &&
		engine.SameMetadata(present.Schema, fields.Schema):
		counter = &counts.Unchanged
	case changedLaterHere(present.CreatedAt, present.UpdatedAt, t.UpdatedAt):
		counter, losses = &counts.Unchanged, []string{keptAsItIs}
	}
	if counter != &counts.Unchanged && !r.DryRun {
		if _, err := r.To.PutEventType(ctx, t.Name, fields); err != nil {
			return err
		}
	}
	r.report.count(counter)
	r.report.add(subject, Noted, losses...)
	return nil
}

// fields returns as much as the catalogue takes, and says what is lost.
func (t *eventType) fields(ctx context.Context) (fields api.EventTypeFields, losses []string) {
	description := strings.TrimSpace(t.Description)
	fields = api.EventTypeFields{Description: strings.TrimSpace(cut(description, maxDescription)), Archived: t.Archived, Deprecated: t.Deprecated}
	if fields.Description != description {
		losses = append(losses, fmt.Sprintf("its description was cut to %d characters", maxDescription))
	}
	if t.FeatureFlag != "" || len(t.FeatureFlags) > 0 {
		losses = append(losses, "its feature flag is left out, so every tenant sees it: archive it, or set tenants' limits.event_types")
	}
	if t.GroupName != "" {
		losses = append(losses, "its group is left out")
	}
	if len(t.Schemas) == 0 {
		return fields, losses
	}
	latest := slices.MaxFunc(slices.Collect(maps.Keys(t.Schemas)), func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
	if len(t.Schemas) > 1 {
		losses = append(losses, fmt.Sprintf("of its schemas only version %s is copied", latest))
	}
	schema := t.Schemas[latest]
	if err := checkSchema(ctx, schema, nil); err != nil {
		return fields, append(losses, "left out: "+err.Error())
	}
	fields.Schema = schema
	example := fromsvix.Example(schema)
	if err := checkSchema(ctx, schema, example); err != nil {
		return fields, append(losses, "left out: "+err.Error())
	}
	fields.Example = example
	return fields, losses
}

// checkSchema applies the catalogue's rules, so that a type is not lost for its schema's sake.
func checkSchema(ctx context.Context, schema, example []byte) error {
	if err := (&engine.EventType{Name: "any", Schema: schema, Example: example}).Validate(); err != nil {
		return err
	}
	return input.CheckSchema(ctx, schema, example)
}
