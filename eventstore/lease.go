package eventstore

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/migrations"
)

// Partition is a share of the endpoints, or the router: what a lease is for.
type Partition int16

const (
	// Partitions is how many shares the endpoints fall into. It is part of the stored format.
	Partitions = 16
	// RouterPartition is the lease under which the router runs.
	RouterPartition Partition = Partitions
)

// PartitionOf returns the share that an endpoint is in. An id ends in random bits.
func PartitionOf(id engine.EndpointID) Partition { return Partition(id[len(id)-1] % Partitions) }

// Lease is the right to act for a partition. Its epoch rises whenever it is claimed.
type Lease struct {
	Partition Partition
	Epoch     int64
	// Server is when Postgres started, in Unix microseconds. Another server may lack commits, and give out
	// the same positions again, so nothing that was begun under one goes on under the next.
	Server int64
}

// Node is a live process on this database.
type Node struct {
	ID uuid.UUID `json:"id"`
	// Member is its id in the cluster, which is new whenever it has dropped out and returned.
	Member uuid.UUID `json:"member"`
	// Delivers is false once it has begun to stop.
	Delivers bool        `json:"delivers"`
	Holds    []Partition `json:"holds"`
	// Address is where its cluster port can be reached; empty outside a cluster.
	Address string             `json:"address"`
	Version migrations.Version `json:"version"`
}

// Older reports whether the node runs an earlier version than this process.
func (n Node) Older() bool { return n.Version < migrations.Current() }

// Heartbeat is what a process tells the database at intervals.
type Heartbeat struct {
	// Beat rises with each heartbeat.
	Beat     int64
	TTL      time.Duration
	Delivers bool
	Address  string
	// Held are the leases that it keeps; any other of its own is given up.
	Held []Partition
	// Wanted are those that it claims if they are free.
	Wanted []Partition
}

// NodeID names this process among the nodes.
func (s *Store) NodeID() uuid.UUID { return s.node }

// Heartbeat keeps this process alive for the TTL, and returns its leases and its peers.
func (s *Store) Heartbeat(ctx context.Context, h Heartbeat) (leases map[Partition]Lease, peers []Node, err error) {
	var (
		epochs     []*int64
		upgrading  bool
		sealingKey []byte
		server     time.Time
	)
	// A nil slice would be NULL, for which no comparison holds.
	held, wanted := append([]Partition{}, h.Held...), append([]Partition{}, h.Wanted...)
	// A dump may be restored under a process that runs. It then gets no lease.
	err = s.spine.QueryRow(ctx, `SELECT * FROM hookline.heartbeat($1, $2, $3, $4, $5, $6, $7, $8) WHERE ($4 AND `+copiedSQL+`) IS NOT TRUE`,
		s.node, h.Beat, h.TTL, h.Delivers, h.Address, held, wanted, s.sealer.IDs()).Scan(&epochs, &peers, &upgrading, &sealingKey, &server)
	if errors.Is(err, pgx.ErrNoRows) {
		s.rollout.outdated(ErrRestored)
		return nil, nil, ErrRestored
	} else if err != nil {
		s.rollout.refused(ctx, err)
		s.reconnectAfter(err)
		return nil, nil, classify(err)
	}
	s.rollout.heard(upgrading, sealingKey, peers)
	leases = make(map[Partition]Lease, len(epochs))
	for partition := range RouterPartition + 1 {
		if epoch := epochs[partition]; epoch != nil {
			leases[partition] = Lease{partition, *epoch, server.UnixMicro()}
		}
	}
	return leases, peers, nil
}

// Leave frees this process's leases at once.
func (s *Store) Leave(ctx context.Context) error {
	_, err := s.spine.Exec(ctx, `DELETE FROM hookline.nodes WHERE id = $1`, s.node)
	return classify(err)
}
