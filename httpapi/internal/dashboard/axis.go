package dashboard

import (
	"math"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
)

// maxIntervals is as many as fit beside each other on a phone.
const maxIntervals = 4

// percent is a share of a drawing's width or height, from 0 to 1. Placing by it lets SVG stretch without stretching text.
type percent float64

func (p percent) String() string { return strconv.FormatFloat(float64(p)*100, 'f', 3, 64) + "%" }

// Flipped measures from the other end, as SVG does with heights.
func (p percent) Flipped() percent { return 1 - p }

type tick struct {
	At    percent
	Label string
}

// axis runs from zero to a round value, in round intervals.
type axis struct {
	interval  float64
	intervals int
	label     func(float64) string
}

func (a axis) at(value float64) percent { return percent(value / (a.interval * float64(a.intervals))) }

func (a axis) ticks() []tick {
	ticks := []tick{{Label: "0"}}
	for i := 1; i <= a.intervals; i++ {
		value := a.interval * float64(i)
		ticks = append(ticks, tick{a.at(value), a.label(value)})
	}
	return ticks
}

func newAxis(highest, interval float64, label func(float64) string) axis {
	return axis{interval, max(int(math.Ceil(highest/interval)), 1), label}
}

// roundUp returns the least of 1, 2, 5, 10, 20, 50 and so on that reaches value.
func roundUp(value float64) float64 {
	for power := 1.0; ; power *= 10 {
		for _, digit := range []float64{1, 2, 5} {
			if digit*power >= value {
				return digit * power
			}
		}
	}
}

func countAxis(highest float64) axis {
	return newAxis(highest, roundUp(highest/maxIntervals), func(value float64) string {
		number, prefix := humanize.ComputeSI(value)
		return humanize.FtoaWithDigits(math.Round(number*10)/10, 1) + prefix
	})
}

// clockIntervals are round on a clock, where the multiples of ten are not.
var clockIntervals = []time.Duration{
	time.Second, 2 * time.Second, 5 * time.Second, 10 * time.Second, 15 * time.Second, 30 * time.Second,
	time.Minute, 2 * time.Minute, 5 * time.Minute, 10 * time.Minute, 15 * time.Minute, 30 * time.Minute,
	time.Hour, 2 * time.Hour, 3 * time.Hour, 6 * time.Hour, 12 * time.Hour,
}

// roundInterval returns the shortest round interval of which maxIntervals cover length.
func roundInterval(length time.Duration) time.Duration {
	least := length / maxIntervals
	if least <= time.Second/2 {
		return time.Duration(roundUp(float64(least)/float64(time.Millisecond))) * time.Millisecond
	}
	for _, interval := range clockIntervals {
		if interval >= least {
			return interval
		}
	}
	return time.Duration(roundUp(float64(least)/float64(day))) * day
}

func durationAxis(longest time.Duration) axis {
	return newAxis(float64(longest), float64(roundInterval(longest)), func(value float64) string { return span(time.Duration(value)) })
}
