package faults

import (
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/pgtest"
)

const (
	lossOfABurst   = "failover that loses a burst"
	lossOfAttempts = "failover that loses only attempts"
	lossOfAVerdict = "failover that loses one verdict"
)

// failOver promotes a replica that lacks all that is committed while doomed runs, and returns how many messages that took.
// atOnce runs before the nodes have had time to notice.
func (r *rig) failOver(replica *pgtest.Replica, doomed, atOnce func()) (lost int) {
	loss := Loss{From: r.load.tick()}
	replica.Detach()
	doomed()
	replica.Promote()
	loss.To = r.load.tick()
	atOnce()
	return r.load.failedOver(loss, r.storedData)
}

// storedData asks Postgres, since a node might answer from memory.
func (r *rig) storedData() map[string]bool {
	conn := connect(r.t, r.postgres.URL())
	defer conn.Close(r.t.Context())
	rows, _ := conn.Query(r.t.Context(), `SELECT data FROM hookline.payloads WHERE length(data) < 32`)
	var data []byte
	stored := map[string]bool{}
	_, err := pgx.ForEachRow(rows, []any{&data}, func() error {
		stored[string(data)] = true
		return nil
	})
	require.NoError(r.t, err)
	return stored
}

// burstAround fails over in a burst of which half is lost, and changes every endpoint afterwards.
func (r *rig) burstAround(f fault, before, after func()) {
	l, replica := r.load, r.postgres.NewReplica()
	l.publishToAll(burstSize / 2)
	lost := r.failOver(replica, func() {
		l.publishToAll(burstSize / 2)
		time.Sleep(f.delay)
		before()
	}, func() { l.publishToAll(burstSize / 10) })
	require.GreaterOrEqual(r.t, lost, rigTenants*burstSize/2)
	after()
	l.moveAll()
}

func loseABurst(r *rig, f fault) { r.burstAround(f, func() {}, func() {}) }

// loseAHandover leaves leases with epochs that have been used before.
func loseAHandover(r *rig, f fault) {
	victim := r.nodes[f.victim]
	r.burstAround(f, func() {
		victim.Stop()
		waitBalanced(r.t, except(r.nodes, victim)...)
	}, func() { victim.Restart() })
}

// loseBehindANodesBack lets the new log outgrow the old one before a node can look.
func loseBehindANodesBack(r *rig, f fault) {
	l, victim := r.load, r.nodes[f.victim]
	l.publishThrough(except(r.nodes, victim)...)
	defer l.publishThrough(r.nodes...)
	replica := r.postgres.NewReplica()
	r.failOver(replica, func() {
		l.publishToAll(burstSize / 10)
		time.Sleep(f.delay)
		victim.Freeze()
	}, func() {
		l.publishToAll(burstSize / 2)
		victim.Thaw()
	})
}

// These two run without the producers, whose messages would set free whatever is stuck.

func loseOnlyAttempts(r *rig, f fault) {
	l, replica := r.load, r.postgres.NewReplica()
	defer hold(&l.producing)()
	answer := hold(&l.answering)
	defer answer()
	l.publishToAll(burstSize / 2)
	require.Zero(r.t, r.failOver(replica, func() {
		answer()
		l.awaitArrivals()
	}, func() { time.Sleep(f.delay) }))
	l.moveAll()
	l.catchUp()
}

func loseOneVerdict(r *rig, f fault) {
	l, replica := r.load, r.postgres.NewReplica()
	defer hold(&l.producing)()
	l.publishThrough(r.nodes[f.victim])
	defer l.publishThrough(r.nodes...)
	l.catchUp()
	publishOne := func() { l.publish(l.tenants[0], 1) }
	require.Equal(r.t, 1, r.failOver(replica, func() {
		publishOne()
		l.awaitArrivals()
	}, publishOne))
	l.awaitArrivals()
}

func hold(gate *sync.RWMutex) (release func()) {
	gate.Lock()
	return sync.OnceFunc(gate.Unlock)
}
