package dashboard

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/hookline/hookline/api"
)

var limitReasons = map[api.Limit]string{
	api.LimitMaxInFlight: "It has as many requests open as its settings allow.",
	api.LimitRateLimit:   "Its rate limit holds it back.",
	api.LimitReplayRate:  "A replay goes out at the rate that it was given.",
	api.LimitOrdering:    "It keeps order, so its deliveries go one after another.",
	api.LimitReceiver:    "It waits for the receiver.",
	api.LimitRetry:       "It waits for retries.",
	api.LimitHookline:    "Fewer are being sent than the endpoint could take.",
}

// outlookOf says how a backlog is draining, and is empty without one.
func outlookOf(h api.Health) string {
	reason := limitReasons[orZero(h.LimitedBy)]
	rate := orZero(h.DrainRate)
	if reason == "" || rate == 0 {
		return reason
	}
	pace, end := rounded(rate)+" a second", "is not catching up"
	if rate < 1 {
		pace = rounded(60*rate) + " a minute"
	}
	if h.CaughtUpAt != nil {
		end = "will have caught up " + relative(*h.CaughtUpAt)
	}
	return fmt.Sprintf("It sends %s, and %s. %s", pace, end, reason)
}

// raiseButton gives an endpoint that is behind the max_in_flight that would do.
type raiseButton struct {
	Action, Back string
	To           int
	// Reorders says that deliveries have so far gone out one at a time.
	Reorders bool
}

// newRaiseButton returns nil where the visitor may not, or it would not help.
func newRaiseButton(f frame, e *endpoint) *raiseButton {
	if !f.CanManage || e.Health.BehindSince == nil || e.Health.SuggestedMaxInFlight == nil || (!f.Admin && slices.Contains(e.Locked, api.LockMaxInFlight)) {
		return nil
	}
	return &raiseButton{Action: endpointURL(e) + "/max-in-flight", Back: f.Here, To: *e.Health.SuggestedMaxInFlight, Reorders: e.MaxInFlight == 1}
}

func setMaxInFlight(v *visit) error {
	count, _ := strconv.Atoi(v.input("max_in_flight")) // the API refuses zero
	if _, err := v.rest.UpdateEndpoint(v.asVisitor, v.tenant, v.endpointID(), api.EndpointFields{MaxInFlight: &count}); err != nil {
		return err
	}
	return v.done(ownPage(v.input("back"), Root+v.endpointPath()), notice{Text: fmt.Sprintf("The endpoint may now have %d requests open at once.", count)})
}
