package engine

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTheOldOwnerReturns(t *testing.T) {
	table := newLeaseTable()
	old, next := table.node(0), table.node(0)
	old.renew()
	require.Empty(t, next.renew().Begin)

	request := old.ask()
	answer := table.heartbeat(old, request) // and then it freezes
	table.now = table.now.Add(leaseTTL + 1)
	require.Equal(t, []Lease{{Epoch: 2}}, next.renew().Begin)

	old.hear(request, answer)
	require.False(t, old.maySend(0), "the answer is as old as its request")
	require.Equal(t, []Partition{0}, old.renew().Abort)
	require.False(t, old.maySend(0))
	require.True(t, next.maySend(0))
}

func TestALeaseMovesAtOnceAndABusyEndpointWhenItIsDone(t *testing.T) {
	table := newLeaseTable()
	old, next := table.node(0, 1), table.node(0, 1)
	old.renew()
	old.wanted = nil
	require.Equal(t, []Partition{0, 1}, old.renew().Drain)
	old.renew()
	require.Empty(t, next.renew().Begin, "until it is closed, an endpoint may get busy")

	old.close(0, true)
	old.close(1, false)
	require.Equal(t, handoverPause, old.renew().Pause)
	require.Equal(t, handoverPause, next.renew().Pause)
	require.False(t, next.maySend(0))
	require.True(t, next.maySend(1))
	require.True(t, table.takes(old.finishing[0]))

	old.finishing = nil
	old.renew()
	require.Equal(t, leaseTTL/renewEvery, next.renew().Pause)
	require.True(t, next.maySend(0))
}

func TestAnOwnerThatExpiresWhileFinishingDoesNotGetItsEndpointBack(t *testing.T) {
	table := newLeaseTable()
	old, next := table.node(0), table.node(0)
	old.renew()
	old.wanted = nil
	old.close(0, true)
	old.renew()
	next.renew()
	table.now = table.now.Add(leaseTTL + 1)
	next.renew()
	old.renew()
	next.renew()
	require.True(t, next.maySend(0))
	require.False(t, table.takes(old.finishing[0]))
}

func TestAClaimWhoseReplyIsLostIsMadeAgain(t *testing.T) {
	table := newLeaseTable()
	node := table.node(0)
	table.heartbeat(node, node.ask())
	require.Equal(t, []Lease{{Epoch: 2}}, node.renew().Begin)
}

func TestNoWorkGoesOnUnderAnotherServer(t *testing.T) {
	table := newLeaseTable()
	node := table.node(0)
	node.renew()
	table.server++
	require.Equal(t, []Partition{0}, node.renew().Abort, "though the epoch is the same")
	node.close(0, false)
	require.Equal(t, []Lease{{Epoch: 2, Server: 1}}, node.renew().Begin)
}

// leaseSimulation lets heartbeats be slow, lost and overtaken, nodes freeze, and partitions move.
type leaseSimulation struct {
	*leaseTable
	random *rand.Rand
	faulty bool
	all    []*simulatedNode
	// underWay are the requests that have not reached the table.
	underWay []*simulatedBeat
}

type simulatedNode struct {
	*leaseNode
	frozenUntil, nextBeat time.Time
	awaited               *simulatedBeat
}

type simulatedBeat struct {
	node                        *leaseNode
	request                     LeaseRequest
	arrives, answered, timesOut time.Time
	answer                      *LeaseAnswer
}

const simulatedPartitions = 4

func TestOnlyTheOwnerOfALeaseEverSends(t *testing.T) {
	t.Parallel()
	handovers := int64(0)
	for seed := range uint64(100) {
		s := &leaseSimulation{leaseTable: newLeaseTable(), random: rand.New(rand.NewPCG(seed, 0))}
		for range 3 {
			s.all = append(s.all, &simulatedNode{leaseNode: s.node()})
		}
		s.place()
		for tick := range 1500 {
			s.faulty = tick < 1000
			s.tick()
			if p, broken := s.twoAtWork(); broken {
				t.Fatalf("seed %d, tick %d: partition %d is served by a node that is not alone in storing its outcomes", seed, tick, p)
			}
		}
		for _, n := range s.all {
			for _, p := range n.wanted {
				require.True(t, n.maySend(p), "seed %d: partition %d has not come to its node", seed, p)
				handovers += s.epochs[p] - 1
			}
		}
	}
	require.Greater(t, handovers, int64(1000))
}

// twoAtWork finds a partition in which a node may send without the lease, or while an earlier owner is finishing.
func (s *leaseSimulation) twoAtWork() (Partition, bool) {
	for _, n := range s.all {
		for p, work := range n.work {
			finishes := func(other *simulatedNode) bool {
				return slices.ContainsFunc(other.finishing, func(w *leaseWork) bool { return w.lease.Partition == p && s.takes(w) })
			}
			if n.maySend(p) && (s.owners[p] != n.leaseNode || s.epochs[p] != work.lease.Epoch || slices.ContainsFunc(s.all, finishes)) {
				return p, true
			}
		}
	}
	return 0, false
}

// place gives each partition to one node.
func (s *leaseSimulation) place() {
	for _, n := range s.all {
		n.wanted = nil
	}
	for p := range Partition(simulatedPartitions) {
		n := s.all[s.random.IntN(len(s.all))]
		n.wanted = append(n.wanted, p)
	}
}

func (s *leaseSimulation) mishap(oneIn int) bool { return s.faulty && s.random.IntN(oneIn) == 0 }

func (s *leaseSimulation) delayed(from time.Time) time.Time {
	if s.mishap(8) {
		return from.Add(time.Duration(s.random.Int64N(int64(2 * leaseTTL))))
	}
	return from
}

func (s *leaseSimulation) tick() {
	s.now = s.now.Add(50 * time.Millisecond)
	if s.mishap(100) {
		s.place()
	}
	s.underWay = slices.DeleteFunc(s.underWay, func(b *simulatedBeat) bool {
		if s.now.Before(b.arrives) {
			return false
		}
		b.answer, b.answered = s.heartbeat(b.node, b.request), s.delayed(s.now)
		return true
	})
	for _, n := range s.all {
		if s.mishap(200) {
			n.frozenUntil = s.now.Add(time.Duration(s.random.Int64N(int64(2 * leaseTTL))))
		}
		if !s.now.Before(n.frozenUntil) {
			s.run(n)
		}
	}
}

func (s *leaseSimulation) run(n *simulatedNode) {
	switch b := n.awaited; {
	case b == nil && !s.now.Before(n.nextBeat):
		n.awaited = &simulatedBeat{node: n.leaseNode, request: n.ask(), arrives: s.delayed(s.now), timesOut: s.now.Add(leaseTTL / 2)}
		s.underWay = append(s.underWay, n.awaited)
	case b == nil:
	case b.answer != nil && !s.now.Before(b.answered):
		n.awaited, n.nextBeat = nil, s.now.Add(n.hear(b.request, b.answer).Pause)
	case s.now.After(b.timesOut):
		n.awaited, n.nextBeat = nil, s.now.Add(n.RetryPause())
	}
	for p := range Partition(simulatedPartitions) {
		work := n.work[p]
		if work == nil {
			continue
		}
		// The timer may be late, as after a freeze.
		work.aborted = work.aborted || (!s.now.Before(n.validUntil) && !s.mishap(2))
		if (work.aborted || work.draining) && s.random.IntN(10) == 0 {
			n.close(p, s.random.IntN(2) == 0)
		}
	}
	n.finishing = slices.DeleteFunc(n.finishing, func(*leaseWork) bool { return s.random.IntN(30) == 0 })
}
