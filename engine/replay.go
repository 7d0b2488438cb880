package engine

import "slices"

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

// History is what has become of one message at one endpoint.
type History struct {
	Erased bool
	// Pending and Succeeded say that one of its deliveries is, or has.
	Pending, Succeeded bool
	LatestFailed       bool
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
	selection          Selection
	wanted, subscribed []TypePattern
	filter             *Filter
	named              bool
}

// NewReplayRule returns the rule of a replay that wants some types, or all if
// none are given, at an endpoint with the given subscription. named says that
// the replay's messages were named one by one.
func NewReplayRule(selection Selection, wanted, subscribed []TypePattern, filter string, named bool) (*ReplayRule, error) {
	rule := &ReplayRule{selection: selection, wanted: wanted, subscribed: subscribed, named: named}
	var err error
	if filter != "" {
		rule.filter, err = CompileFilter(filter)
	}
	return rule, err
}

// Decide returns what to do about a message, provided that the filter agrees.
func (r *ReplayRule) Decide(messageType MessageType, h History) ReplayAction {
	matches := func(p TypePattern) bool { return p.Matches(messageType) }
	switch {
	case r.named && h.Pending:
		return ReplayHasten
	case !slices.ContainsFunc(r.subscribed, matches), len(r.wanted) > 0 && !slices.ContainsFunc(r.wanted, matches),
		r.selection == SelectFailed && !h.LatestFailed,
		r.selection == SelectMissed && (h.Succeeded || h.Pending):
		return ReplayIgnore
	case h.Erased || h.Pending:
		return ReplaySkip
	default:
		return ReplayQueue
	}
}

// NeedsData reports whether Filtered has to be asked about the message.
func (r *ReplayRule) NeedsData(h History) bool {
	return r.filter != nil && !h.Erased && (!r.named || !h.Pending)
}

// Filtered returns what the endpoint's filter leaves of an action.
func (r *ReplayRule) Filtered(action ReplayAction, input *FilterInput) ReplayAction {
	switch passes, err := r.filter.Matches(input); {
	case !passes && !Undecided(err):
		return ReplayIgnore
	case !passes && action == ReplayQueue:
		return ReplayQueueUndecided
	default:
		return action
	}
}
