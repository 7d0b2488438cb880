// The second start sets gRPC's global logger while the first engine reads it: see the package's documentation.

//go:build !race

package hookline_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestAnEngineThatLeavesAClusterLeavesNothingBehind(t *testing.T) {
	config := newConfig(t)
	config.ClusterListen = "127.0.0.1:0"
	stays := embed(t, config)
	receiver := stays.deliverOne(t)
	t.Run("leaves", func(t *testing.T) {
		leaves := embed(t, config)
		blackbox.WaitEqual(t, "2", "both to hold leases", func() string {
			return query(t, config, `SELECT count(DISTINCT node_id)::text FROM hookline.leases`)
		})
		receiver.WaitAccepted(leaves.publish(), stays.publish())
		require.NoError(t, leaves.Close(t.Context()))
		blackbox.WaitEqual(t, "", "the goroutines to end", func() string { return goroutines(t) })
	})
	receiver.WaitAccepted(stays.publish())
	require.Equal(t, 4, receiver.Count())
}
