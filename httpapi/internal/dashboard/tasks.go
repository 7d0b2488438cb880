package dashboard

import (
	"net/http"
	"time"

	"github.com/hookline/hookline/api"
)

var cancelFields = []field{
	{Name: "event_types", Label: "Event types", Control: code, Placeholder: "All"},
	sinceField, untilField,
	{Name: "message_ids", Label: "Message ids", Control: code, Placeholder: "All"},
}

func readCancel(v *visit, faults fieldErrors) api.CancelRequest {
	request := api.CancelRequest{EventTypes: splitList[api.TypePattern](v.input("event_types")), MessageIDs: splitList[api.MessageID](v.input("message_ids"))}
	if request.EventTypes == nil {
		request.EventTypes = []api.TypePattern{"*"}
	}
	request.Since, request.Until = v.period(faults)
	return request
}

// showCancel counts only once the form was sent, since a count reads the whole backlog.
func showCancel(v *visit, f *endpointFrame) (err error) {
	if !v.canManage() {
		return errReadOnly
	}
	page := struct {
		*endpointFrame
		Fields  []field
		Faults  fieldErrors
		Preview *api.CancelCount
		// Until is the preview's, to the microsecond.
		Until string
	}{endpointFrame: f, Faults: fieldErrors{}}
	if request := readCancel(v, page.Faults); v.r.Form.Has("event_types") && len(page.Faults) == 0 {
		page.Preview, err = v.rest.CountCancel(v.asVisitor, v.tenant, v.endpointID(), request)
		if err = page.Faults.blame(err, "event_types", "since", "until", "message_ids"); err != nil {
			return err
		}
		page.Until = orZero(page.Preview).Until.Format(time.RFC3339Nano)
	}
	for _, each := range cancelFields {
		page.Fields = append(page.Fields, each.filled(v, page.Faults))
	}
	return v.render(f.tab("Deliveries", "endpoint_cancel", page.Faults.status()), page)
}

func cancelDeliveries(v *visit, f *endpointFrame) error {
	faults := fieldErrors{}
	request := readCancel(v, faults)
	if len(faults) > 0 || request.Until.IsZero() { // only what was previewed is cancelled
		return showCancel(v, f)
	}
	task, err := v.rest.CancelDeliveries(v.asVisitor, v.tenant, v.endpointID(), request)
	if err != nil {
		return err
	}
	return v.done(f.URL+"/deliveries", tellTask(task, "delivery was cancelled", "deliveries were cancelled"))
}

func sendNow(v *visit) error {
	task, err := v.rest.SendNow(v.asVisitor, v.tenant, v.endpointID())
	if err != nil {
		return err
	}
	told := tellTask(task, "retry was made due", "retries were made due")
	e, err := v.rest.GetEndpoint(v.asVisitor, v.tenant, v.endpointID())
	if told.Warning = err == nil && (e.Status != api.StatusActive || e.Health.HeldUntil != nil); told.Warning {
		told.Text += " " + conditionOf(e).Reason
	} else {
		told.Text = "The breaker is closed. " + told.Text
	}
	return v.done(Root+v.endpointPath()+"/deliveries", told)
}

func showErasure(v *visit) error {
	key := v.input("ordering_key")
	count, err := v.rest.CountErasure(v.asVisitor, v.tenant, api.ErasureRequest{OrderingKey: key})
	if err != nil {
		return err
	}
	return v.render(screen{Template: "erase", Title: "Erase messages", Section: messagesSection, Status: http.StatusOK}, struct {
		Key     string
		Matched int64
	}{key, count.Matched})
}

func eraseMessages(v *visit) error {
	task, err := v.rest.EraseMessages(v.asVisitor, v.tenant, api.ErasureRequest{OrderingKey: v.input("ordering_key")})
	if err != nil {
		return err
	}
	return v.done(Root+v.tenantPath()+"/messages", tellTask(task, "message was erased", "messages were erased"))
}

func tellTask(task *api.Task, one, many string) notice {
	if task.Status == api.TaskRunning {
		return notice{Text: counted(task.Matched, one, many) + " so far, and the rest follow."}
	}
	return notice{Text: counted(task.Matched, one, many) + "."}
}
