package broker

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// Settings say what to read, and as whom.
type Settings struct {
	// URL has one or several hosts of one cluster, as in kafka://a:9092,b:9092, and no credentials.
	URL string
	// Topic is a Kafka topic or a NATS subject.
	Topic string
	// Consumer is the name under which the broker keeps the position: a Kafka group, or a durable
	// consumer of JetStream.
	Consumer string
	// Since is where to start while the broker has no position. Zero means the oldest record.
	Since time.Time
	// TLS is nil for a plain connection.
	TLS         *TLS
	Credentials Credentials
}

// TLS is in PEM. Its zero value trusts the system's authorities, and shows no certificate.
type TLS struct {
	// CA replaces the system's authorities.
	CA          string
	Certificate string
	Key         string
}

// Credentials hold at most one way to sign in.
type Credentials struct {
	Username string
	Password string
	// Mechanism is how Kafka gets the username and password. Empty means [Plain].
	Mechanism Mechanism
	// Token is for NATS.
	Token string
	// NKey is for NATS: a user's seed, or the text of a credentials file.
	NKey string
}

// Mechanism is one of SASL.
type Mechanism string

// The mechanisms.
const (
	Plain       Mechanism = "plain"
	ScramSHA256 Mechanism = "scram-sha-256"
	ScramSHA512 Mechanism = "scram-sha-512"
)

// Setting names a part of [Settings].
type Setting string

// The settings that can be refused.
const (
	SettingURL         Setting = "url"
	SettingTopic       Setting = "topic"
	SettingConsumer    Setting = "consumer"
	SettingCA          Setting = "tls.ca"
	SettingCertificate Setting = "tls.certificate"
	SettingUsername    Setting = "username"
	SettingPassword    Setting = "password"
	SettingMechanism   Setting = "mechanism"
	SettingToken       Setting = "token"
	SettingNKey        Setting = "nkey"
)

// SettingError refuses a setting, and never quotes it.
type SettingError struct {
	Setting Setting
	// Reason follows the setting's name, as in "must not be empty".
	Reason string
}

func (e *SettingError) Error() string { return string(e.Setting) + " " + e.Reason }

// Scheme returns how the URL begins, in lower case, or "" if it has no scheme.
func (s Settings) Scheme() string {
	scheme, _, found := strings.Cut(strings.TrimSpace(s.URL), "://")
	if !found {
		return ""
	}
	return strings.ToLower(scheme)
}

// Hosts returns the URL's hosts, each with a port. The scheme may be repeated before each.
func (s Settings) Hosts(scheme string, defaultPort int) ([]string, error) {
	if strings.Contains(s.URL, "@") {
		return nil, &SettingError{SettingURL, "must not hold credentials: they have fields of their own, which are kept secret"}
	}
	malformed := &SettingError{SettingURL, fmt.Sprintf("must be like %s://host:%d, with commas between several hosts and no path", scheme, defaultPort)}
	if s.Scheme() != scheme {
		return nil, malformed
	}
	var hosts []string
	for part := range strings.SplitSeq(strings.ToLower(s.URL), ",") {
		part = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(part), scheme+"://"), "/")
		parsed, err := url.Parse("//" + part)
		if err != nil || parsed.Host != part || parsed.Hostname() == "" {
			return nil, malformed
		}
		port := parsed.Port()
		if port == "" {
			port = strconv.Itoa(defaultPort)
		}
		if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
			return nil, malformed
		}
		hosts = append(hosts, net.JoinHostPort(parsed.Hostname(), port))
	}
	return hosts, nil
}

// Config returns nil for a plain connection.
func (t *TLS) Config() (*tls.Config, error) {
	if t == nil {
		return nil, nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if t.CA != "" {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(t.CA)) {
			return nil, &SettingError{SettingCA, "must be certificates in PEM, from -----BEGIN CERTIFICATE----- on"}
		}
	}
	if t.Certificate != "" || t.Key != "" {
		pair, err := tls.X509KeyPair([]byte(t.Certificate), []byte(t.Key))
		if err != nil {
			return nil, &SettingError{SettingCertificate, "and its key must be a pair, in PEM: " + strings.TrimPrefix(err.Error(), "tls: ")}
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
