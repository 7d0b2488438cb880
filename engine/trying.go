package engine

import "time"

// lullsPerLimit divides the limit on failing into the longest lull that is still steady traffic.
const lullsPerLimit = 10

// Trying measures how long a receiver has been tried in vain. Its JSON is a stored format.
type Trying struct {
	Spent Duration `json:"spent,omitempty"`
	// Counted is the end of the last failure, up to which Spent reaches.
	Counted time.Time `json:"counted,omitzero"`
	// Planned is the end of the longest wait that a failure has set: for a retry, the breaker or Retry-After.
	Planned time.Time `json:"planned,omitzero"`
}

// count adds the time since the last failure, as far as Hookline was delivering. Of
// that, a long lull between the planned waits and this attempt is not the receiver's doing.
func (t *Trying) count(attempt *Attempt, j Judgement, planned time.Time) {
	now := attempt.StartedAt.Add(attempt.Duration)
	if from := later(t.Counted, j.DeliveringSince); !t.Counted.IsZero() && now.After(from) {
		spent := now.Sub(from)
		if lull := attempt.StartedAt.Sub(later(from, t.Planned)); lull > j.DisableAfter/lullsPerLimit {
			spent -= lull
		}
		t.Spent += Duration(spent)
	}
	t.Counted, t.Planned = later(t.Counted, now), later(t.Planned, planned)
}
