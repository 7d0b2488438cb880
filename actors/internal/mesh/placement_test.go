package mesh

import (
	"slices"
	"testing"

	"github.com/asynkron/protoactor-go/cluster"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/testkit/property"
)

func TestPlacementIsEvenAndTheSameOnEveryNode(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		ports := rapid.SliceOfNDistinct(rapid.Int32Range(7000, 7100), 1, 20, rapid.ID).Draw(t, "ports")
		members := cluster.Members{{Id: "takes nothing", Host: "node", Port: 1}}
		for _, port := range ports {
			members = append(members, &cluster.Member{Id: string(port), Host: "node", Port: port, Kinds: []string{partitionKind}})
		}
		placed := place(slices.Clone(members))
		require.Equal(t, placed, place(rapid.Permutation(members).Draw(t, "order")))
		require.NotContains(t, []string{"", "node:1"}, placed[identityOf(engine.RouterPartition).Identity])

		load, total := map[string]int{}, 0
		for partition := range engine.Partition(engine.Partitions) {
			load[placed[identityOf(partition).Identity]]++
		}
		for _, member := range members[1:] {
			require.Contains(t, []int{0, 1}, load[member.Address()]-engine.Partitions/len(ports))
			total += load[member.Address()]
		}
		require.Equal(t, engine.Partitions, total)
	})
}

func TestAddressesAreReadAsPeopleWriteThem(t *testing.T) {
	for _, c := range []struct{ listen, advertise, want string }{
		{" 10.0.0.5:7946\n", "", ""},
		{":7946", "node-1", "node-1:7946"},
		{"0.0.0.0:7946", "10.0.0.5:17946", "10.0.0.5:17946"},
		{"[::]:7946", "fd00::5", "[fd00::5]:7946"},
		{"[::]:7946", "[fd00::5]", "[fd00::5]:7946"},
		{"[::]:7946", "[fd00::5]:1", "[fd00::5]:1"},
	} {
		addresses, err := ParseAddresses(c.listen, c.advertise)
		require.NoError(t, err)
		require.Equal(t, c.want, addresses.advertised)
	}
	for _, c := range []struct{ listen, advertise, remedy string }{
		{"7946", "", "HOOKLINE_CLUSTER_LISTEN is"},
		{"http://node:7946", "", "HOOKLINE_CLUSTER_LISTEN is"},
		{"node:70000", "", "HOOKLINE_CLUSTER_LISTEN is"},
		{"[::]:7946", "", "set HOOKLINE_CLUSTER_ADVERTISE"},
		{":7946", "0.0.0.0", "HOOKLINE_CLUSTER_ADVERTISE is"},
		{":7946", "http://node", "HOOKLINE_CLUSTER_ADVERTISE is"},
		{":0", "node", "HOOKLINE_CLUSTER_ADVERTISE is"},
	} {
		_, err := ParseAddresses(c.listen, c.advertise)
		require.ErrorContains(t, err, c.remedy, "%+v", c)
	}
}
