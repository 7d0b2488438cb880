package api

import "time"

// SourceBrokerFields say which topic a source consumes, and as whom.
type SourceBrokerFields struct {
	URL       string          `json:"url,omitzero" doc:"nats:// for JetStream, or kafka://, with commas between several hosts. Credentials in it move to their fields." example:"kafka://a:9092,b:9092"`
	Topic     string          `json:"topic,omitzero" doc:"A Kafka topic, or a NATS subject." example:"events"`
	Consumer  string          `json:"consumer,omitzero" nullable:"true" doc:"The Kafka group or durable JetStream consumer that keeps the position. By default hookline- and the source's id."`
	Start     BrokerStart     `json:"start,omitzero" nullable:"true" doc:"Where to begin while the broker has no position. By default oldest."`
	Paused    *bool           `json:"paused,omitzero" doc:"Records stay in the broker meanwhile."`
	Username  string          `json:"username,omitzero" nullable:"true" doc:"Masked when read, as are all credentials. Give them again with a changed url."`
	Password  string          `json:"password,omitzero" nullable:"true"`
	Mechanism BrokerMechanism `json:"mechanism,omitzero" nullable:"true" doc:"For Kafka's SASL. By default plain."`
	Token     string          `json:"token,omitzero" nullable:"true" doc:"For NATS."`
	NKey      string          `json:"nkey,omitzero" nullable:"true" doc:"For NATS: a user's seed, or the text of a credentials file."`
	TLS       *BrokerTLS      `json:"tls,omitzero" doc:"Turns TLS on, also if it is empty. Null turns it off."`
}

// BrokerTLS is in PEM.
type BrokerTLS struct {
	CA          string `json:"ca,omitzero" nullable:"true" doc:"Replaces the system's authorities."`
	Certificate string `json:"certificate,omitzero" nullable:"true" doc:"Shown to the broker."`
	Key         string `json:"key,omitzero" nullable:"true" doc:"That certificate's. Masked when read."`
}

// BrokerStart is where in a topic a new consumer begins.
type BrokerStart string

// The starts. Now is when the source was given it.
const (
	StartOldest BrokerStart = "oldest"
	StartNow    BrokerStart = "now"
)

// Values implements [Enum].
func (BrokerStart) Values() []BrokerStart { return []BrokerStart{StartOldest, StartNow} }

// BrokerMechanism is how Kafka is given a username and a password.
type BrokerMechanism string

// Values implements [Enum].
func (BrokerMechanism) Values() []BrokerMechanism {
	return []BrokerMechanism{"plain", "scram-sha-256", "scram-sha-512"}
}

// SourceConsumption says how a source fares with its broker. Other nodes than the one that consumes show it a few seconds late.
type SourceConsumption struct {
	State   ConsumptionState `json:"state" doc:"pending until a node that delivers has reached the broker, or has failed to."`
	Problem string           `json:"problem,omitzero" doc:"Why it is failing. It keeps trying."`
	Lag     int64            `json:"lag" doc:"Records in the broker that were not yet taken, when it last answered."`
	Waiting int64            `json:"waiting" doc:"Records that were taken, and wait for their tenant's publish_rate or for routing. It counts up to a million."`
	Parked  int64            `json:"parked" doc:"Records that are unfit, and wait to be retried or discarded."`
}

// ConsumptionState is what a source's consumer is doing.
type ConsumptionState string

// The states of a consumer.
const (
	ConsumptionPending ConsumptionState = "pending"
	ConsumptionRunning ConsumptionState = "consuming"
	ConsumptionFailing ConsumptionState = "failing"
	ConsumptionPaused  ConsumptionState = "paused"
)

// Values implements [Enum].
func (ConsumptionState) Values() []ConsumptionState {
	return []ConsumptionState{ConsumptionPending, ConsumptionRunning, ConsumptionFailing, ConsumptionPaused}
}

// ParkedRecord is a broker's record that is unfit to send, whole.
type ParkedRecord struct {
	Number     int64          `json:"number"`
	CreatedAt  time.Time      `json:"created_at"`
	Reason     string         `json:"reason"`
	Headers    []RecordHeader `json:"headers" nullable:"false" doc:"Its own, and then :key, :topic, :partition and :offset."`
	Body       string         `json:"body" doc:"With U+FFFD for what is not UTF-8."`
	BodyBase64 string         `json:"body_base64,omitzero" doc:"The exact bytes, if they are not UTF-8."`
}

// RecordHeader is one of a record's headers.
type RecordHeader struct {
	Name        string `json:"name"`
	Value       string `json:"value" doc:"With U+FFFD for what is not UTF-8."`
	ValueBase64 string `json:"value_base64,omitzero" doc:"The exact bytes, if they are not UTF-8."`
}
