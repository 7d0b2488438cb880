package mesh

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"time"

	"github.com/asynkron/protoactor-go/remote"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

const (
	connectTimeout = 3 * time.Second
	// keepaliveEvery is the least that gRPC allows.
	keepaliveEvery = 10 * time.Second
	// maxHandshakes bounds the sockets of those who have proved nothing yet; more are closed at once.
	maxHandshakes = 128
	// queueSize is what the library allocates for each peer; batchSize notes fit in one gRPC message.
	queueSize = 2 * maxQuestions
	batchSize = 32
)

var (
	noteType = string(proto.MessageName(&wrapperspb.BytesValue{}))

	errRefused        = status.Error(codes.InvalidArgument, "not a Hookline note")
	errTooManyCallers = errors.New("too many handshakes")
)

// remoteConfig ties outgoing streams to lifetime: the library closes a connection only when its stream ends.
func remoteConfig(lifetime context.Context, addresses Addresses, identity *tls.Config) *remote.Config {
	secure := credentials.NewTLS(identity)
	config := remote.Configure(addresses.listen.host, addresses.listen.port,
		remote.WithAdvertisedHost(addresses.advertised),
		remote.WithEndpointWriterQueueSize(queueSize), remote.WithEndpointManagerQueueSize(queueSize),
		remote.WithEndpointWriterBatchSize(batchSize),
		remote.WithDialOptions(
			grpc.WithTransportCredentials(secure), grpc.WithNoProxy(),
			grpc.WithStreamInterceptor(func(_ context.Context, stream *grpc.StreamDesc, conn *grpc.ClientConn, method string,
				open grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
				return open(lifetime, stream, conn, method, options...)
			}),
			grpc.WithConnectParams(grpc.ConnectParams{Backoff: backoff.DefaultConfig, MinConnectTimeout: connectTimeout}),
			grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: keepaliveEvery, Timeout: connectTimeout}),
		),
		remote.WithServerOptions(
			grpc.Creds(boundedHandshakes{secure, make(chan struct{}, maxHandshakes)}), grpc.ConnectionTimeout(connectTimeout),
			grpc.KeepaliveParams(keepalive.ServerParameters{Time: keepaliveEvery, Timeout: connectTimeout}),
			grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: keepaliveEvery / 2}),
			grpc.UnaryInterceptor(refuseCall), grpc.StreamInterceptor(guardStream),
		))
	config.MaxRetryCount = 1 // each further try would leak a connection, and links try again anyway
	return config
}

type boundedHandshakes struct {
	credentials.TransportCredentials
	running chan struct{}
}

func (b boundedHandshakes) ServerHandshake(conn net.Conn) (net.Conn, credentials.AuthInfo, error) {
	select {
	case b.running <- struct{}{}:
		defer func() { <-b.running }()
		return b.TransportCredentials.ServerHandshake(conn)
	default:
		return nil, nil, errTooManyCallers
	}
}

// refuseCall stands before the library's unary handlers, all of which panic.
func refuseCall(context.Context, any, *grpc.UnaryServerInfo, grpc.UnaryHandler) (any, error) {
	return nil, errRefused
}

func guardStream(server any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handler grpc.StreamHandler) (err error) {
	defer func() {
		if recover() != nil { // the library trusts a batch's indexes
			err = errRefused
		}
	}()
	return handler(server, gate{stream})
}

// gate passes on notes for the inbox. Unguarded, the library would let a peer stop or spawn any actor.
type gate struct{ grpc.ServerStream }

func (g gate) RecvMsg(into any) error {
	for {
		if err := g.ServerStream.RecvMsg(into); err != nil {
			return err
		}
		message, _ := into.(*remote.RemoteMessage)
		if message.GetConnectRequest() == nil {
			return admit(message.GetMessageBatch())
		}
		// Answered here, because the library would read its list of banned members without the lock.
		welcome := &remote.RemoteMessage_ConnectResponse{ConnectResponse: &remote.ConnectResponse{}}
		if err := g.SendMsg(&remote.RemoteMessage{MessageType: welcome}); err != nil {
			return err
		}
	}
}

func admit(batch *remote.MessageBatch) error {
	types, targets := batch.GetTypeNames(), batch.GetTargets()
	if len(types) != 1 || types[0] != noteType || len(targets) != 1 || targets[0].GetId() != inboxName || len(batch.GetSenders()) > 0 {
		return errRefused
	}
	return nil
}
