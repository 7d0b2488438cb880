package consumer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/hookline/hookline/broker"
	"github.com/hookline/hookline/engine"
)

// Drivers are those that a program has linked.
type Drivers []broker.Driver

// Check returns a *engine.FieldError for a source that none of them could consume. It does no I/O.
func (d Drivers) Check(source *engine.Source) error {
	settings := settingsOf(source)
	driver, err := d.find(settings)
	if err == nil {
		err = driver.Check(settings)
	}
	if refused, is := errors.AsType[*broker.SettingError](err); is {
		return &engine.FieldError{Field: "broker." + string(refused.Setting), Remedy: "it " + refused.Reason}
	}
	return err
}

func (d Drivers) find(settings broker.Settings) (broker.Driver, error) {
	scheme := settings.Scheme()
	for _, driver := range d {
		if driver.Scheme() == scheme {
			return driver, nil
		}
	}
	remedy := `begin it with nats:// or kafka://; for TLS, add "tls": {} beside it`
	if scheme == "nats" || scheme == "kafka" {
		remedy = fmt.Sprintf("this program has no driver for %[1]s://: import hookline/broker/%[1]s, and put %[1]s.Driver{} in Config.Brokers on each node", scheme)
	}
	return nil, &engine.FieldError{Field: "broker.url", Remedy: remedy}
}

func settingsOf(source *engine.Source) broker.Settings {
	b, secrets := &source.Broker, &source.BrokerSecrets
	settings := broker.Settings{
		URL: b.URL, Topic: b.Topic, Consumer: cmp.Or(b.Consumer, "hookline-"+source.ID.String()), Since: b.Since,
		Credentials: broker.Credentials{
			Username: string(secrets.Username), Password: string(secrets.Password), Mechanism: broker.Mechanism(b.Mechanism),
			Token: string(secrets.Token), NKey: string(secrets.NKey),
		},
	}
	if b.TLS {
		settings.TLS = &broker.TLS{CA: b.CA, Certificate: b.Certificate, Key: string(secrets.Key)}
	}
	return settings
}

// recordOf copies the body, since a cached message would else keep its whole page.
func recordOf(r *broker.Record) engine.Record {
	headers := make(engine.RecordHeaders, 0, len(r.Headers)+4)
	for _, header := range r.Headers {
		headers = append(headers, engine.RecordHeader(header))
	}
	return engine.Record{Place: r.Place, Body: bytes.Clone(r.Body), Headers: append(headers,
		engine.RecordHeader{Name: engine.KeyHeader, Value: string(r.Key)},
		engine.RecordHeader{Name: engine.TopicHeader, Value: r.Topic},
		engine.RecordHeader{Name: engine.PartitionHeader, Value: strconv.Itoa(int(r.Partition))},
		engine.RecordHeader{Name: engine.OffsetHeader, Value: strconv.FormatInt(r.Offset, 10)})}
}
