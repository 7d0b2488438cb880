package dashboard

import (
	"cmp"
	"errors"
	"net/http"
	"slices"

	"github.com/hookline/hookline/api"
)

// retryButton sends one message to one endpoint again.
type retryButton struct {
	Label, Action, Back string
	Message             api.MessageID
	// Dialog is set if the message has arrived there. It is the id of the question that comes first.
	Dialog string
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
	case hasArrived(d), d.Recovered:
		button.Label, button.Dialog = "Resend", "resend-"+d.ID.String()
	}
	return button
}

var unsendable = notice{Text: "Nothing was queued: this message was erased, or is no longer kept.", Warning: true}

// retryDelivery sends a message that has arrived only if the form says again. The page with the button may be older than the arrival.
func retryDelivery(v *visit) error {
	id, back := api.MessageID(v.input("message")), ownPage(v.input("back"), Root+v.endpointPath()+"/deliveries")
	if !v.canManage() {
		return errReadOnly
	}
	if !isID[api.MessageID](string(id)) {
		return errNoSuchPage
	}
	before, err := v.deliveriesHere(id)
	if statusOf(err) == http.StatusNotFound {
		return v.done(back, unsendable)
	} else if err != nil {
		return err
	}
	request := api.ReplayRequest{MessageIDs: []api.MessageID{id}, Select: api.SelectMissed}
	if v.input("again") != "" {
		request.Select = api.SelectAll
	} else if slices.ContainsFunc(before, hasArrived) && !slices.ContainsFunc(before, isPending) {
		return v.render(screen{Template: "resend", Title: "Send it again?", Section: deliveriesSection},
			retryButton{Action: Root + v.endpointPath() + "/retry", Back: back, Message: id})
	}
	replay, err := v.rest.StartReplay(v.asVisitor, v.tenant, v.endpointID(), request)
	if problem, refused := errors.AsType[*api.Problem](err); refused && problem.Field == "message_ids[0]" {
		return v.done(back, unsendable)
	} else if err != nil {
		return err
	}
	after, _ := v.deliveriesHere(id) // they only add to the notice
	return v.done(back, tellRetry(replay, after))
}

// deliveriesHere returns those of a message to the endpoint in the path.
func (v *visit) deliveriesHere(id api.MessageID) ([]api.Delivery, error) {
	m, err := v.rest.GetMessage(v.asVisitor, v.tenant, id)
	return slices.DeleteFunc(orZero(m).Deliveries, func(d api.Delivery) bool { return d.EndpointID != v.endpointID() }), err
}

func isPending(d api.Delivery) bool { return d.Status == api.DeliveryPending }

func tellRetry(replay *api.Replay, deliveries []api.Delivery) notice {
	const queued = "The message is queued for another attempt"
	switch {
	case replay.Matched > 0:
	case replay.Select == api.SelectMissed && slices.ContainsFunc(deliveries, hasArrived):
		return notice{Text: "Nothing was queued: the message has arrived meanwhile."}
	default:
		return notice{Text: "Nothing was queued: the endpoint's event types or filter no longer take this message.", Warning: true}
	}
	for _, d := range deliveries {
		reason := orZero(d.WaitingFor)
		if slices.Contains([]api.WaitReason{"", api.WaitQueue, api.WaitInFlight, api.WaitRetry, api.WaitRateLimit}, reason) {
			continue
		}
		text := queued + ", and has to wait. " + stateOf(d).Reason
		if next := nextAttemptOf(d); next != nil {
			text += " That lasts until " + clock(*next) + " UTC."
		}
		if reason == api.WaitBreaker {
			text += " If the receiver is back, “Send now” on the endpoint's page ends the wait."
		}
		return notice{Text: text, Warning: true}
	}
	return notice{Text: queued + "."}
}
