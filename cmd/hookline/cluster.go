package main

import (
	"github.com/hookline/hookline/actors"
	"github.com/hookline/hookline/adapters/secrets"
)

type clusterSettings struct {
	ClusterListen    string `env:"HOOKLINE_CLUSTER_LISTEN" placeholder:"ADDRESS" help:"Address for the other nodes, as 10.0.0.5:7946. Setting it joins the cluster of this database."`
	ClusterAdvertise string `env:"HOOKLINE_CLUSTER_ADVERTISE" placeholder:"HOST[:PORT]" help:"Where the other nodes find this one. Default: --cluster-listen, unless that is a wildcard."`
}

// cluster returns nil outside a cluster.
func (s *clusterSettings) cluster(keyring *secrets.Keyring) *actors.Cluster {
	if s.ClusterListen == "" {
		return nil
	}
	return &actors.Cluster{Listen: s.ClusterListen, Advertise: s.ClusterAdvertise, Keys: keyring.Derive("cluster")}
}
