package mesh

import (
	"bytes"
	"errors"
	"slices"

	"github.com/asynkron/protoactor-go/cluster"

	"github.com/hookline/hookline/eventstore/nodes"
)

// provider is the cluster's source of members: the table of nodes in Postgres, as heartbeats return it.
type provider struct {
	cluster *cluster.Cluster
	started chan struct{}
}

func (p *provider) StartMember(c *cluster.Cluster) error {
	p.cluster = c
	close(p.started)
	return nil
}

func (*provider) StartClient(*cluster.Cluster) error { return errors.New("every node is a member") }

// Shutdown has nothing to do: the lease loop removes the node's row.
func (*provider) Shutdown(bool) error { return nil }

// publish makes members of the nodes that have an address, and returns them by
// member id. Of two with one address the later counts: the other is what a crash left behind.
func (p *provider) publish(all []nodes.Node) (cluster.Members, map[string]nodes.Node) {
	slices.SortFunc(all, func(a, b nodes.Node) int { return bytes.Compare(b.ID[:], a.ID[:]) })
	var members cluster.Members
	byMember, taken := map[string]nodes.Node{}, map[hostPort]bool{}
	for _, node := range all {
		address, ok := parseHostPort(node.Address)
		if !ok || taken[address] {
			continue
		}
		member := &cluster.Member{Id: node.Member.String(), Host: address.host, Port: int32(address.port)}
		if node.Delivers {
			member.Kinds = []string{partitionKind}
		}
		taken[address], byMember[member.Id] = true, node
		members = append(members, member)
	}
	p.cluster.MemberList.UpdateClusterTopology(slices.Clone(members))
	return members, byMember
}
