package mesh

import (
	"maps"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/cluster"

	"github.com/hookline/hookline/engine"
)

// partitionKind is the kind of a member that takes partitions.
const partitionKind = "partition"

func identityOf(partition engine.Partition) *cluster.ClusterIdentity {
	return cluster.NewClusterIdentity(strconv.Itoa(int(partition)), partitionKind)
}

// place returns the address for each partition's identity. It is the cluster's
// rendezvous hash, except that a member which has its share drops out: over so
// few partitions the hash alone often gives one node most of the work.
func place(members cluster.Members) map[string]string {
	open := map[string]*cluster.Member{}
	for _, member := range members {
		if member.HasKind(partitionKind) {
			open[member.Address()] = member
		}
	}
	placed := map[string]string{}
	if len(open) == 0 {
		return placed
	}
	hash := cluster.NewRendezvous()
	assign := func(partition engine.Partition) string {
		var candidates cluster.Members
		for _, address := range slices.Sorted(maps.Keys(open)) { // every node has to break ties alike
			candidates = append(candidates, open[address])
		}
		hash.UpdateMembers(candidates)
		identity := identityOf(partition)
		placed[identity.Identity] = hash.GetByClusterIdentity(identity)
		return placed[identity.Identity]
	}
	assign(engine.RouterPartition)

	share, spare := engine.Partitions/len(open), engine.Partitions%len(open)
	load := map[string]int{}
	for partition := range engine.Partition(engine.Partitions) {
		address := assign(partition)
		if load[address]++; load[address] > share {
			spare--
		}
		maps.DeleteFunc(open, func(address string, _ *cluster.Member) bool {
			return load[address] > share || load[address] == share && spare == 0
		})
	}
	return placed
}

// lookup is the cluster's identity lookup. It activates nothing: a partition's
// supervisor starts when its node has got the lease.
type lookup struct {
	placed atomic.Pointer[map[string]string]
}

func (l *lookup) update(members cluster.Members) {
	placed := place(members)
	l.placed.Store(&placed)
}

// Get returns the inbox of the member where the identity belongs, or nil.
func (l *lookup) Get(identity *cluster.ClusterIdentity) *actor.PID {
	if address := (*l.placed.Load())[identity.Identity]; address != "" {
		return actor.NewPID(address, inboxName)
	}
	return nil
}

func (l *lookup) Setup(*cluster.Cluster, []string, bool)       { l.update(nil) }
func (*lookup) RemovePid(*cluster.ClusterIdentity, *actor.PID) {}
func (*lookup) Shutdown()                                      {}
