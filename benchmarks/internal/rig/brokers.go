package rig

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// A broker has one topic, whose records name their tenant in a header.
const (
	Topic        = "events"
	TenantHeader = "tenant"
)

// A Broker listens on loopback until it is closed.
type Broker interface {
	URL() string
	// Publish takes tenants and bodies, and returns when the broker has them.
	Publish(context.Context, iter.Seq2[string, []byte]) error
	Close() error
}

// StartBroker may keep files below a folder until Close.
type StartBroker func(ctx context.Context, dir string) (Broker, error)

type natsServer struct {
	command  *exec.Cmd
	url, dir string
	conn     *nats.Conn
	js       jetstream.JetStream
}

// FindNATS looks on the PATH, and where Debian puts the program.
func FindNATS() (string, error) {
	for _, name := range []string{"nats-server", "/usr/sbin/nats-server"} {
		if program, err := exec.LookPath(name); err == nil {
			return program, nil
		}
	}
	return "", errors.New("this row needs nats-server: install it, or leave the row out")
}

// StartNATS runs nats-server, with a stream on files.
func StartNATS(ctx context.Context, dir string) (Broker, error) {
	program, err := FindNATS()
	if err != nil {
		return nil, err
	}
	address, err := FreeAddress(ctx)
	if err != nil {
		return nil, err
	}
	host, port, _ := net.SplitHostPort(address)
	s := &natsServer{url: "nats://" + address}
	if s.dir, err = os.MkdirTemp(dir, "nats-"); err != nil {
		return nil, err
	}
	s.command = exec.Command(program, "--addr", host, "--port", port, "--jetstream", "--store_dir", s.dir) //nolint:gosec,noctx // Close ends it.
	s.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	if err := s.command.Start(); err != nil {
		return nil, err
	}
	if err := s.connect(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("start nats-server: %w", err), s.Close())
	}
	return s, nil
}

func (s *natsServer) connect(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	for s.conn, err = nats.Connect(s.url); err != nil; s.conn, err = nats.Connect(s.url) {
		if time.Sleep(startPoll); ctx.Err() != nil {
			return err
		}
	}
	if s.js, err = jetstream.New(s.conn); err != nil {
		return err
	}
	_, err = s.js.CreateStream(ctx, jetstream.StreamConfig{Name: Topic, Subjects: []string{Topic}})
	return err
}

func (s *natsServer) URL() string { return s.url }

// Publish waits for the answer to every hundredth record. A lost one would fail the run as missing.
func (s *natsServer) Publish(ctx context.Context, records iter.Seq2[string, []byte]) (err error) {
	count := 0
	for tenant, body := range records {
		m := &nats.Msg{Subject: Topic, Header: nats.Header{TenantHeader: {tenant}}, Data: body}
		if count++; count%100 == 0 {
			_, err = s.js.PublishMsg(ctx, m)
		} else {
			err = s.conn.PublishMsg(m)
		}
		if err != nil {
			return err
		}
	}
	return s.conn.Flush()
}

func (s *natsServer) Close() error {
	s.conn.Close()
	_ = s.command.Process.Kill() // It fails only if the process has ended.
	_ = s.command.Wait()
	return os.RemoveAll(s.dir)
}

type kafkaCluster struct {
	cluster *kfake.Cluster
	client  *kgo.Client
}

// StartKafka runs franz-go's kfake in this process, in memory.
func StartKafka(context.Context, string) (Broker, error) {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(4, Topic))
	if err != nil {
		return nil, err
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.DefaultProduceTopic(Topic))
	if err != nil {
		cluster.Close()
		return nil, err
	}
	return kafkaCluster{cluster, client}, nil
}

func (k kafkaCluster) URL() string { return "kafka://" + k.cluster.ListenAddrs()[0] }

func (k kafkaCluster) Publish(ctx context.Context, records iter.Seq2[string, []byte]) error {
	first := kgo.AbortingFirstErrPromise(k.client)
	for tenant, body := range records {
		k.client.Produce(ctx, &kgo.Record{Key: []byte(tenant), Value: body, Headers: []kgo.RecordHeader{{Key: TenantHeader, Value: []byte(tenant)}}}, first.Promise())
	}
	return first.Err()
}

func (k kafkaCluster) Close() error {
	k.client.Close()
	k.cluster.Close()
	return nil
}
