package dashboard

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/hookline/hookline/api"
)

// barFill is the share of its column that a bar takes.
const barFill = 0.72

// measure is one series of a chart. Colour is a class in the stylesheet, and value is nil where nothing was measured.
type measure struct {
	Label, Colour string
	value         func(*api.StatsStep) *float64
}

type chart struct {
	Title, Subtitle string
	// Empty is what to say instead, if there is nothing to draw.
	Empty                   string
	Measures                []measure
	Values, Times, Versions []tick
	Columns                 []column
	Bars                    []bar
	Lines                   []curve
}

// column is one step: the area that shows its numbers when pointed at, and a row of the chart's table.
type column struct {
	X, Width percent
	Time     string
	Values   []string
	// URL is where a click leads, if anywhere.
	URL string
}

type bar struct {
	X, Y, Width, Height percent
	Colour              string
}

// curve has a path in a square of 100 units, which the page stretches.
type curve struct{ Path, Colour string }

func newChart(title, subtitle string, steps []api.StatsStep, measures []measure, write func(*float64) string) chart {
	c := chart{Title: title, Subtitle: subtitle, Measures: measures}
	width := 1 / percent(len(steps))
	for i := range steps {
		each := column{X: percent(i) * width, Width: width, Time: steps[i].Start.UTC().Format("Jan 2, 15:04")}
		for _, m := range measures {
			each.Values = append(each.Values, write(m.value(&steps[i])))
		}
		c.Columns = append(c.Columns, each)
	}
	return c
}

func countChart(title, subtitle, empty string, steps []api.StatsStep, measures ...measure) chart {
	return barChart(newChart(title, subtitle, steps, measures, func(value *float64) string {
		if value == nil {
			return noValue
		}
		return humanize.Commaf(*value)
	}), empty, steps, countAxis)
}

// durationChart is for milliseconds that add up.
func durationChart(title, subtitle, empty string, steps []api.StatsStep, measures ...measure) chart {
	return barChart(newChart(title, subtitle, steps, measures, latency), empty, steps, func(highest float64) axis {
		interval := roundInterval(time.Duration(highest * float64(time.Millisecond)))
		return newAxis(highest, milliseconds(interval), func(value float64) string { return latency(&value) })
	})
}

// barChart stacks the measures, the first lowest.
func barChart(c chart, empty string, steps []api.StatsStep, axisTo func(highest float64) axis) chart {
	measures := c.Measures
	highest := 0.0
	for i := range steps {
		sum := 0.0
		for _, m := range measures {
			sum += orZero(m.value(&steps[i]))
		}
		highest = max(highest, sum)
	}
	if highest == 0 {
		c.Empty = empty
		return c
	}
	const leastHeight = 0.008 // one failure beside thousands must still show
	axis := axisTo(highest)
	c.Values = axis.ticks()
	for i, place := range c.Columns {
		var top percent
		for _, m := range measures {
			if value := orZero(m.value(&steps[i])); value > 0 {
				height := max(axis.at(value), leastHeight)
				top += height
				c.Bars = append(c.Bars, bar{place.X + place.Width*(1-barFill)/2, top.Flipped(), place.Width * barFill, height, m.Colour})
			}
		}
	}
	return c
}

// latencyMarks are the lines of the logarithmic axis.
var latencyMarks = []time.Duration{
	100 * time.Microsecond, time.Millisecond, 10 * time.Millisecond, 100 * time.Millisecond, time.Second, 10 * time.Second,
	time.Minute, 10 * time.Minute, time.Hour, 10 * time.Hour, 4 * day, 40 * day,
}

// latencyChart is logarithmic because a retry takes minutes where a first attempt takes milliseconds.
func latencyChart(title, subtitle, empty string, steps []api.StatsStep, measures ...measure) chart {
	c := newChart(title, subtitle, steps, measures, latency)
	least, most := math.Inf(1), math.Inf(-1)
	for i := range steps {
		for _, m := range measures {
			if value := m.value(&steps[i]); value != nil {
				least, most = min(least, *value), max(most, *value)
			}
		}
	}
	if least > most {
		c.Empty = empty
		return c
	}
	marks := marksAround(least, most)
	bottom, top := milliseconds(marks[0]), milliseconds(marks[len(marks)-1])
	height := func(value float64) percent {
		return percent(math.Log(min(max(value, bottom), top)/bottom) / math.Log(top/bottom))
	}
	for _, mark := range marks {
		c.Values = append(c.Values, tick{height(milliseconds(mark)), span(mark)})
	}
	for _, m := range measures {
		var path strings.Builder
		joined := false
		for i, place := range c.Columns {
			value := m.value(&steps[i])
			if value != nil {
				point := fmt.Sprintf("%.2f %.2f", 100*(place.X+place.Width/2), 100*height(*value).Flipped())
				if !joined { // a line from a point to itself shows a lone value as a dot
					path.WriteString("M" + point)
				}
				path.WriteString("L" + point)
			}
			joined = value != nil
		}
		c.Lines = append(c.Lines, curve{path.String(), m.Colour})
	}
	return c
}

// marksAround returns two or more marks that enclose a range of milliseconds, as far as marks reach.
func marksAround(least, most float64) []time.Duration {
	marks := latencyMarks
	for len(marks) > 2 && milliseconds(marks[1]) <= least {
		marks = marks[1:]
	}
	for len(marks) > 2 && milliseconds(marks[len(marks)-2]) >= most {
		marks = marks[:len(marks)-1]
	}
	return marks
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
