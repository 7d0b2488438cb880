package actors

import (
	"github.com/hookline/hookline/actors/internal/mesh"
	"github.com/hookline/hookline/eventstore"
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
		Node: n.store.NodeID(), Addresses: addresses, Keys: cluster.Keys, Log: n.log,
		Woken: n.woken, InFlight: n.inFlightHere,
		Connected: func(all bool) { n.store.PollEagerly(!all) },
	})
	if err != nil {
		return err
	}
	n.store.OnActivity(func(activity eventstore.Activity) {
		if activity == eventstore.Deferred {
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
		n.store.Notice(eventstore.Deferred)
	}
	if wake&mesh.Decided != 0 {
		n.store.Notice(eventstore.Decided)
	}
	if wake&mesh.Moved != 0 {
		nudge(n.wakeKeeper)
	}
}
