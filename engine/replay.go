package engine

// Selection says which messages a replay takes, by what became of them at the endpoint.
type Selection string

// The selections.
const (
	// SelectFailed takes those whose latest delivery failed.
	SelectFailed Selection = "failed"
	// SelectMissed takes those of which no delivery succeeded or is pending.
	SelectMissed Selection = "missed"
	SelectAll    Selection = "all"
)

// ReplayHeader holds the replay's id in the requests that it causes.
const ReplayHeader = "hookline-replay"

// ReplayTerms is what sending a delivery needs to know of its replay.
type ReplayTerms struct {
	ID ReplayID
	// Rate, unless zero, bounds its attempts a second. Only a background replay has one.
	Rate float64
}

// ValidateReplayRate checks a rate that was given.
func ValidateReplayRate(rate float64) error {
	if rate >= minRateLimit && rate <= maxRateLimit {
		return nil
	}
	return refuse("rate", "use %g to %d messages a second, or leave it out for no limit", minRateLimit, maxRateLimit)
}

// History is what has become of one message at one endpoint.
type History struct {
	Erased bool
	// Pending and Succeeded say that one of its deliveries is, or has.
	Pending, Succeeded bool
	LatestFailed       bool
	// Subscription, if the replay asks, is the endpoint's at the message's place in the log.
	Subscription *Subscription
}

// ReplayAction is what a replay does about one message.
type ReplayAction int

// The actions of a replay.
const (
	// ReplayIgnore: the message does not match.
	ReplayIgnore ReplayAction = iota
	ReplayQueue
	// ReplaySkip: it matches, but is erased or on its way already.
	ReplaySkip
	// ReplayHasten: it was named and is pending, so that delivery becomes due now.
	ReplayHasten
	// ReplayQueueUndecided: the filter failed on it.
	ReplayQueueUndecided
)

// ReplayRule decides about each message in a replay's range.
type ReplayRule struct {
	Select Selection
	// Wanted narrows the types, unless it is empty.
	Wanted []TypePattern
	// Subscription is the endpoint's at the time of the request, and Allowed its tenant's.
	Subscription Subscription
	Allowed      AllowedTypes
	// Named says that the replay's messages were named one by one.
	Named bool
}

// Decide returns what to do about a message, provided that the filters agree.
func (r *ReplayRule) Decide(topic Topic, h History) ReplayAction {
	then, wanted := h.decisiveSubscription(), Subscription{EventTypes: r.Wanted}
	switch {
	case !r.Allowed.Allow(topic.Type):
		return ReplayIgnore
	case r.Named && h.Pending:
		return ReplayHasten
	case !r.Subscription.Takes(topic), len(r.Wanted) > 0 && !wanted.CoversType(topic.Type),
		then != nil && !then.Takes(topic),
		r.Select == SelectFailed && !h.LatestFailed,
		r.Select == SelectMissed && (h.Succeeded || h.Pending):
		return ReplayIgnore
	case h.Erased || h.Pending:
		return ReplaySkip
	default:
		return ReplayQueue
	}
}

// decisiveSubscription is nil where a delivery shows that the endpoint was meant to get the message.
func (h *History) decisiveSubscription() *Subscription {
	if h.Pending || h.Succeeded || h.LatestFailed {
		return nil
	}
	return h.Subscription
}

// NeedsData reports whether Filtered has to be asked about the message.
func (r *ReplayRule) NeedsData(h History) bool {
	then := h.decisiveSubscription()
	return (r.Subscription.Filter != "" || (then != nil && then.Filter != "")) && !h.Erased && (!r.Named || !h.Pending)
}

// Filtered returns what the endpoint's filters leave of an action.
func (r *ReplayRule) Filtered(action ReplayAction, h History, input *FilterInput) ReplayAction {
	if then := h.decisiveSubscription(); then != nil && then.Filter != r.Subscription.Filter {
		if passes, err := then.Passes(input); !passes && !Undecided(err) {
			return ReplayIgnore
		}
	}
	switch passes, err := r.Subscription.Passes(input); {
	case !passes && !Undecided(err):
		return ReplayIgnore
	case !passes && action == ReplayQueue:
		return ReplayQueueUndecided
	default:
		return action
	}
}
