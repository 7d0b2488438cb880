package engine

import (
	"slices"
	"time"
)

const (
	// firstAllowance is how many requests an endpoint starts with.
	firstAllowance = 4
	// fastGrowth multiplies the allowance in each round trip, so that 256 is reached after three.
	fastGrowth = 4
	// slowGrowth is the least share by which it grows in a round trip, near where the receiver last pushed back.
	slowGrowth = 1.0 / 32
	// minHoldBack is the least time for which a request holds back the next.
	minHoldBack = 500 * time.Millisecond
	// What a receiver has shown is forgotten after minMemory, or after memoryRounds of its round trips if they take longer.
	minMemory    = 10 * time.Second
	memoryRounds = 64
)

// ramp finds how many requests a receiver can take at once, below max_in_flight,
// much as TCP finds its window. A request that is overdue stops counting, so
// that a few keys that hang do not starve those behind them.
type ramp struct {
	allowance float64
	// caution, unless zero, is the allowance from which growth is slow.
	caution float64
	// usual is about how long the receiver takes.
	usual time.Duration
	// open holds the requests in flight, the oldest first.
	open                  []openRequest
	backedOff, lastAnswer time.Time
}

type openRequest struct {
	place Place
	since time.Time
	// excused says that it was in flight when the ramp last backed off, so its answer says nothing new.
	excused bool
}

// reset is for a receiver of which nothing is known.
func (r *ramp) reset() {
	*r = ramp{allowance: firstAllowance, open: r.open}
	r.excuseOpen()
}

func (r *ramp) excuseOpen() {
	for i := range r.open {
		r.open[i].excused = true
	}
}

func (r *ramp) dropMisdated(now time.Time) {
	if r.lastAnswer.After(now) {
		r.backedOff, r.lastAnswer = now, now
	}
	for i := range r.open {
		r.open[i].since = sooner(r.open[i].since, now)
	}
}

// roomAt returns when one more request may start, which is zero if it need not wait.
func (r *ramp) roomAt() time.Time {
	over := len(r.open) - int(r.allowance)
	if over < 0 {
		return time.Time{}
	}
	return r.open[over].since.Add(max(minHoldBack, 2*r.usual))
}

func (r *ramp) start(place Place, now time.Time) {
	if len(r.open) == 0 && now.Sub(r.lastAnswer) > minMemory {
		r.allowance = min(r.allowance, firstAllowance)
	}
	r.open = append(r.open, openRequest{place: place, since: now})
}

func (r *ramp) drop(place Place) openRequest {
	index := slices.IndexFunc(r.open, func(o openRequest) bool { return o.place == place })
	request := r.open[index]
	r.open = slices.Delete(r.open, index, index+1)
	return request
}

func (r *ramp) finish(attempt *Attempt, timedOut bool, ceiling int) {
	used := float64(len(r.open))
	excused := r.drop(attempt.Delivery.Place).excused
	r.lastAnswer = attempt.StartedAt.Add(attempt.Duration)
	switch code := attempt.Answer.StatusCode; {
	case excused:
	case attempt.Answer.Succeeded():
		r.usual += (attempt.Duration - r.usual) / 8
		// An allowance that is not used has not been tested, and grows no further.
		r.allowance = max(r.allowance, min(r.allowance+r.step(), fastGrowth*used, float64(ceiling)))
	case timedOut:
		r.backOff(ceiling)
		r.allowance = min(r.allowance, firstAllowance)
		r.usual = min(max(2*r.usual, minHoldBack), attempt.Duration)
	case code == 429 || code == 503:
		r.backOff(ceiling)
	}
}

// step returns what one success adds to the allowance.
func (r *ramp) step() float64 {
	if r.lastAnswer.Sub(r.backedOff) > max(minMemory, memoryRounds*r.usual) {
		r.caution = 0
	}
	switch {
	case r.caution == 0:
		return fastGrowth - 1
	case r.allowance < r.caution:
		return min(fastGrowth-1, r.caution-r.allowance)
	default:
		return max(1/r.allowance, slowGrowth)
	}
}

func (r *ramp) backOff(ceiling int) {
	r.allowance = max(1, min(r.allowance, float64(ceiling))/2)
	r.caution, r.backedOff = r.allowance, r.lastAnswer
	r.excuseOpen()
}
