package dashboard

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
	"github.com/hookline/hookline/engine"
)

const tenantsSection = "Tenants"

var (
	tenantSearchField = field{Name: "q", Label: "Id or name", Control: line, Placeholder: "Any part of it"}
	tenantSorts       = []choice{
		{"", "Newest"}, {string(api.TenantsByVolume), "Volume"}, {string(api.TenantsByFailureRate), "Failure rate"}, {string(api.TenantsByBacklog), "Backlog"},
	}
	newTenantFields = []field{
		{Name: "id", Label: "Id", Control: code, Placeholder: "acme", Required: true, Hint: "What your application publishes to. It cannot be changed."},
		{Name: "name", Label: "Name", Control: line, Placeholder: "Acme Inc.", Hint: "For people. Optional."},
	}
)

func listTenants(v *visit) error {
	sort, faults := v.input("sort"), fieldErrors{}
	tenants, err := list(v, v.rest.ListTenants(client.TenantFilter{Text: v.input(tenantSearchField.Name), Sort: api.TenantSort(sort)}))
	if faults.blame(err, tenantSearchField.Name) != nil || faults[""] != "" {
		return err
	}
	return v.render(screen{Template: "tenants", Title: tenantsSection, Section: tenantsSection, Status: faults.status()}, struct {
		listing[api.TenantSummary]
		Search field
		Sort   string
		Sorts  []link
	}{tenants, tenantSearchField.filled(v, faults), sort, v.filterLinks("sort", sort, tenantSorts)})
}

func showNewTenant(v *visit) error { return renderNewTenant(v, nil) }

func renderNewTenant(v *visit, faults fieldErrors) error {
	page := struct {
		Fields []field
		Faults fieldErrors
	}{Faults: faults}
	for _, f := range newTenantFields {
		page.Fields = append(page.Fields, f.filled(v, faults))
	}
	return v.render(screen{Template: "tenant_new", Title: "New tenant", Section: tenantsSection, Status: faults.status()}, page)
}

func createTenant(v *visit) error {
	id, faults := api.Tenant(v.input("id")), fieldErrors{}
	_, err := engine.ParseTenant(string(id))
	if fault, ok := errors.AsType[*engine.FieldError](err); ok {
		faults["id"] = sentence(fault.Remedy)
		return renderNewTenant(v, faults)
	}
	switch exists, err := v.tenantExists(id); {
	case err != nil:
		return err
	case exists: // putting it would reset its limits
		faults["id"] = "There is a tenant with this id already."
		return renderNewTenant(v, faults)
	}
	if _, err := v.rest.PutTenant(v.asVisitor, id, api.TenantFields{}, asTyped(object{"name": v.input("name")})); err != nil {
		return orElse(faults.blame(err, "name"), func() error { return renderNewTenant(v, faults) })
	}
	return v.done(Root+tenantPath(id), notice{Text: cmp.Or(v.input("name"), string(id)) + " was created."})
}

func isTenantID(text api.Tenant) bool {
	_, err := engine.ParseTenant(string(text))
	return err == nil
}

// tenantExists counts SystemTenant in, which has no record before its first message.
func (v *visit) tenantExists(tenant api.Tenant) (bool, error) {
	if tenant == api.SystemTenant || !isTenantID(tenant) {
		return tenant == api.SystemTenant, nil
	}
	_, err := v.rest.GetTenant(v.asVisitor, tenant)
	if statusOf(err) == http.StatusNotFound {
		return false, nil
	}
	return err == nil, err
}

// inKnownTenant keeps a misspelt id from showing as an empty tenant, which a form there would then create. A customer's tenant exists.
func inKnownTenant(v *visit, page handler) error {
	if v.account != nil || v.tenant == "" || v.tenant == api.SystemTenant || !v.isStaff() {
		return page(v)
	}
	unknown := v.tenant
	v.tenant = ""
	return v.render(screen{Template: "tenant_unknown", Title: "No such tenant", Section: tenantsSection, Status: http.StatusNotFound}, unknown)
}
