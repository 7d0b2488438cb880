package engine

import "time"

// An endpoint's deliveries can fail without a request as fast as they are
// published, with no breaker to slow them. So their notices have a rate.
const (
	unsentNoticeBurst = 10
	unsentNoticeEvery = time.Minute
)

// NotSent begins the error of an attempt that made no request. In the log nothing else marks one.
const NotSent = "not sent: "

// Screen applies an endpoint's filter, if it has one, to an undecided delivery.
// It returns the attempt that ends the delivery without a request, or nil if it may be sent.
func Screen(source string, d Delivery, m *Message, now time.Time) *Attempt {
	passes, err := (&Subscription{Filter: source}).Passes(NewFilterInput(m))
	attempt := &Attempt{Delivery: d, Type: m.Type, StartedAt: now}
	switch {
	case passes:
		return nil
	case Undecided(err):
		attempt.Unsent, attempt.Answer.Error = Failed, NotSent+err.Error()
	default:
		attempt.Unsent, attempt.Answer.Error = Cancelled, NotSent+"the filter, as it is now, excludes this message"
	}
	return attempt
}

// Withhold returns the attempt that ends a delivery whose type its tenant is no longer allowed.
func Withhold(d Delivery, m *Message, now time.Time) *Attempt {
	return &Attempt{
		Delivery: d, Type: m.Type, StartedAt: now,
		Unsent: Cancelled, Answer: Answer{Error: NotSent + "the tenant's limit event_types excludes this message"},
	}
}

// Unshapable returns the attempt that ends a delivery on whose message the endpoint's transform has failed.
func Unshapable(d Delivery, m *Message, fault error, now time.Time) *Attempt {
	return &Attempt{Delivery: d, Type: m.Type, StartedAt: now, Unsent: Failed, Answer: Answer{Error: NotSent + fault.Error()}}
}

// judgeUnsent holds nothing against the receiver, which was not asked.
func judgeUnsent(c *Circuit, out *Outcome, now time.Time) {
	out.Result = out.Unsent
	if out.Result != Failed {
		return
	}
	paidUntil := later(c.UnsentNoticesUntil, now).Add(unsentNoticeEvery)
	if out.Quiet = paidUntil.Sub(now) > unsentNoticeBurst*unsentNoticeEvery; !out.Quiet {
		c.UnsentNoticesUntil = paidUntil
	}
}
