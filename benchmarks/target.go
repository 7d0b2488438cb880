package main

import (
	"cmp"
	"fmt"
)

// A target bounds one of Hookline's figures: outright, or as a multiple of a reference.
type target struct {
	metric  metric
	against reference
	atMost  bool
	// excess judges the difference from the reference, and not the ratio.
	excess bool
	// reach is the bound to meet, and push a harder one to aim for. Zero is no bound, except as an excess.
	reach, push float64
}

// noise is by how much two medians of the same thing may differ.
const noise = 0.05

// keepsUp says that a rate is as high as the release's.
func keepsUp(m metric) target {
	return target{metric: m, against: baseline(release, m), reach: 1 - noise}
}

// keepsDown says that a time is as short as the release's.
func keepsDown(m metric) target {
	return target{metric: m, against: baseline(release, m), atMost: true, reach: 1 + noise}
}

// compared shows the ratio to the release, and sets no bound.
func compared(m metric) target { return target{metric: m, against: baseline(release, m)} }

// A reference is another figure. An empty row means the target's own.
type reference struct {
	label  string
	row    string
	system system
	metric metric
}

func baseline(s system, m metric) reference { return reference{string(s), "", s, m} }

const met = "met"

// judge words the ratio and the verdict on each bound.
func (t target) judge(row string, measured results) (ratio, reach, push string) {
	value, known := t.value(row, measured)
	ratioFormat, boundFormat := "%.2f × %s", "%s %g ×: %s"
	switch {
	case t.against == (reference{}):
		boundFormat = "%s %g: %s"
	case t.excess:
		ratioFormat, boundFormat = "%+.2f on %s", "%s %+g: %s"
	}
	if t.against != (reference{}) {
		ratio = "to " + t.against.label
		if known {
			ratio = fmt.Sprintf(ratioFormat, value, t.against.label)
		}
	}
	verdict := func(bound float64, missed string) string {
		if bound == 0 && !t.excess {
			return ""
		}
		sign, within := "≥", value >= bound
		if t.atMost {
			sign, within = "≤", value <= bound
		}
		word := missed
		if !known {
			word = "not measured"
		} else if within {
			word = met
		}
		return fmt.Sprintf(boundFormat, sign, bound, word)
	}
	return ratio, verdict(t.reach, "MISSED"), verdict(t.push, "not yet")
}

func (t target) value(row string, measured results) (value float64, known bool) {
	own := measured.sample(row, hookline, t.metric)
	if len(own) == 0 {
		return 0, false
	}
	if t.against == (reference{}) {
		return own.median(), true
	}
	other := measured.inRoundsOf(row).sample(cmp.Or(t.against.row, row), t.against.system, t.against.metric)
	if len(other) == 0 {
		return 0, false
	}
	if t.excess {
		return own.median() - other.median(), true
	}
	return own.median() / other.median(), true
}
