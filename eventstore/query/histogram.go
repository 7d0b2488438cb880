package query

import (
	"fmt"
	"math"
	"strconv"
	"time"
)

// These describe hookline.histogram_of, and are part of the stored format.
const (
	histogramBins   = 144
	digitsPerBin    = 12
	binsPerDoubling = 4
	firstBinStart   = 64 * time.Microsecond
)

// Histogram counts durations in bins that each end 19% above their start, from 64 µs to 50 days.
type Histogram struct{ bins [histogramBins]int64 }

// parse reads the decimal digits in which Postgres keeps a histogram.
func (h *Histogram) parse(digits string) error {
	if len(digits) > histogramBins*digitsPerBin {
		return fmt.Errorf("a histogram has %d digits: run `hookline rebuild`", len(digits))
	}
	for bin, end := 0, len(digits); end > 0; bin, end = bin+1, end-digitsPerBin {
		count, err := strconv.ParseInt(digits[max(0, end-digitsPerBin):end], 10, 64)
		if err != nil {
			return fmt.Errorf("read a histogram: %w: run `hookline rebuild`", err)
		}
		h.bins[bin] = count
	}
	return nil
}

func (h *Histogram) add(other *Histogram) {
	for bin, count := range other.bins {
		h.bins[bin] += count
	}
}

// Quantile estimates the duration that the given share, such as 0.99, did not
// exceed. The estimate lies in the same bin as the true value. It reports false if nothing was counted.
func (h *Histogram) Quantile(share float64) (time.Duration, bool) {
	var total int64
	for _, count := range h.bins {
		total += count
	}
	rank := max(1, int64(math.Ceil(share*float64(total))))
	for bin, count := range h.bins {
		if rank <= count {
			within := (float64(rank) - 0.5) / float64(count) // as if the bin's values were evenly spread
			return time.Duration(float64(firstBinStart) * math.Exp2((float64(bin)+within)/binsPerDoubling)), true
		}
		rank -= count
	}
	return 0, false
}
