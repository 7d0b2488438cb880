package dashboard

import (
	"cmp"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

var deliveryStatuses = []choice{
	{"", "All"}, {"pending", "Pending"}, {"failed", "Failed"}, {"succeeded", "Succeeded"}, {"cancelled", "Cancelled"},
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

// retryButton sends one message to one endpoint again.
type retryButton struct {
	Label, Action, Back string
	Message             api.MessageID
}

// newRetryButton returns nil where the visitor may not, or a retry would change nothing.
func newRetryButton(v *visit, d api.Delivery) *retryButton {
	button := &retryButton{
		Label: "Retry", Action: Root + tenantPath(cmp.Or(d.Tenant, v.tenant)) + "/endpoints/" + d.EndpointID.String() + "/retry",
		Back: v.r.URL.RequestURI(), Message: d.MessageID,
	}
	switch {
	case !v.canManage(), d.Status == api.DeliveryPending && orZero(d.WaitingFor) != api.WaitRetry:
		return nil
	case d.Status == api.DeliveryPending:
		button.Label = "Retry now"
	case d.Status == api.DeliverySucceeded, d.Recovered:
		button.Label = "Resend"
	}
	return button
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
		deliveries, err = list(v, v.rest.ListDeliveries(v.tenant, v.endpointID(),
			client.DeliveryFilter{Status: api.DeliveryStatus(status), Since: since, Until: until}))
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
	}{
		f, newDeliveryTable(v, f, deliveries), status, v.filterLinks("status", status, deliveryStatuses),
		[]field{sinceField.filled(v, faults), untilField.filled(v, faults)}, status+v.input("since")+v.input("until") != "",
	})
}

func retryDelivery(v *visit) error {
	replay, err := v.rest.StartReplay(v.asVisitor, v.tenant, v.endpointID(), api.ReplayRequest{MessageIDs: []api.MessageID{api.MessageID(v.input("message"))}})
	if err != nil {
		return err
	}
	text := "The message is queued for another attempt."
	if replay.Matched == 0 {
		text = "Nothing was queued: the endpoint's event types or filter no longer take this message."
	}
	return v.done(ownPage(v.input("back"), Root+v.endpointPath()+"/deliveries"), notice{Text: text})
}
