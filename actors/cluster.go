package actors

import (
	"github.com/hookline/hookline/actors/internal/mesh"
	"github.com/hookline/hookline/eventstore/journal"
	"github.com/hookline/hookline/internal/wait"
)

// Cluster configures a node's part in the cluster of its database.
type Cluster struct {
	// Listen is the address for the other nodes.
	Listen string
	// Advertise is where they find this one, if not at Listen. It may lack the port.
	Advertise string
	// Keys are secrets, of which any two nodes need one in common.
	Keys [][32]byte
}

// join starts to listen, and connects the store's wake-ups with the other nodes'.
func (n *Node) join(cluster *Cluster) error {
	addresses, err := mesh.ParseAddresses(cluster.Listen, cluster.Advertise)
	if err != nil {
		return err
	}
	n.mesh, err = mesh.Start(mesh.Options{
		Node: n.store.Nodes.NodeID(), Addresses: addresses, Keys: cluster.Keys, Log: n.log,
		Woken: n.woken, Sending: n.sendingHere,
		Connected: func(all bool) { n.store.Journal.PollEagerly(!all) },
	})
	if err != nil {
		return err
	}
	n.store.Journal.OnActivity(func(activity journal.Activity) {
		if activity == journal.Deferred {
			n.mesh.Tell(mesh.Deferred)
		} else {
			n.mesh.Tell(mesh.Decided)
		}
	})
	n.log.Info("listening for other nodes", "address", n.mesh.Address())
	return nil
}

func (n *Node) woken(wake mesh.Wake) {
	if wake&mesh.Deferred != 0 {
		n.store.Journal.Notice(journal.Deferred)
	}
	if wake&mesh.Decided != 0 {
		n.store.Journal.Notice(journal.Decided)
	}
	if wake&mesh.Moved != 0 {
		wait.Nudge(n.wakeLeaseLoop)
	}
}
