package dashboard

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

const (
	tenantSettingsSection = "Settings"
	tenantSettingsPath    = "/settings"
	limitPrefix           = "limits."
)

var (
	tenantFields = []field{
		{Name: "name", Label: "Name", Control: line, Hint: "For people."},
		{Name: "external_id", Label: "External id", Control: code, Hint: "A second name, which no other tenant has."},
		{Name: "notices", Label: "Notices", Control: menu, Choices: []choice{{"false", "Off"}, {"true", "On"}},
			Hint: "Tells its own endpoints when one is changed or disabled, or a delivery fails."},
		{Name: "metadata", Label: "Metadata", Control: lines, Wide: true, Placeholder: `{"plan": "gold"}`, Hint: "A JSON object. The tenant does not see it."},
	}
	limitFields = []field{
		{Name: limitPrefix + "endpoints", Label: "Endpoints", Control: code},
		{Name: limitPrefix + "publish_rate", Label: "Messages a second", Control: code, Hint: "A publish beyond it is refused, and can be sent again."},
		{Name: limitPrefix + "rate_limit", Label: "Attempts a second", Control: code, Hint: "At each endpoint, also those that exist."},
		{Name: limitPrefix + "max_in_flight", Label: "Requests at once", Control: code, Hint: "At each endpoint, also those that exist."},
		{Name: limitPrefix + "event_types", Label: "Event types", Control: code, Wide: true,
			Hint: "Such as invoice.*, user.created. No other is delivered or shown to it, and pending deliveries of others are cancelled."},
	}
)

// limitTexts are by the names of limitFields. One that is not set is empty.
func limitTexts(l api.TenantLimits) map[string]string {
	var values map[string]any
	text, _ := json.Marshal(l)
	_ = json.Unmarshal(text, &values)
	texts := map[string]string{limitPrefix + "event_types": join(l.EventTypes)}
	for name, value := range values {
		if number, isNumber := value.(float64); isNumber {
			texts[limitPrefix+name] = strconv.FormatFloat(number, 'f', -1, 64)
		}
	}
	return texts
}

func showTenantSettings(v *visit) error { return renderTenantSettings(v, nil) }

// renderTenantSettings shows what is stored or, with faults, what was typed.
func renderTenantSettings(v *visit, faults fieldErrors) error {
	t := v.account
	if t == nil || !v.isStaff() {
		return errNoSuchPage
	}
	page := struct {
		*account
		ETag          string
		Fields, Bound []field
		Faults        fieldErrors
	}{account: t, ETag: t.etag, Faults: faults}
	stored, effective := limitTexts(t.Limits), limitTexts(t.EffectiveLimits)
	stored["name"], stored["notices"], stored["metadata"] = t.Name, strconv.FormatBool(t.Notices), showJSON(t.Metadata)
	stored["external_id"] = orZero(t.ExternalID)
	fill := func(f field) field {
		if f.Value = stored[f.Name]; len(faults) > 0 {
			return f.filled(v, faults)
		}
		return f
	}
	if len(faults) > 0 {
		page.ETag = v.input("etag")
	}
	for _, f := range tenantFields {
		page.Fields = append(page.Fields, fill(f))
	}
	for _, f := range limitFields {
		if f.Placeholder = "The default"; stored[f.Name] == "" {
			f.Placeholder = "The default: " + cmp.Or(effective[f.Name], "no limit")
		}
		f.Hint = cmp.Or(f.Hint, fmt.Sprintf("It has %d. A lower limit removes none.", t.Endpoints))
		page.Bound = append(page.Bound, fill(f))
	}
	return v.render(screen{Template: "tenant_settings", Title: "Tenant settings", Section: tenantSettingsSection, Status: faults.status()}, page)
}

func saveTenantSettings(v *visit) error {
	if v.account == nil {
		return errNoSuchPage
	}
	faults, limits, names := fieldErrors{}, object{}, []string{"name", "external_id", "metadata"}
	fields := object{"name": v.input("name"), "notices": v.input("notices") == "true", "status": v.account.Status, "limits": limits}
	fields["external_id"] = v.input("external_id")
	if text := v.input("metadata"); json.Valid([]byte(text)) {
		fields["metadata"] = json.RawMessage(text)
	} else if text != "" {
		faults["metadata"] = `Write a JSON object, such as {"plan": "gold"}.`
	}
	for _, f := range limitFields {
		name, text := strings.TrimPrefix(f.Name, limitPrefix), v.input(f.Name)
		switch names = append(names, f.Name); {
		case text == "":
		case name == "event_types":
			limits[name] = append([]string{}, splitList[string](text)...)
		default:
			var err error
			if limits[name], err = parseRate(text, ""); err != nil {
				faults[f.Name] = "Write a number, or leave it empty for the default."
			}
		}
	}
	if len(faults) > 0 {
		return renderTenantSettings(v, faults)
	}
	_, err := v.rest.PutTenant(v.asVisitor, v.tenant, api.TenantFields{}, asTyped(fields), client.IfMatch(v.input("etag")))
	switch {
	case errors.Is(err, api.CodePreconditionFailed):
		return renderTenantSettings(v, fieldErrors{"": "Someone has changed this tenant since you opened the page, so nothing was saved. Open the page anew to see their changes."})
	case err != nil:
		return orElse(faults.blame(err, names...), func() error { return renderTenantSettings(v, faults) })
	}
	return v.done(Root+v.tenantPath()+tenantSettingsPath, notice{Text: "The tenant was saved."})
}

func setTenantStatus(v *visit) error {
	t, err := v.rest.UpdateTenant(v.asVisitor, v.tenant, api.TenantFields{Status: new(api.TenantStatus(v.input("status")))})
	if err != nil {
		return err
	}
	done := notice{Text: "The tenant is active. What has waited goes out now."}
	if t.Status == api.TenantSuspended {
		done.Text = "The tenant was suspended."
	}
	return v.done(Root+v.tenantPath()+tenantSettingsPath, done)
}

func deleteTenant(v *visit) error {
	if v.input("confirm") != string(v.tenant) {
		return refusal(http.StatusUnprocessableEntity, "Nothing was deleted, because what you typed is not the tenant's id. Go back, and type "+string(v.tenant)+".")
	}
	if err := v.rest.DeleteTenant(v.asVisitor, v.tenant); err != nil {
		return err
	}
	return v.done(Root+"/tenants", notice{Text: string(v.tenant) + " was deleted."})
}
