package brokertest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	natsgo "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nkeys"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/broker"
	"github.com/hookline/hookline/broker/nats"
	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

// NATSServer is a nats-server with JetStream on files.
type NATSServer struct {
	access
	tb       testing.TB
	command  blackbox.Command
	process  *blackbox.Process
	port     *port
	listener net.Listener
	signIn   []natsgo.Option
}

// NATS starts a [NATSServer].
func NATS(tb testing.TB, options ...Options) Server {
	tb.Helper()
	return NewNATS(tb, options...)
}

// NewNATS is [NATS] with the precise type.
func NewNATS(tb testing.TB, options ...Options) *NATSServer {
	tb.Helper()
	program, err := exec.LookPath("nats-server")
	if err != nil {
		// Debian's place is not on a user's PATH.
		if program, err = exec.LookPath("/usr/sbin/nats-server"); err != nil {
			pgtest.SkipOutsideCI(tb, "nats-server is not installed")
		}
	}
	dir := tb.TempDir()
	file := func(name, text string) string {
		require.NoError(tb, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		return filepath.Join(dir, name)
	}
	s := &NATSServer{access: newAccess(tb, options), tb: tb, port: newPort(tb)}
	s.url = "nats://" + s.port.Addr().String()
	config := fmt.Sprintf("host: 127.0.0.1\nport: -1\nmax_payload: 8MB\njetstream {store_dir: %q}\n", dir)
	if s.tls != nil {
		config += fmt.Sprintf("tls {cert_file: %[1]q, ca_file: %[1]q, key_file: %q, verify: true, timeout: 60}\n", file("cert", s.tls.CA), file("key", s.tls.Key))
		client, err := s.tls.Config()
		require.NoError(tb, err)
		s.signIn = append(s.signIn, natsgo.Secure(client))
	}
	var rule string
	switch c := s.credentials; {
	case c.Username != "":
		rule, s.signIn = fmt.Sprintf("user: %q, password: %q", c.Username, c.Password), append(s.signIn, natsgo.UserInfo(c.Username, c.Password))
	case c.Token != "":
		rule, s.signIn = fmt.Sprintf("token: %q", c.Token), append(s.signIn, natsgo.Token(c.Token))
	case strings.HasPrefix(c.NKey, "SU"):
		user, public := keyPair(tb, func() (nkeys.KeyPair, error) { return nkeys.FromSeed([]byte(c.NKey)) })
		rule, s.signIn = fmt.Sprintf("users: [{nkey: %s}]", public), append(s.signIn, natsgo.Nkey(public, user.Sign))
	case c.NKey != "":
		config += operatorOf(tb, c.NKey)
		s.signIn = append(s.signIn, natsgo.UserCredentials(file("user.creds", c.NKey)))
	}
	config += "authorization {\ntimeout: 60\n" + rule + "\n}\n"
	s.command = blackbox.Command{Program: program, Args: []string{"-c", file("config", config)}}
	s.Start()
	return s
}

// Driver implements [Server].
func (*NATSServer) Driver() broker.Driver { return nats.Driver{} }

// Start implements [Server].
func (s *NATSServer) Start() {
	s.tb.Helper()
	s.process = s.command.Start(s.tb)
	address := s.process.WaitOutput(`(?s)client connections on (\S+).*Server is ready`)[1]
	s.listener = s.port.open()
	go forward(s.listener, address)
}

// Kill sends SIGKILL.
func (s *NATSServer) Kill() {
	s.process.Kill()
	s.listener.Close()
}

// Try calls use with a connection of its own.
func (s *NATSServer) Try(use func(context.Context, jetstream.JetStream) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), blackbox.Timeout)
	defer cancel()
	conn, err := natsgo.Connect(s.url, append([]natsgo.Option{
		natsgo.NoReconnect(), natsgo.Timeout(blackbox.Timeout), natsgo.ClosedHandler(func(*natsgo.Conn) { cancel() }),
	}, s.signIn...)...)
	if err != nil {
		return err
	}
	defer conn.Close()
	js, err := jetstream.New(conn, jetstream.WithPublishAsyncMaxPending(1<<20))
	if err != nil {
		return err
	}
	return use(ctx, js)
}

// CreateStream is CreateTopic with more choice.
func (s *NATSServer) CreateStream(config jetstream.StreamConfig) {
	s.tb.Helper()
	require.NoError(s.tb, s.Try(func(ctx context.Context, js jetstream.JetStream) error {
		_, err := js.CreateStream(ctx, config)
		return err
	}))
}

// CreateTopic implements [Server].
func (s *NATSServer) CreateTopic(name string, _ int) {
	s.tb.Helper()
	s.CreateStream(jetstream.StreamConfig{Name: name, Subjects: []string{name}})
}

// DeleteTopic implements [Server].
func (s *NATSServer) DeleteTopic(name string) {
	s.tb.Helper()
	require.NoError(s.tb, s.Try(func(ctx context.Context, js jetstream.JetStream) error { return js.DeleteStream(ctx, name) }))
}

// Trim implements [Server].
func (s *NATSServer) Trim(topic string, keep int) {
	s.tb.Helper()
	require.NoError(s.tb, s.Try(func(ctx context.Context, js jetstream.JetStream) error {
		stream, err := js.Stream(ctx, topic)
		if err != nil {
			return err
		}
		config := stream.CachedInfo().Config
		for _, config.MaxMsgs = range []int64{int64(keep), -1} {
			if _, err := js.UpdateStream(ctx, config); err != nil {
				return err
			}
		}
		return nil
	}))
}

// Publish implements [Server].
func (s *NATSServer) Publish(topic string, records ...broker.Record) {
	s.tb.Helper()
	require.NoError(s.tb, s.TryPublish(topic, records...))
}

// TryPublish implements [Server].
func (s *NATSServer) TryPublish(topic string, records ...broker.Record) error {
	return s.Try(func(ctx context.Context, js jetstream.JetStream) (err error) {
		replies := make([]jetstream.PubAckFuture, len(records))
		for i, record := range records {
			m := &natsgo.Msg{Subject: topic, Data: record.Body, Header: natsgo.Header{}}
			for _, header := range record.Headers {
				m.Header.Add(header.Name, header.Value)
			}
			if replies[i], err = js.PublishMsgAsync(m, jetstream.WithRetryAttempts(0)); err != nil {
				return err
			}
		}
		for _, reply := range replies {
			select {
			case <-reply.Ok():
			case err := <-reply.Err():
				return err
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
}
