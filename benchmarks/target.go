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
	// reach is the bound to meet. push, if not zero, is a harder one to aim for.
	reach, push float64
}

// A reference is another figure. An empty row means the target's own.
type reference struct {
	label  string
	row    string
	system system
	metric metric
}

func baseline(s system, m metric) reference { return reference{string(s), "", s, m} }

// judge words the ratio and the verdict on each bound.
func (t target) judge(row string, measured results) (ratio, reach, push string) {
	value, known := t.value(row, measured)
	unit := ""
	if t.against != (reference{}) {
		unit = " ×"
		ratio = "to " + t.against.label
		if known {
			ratio = fmt.Sprintf("%.2f × %s", value, t.against.label)
		}
	}
	verdict := func(bound float64, missed string) string {
		sign, met := "≥", value >= bound
		if t.atMost {
			sign, met = "≤", value <= bound
		}
		word := missed
		if !known {
			word = "not measured"
		} else if met {
			word = "met"
		}
		return fmt.Sprintf("%s %g%s: %s", sign, bound, unit, word)
	}
	if t.push != 0 {
		push = verdict(t.push, "not yet")
	}
	return ratio, verdict(t.reach, "MISSED"), push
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
	return own.median() / other.median(), true
}
