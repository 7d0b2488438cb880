package broker_test

import (
	"context"
	"errors"
	"testing"
	"time"

	natsgo "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/hookline/hookline/broker"
	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/brokertest"
)

func reading(subject string) func(*broker.Settings) {
	return func(s *broker.Settings) { s.Topic = subject }
}

func TestJetStreamIsReadBySubjectUnderEachRetention(t *testing.T) {
	t.Parallel()
	for _, retention := range []jetstream.RetentionPolicy{jetstream.LimitsPolicy, jetstream.InterestPolicy, jetstream.WorkQueuePolicy} {
		t.Run(retention.String(), func(t *testing.T) {
			t.Parallel()
			server := brokertest.NewNATS(t)
			server.CreateStream(jetstream.StreamConfig{Name: "SHOP", Subjects: []string{"shop.>"}, Retention: retention, AllowDirect: true})
			first := consume(t, server, reading("shop.orders.*"))
			first.waitLag(0)
			for n := 0; n < 30; n += 10 {
				server.Publish("shop.carts", numbered(100, 103, 1)...)
				server.Publish("shop.orders.paid", numbered(n, n+10, 1)...)
			}
			first.page()
			first.close()
			second, s := consume(t, server, reading("shop.orders.*")), newStore()
			second.drain(s, 30)
			s.requireNumbers(t, 0, 30)
			require.Equal(t, "shop.orders.paid", s.records[0].Topic)
			require.Zero(t, locked(first, &first.dropped)+locked(second, &second.dropped), "other subjects are no loss")
		})
	}
}

func TestJetStreamIsReadByAStreamsNameAndWhatWouldLoseRecordsIsRefused(t *testing.T) {
	t.Parallel()
	server := brokertest.NewNATS(t)
	server.CreateStream(jetstream.StreamConfig{Name: "SHOP", Subjects: []string{"all.orders", "all.carts"}})
	server.CreateStream(jetstream.StreamConfig{Name: "BANK", Subjects: []string{"all.payments"}})
	server.Publish("all.orders", numbered(0, 2, 1)...)
	server.Publish("all.carts", numbered(2, 4, 1)...)
	consume(t, server, reading("SHOP")).fill(newStore(), 4).requireNumbers(t, 0, 4)

	require.ErrorContains(t, consume(t, server, reading("all.*")).waitAway(), "spans the streams BANK, SHOP")
	require.ErrorContains(t, consume(t, server, reading("all.carts")).waitAway(), "reads other subjects")
	require.NoError(t, server.Try(func(ctx context.Context, js jetstream.JetStream) error {
		_, err := js.CreateConsumer(ctx, "BANK", jetstream.ConsumerConfig{Durable: "hookline", AckPolicy: jetstream.AckExplicitPolicy, HeadersOnly: true})
		return err
	}))
	require.ErrorContains(t, consume(t, server, reading("BANK")).waitAway(), "sends no bodies")
}

func TestJetStreamsLossIsCountedForOneSubjectOfSeveral(t *testing.T) {
	t.Parallel()
	server := brokertest.NewNATS(t)
	server.CreateStream(jetstream.StreamConfig{Name: "SHOP", Subjects: []string{"shop.*"}})
	server.Publish("shop.orders", numbered(0, 3000, 1)...)
	server.Publish("shop.carts", numbered(0, 500, 1)...)
	server.Publish("shop.orders", numbered(3000, 3100, 1)...)
	c, s := consume(t, server, reading("shop.orders")), newStore()
	page := c.page()
	server.Trim("SHOP", 50)
	s.add(page)
	page.Ack()
	for string(s.records[len(s.records)-1].Body) != "3099" {
		c.fill(s, len(s.records)+1)
	}
	blackbox.WaitEqual(t, int64(3100-len(s.records)), "the count", func() int64 { return locked(c, &c.dropped) })
}

// When a pull cannot take a redelivery, NATS 2.9 steps back, sends an acknowledged record as new, and ignores its acknowledgement for good.
func TestJetStreamsLagLeavesOutWhatIsAcknowledged(t *testing.T) {
	t.Parallel()
	server := brokertest.NewNATS(t)
	server.CreateTopic(topic, 1)
	server.Publish(topic, numbered(0, 1, 1)...)
	require.NoError(t, server.Try(func(ctx context.Context, js jetstream.JetStream) error {
		stream, err := js.StreamNameBySubject(ctx, topic)
		require.NoError(t, err)
		earlier, err := js.CreateConsumer(ctx, stream, jetstream.ConsumerConfig{Durable: "hookline", AckPolicy: jetstream.AckAllPolicy})
		require.NoError(t, err)
		first, err := earlier.Next()
		require.NoError(t, err)
		_, err = js.Conn().Request(first.Reply(), []byte("-NAK"), blackbox.Timeout)
		require.NoError(t, err)
		tooSmall, err := earlier.FetchBytes(1)
		require.NoError(t, err)
		require.Nil(t, <-tooSmall.Messages())
		require.NoError(t, first.DoubleAck(ctx))
		_, err = earlier.Next(jetstream.FetchMaxWait(time.Second))
		if errors.Is(err, natsgo.ErrTimeout) { // a later version
			return nil
		}
		return err
	}))
	server.Publish(topic, numbered(1, 3, 1)...)
	consume(t, server).drain(newStore(), 2)
}

func TestJetStreamNeedNotSendAgainAllThatWasReadFromTheStream(t *testing.T) {
	t.Parallel()
	const records = 500
	server := brokertest.NewNATS(t)
	server.CreateTopic(topic, 1)
	server.Publish(topic, numbered(0, records, 1)...)
	first := consume(t, server)
	first.page()
	first.close()
	sent := func() (deliveries uint64) {
		require.NoError(t, server.Try(func(ctx context.Context, js jetstream.JetStream) error {
			stream, err := js.StreamNameBySubject(ctx, topic)
			require.NoError(t, err)
			consumer, err := js.Consumer(ctx, stream, "hookline")
			require.NoError(t, err)
			deliveries = consumer.CachedInfo().Delivered.Consumer
			return nil
		}))
		return deliveries
	}
	before := sent()
	consume(t, server).drain(newStore(), records)
	require.Less(t, sent()-before, uint64(records/2))
}

func TestKafkaIsReadOnlyAsFarAsTransactionsHaveCommitted(t *testing.T) {
	t.Parallel()
	server := brokertest.NewKafka(t)
	server.CreateTopic(topic, 1)
	producer, err := server.Client(kgo.TransactionalID("shop"), kgo.DefaultProduceTopic(topic))
	require.NoError(t, err)
	defer producer.Close()
	c, s := consume(t, server), newStore()
	for _, step := range []struct {
		body string
		end  kgo.TransactionEndTry
	}{{"0", kgo.TryCommit}, {"aborted", kgo.TryAbort}, {"1", kgo.TryCommit}, {"aborted", kgo.TryAbort}} {
		require.NoError(t, producer.BeginTransaction())
		require.NoError(t, producer.ProduceSync(t.Context(), kgo.StringRecord(step.body)).FirstErr())
		require.NoError(t, producer.EndTransaction(t.Context(), step.end))
	}
	require.NoError(t, producer.BeginTransaction())
	require.NoError(t, producer.ProduceSync(t.Context(), kgo.StringRecord("open")).FirstErr())
	c.drain(s, 2)
	s.requireNumbers(t, 0, 2)
	require.Zero(t, locked(c, &c.dropped))
}

func TestKafkaIgnoresACommitThatWasMeantForAFormerTopic(t *testing.T) {
	t.Parallel()
	server := brokertest.NewKafka(t)
	client, err := server.Client()
	require.NoError(t, err)
	defer client.Close()
	admin := kadm.NewClient(client)
	server.CreateTopic(topic, 1)
	server.Publish(topic, numbered(0, 5, 1)...)
	first := consume(t, server)
	first.drain(newStore(), 5)
	first.close()
	former, err := admin.FetchOffsets(t.Context(), "hookline")
	require.NoError(t, err)

	server.DeleteTopic(topic)
	server.CreateTopic(topic, 1)
	server.Publish(topic, numbered(0, 9, 1)...)
	fresh, err := server.Client()
	require.NoError(t, err)
	defer fresh.Close()
	late, offsets := former[topic][0].Offset, kadm.Offsets{}
	offsets.Add(kadm.Offset{Topic: topic, At: late.At, LeaderEpoch: -1, Metadata: late.Metadata})
	require.NoError(t, kadm.NewClient(fresh).CommitAllOffsets(t.Context(), "hookline", offsets))
	require.EqualValues(t, 5, late.At)
	consume(t, server).fill(newStore(), 4).requireNumbers(t, 0, 9)
}

// Consuming can move on from a node that still waits in the group for a dead one's session to end.
func TestAKafkaMemberThatGoesWhileJoiningKeepsNoPartition(t *testing.T) {
	t.Parallel()
	server := brokertest.NewKafka(t)
	server.CreateTopic(topic, partitions)
	server.Publish(topic, numbered(0, partitions, partitions)...)
	stayer, s := consume(t, server), newStore()
	stayer.drain(s, partitions)

	// This member hears of no rebalance, and so holds up the next until it leaves.
	silent, err := server.Client(kgo.ConsumeTopics(topic), kgo.ConsumerGroup("hookline"), kgo.Balancers(kgo.RangeBalancer()), kgo.DisableAutoCommit(),
		kgo.HeartbeatInterval(2*time.Minute), kgo.SessionTimeout(5*time.Minute), kgo.RebalanceTimeout(5*time.Minute))
	require.NoError(t, err)
	defer silent.Close()
	asker, err := server.Client()
	require.NoError(t, err)
	defer asker.Close()
	waitGroup := func(state string, members int) {
		blackbox.Wait(t, "the group to be "+state, func() bool {
			groups, err := kadm.NewClient(asker).DescribeGroups(t.Context(), "hookline")
			return err == nil && groups["hookline"].State == state && len(groups["hookline"].Members) == members
		})
	}
	waitGroup("Stable", 2)

	leaver := consume(t, server)
	waitGroup("PreparingRebalance", 3)
	leaver.close()
	silent.Close()

	server.Publish(topic, numbered(partitions, 2*partitions, partitions)...)
	stayer.fill(s, 2*partitions).requireNumbers(t, 0, 2*partitions)
}
