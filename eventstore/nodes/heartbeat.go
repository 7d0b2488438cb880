package nodes

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/migrations"
)

// Node is a live process on this database.
type Node struct {
	ID uuid.UUID `json:"id"`
	// Member is its id in the cluster, which is new whenever it has dropped out and returned.
	Member uuid.UUID `json:"member"`
	// Delivers is false once it has begun to stop.
	Delivers bool `json:"delivers"`
	// WorksIn are the partitions that it holds, or in which it is finishing an endpoint.
	WorksIn []engine.Partition `json:"works_in"`
	// Address is where its cluster port can be reached; empty outside a cluster.
	Address string             `json:"address"`
	Version migrations.Version `json:"version"`
}

// Older reports whether the node runs an earlier version than this process.
func (n Node) Older() bool { return n.Version < migrations.Current() }

// Heartbeat is what a process tells the database at intervals.
type Heartbeat struct {
	engine.LeaseRequest
	Delivers bool
	Address  string
}

// NodeID names this process among the nodes.
func (s *Store) NodeID() uuid.UUID { return s.db.Node }

// Answer is what a heartbeat finds.
type Answer struct {
	engine.LeaseAnswer
	Server engine.Server
	Peers  []Node
}

// Heartbeat keeps this process alive for the TTL.
func (s *Store) Heartbeat(ctx context.Context, h Heartbeat) (answer Answer, err error) {
	var (
		epochs     []*int64
		upgrading  bool
		sealingKey []byte
		asked, now = time.Now(), time.Time{}
	)
	finishingIn := make([]engine.Partition, len(h.Finishing))
	for i, id := range h.Finishing {
		finishingIn[i] = engine.PartitionOf(id)
	}
	// A dump may be restored under a process that runs. It then gets no lease.
	err = s.db.Writes.QueryRow(ctx, `SELECT *, clock_timestamp() FROM hookline.heartbeat($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
		WHERE ($4 AND `+copiedSQL+`) IS NOT TRUE`,
		s.db.Node, h.Beat, h.TTL, h.Delivers, h.Address, pg.NotNull(h.Held), pg.NotNull(h.Wanted), h.Finishing, finishingIn, s.db.Sealer.IDs(),
	).Scan(&epochs, &answer.Finishing, &answer.Peers, &upgrading, &sealingKey, pg.Server(&answer.Server), &now)
	if errors.Is(err, pgx.ErrNoRows) {
		s.rollout.cancel(ErrRestored)
		return Answer{}, ErrRestored
	} else if err != nil {
		s.rollout.refused(ctx, err)
		s.db.ReconnectAfter(err)
		return Answer{}, pg.Classify(err)
	}
	s.db.Clock.Observe(asked, now)
	s.rollout.heard(upgrading, sealingKey, answer.Peers)
	answer.Granted = make(map[engine.Partition]engine.Lease, len(epochs))
	for partition := range engine.RouterPartition + 1 {
		if epoch := epochs[partition]; epoch != nil {
			answer.Granted[partition] = engine.Lease{Partition: partition, Epoch: *epoch, Server: answer.Server}
		}
	}
	return answer, nil
}

// Leave frees this process's leases at once.
func (s *Store) Leave(ctx context.Context) error {
	_, err := s.db.Writes.Exec(ctx, `DELETE FROM hookline.nodes WHERE id = $1`, s.db.Node)
	return pg.Classify(err)
}

// AnyDelivers reports whether a node that sends is known to be alive.
func (s *Store) AnyDelivers(ctx context.Context) (delivers bool) {
	err := s.db.Queries.QueryRow(ctx, `SELECT EXISTS (SELECT FROM hookline.nodes WHERE delivers AND expires_at > clock_timestamp())`).Scan(&delivers)
	return err == nil && delivers
}
