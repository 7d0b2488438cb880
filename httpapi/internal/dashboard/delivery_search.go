package dashboard

import (
	"cmp"
	"net/http"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

const deliveriesSection = "Deliveries"

var deliveryFilters = []field{{Name: "type", Label: "Type", Control: code, Placeholder: "invoice.*"}, acceptedSince, acceptedUntil}

// searchDeliveries shows those of the tenant in the path, or else of all tenants.
func searchDeliveries(v *visit) (err error) {
	var page struct {
		Deliveries deliveryTable
		Status     string
		Statuses   []link
		Filters    []field
		Filtered   bool
		Outage     *outage
	}
	page.Status = v.input("status")
	page.Statuses, page.Filtered = v.filterLinks("status", page.Status, deliveryStatuses), page.Status != ""
	faults := fieldErrors{}
	since, until := v.period(faults)
	if len(faults) == 0 {
		search := client.DeliverySearch{DeliveryFilter: deliveryFilter(page.Status, since, until), Type: api.TypePattern(v.input("type"))}
		deliveries := v.rest.ListAllDeliveries(search)
		if v.tenant != "" {
			deliveries = v.rest.ListTenantDeliveries(v.tenant, search)
		}
		names := endpointNames{}
		page.Deliveries, err = listAs(v, deliveries, func(d api.Delivery) deliveryRow { return rowWithEndpoint(v, d, names) })
		if faults.blame(err, "type", "since", "until") != nil || faults[""] != "" {
			return err
		}
	}
	if page.Status == string(api.DeliveryFailed) && len(page.Deliveries.Rows) == 0 {
		if page.Outage, err = findOutage(v); err != nil {
			return err
		}
	}
	for _, filter := range deliveryFilters {
		page.Filters = append(page.Filters, filter.filled(v, faults))
		page.Filtered = page.Filtered || v.input(filter.Name) != ""
	}
	return v.render(screen{Template: "deliveries", Title: "Deliveries", Section: deliveriesSection, Status: faults.status()}, page)
}

// endpointNames asks the API once for each endpoint of a page.
type endpointNames map[api.EndpointID]string

// of returns "" for an endpoint that is gone.
func (names endpointNames) of(v *visit, e *endpoint) (string, error) {
	if _, known := names[e.ID]; !known {
		found, err := v.rest.GetEndpoint(v.asVisitor, e.Tenant, e.ID)
		if names[e.ID] = ""; err == nil {
			names[e.ID] = nameOf(found)
		} else if statusOf(err) != http.StatusNotFound {
			return "", err
		}
	}
	return names[e.ID], nil
}

func rowWithEndpoint(v *visit, d api.Delivery, names endpointNames) deliveryRow {
	e := &endpoint{Tenant: d.Tenant, ID: d.EndpointID}
	row := newDeliveryRow(v, e, d)
	name, _ := names.of(v, e) // the id will do
	row.Endpoint = &link{Label: cmp.Or(name, e.ID.String()), URL: endpointURL(e)}
	if v.tenant == "" {
		row.Endpoint.Label = string(e.Tenant) + " / " + row.Endpoint.Label
	}
	return row
}
