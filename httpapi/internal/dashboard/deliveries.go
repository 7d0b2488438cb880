package dashboard

import (
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

var deliveryStatuses = []choice{
	{"", "All"}, {"pending", "Pending"}, {"failed", "Failed"}, {"succeeded", "Succeeded"}, {"cancelled", "Cancelled"},
}

// The period of a list of deliveries goes by the column that it shows.
var (
	acceptedSince = field{Name: "since", Label: "Accepted from (UTC)", Control: moment}
	acceptedUntil = field{Name: "until", Label: "Accepted until (UTC)", Control: moment}
)

// deliveryFilter leaves out of the failures what has been made good.
func deliveryFilter(status string, since, until time.Time) client.DeliveryFilter {
	return client.DeliveryFilter{Status: api.DeliveryStatus(status), Unrecovered: status == string(api.DeliveryFailed), Since: since, Until: until}
}

type deliveryTable = listing[deliveryRow]

type deliveryRow struct {
	api.Delivery
	MessageURL string
	Last       *api.Attempt
	Retry      *retryButton
	// Endpoint is set in a list that spans endpoints.
	Endpoint *link
}

func newDeliveryTable(v *visit, f *endpointFrame, deliveries listing[api.Delivery]) deliveryTable {
	table := deliveryTable{pager: deliveries.pager}
	for _, d := range deliveries.Rows {
		row := newDeliveryRow(v, f.Endpoint, d)
		if f.Deleted {
			row.Retry = nil
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

func newDeliveryRow(v *visit, e *endpoint, d api.Delivery) deliveryRow {
	row := deliveryRow{Delivery: d, MessageURL: messageURL(e, d.MessageID), Retry: newRetryButton(v, d)}
	if len(d.Attempts) > 0 {
		row.Last = &d.Attempts[len(d.Attempts)-1]
	}
	return row
}

func listDeliveries(v *visit, f *endpointFrame) error {
	var deliveries listing[api.Delivery]
	status, faults := v.input("status"), fieldErrors{}
	since, until := v.period(faults)
	if len(faults) == 0 {
		var err error
		deliveries, err = list(v, v.rest.ListDeliveries(v.tenant, v.endpointID(), deliveryFilter(status, since, until)))
		if err != nil {
			return err
		}
	}
	return v.render(f.tab("Deliveries", "endpoint_deliveries", faults.status()), struct {
		*endpointFrame
		Deliveries deliveryTable
		Status     string
		Statuses   []link
		Filters    []field
		Filtered   bool
		Outage     *outage
	}{
		f, newDeliveryTable(v, f, deliveries), status, v.filterLinks("status", status, deliveryStatuses),
		[]field{acceptedSince.filled(v, faults), acceptedUntil.filled(v, faults)}, status+v.input("since")+v.input("until") != "",
		outageAt(v, f.Endpoint),
	})
}
