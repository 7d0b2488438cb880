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
	Delivers bool               `json:"delivers"`
	Holds    []engine.Partition `json:"holds"`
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

// Heartbeat keeps this process alive for the TTL, and returns its leases and its peers.
func (s *Store) Heartbeat(ctx context.Context, h Heartbeat) (leases map[engine.Partition]engine.Lease, peers []Node, err error) {
	var (
		epochs     []*int64
		upgrading  bool
		sealingKey []byte
		server     time.Time
		asked, now = time.Now(), time.Time{}
	)
	// A nil slice would be NULL, for which no comparison holds.
	held, wanted := append([]engine.Partition{}, h.Held...), append([]engine.Partition{}, h.Wanted...)
	// A dump may be restored under a process that runs. It then gets no lease.
	err = s.db.Writes.QueryRow(ctx, `SELECT *, clock_timestamp() FROM hookline.heartbeat($1, $2, $3, $4, $5, $6, $7, $8) WHERE ($4 AND `+copiedSQL+`) IS NOT TRUE`,
		s.db.Node, h.Beat, h.TTL, h.Delivers, h.Address, held, wanted, s.db.Sealer.IDs()).Scan(&epochs, &peers, &upgrading, &sealingKey, &server, &now)
	if errors.Is(err, pgx.ErrNoRows) {
		s.rollout.cancel(ErrRestored)
		return nil, nil, ErrRestored
	} else if err != nil {
		s.rollout.refused(ctx, err)
		s.db.ReconnectAfter(err)
		return nil, nil, pg.Classify(err)
	}
	s.db.Clock.Observe(asked, now)
	s.rollout.heard(upgrading, sealingKey, peers)
	leases = make(map[engine.Partition]engine.Lease, len(epochs))
	for partition := range engine.RouterPartition + 1 {
		if epoch := epochs[partition]; epoch != nil {
			leases[partition] = engine.Lease{Partition: partition, Epoch: *epoch, Server: server.UnixMicro()}
		}
	}
	return leases, peers, nil
}

// Leave frees this process's leases at once.
func (s *Store) Leave(ctx context.Context) error {
	_, err := s.db.Writes.Exec(ctx, `DELETE FROM hookline.nodes WHERE id = $1`, s.db.Node)
	return pg.Classify(err)
}
