package main

import (
	"fmt"
	"slices"
)

type system string

const (
	hookline system = "hookline"
	release  system = "release"
	queue    system = "queue"
	relay    system = "relay"
)

var allSystems = []system{release, hookline, queue, relay}

// A slot is a run's place in the schedule.
type slot struct {
	row    *row
	system system
	round  int
}

func (s slot) String() string { return fmt.Sprintf("%s-%s-%d", s.row.name, s.system, s.round) }

// first is the system that the run starts with.
func (s slot) first() system {
	if s.row.upgraded {
		return release
	}
	return s.system
}

// schedule alternates rows and systems, so that a drift in the machine's speed reaches all alike.
func schedule(o options) []slot {
	all := rows(o.Scale)
	var plan []slot
	for round := range max(o.Rounds, o.LongRounds) {
		for _, r := range all {
			if (r.long && round >= o.LongRounds) || (!r.long && round >= o.Rounds) {
				continue
			}
			systems := slices.DeleteFunc(slices.Clone(r.systems), func(s system) bool {
				wanted := r.among(o.Rows) || (s == hookline && isReference(r.name, all, o.Rows))
				spared := s == release && r.sparesRelease && !o.ReleaseEverywhere
				return !wanted || spared || !slices.Contains(o.Systems, s)
			})
			for i := range systems {
				plan = append(plan, slot{r, systems[(i+round)%len(systems)], round + 1})
			}
		}
	}
	return plan
}

// isReference reports whether a chosen row is judged against the named one.
func isReference(name string, all []*row, chosen []string) bool {
	return slices.ContainsFunc(all, func(r *row) bool {
		return r.among(chosen) && slices.ContainsFunc(r.targets, func(t target) bool { return t.against.row == name })
	})
}

const maxTries = 3

// undisturbed repeats a run by its stolen time alone, never by what it measured, and never after a failure.
func undisturbed(maxStolen float64, execute func() (result, error), setAside func(result)) (result, error) {
	for try := 1; ; try++ {
		found, err := execute()
		if err != nil || found.figures[stolen] <= maxStolen || try == maxTries {
			return found, err
		}
		setAside(found)
	}
}
