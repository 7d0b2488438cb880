package brokertest

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"

	"github.com/hookline/hookline/broker"
	"github.com/hookline/hookline/broker/kafka"
	"github.com/hookline/hookline/internal/testkit/blackbox"
)

// KafkaServer is a kfake cluster of two brokers, inside the test's process.
type KafkaServer struct {
	access
	// Cluster is new after each Start.
	Cluster *kfake.Cluster
	tb      testing.TB
	ports   []*port
	options []kfake.Opt
	client  []kgo.Opt
}

// Kafka starts a [KafkaServer].
func Kafka(tb testing.TB, options ...Options) Server {
	tb.Helper()
	return NewKafka(tb, options...)
}

// NewKafka is [Kafka] with the precise type.
func NewKafka(tb testing.TB, options ...Options) *KafkaServer {
	tb.Helper()
	s := &KafkaServer{access: newAccess(tb, options), tb: tb, ports: []*port{newPort(tb), newPort(tb)}}
	hosts := []string{s.ports[0].Addr().String(), s.ports[1].Addr().String()}
	s.url = "kafka://" + strings.Join(hosts, ",")
	s.options = []kfake.Opt{kfake.NumBrokers(len(s.ports)), kfake.DataDir(tb.TempDir()), kfake.BrokerConfigs(map[string]string{"message.max.bytes": "8388608"})}
	s.client = []kgo.Opt{
		kgo.SeedBrokers(hosts...), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.MetadataMinAge(50 * time.Millisecond),
		kgo.ProducerBatchMaxBytes(8 << 20), kgo.ProducerLinger(0),
	}
	if s.tls != nil {
		client, err := s.tls.Config()
		require.NoError(tb, err)
		s.client = append(s.client, kgo.DialTLSConfig(client))
		s.options = append(s.options, kfake.TLS(&tls.Config{Certificates: client.Certificates, ClientCAs: client.RootCAs, ClientAuth: tls.RequireAndVerifyClientCert}))
	}
	if c := s.credentials; c.Username != "" {
		s.client = append(s.client, kgo.SASL(plain.Auth{User: "producer", Pass: "producer"}.AsMechanism()))
		s.options = append(s.options, kfake.EnableSASL(), kfake.Superuser("PLAIN", "producer", "producer"),
			kfake.Superuser(strings.ToUpper(string(cmp.Or(c.Mechanism, broker.Plain))), c.Username, c.Password))
	}
	s.Start()
	tb.Cleanup(s.Kill)
	return s
}

// Driver implements [Server].
func (*KafkaServer) Driver() broker.Driver { return kafka.Driver{} }

// Start implements [Server].
func (s *KafkaServer) Start() {
	s.tb.Helper()
	opened := 0
	cluster, err := kfake.NewCluster(append(slices.Clip(s.options), kfake.ListenFn(func(string, string) (net.Listener, error) {
		opened++
		return lingering{s.ports[opened-1].open()}, nil
	}))...)
	require.NoError(s.tb, err)
	s.Cluster = cluster
}

// Kill cuts all connections, and then lets the cluster save its state.
func (s *KafkaServer) Kill() { s.Cluster.Close() }

// CreateTopic implements [Server].
func (s *KafkaServer) CreateTopic(name string, partitions int) {
	s.tb.Helper()
	require.NoError(s.tb, s.Cluster.CreateTopic(name, int32(partitions), nil))
}

// DeleteTopic implements [Server].
func (s *KafkaServer) DeleteTopic(name string) {
	s.tb.Helper()
	require.NoError(s.tb, s.Cluster.DeleteTopic(name))
}

// Trim implements [Server].
func (s *KafkaServer) Trim(topic string, keep int) {
	s.tb.Helper()
	require.NoError(s.tb, s.Cluster.DeleteRecords(topic, 0, s.Cluster.PartitionInfo(topic, 0).HighWatermark-int64(keep)))
}

// Client returns one that the caller closes.
func (s *KafkaServer) Client(options ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(slices.Concat(s.client, options)...)
}

// Publish implements [Server].
func (s *KafkaServer) Publish(topic string, records ...broker.Record) {
	s.tb.Helper()
	require.NoError(s.tb, s.TryPublish(topic, records...))
}

// TryPublish implements [Server].
func (s *KafkaServer) TryPublish(topic string, records ...broker.Record) error {
	client, err := s.Client()
	if err != nil {
		return err
	}
	defer client.Close()
	produced := make([]*kgo.Record, len(records))
	for i, record := range records {
		produced[i] = &kgo.Record{Topic: topic, Partition: record.Partition, Key: record.Key, Value: record.Body}
		for _, header := range record.Headers {
			produced[i].Headers = append(produced[i].Headers, kgo.RecordHeader{Key: header.Name, Value: []byte(header.Value)})
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), blackbox.Timeout)
	defer cancel()
	return client.ProduceSync(ctx, produced...).FirstErr()
}
