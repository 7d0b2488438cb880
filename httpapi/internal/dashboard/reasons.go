package dashboard

import (
	"strings"
	"time"

	"github.com/hookline/hookline/api"
)

// briefFailure is how long an endpoint that is behind may fail before that is the news.
const briefFailure = 10 * time.Second

var disabledReasons = map[api.DisabledReason]string{
	api.DisabledManually:  "It was disabled by hand.",
	api.DisabledGone:      "The receiver answered that this URL is gone for good.",
	api.DisabledFailing:   "Every attempt failed for too long.",
	api.DisabledExhausted: "A delivery ran out of attempts.",
}

// conditionOf says how an endpoint is doing. It has a Reason if it needs attention.
func conditionOf(e *api.Endpoint) badge {
	h := e.Health
	held := h.HeldUntil != nil && h.HeldUntil.After(time.Now())
	switch {
	case orZero(e.DisabledBy) == api.ByHookline:
		return badge{"Disabled", disabledReasons[orZero(e.DisabledReason)] + " Nothing is sent until it is enabled. It then gets what it has missed.", bad}
	case e.Status == api.StatusDisabled:
		return badge{"Disabled", disabledReasons[orZero(e.DisabledReason)] + " It collects no new messages until it is enabled.", neutral}
	case orZero(h.LimitedBy) == api.LimitSuspended:
		return badge{"Suspended", "Deliveries are collected, and go out when the suspension ends.", neutral}
	case e.Status == api.StatusPaused:
		return badge{"Paused", "Deliveries are collected, and go out when it is resumed.", neutral}
	case h.Breaker == api.BreakerOpen && held:
		return badge{"Breaker open", "Too many attempts failed in a row, so sending rests. A probe goes out " + relative(*h.HeldUntil) + ".", bad}
	case h.Breaker != api.BreakerClosed:
		return badge{"Probing", "Too many attempts failed in a row. The next one shows whether the receiver is back.", bad}
	case held:
		return badge{"Holding off", "The receiver asked for a break with Retry-After. Sending goes on " + relative(*h.HeldUntil) + ".", warning}
	case h.Lost > 0 && h.FailingSince == nil:
		return badge{"Losing messages", lossOf(h) + " A replay sends what failed again.", bad}
	case h.BehindSince != nil && h.Pending > 0 && (h.FailingSince == nil || time.Since(*h.FailingSince) < briefFailure):
		return badge{"Behind", strings.TrimSpace("It fell behind " + relative(*h.BehindSince) + ". " + outlookOf(h)), warning}
	case h.FailingSince != nil:
		return badge{"Failing", strings.TrimSpace("Attempts began to fail " + relative(*h.FailingSince) + ", and none has succeeded since. " + lossOf(h)), warning}
	case h.StuckSince != nil:
		return badge{"Retrying", "Its oldest pending delivery was queued " + relative(*h.StuckSince) + ", and has failed so far.", warning}
	default:
		return badge{Label: "Active", Tone: good}
	}
}

// lossOf is empty if nothing was lost.
func lossOf(h api.Health) string {
	lost := counted(h.Lost, "message", "messages")
	switch h.Lost {
	case 0:
		return ""
	case api.MaxLost:
		lost = "At least " + lost
	}
	return lost + " failed for good in the last 24 hours."
}

var waitReasons = map[api.WaitReason]badge{
	api.WaitQueue:      {"Queued", "Waiting its turn behind earlier deliveries.", busy},
	api.WaitInFlight:   {"Sending", "The request is out, and the receiver has yet to answer.", busy},
	api.WaitRetry:      {"Retrying", "The last attempt failed.", warning},
	api.WaitOrdering:   {"In line", "The endpoint keeps order, and an earlier delivery has not finished.", busy},
	api.WaitBreaker:    {"Held", "The breaker is open after repeated failures.", warning},
	api.WaitRetryAfter: {"Held", "The receiver asked for a break with Retry-After.", warning},
	api.WaitRateLimit:  {"Queued", "Waiting its turn under the rate limit of the endpoint, or of its replay.", busy},
	api.WaitPaused:     {"Paused", "Goes out when the endpoint is resumed.", neutral},
	api.WaitSuspended:  {"Held", "The account is suspended. It goes out when that ends.", neutral},
	api.WaitDisabled:   {"Held", "Goes out when the endpoint is enabled again.", neutral},
}

// stateOf says what became of a delivery, or what it is waiting for.
func stateOf(d api.Delivery) badge {
	switch d.Status {
	case api.DeliverySucceeded:
		return badge{Label: "Succeeded", Tone: good}
	case api.DeliveryFailed:
		if d.Recovered {
			return badge{"Recovered", "It failed, and a replay has delivered the message since.", good}
		}
		return badge{"Failed", "Gave up after " + counted(int64(len(d.Attempts)), "attempt", "attempts") + ".", bad}
	case api.DeliveryCancelled:
		if hasArrived(d) {
			return badge{"Arrived", "It was cancelled while its request was out, and the receiver accepted that.", good}
		}
		return badge{"Cancelled", "By hand, or because its endpoint was deleted, its payload erased or its filter changed.", neutral}
	default:
		return waitReasons[orZero(d.WaitingFor)]
	}
}

func hasArrived(d api.Delivery) bool {
	return d.Status == api.DeliverySucceeded || (len(d.Attempts) > 0 && answerOf(d.Attempts[len(d.Attempts)-1].Answer).Tone == good)
}

// nextAttemptOf returns nil unless a clock holds the delivery back for a noticeable time.
func nextAttemptOf(d api.Delivery) *time.Time {
	if next := d.NextAttemptAt; next != nil && time.Until(*next) > time.Second {
		return next
	}
	return nil
}
