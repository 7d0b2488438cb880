package main

import (
	"fmt"

	"github.com/dustin/go-humanize/english"

	"github.com/hookline/hookline/eventstore/upkeep"
)

// addBrokers says nothing for an installation that consumes none.
func (r *findings) addBrokers(sources []upkeep.BrokerSource) {
	consuming := 0
	for _, s := range sources {
		name := fmt.Sprintf("source %s of tenant %q", s.ID, s.Tenant)
		switch {
		case s.Paused:
			r.add(warning, "brokers", name+" is paused", "run `hookline sources set` with --no-paused before the broker drops its records")
		case s.Problem != "":
			r.add(problem, "brokers", name+" cannot consume", "mend the cause; the source keeps trying, and needs no restart", s.Problem)
		case !s.Reported:
			r.add(warning, "brokers", "no node has reported on "+name, "unless it has just been saved, start `hookline serve` with delivery on")
		default:
			consuming++
		}
		if s.Parked > 0 {
			r.add(problem, "brokers", name+" has "+english.Plural(int(s.Parked), "parked record", ""),
				"see why with `hookline sources parked`, and then `retry` or `discard` them")
		}
	}
	if consuming > 0 {
		r.add(fine, "brokers", english.Plural(consuming, "source consumes", "sources consume"), "")
	}
}
