package engine

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/hookline/hookline/api"
)

// maxPEMBytes bounds a certificate chain, a key or a file of credentials.
const maxPEMBytes = 64 << 10

// Broker is what a source consumes, without its secrets. It is zero for a source that is posted to. Its JSON is a stored format.
type Broker struct {
	URL   string `json:"url"`
	Topic string `json:"topic"`
	// Consumer is the name under which the broker keeps the position.
	Consumer string          `json:"consumer,omitempty"`
	Start    api.BrokerStart `json:"start,omitempty"`
	// Since is when "now" was, for a source that starts there.
	Since       time.Time           `json:"since,omitzero"`
	Paused      bool                `json:"paused,omitempty"`
	Mechanism   api.BrokerMechanism `json:"mechanism,omitempty"`
	TLS         bool                `json:"tls,omitempty"`
	CA          string              `json:"ca,omitempty"`
	Certificate string              `json:"certificate,omitempty"`
}

// BrokerSecrets let a source in at its broker. Their JSON is a stored format, which is sealed.
type BrokerSecrets struct {
	Username Secret `json:"username,omitempty"`
	Password Secret `json:"password,omitempty"`
	Token    Secret `json:"token,omitempty"`
	NKey     Secret `json:"nkey,omitempty"`
	// Key is that of the Certificate.
	Key Secret `json:"key,omitempty"`
}

var brokerSecretFields = [...]string{"broker.username", "broker.password", "broker.token", "broker.nkey", "broker.tls.key"}

// all is in the order of brokerSecretFields.
func (s *BrokerSecrets) all() []*Secret {
	return []*Secret{&s.Username, &s.Password, &s.Token, &s.NKey, &s.Key}
}

// HasBroker tells a source that consumes a broker from one that is posted to.
func (s *SourceSettings) HasBroker() bool { return s.Broker != Broker{} }

// SetBrokerSecrets follows a change of the settings. It replaces each secret, unless it is given as its mask, and moves
// those in the URL to their fields. A saved one stays only with its URL: whoever may change that could else read it at a host of their own.
func (s *Source) SetBrokerSecrets(given BrokerSecrets, before *Broker) error {
	if err := given.takeFrom(&s.Broker); err != nil {
		return err
	}
	moved := !strings.EqualFold(s.Broker.URL, before.URL) || (before.TLS && !s.Broker.TLS)
	saved := s.BrokerSecrets.all()
	for i, text := range given.all() {
		switch field := brokerSecretFields[i]; {
		case *text == Mask && *saved[i] != "" && moved:
			return refuse(field, "saved credentials do not follow a changed URL, or leave TLS: give each again, or clear it")
		case len(*text) > maxPEMBytes:
			return refuse(field, "use at most %d bytes", maxPEMBytes)
		default:
			if err := setSecret(field, saved[i], string(*text)); err != nil {
				return err
			}
		}
	}
	return nil
}

// takeFrom reads "user:password@" before the first host, or a lone "token@". A list of hosts may repeat it.
func (s *BrokerSecrets) takeFrom(b *Broker) error {
	b.URL = strings.TrimSpace(b.URL)
	scheme, rest, _ := strings.Cut(b.URL, "://")
	userinfo, _, found := strings.Cut(rest, "@")
	if !found && !strings.Contains(scheme, "@") {
		return nil
	}
	rest = strings.ReplaceAll(rest, userinfo+"@", "")
	first, second, paired := strings.Cut(userinfo, ":")
	first, firstErr := url.PathUnescape(first)
	second, secondErr := url.PathUnescape(second)
	if firstErr != nil || secondErr != nil || strings.Contains(scheme+rest, "@") || strings.Contains(userinfo, ",") {
		return refuse("broker.url", "give its credentials in their own fields, such as broker.username and broker.password, or percent-encode them")
	}
	if b.URL = scheme + "://" + rest; paired {
		s.Username, s.Password = Secret(first), Secret(second)
	} else {
		s.Token = Secret(first)
	}
	return nil
}

// FollowStart fixes the moment for a source that starts "now": when it was given that, or another topic.
func (b *Broker) FollowStart(before *Broker, now time.Time) {
	switch {
	case b.Start != api.StartNow:
		b.Since = time.Time{}
	case before.Start == api.StartNow && b.Topic == before.Topic && b.Consumer == before.Consumer:
		b.Since = before.Since
	default:
		b.Since = now.UTC()
	}
}

// validateBroker leaves to the broker's driver what only that knows.
func (s *Source) validateBroker() error {
	proof := SourceSettings{
		Preset: s.Preset, Scheme: s.Scheme, Header: s.Header, Prefix: s.Prefix, Param: s.Param, Signed: s.Signed,
		TimestampHeader: s.TimestampHeader, Tolerance: s.Tolerance, SuccessStatus: s.SuccessStatus, Handshake: s.Handshake,
	}
	switch b := &s.Broker; {
	case proof != SourceSettings{} || s.Secret != "" || s.SecondSecret != "":
		return refuse("broker", "such a source takes no requests: remove preset, verify, success_status and handshake")
	case b.URL == "":
		return refuse("broker.url", `give one such as "nats://host:4222" or "kafka://host:9092"`)
	case b.Topic == "":
		return refuse("broker.topic", "name the Kafka topic, or the NATS subject")
	case len(b.CA)+len(b.Certificate) > maxPEMBytes:
		return refuse("broker.tls", "use at most %d bytes of certificates", maxPEMBytes)
	case strings.Contains(b.CA+b.Certificate, "PRIVATE KEY"):
		return refuse("broker.tls", "ca and certificate are not kept secret: put the private key in broker.tls.key alone")
	case strings.Contains(b.CA+b.Certificate, "\x00"):
		return refuse("broker.tls", "use PEM, which is text")
	case s.Type == "" && s.TypeHeader == "" && s.TypePointer == "":
		return refuse("type", "give the type of its messages, or say in type_header or type_pointer where each record has its own")
	}
	for _, err := range []error{
		validateLine("broker.url", s.Broker.URL, 2048), validateLabel("broker.topic", s.Broker.Topic), validateLabel("broker.consumer", s.Broker.Consumer),
		validateOptional("broker.start", s.Broker.Start), validateOptional("broker.mechanism", s.Broker.Mechanism),
		s.validateLookup("tenant", s.TenantHeader, s.TenantPointer),
	} {
		if err != nil {
			return err
		}
	}
	if s.Type == "" {
		return nil
	}
	return validateType("type", s.Type)
}

func validateRecordHeader(field, name string) error {
	if strings.HasPrefix(name, ":") && !slices.Contains([]string{KeyHeader, TopicHeader, PartitionHeader, OffsetHeader}, name) {
		return refuse(field, "use a header's name, or one of :key, :topic, :partition and :offset")
	}
	return validateLabel(field, name)
}
