package query

import (
	"fmt"
	"math"
	"strconv"
	"strings"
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
type Histogram struct {
	bins [histogramBins]int64
	// zeros are in no bin.
	zeros int64
}

// UnmarshalJSON reads the decimal digits in which Postgres keeps a histogram.
func (h *Histogram) UnmarshalJSON(text []byte) error {
	digits := strings.Trim(string(text), `"`)
	if len(digits) > histogramBins*digitsPerBin {
		return fmt.Errorf("a histogram has %d digits", len(digits))
	}
	for bin, end := 0, len(digits); end > 0; bin, end = bin+1, end-digitsPerBin {
		count, err := strconv.ParseInt(digits[max(0, end-digitsPerBin):end], 10, 64)
		if err != nil {
			return fmt.Errorf("read a histogram: %w", err)
		}
		h.bins[bin] = count
	}
	return nil
}

func (h *Histogram) add(other *Histogram) {
	h.zeros += other.zeros
	for bin, count := range other.bins {
		h.bins[bin] += count
	}
}

func (h *Histogram) count() int64 {
	total := h.zeros
	for _, count := range h.bins {
		total += count
	}
	return total
}

// Quantile estimates the duration that the given share, such as 0.99, did not
// exceed. The estimate lies in the same bin as the true value, and never above the longest
// duration. It reports false if nothing was counted.
func (h *Histogram) Quantile(share float64) (time.Duration, bool) {
	wanted, reached := max(1, int64(math.Ceil(share*float64(h.count())))), h.zeros
	if wanted <= reached {
		return 0, true
	}
	for bin, count := range h.bins {
		if wanted > reached+count {
			reached += count
			continue
		}
		within := (float64(wanted-reached) - 0.5) / float64(count) // as if the bin's values were evenly spread
		if reached+count == h.count() {                            // of the longest, only the start of its bin is known
			if within = 0; bin == 0 {
				return 0, true
			}
		}
		return time.Duration(float64(firstBinStart) * math.Exp2((float64(bin)+within)/binsPerDoubling)), true
	}
	return 0, false
}
