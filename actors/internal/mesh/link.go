package mesh

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/hookline/hookline/eventstore/nodes"
)

const (
	// probeEvery is how long a link stays silent, and how long it waits for an answer.
	probeEvery = time.Second
	// wakeGap is the least time between two wake-ups to one node.
	wakeGap = time.Millisecond
	// missesBeforeWarning keeps quiet about a node that has died: its row is gone by then.
	missesBeforeWarning = 6
	farewellTimeout     = 250 * time.Millisecond
)

// link carries this node's wake-ups to one member.
type link struct {
	peer   nodes.Node
	log    *slog.Logger
	cancel context.CancelFunc

	pending atomic.Uint32
	nudged  chan struct{}
	// up says that the last wake-up was answered. Answers come over the
	// connection that the peer makes, so its own wake-ups arrive too.
	up atomic.Bool
}

func (m *Mesh) startLink(peer nodes.Node) *link {
	ctx, cancel := context.WithCancel(context.Background())
	l := &link{peer: peer, cancel: cancel, nudged: make(chan struct{}, 1), log: m.options.Log.With("address", peer.Address, "member", peer.Member)}
	l.log.Info("a node joined the cluster")
	l.tell(everything)
	m.linking.Go(func() { m.runLink(ctx, l) })
	return l
}

func (l *link) tell(wake Wake) {
	l.pending.Or(uint32(wake))
	select {
	case l.nudged <- struct{}{}:
	default:
	}
}

func (m *Mesh) runLink(ctx context.Context, l *link) {
	for misses := 0; ; time.Sleep(wakeGap) {
		select {
		case <-l.nudged:
		case <-time.After(probeEvery):
		case <-ctx.Done():
			return
		}
		patient, cancel := context.WithTimeout(ctx, probeEvery)
		_, answered := m.exchange.call(patient, l.peer, note{Wake: Wake(l.pending.Swap(0))})
		cancel()
		if ctx.Err() != nil {
			return
		}
		if l.up.Swap(answered) != answered {
			m.mu.Lock()
			m.reportLocked()
			m.mu.Unlock()
			if answered {
				l.log.Info("connected to a node")
			}
		}
		if answered {
			misses = 0
			continue
		}
		l.tell(everything)
		if misses++; misses == missesBeforeWarning {
			l.log.Warn("cannot reach a node; polling the database instead. " +
				"Check that the two can call each other's cluster address, and have an encryption key in common")
		}
	}
}
