package engine

import (
	"slices"
	"time"
)

// buckets are round numbers of seconds, each at most a third above the one before. A percentile that is
// read from a histogram lies in the bucket of the true one, so that is how far it can be off.
// Users' queries may name a bound: none is ever removed.
var buckets = []float64{
	0.001, 0.00125, 0.0015, 0.002, 0.0025, 0.003, 0.004, 0.005, 0.006, 0.0075,
	0.01, 0.0125, 0.015, 0.02, 0.025, 0.03, 0.04, 0.05, 0.06, 0.075,
	0.1, 0.125, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.75,
	1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 7.5, 10, 12.5, 15, 20, 25, 30, 40, 50,
	60, 75, 90, 120, 150, 180, 240, 300, 360, 450, 600, 750, 900, 1200, 1500, 1800, 2400, 3000,
	3600, 4500, 5400, 7200, 9000, 10800, 14400, 18000, 21600, 28800, 36000, 43200, 54000, 64800,
	86400, 108000, 129600, 172800, 216000, 259200, 345600, 432000, 518400, 604800,
}

// Buckets returns the bounds, in seconds, of a histogram of times up to longest, and up to a week.
func Buckets(longest time.Duration) []float64 {
	last, _ := slices.BinarySearch(buckets, longest.Seconds())
	return slices.Clone(buckets[:min(last+1, len(buckets))])
}
