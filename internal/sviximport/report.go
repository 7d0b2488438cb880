package sviximport

import (
	"cmp"
	"slices"
	"sync"

	"github.com/hookline/hookline/api"
)

// Report is what a run did or, in a dry run, would do.
type Report struct {
	Applications Counts `json:"applications"`
	Endpoints    Counts `json:"endpoints"`
	EventTypes   Counts `json:"event_types"`
	// Findings have the gravest first. They quote no secret, header value or URL.
	Findings []Finding `json:"findings"`

	mu sync.Mutex
}

// Counts say what became of the records of one kind.
type Counts struct {
	Created   int `json:"created"`
	Updated   int `json:"updated"`
	Deleted   int `json:"deleted"`
	Unchanged int `json:"unchanged"`
	LeftOut   int `json:"left_out"`
}

// Finding is something that was not carried over as it was.
type Finding struct {
	Outcome Outcome `json:"outcome"`
	// Tenant is empty for an event type, and for the account as a whole.
	Tenant api.Tenant `json:"tenant,omitzero"`
	// Object is Svix's id of an endpoint, or the name of an event type.
	Object string `json:"object,omitzero"`
	// Endpoint is Hookline's id, if the endpoint is there.
	Endpoint api.EndpointID `json:"endpoint,omitzero"`
	Detail   string         `json:"detail"`
}

// Outcome says how grave a finding is.
type Outcome string

// The outcomes, from the gravest.
const (
	// LeftOut is not in Hookline, or its change is not.
	LeftOut Outcome = "left_out"
	// Held is an endpoint that is sent nothing until a person has completed it.
	Held Outcome = "held"
	// Noted needs no action before the switch.
	Noted Outcome = "noted"
)

// Empty reports whether the run has not come to any record.
func (r *Report) Empty() bool {
	return r.Applications == Counts{} && r.Endpoints == Counts{} && r.EventTypes == Counts{}
}

// Open counts the findings that somebody has to act on.
func (r *Report) Open() (count int) {
	for _, f := range r.Findings {
		if f.Outcome != Noted {
			count++
		}
	}
	return count
}

// count adds to one of the report's own Counts.
func (r *Report) count(counter *int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	*counter++
}

// add records a finding about a subject for each detail.
func (r *Report) add(subject Finding, outcome Outcome, details ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, detail := range details {
		subject.Outcome, subject.Detail = outcome, detail
		r.Findings = append(r.Findings, subject)
	}
}

func (r *Report) sort() {
	gravity := []Outcome{LeftOut, Held, Noted}
	slices.SortFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(slices.Index(gravity, a.Outcome)-slices.Index(gravity, b.Outcome),
			cmp.Compare(a.Tenant, b.Tenant), cmp.Compare(a.Object, b.Object), cmp.Compare(a.Detail, b.Detail))
	})
	r.Findings = slices.Compact(r.Findings)
}
