package broker_test

import (
	"bytes"
	"crypto/rand"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/broker"
	"github.com/hookline/hookline/internal/testkit/brokertest"
)

func TestARecordArrivesAsItWasPublished(t *testing.T) {
	withTopic(t, 1, func(t *testing.T, server brokertest.Server) {
		published := []broker.Record{
			{Key: []byte("k\x00"), Body: []byte("{\"z\":1,  \"a\":\x00\xff}\r\n"), Headers: []broker.Header{{Name: "Type", Value: "é"}, {Name: "a", Value: "1"}, {Name: "a", Value: "2"}}},
			{Body: []byte{}, Headers: []broker.Header{}},
		}
		server.Publish(topic, published...)
		// The second consumer gets what the first left unacknowledged, in JetStream by another way.
		first := consume(t, server)
		left := broker.Records(first.page())
		first.close()
		got := consume(t, server).fill(newStore(), 2).records
		require.Equal(t, left, got[:len(left)])
		for i, record := range got {
			require.Equal(t, topic, record.Topic)
			require.Equal(t, published[i].Body, record.Body)
			require.Equal(t, published[i].Headers, record.Headers)
			require.Regexp(t, `^[!-~]{1,80}$`, record.Place)
		}
		require.Equal(t, got[0].Offset+1, got[1].Offset)
		require.Equal(t, "é", got[0].Header("type"))
		if server.Driver().Scheme() == "kafka" {
			require.Equal(t, published[0].Key, got[0].Key)
		}
	})
}

func TestAConsumerStartsAtTheOldestAndItsSuccessorWhereItStopped(t *testing.T) {
	withTopic(t, partitions, func(t *testing.T, server brokertest.Server) {
		server.Publish(topic, numbered(0, 2500, partitions)...)
		first := consume(t, server)
		first.waitLag(2500)
		s := first.fill(newStore(), 2500)
		first.close()
		_, open := <-first.pages
		require.False(t, open)

		second := consume(t, server)
		second.waitLag(0)
		server.Publish(topic, numbered(2500, 2600, partitions)...)
		second.drain(s, 2600)
		s.requireNumbers(t, 0, 2600)
		require.Zero(t, s.repeats)
		require.Zero(t, locked(first, &first.dropped)+locked(second, &second.dropped))
	})
}

func TestAConsumerCanStartAtATimeBeforeItFirstConnects(t *testing.T) {
	withTopic(t, partitions, func(t *testing.T, server brokertest.Server) {
		server.Publish(topic, numbered(0, 10, partitions)...)
		since := time.Now().Add(2 * time.Millisecond) // Kafka counts milliseconds.
		time.Sleep(time.Until(since))
		server.Publish(topic, numbered(10, 20, partitions)...)
		late := func(s *broker.Settings) { s.Since = since }
		first := consume(t, server, late)
		first.waitLag(10)
		first.page()
		first.close()
		second := consume(t, server, late)
		second.fill(newStore(), 10).requireNumbers(t, 10, 20)
		require.Zero(t, locked(first, &first.dropped)+locked(second, &second.dropped))
	})
}

func TestNothingOvertakesWhatAConsumerLeftUnacknowledged(t *testing.T) {
	withTopic(t, partitions, func(t *testing.T, server brokertest.Server) {
		server.Publish(topic, numbered(0, 3500, partitions)...)
		s := newStore()
		for range 2 {
			c := consume(t, server)
			c.fill(s, len(s.records)+1)
			c.page()
			c.close()
		}
		consume(t, server).drain(s, 3500)
		s.requireNumbers(t, 0, 3500)
	})
}

func TestANackBringsTheSamePage(t *testing.T) {
	withTopic(t, 1, func(t *testing.T, server brokertest.Server) {
		server.Publish(topic, numbered(0, 1500, 1)...)
		c := consume(t, server)
		page := c.page()
		page.Nack()
		require.Equal(t, broker.Records(page), broker.Records(c.page()))
	})
}

func TestAPageMayWaitLongerThanTheBrokersTimeouts(t *testing.T) {
	withTopic(t, partitions, func(t *testing.T, server brokertest.Server) {
		server.Publish(topic, numbered(0, 3500, partitions)...)
		c, s := consume(t, server), newStore()
		page := c.page()
		select {
		case <-c.pages:
			t.Fatal("a page came while another was out")
		case <-time.After(7 * time.Second):
		}
		c.waitLag(3500)
		s.add(page)
		page.Ack()
		c.drain(s, 3500)
		s.requireNumbers(t, 0, 3500)
	})
}

func TestOrderHoldsWhileASecondConsumerComesAndGoes(t *testing.T) {
	withTopic(t, partitions, func(t *testing.T, server brokertest.Server) {
		server.Publish(topic, numbered(0, 6000, partitions)...)
		first, s := consume(t, server), newStore()
		held := first.page()
		second := consume(t, server)
		second.fill(s, 1)
		s.add(held)
		held.Ack()
		server.Publish(topic, numbered(6000, 9000, partitions)...)
		first.fill(s, len(s.records)+1)
		second.page()
		second.close()
		first.drain(s, 9000)
		s.requireNumbers(t, 0, 9000)
		require.Zero(t, locked(first, &first.dropped)+locked(second, &second.dropped))
	})
}

func TestABrokerThatDiesIsReportedAndPickedUpAgain(t *testing.T) {
	withTopic(t, partitions, func(t *testing.T, server brokertest.Server) {
		server.Publish(topic, numbered(0, 3500, partitions)...)
		c := consume(t, server)
		s := c.fill(newStore(), 1)
		page := c.page()
		server.Kill()
		require.Error(t, c.waitAway())
		server.Start()
		server.Publish(topic, numbered(3500, 4000, partitions)...)
		s.add(page)
		page.Ack()
		c.drain(s, 4000)
		s.requireNumbers(t, 0, 4000)
		require.Zero(t, locked(c, &c.dropped))
	})
}

func TestATopicThatIsMadeAnewIsReadFromItsStartUnderNewPlaces(t *testing.T) {
	withTopic(t, 1, func(t *testing.T, server brokertest.Server) {
		server.Publish(topic, numbered(0, 10, 1)...)
		c := consume(t, server)
		s := c.fill(newStore(), 10)
		server.Publish(topic, numbered(10, 11, 1)...)
		late := c.page()
		server.DeleteTopic(topic)
		server.CreateTopic(topic, 1)
		server.Publish(topic, numbered(11, 40, 1)...)
		s.add(late)
		late.Ack()
		c.drain(s, 40)
		s.requireNumbers(t, 0, 40)
	})
}

func TestAMissingTopicIsNamedAndAwaited(t *testing.T) {
	t.Parallel()
	brokertest.Each(t, func(t *testing.T, start brokertest.Start) {
		server := start(t)
		c := consume(t, server)
		require.Regexp(t, "^(there is no topic|no stream has the subject or the name) events$", c.waitAway())
		server.CreateTopic(topic, 1)
		server.Publish(topic, numbered(0, 5, 1)...)
		c.fill(newStore(), 5).requireNumbers(t, 0, 5)
	})
}

func TestRecordsThatTheBrokerDroppedAreCounted(t *testing.T) {
	withTopic(t, 1, func(t *testing.T, server brokertest.Server) {
		server.Publish(topic, numbered(0, 10, 1)...)
		server.Trim(topic, 5)
		first := consume(t, server)
		first.fill(newStore(), 5).requireNumbers(t, 5, 10)
		first.waitLag(0)
		first.close()
		require.Zero(t, locked(first, &first.dropped), "what went before the first start was never due")

		server.Publish(topic, numbered(10, 50, 1)...)
		server.Trim(topic, 15)
		second := consume(t, server)
		second.fill(newStore(), 15).requireNumbers(t, 35, 50)
		require.EqualValues(t, 25, locked(second, &second.dropped))
	})
}

func TestPagesAreBoundedInBytesAndALargerRecordPasses(t *testing.T) {
	withTopic(t, 1, func(t *testing.T, server brokertest.Server) {
		var published []broker.Record
		for i := range 30 {
			published = append(published, broker.Record{Body: bytes.Repeat([]byte{byte(i)}, broker.PageBytes/8)})
		}
		published[0].Body, published[20].Body = make([]byte, broker.PageBytes+1), make([]byte, broker.PageBytes+1)
		server.Publish(topic, published...)
		for c := consume(t, server); len(published) > 0; {
			page, size := c.page(), 0
			for _, record := range broker.Records(page) {
				require.Less(t, size, broker.PageBytes)
				require.True(t, bytes.Equal(published[0].Body, record.Body))
				published, size = published[1:], size+len(record.Body)
			}
			page.Ack()
		}
	})
}

func TestEachWayToSignInWorksOverTLSAndARefusalNamesNoCredential(t *testing.T) {
	t.Parallel()
	const refused = "(?i)authorization violation|SASL_AUTHENTICATION_FAILED|other credentials"
	password := func(mechanism broker.Mechanism) [2]broker.Credentials {
		return [2]broker.Credentials{
			{Username: "ann", Password: "p@ss, " + rand.Text(), Mechanism: mechanism}, {Username: "ann", Password: rand.Text(), Mechanism: mechanism},
		}
	}
	for name, way := range map[string]struct {
		start         brokertest.Start
		rightAndWrong [2]broker.Credentials
	}{
		"nats password":       {brokertest.NATS, password("")},
		"nats token":          {brokertest.NATS, [2]broker.Credentials{{Token: rand.Text()}, {Token: rand.Text()}}},
		"nats seed":           {brokertest.NATS, [2]broker.Credentials{{NKey: brokertest.NewSeed(t)}, {NKey: brokertest.NewSeed(t)}}},
		"nats file":           {brokertest.NATS, [2]broker.Credentials{{NKey: brokertest.NewCredentialsFile(t)}, {NKey: brokertest.NewCredentialsFile(t)}}},
		"kafka plain":         {brokertest.Kafka, password("")},
		"kafka scram-sha-256": {brokertest.Kafka, password(broker.ScramSHA256)},
		"kafka scram-sha-512": {brokertest.Kafka, password(broker.ScramSHA512)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := way.start(t, brokertest.Options{Credentials: way.rightAndWrong[0], TLS: true})
			server.CreateTopic(topic, 1)
			server.Publish(topic, numbered(0, 3, 1)...)
			consume(t, server).fill(newStore(), 3).requireNumbers(t, 0, 3)

			cause := consume(t, server, func(s *broker.Settings) { s.Credentials = way.rightAndWrong[1] }).waitAway()
			require.Regexp(t, refused, cause)
			require.NotRegexp(t, "[A-Z2-7]{26}", cause, "each credential has such a run")
		})
	}
}

func TestTLSNeedsTrustOnBothSides(t *testing.T) {
	t.Parallel()
	brokertest.Each(t, func(t *testing.T, start brokertest.Start) {
		server, stranger := start(t, brokertest.Options{TLS: true}), brokertest.NewTLS(t)
		server.CreateTopic(topic, 1)
		known := *server.Settings("", "").TLS
		with := func(tls *broker.TLS) *consumer { return consume(t, server, func(s *broker.Settings) { s.TLS = tls }) }
		with(&known).waitLag(0)
		require.ErrorContains(t, with(&broker.TLS{CA: stranger.CA, Certificate: known.Certificate, Key: known.Key}).waitAway(), "unknown authority")
		require.Error(t, with(&broker.TLS{CA: known.CA}).waitAway())
		require.Regexp(t, "(?i)tls", with(nil).waitAway())

		plain := start(t)
		plain.CreateTopic(topic, 1)
		require.Regexp(t, "(?i)tls|secure", consume(t, plain, func(s *broker.Settings) { s.TLS = &known }).waitAway())
	})
}
