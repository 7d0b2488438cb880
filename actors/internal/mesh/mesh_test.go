// Proto.Actor sets gRPC's global logger at each start, which races with a node
// that runs in the same process already. The race detector sees the mesh in
// test/faults, where each node is a process of its own.

//go:build !race

package mesh

import (
	"context"
	"crypto/tls"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/remote"
	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/nodes"
)

var oldKey, newKey, otherKey = [32]byte{1}, [32]byte{2}, [32]byte{3}

type testNode struct {
	*Mesh
	row       nodes.Node
	woken     atomic.Uint32
	wakeUps   atomic.Int64
	connected atomic.Bool
}

// startNodes starts all before any connects, because starting one replaces gRPC's global logger.
func startNodes(t *testing.T, keyrings ...[][32]byte) (all []*testNode) {
	t.Helper()
	for _, keys := range keyrings {
		n := &testNode{row: nodes.Node{ID: uuid.Must(uuid.NewV7()), Member: uuid.New(), Delivers: true}}
		var err error
		n.Mesh, err = Start(Options{
			Node: n.row.ID, Addresses: Addresses{listen: hostPort{host: "127.0.0.1"}}, Keys: keys, Log: slog.New(slog.DiscardHandler),
			Connected: n.connected.Store,
			Woken:     func(wake Wake) { n.wakeUps.Add(1); n.woken.Or(uint32(wake)) },
			Sending: func(context.Context, engine.EndpointID) engine.Sending {
				return engine.Sending{InFlight: []engine.Place{{Cause: 7, Message: 5}}, AtRate: true}
			},
		})
		require.NoError(t, err)
		t.Cleanup(n.Close)
		n.row.Address = n.Address()
		all = append(all, n)
	}
	return all
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	require.Eventually(t, holds, time.Minute, 5*time.Millisecond, what)
}

func connect(t *testing.T, a, b *testNode) {
	t.Helper()
	a.Update([]nodes.Node{b.row}, true)
	b.Update([]nodes.Node{a.row}, true)
	eventually(t, "connected", func() bool { return a.connected.Load() && b.connected.Load() })
}

// One test holds all that need the network, so that no node starts while gRPC is in use.
func TestMesh(t *testing.T) {
	all := startNodes(t, [][32]byte{oldKey}, [][32]byte{newKey, oldKey})
	a, b := all[0], all[1]
	b.row.WorksIn = []engine.Partition{3}
	connect(t, a, b)

	t.Run("a flood of wake-ups is gathered, and its last is not lost", func(t *testing.T) {
		const flood = 100_000
		began, before := time.Now(), b.wakeUps.Load()
		for range flood {
			a.Tell(Deferred)
		}
		b.woken.Store(0)
		a.Tell(Decided)
		eventually(t, "woken", func() bool { return Wake(b.woken.Load())&Decided != 0 })
		require.LessOrEqual(t, b.wakeUps.Load()-before, int64(time.Since(began)/wakeGap)+2)
	})

	t.Run("the lease's holder is asked what is in flight", func(t *testing.T) {
		require.Equal(t, engine.Sending{InFlight: []engine.Place{{Cause: 7, Message: 5}}, AtRate: true}, a.Sending(t.Context(), engine.EndpointID{15: 3}))
		require.Zero(t, a.Sending(t.Context(), engine.EndpointID{15: 4}))
	})

	t.Run("a caller without the key gets nowhere", func(t *testing.T) {
		stranger, err := tlsConfig([][32]byte{otherKey})
		require.NoError(t, err)
		stranger.InsecureSkipVerify = true
		stranger.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &stranger.Certificates[0], nil }
		for _, proof := range []credentials.TransportCredentials{
			insecure.NewCredentials(), credentials.NewTLS(&tls.Config{InsecureSkipVerify: true}), credentials.NewTLS(stranger),
		} {
			_, err := dial(t, a, proof).ListProcesses(t.Context(), &remote.ListProcessesRequest{})
			require.Equal(t, codes.Unavailable, status.Code(err), err)
		}
	})

	t.Run("a listener without the key is not trusted", func(t *testing.T) {
		identity, err := tlsConfig([][32]byte{newKey})
		require.NoError(t, err)
		_, err = dial(t, a, credentials.NewTLS(identity)).ListProcesses(t.Context(), &remote.ListProcessesRequest{})
		require.ErrorContains(t, err, "unknown authority")
	})

	t.Run("a caller with the key can only send notes", func(t *testing.T) {
		identity, err := tlsConfig([][32]byte{oldKey})
		require.NoError(t, err)
		client := dial(t, a, credentials.NewTLS(identity))
		_, err = client.ListProcesses(t.Context(), &remote.ListProcessesRequest{})
		require.ErrorIs(t, err, errRefused)
		_, err = client.GetProcessDiagnostics(t.Context(), &remote.GetProcessDiagnosticsRequest{})
		require.ErrorIs(t, err, errRefused)

		inbox, one := []*actor.PID{{Address: a.Address(), Id: inboxName}}, []*remote.MessageEnvelope{{}}
		for _, batch := range []*remote.MessageBatch{
			{},
			{TypeNames: []string{"actor.Stop"}, Targets: inbox, Envelopes: one},
			{TypeNames: []string{noteType}, Targets: []*actor.PID{{Address: a.Address(), Id: "activator"}}, Envelopes: one},
			{TypeNames: []string{noteType}, Targets: inbox, Envelopes: []*remote.MessageEnvelope{{TypeId: 9}}},
		} {
			stream, err := client.Receive(t.Context())
			require.NoError(t, err)
			require.NoError(t, stream.Send(&remote.RemoteMessage{MessageType: &remote.RemoteMessage_MessageBatch{MessageBatch: batch}}))
			_, err = stream.Recv()
			require.ErrorIs(t, err, errRefused)
		}
		require.NotEmpty(t, b.exchange.ask(t.Context(), a.row, engine.EndpointID{1}), "it still answers")
	})

	t.Run("a process outside the cluster has to be polled for", func(t *testing.T) {
		a.Update([]nodes.Node{b.row, {ID: uuid.New(), Member: uuid.New(), Delivers: true}}, true)
		require.False(t, a.connected.Load())
		require.Len(t, append(a.Placed(), b.Placed()...), engine.Partitions+1)
	})

	t.Run("a node that stops delivering is given nothing", func(t *testing.T) {
		b.row.Delivers = false
		a.Update([]nodes.Node{b.row}, true)
		b.Update([]nodes.Node{a.row}, false)
		require.Len(t, a.Placed(), engine.Partitions+1)
		require.Empty(t, b.Placed())
	})

	t.Run("of two nodes with one address the later gets the partitions", func(t *testing.T) {
		twin := nodes.Node{ID: uuid.UUID{15: 1}, Member: uuid.New(), Address: a.Address(), Delivers: true}
		a.Update([]nodes.Node{twin}, true)
		require.Len(t, a.Placed(), engine.Partitions+1)
		twin.ID = uuid.Max
		a.Update([]nodes.Node{twin}, true)
		require.Empty(t, a.Placed())
	})
}

func dial(t *testing.T, node *testNode, proof credentials.TransportCredentials) remote.RemotingClient {
	t.Helper()
	conn, err := grpc.NewClient(node.Address(), grpc.WithTransportCredentials(proof), grpc.WithNoProxy())
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return remote.NewRemotingClient(conn)
}
