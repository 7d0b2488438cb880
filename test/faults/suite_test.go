package faults

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/internal/testkit/brokertest"
)

// longestRound is how many faults one cluster gets. That bounds its history, and what has to be run again after a failure.
const longestRound = 25

// opening returns the program that rounds begin with, and the kinds of which one replaces it. The tag `upgrade` sets it.
var opening = func(*testing.T) (program string, upgrades []kind) { return "", nil }

// It runs alone: beside the clusters of other tests its nodes would stall, which is a fault that it does not know of.
func TestGuaranteesHoldThroughFaults(t *testing.T) {
	t.Logf("-faults.seed=%d -faults.count=%d -faults.clusters=%d -faults.lease=%v", *seed, *faultCount, *clusters, *lease)
	program, upgrades := opening(t)
	var (
		all     = tally{kinds: map[string]kindTally{}}
		running errgroup.Group
	)
	running.SetLimit(*clusters)
	rounds := slices.Collect(slices.Chunk(plan(kinds, *seed, *faultCount), min(longestRound, (*faultCount+*clusters-1) / *clusters)))
	for i, faults := range rounds {
		var upgrade []fault
		if len(upgrades) > 0 {
			upgrade = plan(upgrades, *seed, i+1)[i:]
		}
		running.Go(func() error {
			t.Run(fmt.Sprint("round ", i+1), func(t *testing.T) {
				r := newRig(t, program)
				recoveries := r.suffer(upgrade)
				r.addBroker([]brokertest.Start{brokertest.NATS, brokertest.Kafka}[i%2](t))
				recoveries = append(recoveries, r.suffer(faults)...)
				report := r.load.requireSound()
				requireProjectionsMatch(t, r.nodes[0])
				if !t.Failed() {
					all.add(r.load, report, recoveries)
				}
			})
			return nil
		})
	}
	_ = running.Wait()
	t.Log(&all)
}

// tally sums up the rounds that passed.
type tally struct {
	mu                                            sync.Mutex
	faults, messages, excused, deliveries, resent int
	kinds                                         map[string]kindTally
}

type kindTally struct {
	times, repeats, most int
	slowest              time.Duration
}

func (a *tally) add(l *load, report Report, recoveries []time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.faults += len(l.episodes)
	a.messages += len(l.messages)
	a.excused += report.Excused
	a.deliveries += report.Deliveries
	a.resent += int(l.resent.Load())
	for i, episode := range l.episodes {
		k, repeats := a.kinds[episode.Name], report.Repeats[i]
		a.kinds[episode.Name] = kindTally{k.times + 1, k.repeats + repeats.Total, max(k.most, repeats.MostAtOneEndpoint), max(k.slowest, recoveries[i])}
	}
}

func (a *tally) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%d faults passed: %d messages, of which failovers took %d; %d deliveries; %d requests sent again by producers\n",
		a.faults, a.messages, a.excused, a.deliveries, a.resent)
	text.WriteString("| Fault | Times | Repeats | Most at one endpoint in one fault | Slowest catch-up |\n|---|---|---|---|---|\n")
	for _, name := range slices.Sorted(maps.Keys(a.kinds)) {
		k := a.kinds[name]
		fmt.Fprintf(&text, "| %s | %d | %d | %d | %.1f s |\n", name, k.times, k.repeats, k.most, k.slowest.Seconds())
	}
	return text.String()
}
