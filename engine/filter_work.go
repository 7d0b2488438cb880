package engine

import "errors"

// Work is an amount of computing, nominally in nanoseconds of one core. It is counted, not timed, so it is the same on every node.
type Work int64

// Units of Work.
const (
	WorkMicrosecond Work = 1000
	WorkMillisecond      = 1000 * WorkMicrosecond
)

// MaxFilterWork is the most that one evaluation may take.
const MaxFilterWork = 100 * WorkMillisecond

// ErrOverBudget means that an evaluation stopped for want of budget, and says nothing of the message.
var ErrOverBudget = errors.New("the filter needs more work than its budget")
