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

// Prices, which BenchmarkFilterWorstCases holds against the clock. Whatever allocates
// costs at least 2 for each byte that it can keep, so the limit bounds memory too.
const (
	priceEvaluation Work = 200
	priceStep       Work = 10  // a node of the expression, or a comparison
	priceCall       Work = 40  // a function of CEL's
	priceConversion Work = 250 // one that is chosen by the type of its argument
	priceFault      Work = 60
	priceError      Work = 1000 // one that CEL puts into words
	priceItem       Work = 40   // an item of a new list
	priceEntry      Work = 250  // an entry of a new hash table
	priceLookup     Work = 40
	priceContainer  Work = 160
	priceTimeZone        = 40 * WorkMicrosecond // its file is read at each call
	priceMessage         = 5 * WorkMicrosecond  // a protobuf message, or a field of one

	// For each byte of text.
	priceCopiedByte Work = 2
	priceParsedByte Work = 30 // an error quotes it all
)

// priceOfScan is for comparing, hashing or searching bytes, many at a time.
func priceOfScan(length int) Work { return Work(length) / 8 }

// meter pays for work. When it cannot, it panics with a meterStop, because no operator may absorb that, as || does an error.
type meter struct {
	limit  Work // depends on the filter and the message alone
	budget Work // is spared what an earlier evaluation has done
}

type meterStop struct{ reason error }

func (m *meter) charge(price Work) {
	if price > m.limit || price > m.budget {
		m.stop(price)
	}
	m.limit -= price
	m.budget -= price
}

// count holds work that is already done against the limit, so that no result depends on what was evaluated before.
func (m *meter) count(price Work) {
	if price > m.limit {
		m.stop(price)
	}
	m.limit -= price
}

func (m *meter) stop(price Work) {
	if price > m.limit {
		panic(meterStop{errFilterLimit})
	}
	panic(meterStop{ErrOverBudget})
}

// recoverMeter is deferred around metered work. It also contains CEL's own panics, as at a key of bytes.
func recoverMeter(err *error) {
	switch cause := recover().(type) {
	case nil:
	case meterStop:
		*err = cause.reason
	default:
		*err = (&filterFault{reason: reasonOther}).err()
	}
}
