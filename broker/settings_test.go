package broker_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/broker"
	"github.com/hookline/hookline/broker/kafka"
	"github.com/hookline/hookline/broker/nats"
	"github.com/hookline/hookline/internal/testkit/brokertest"
)

func TestURLsAreReadAsPeopleWriteThem(t *testing.T) {
	t.Parallel()
	for url, want := range map[string][]string{
		"nats://a":                        {"a:4222"},
		" NATS://A:1/ ":                   {"a:1"},
		"nats://a:1, b,nats://c_1:3":      {"a:1", "b:4222", "c_1:3"},
		"nats://[2001:db8::1],[::1]:4223": {"[2001:db8::1]:4222", "[::1]:4223"},
	} {
		hosts, err := broker.Settings{URL: url}.Hosts("nats", 4222)
		require.NoError(t, err, url)
		require.Equal(t, want, hosts)
	}
}

func TestSettingsThatCannotWorkAreRefusedWithoutBeingQuoted(t *testing.T) {
	t.Parallel()
	const marker = "marker"
	one, other := brokertest.NewTLS(t), brokertest.NewTLS(t)
	for _, driver := range []broker.Driver{nats.Driver{}, kafka.Driver{}} {
		scheme := driver.Scheme() + "://"
		refuses := func(setting broker.Setting, change func(*broker.Settings)) {
			t.Helper()
			settings := broker.Settings{URL: scheme + "a", Topic: "a.b", Consumer: "c"}
			require.NoError(t, driver.Check(settings))
			change(&settings)
			var refusal *broker.SettingError
			require.ErrorAs(t, driver.Check(settings), &refusal, "%+v", settings)
			require.Equal(t, setting, refusal.Setting, "%+v", settings)
			require.NotContains(t, refusal.Error(), marker)
		}
		for _, url := range []string{"", "a:1", "http://a", scheme, scheme + "a,", scheme + "a:0", scheme + "a:65536", scheme + "a:marker", scheme + "a/marker", scheme + "a?marker", scheme + "u:marker@a", scheme + "a b"} {
			refuses(broker.SettingURL, func(s *broker.Settings) { s.URL = url })
		}
		for _, name := range []string{"", "a b", "a\r\n", "a.>.b", strings.Repeat("a", 256)} {
			refuses(broker.SettingTopic, func(s *broker.Settings) { s.Topic = name })
			refuses(broker.SettingConsumer, func(s *broker.Settings) { s.Consumer = name })
		}
		refuses(broker.SettingCA, func(s *broker.Settings) { s.TLS = &broker.TLS{CA: marker} })
		refuses(broker.SettingCertificate, func(s *broker.Settings) { s.TLS = &broker.TLS{Certificate: one.Certificate, Key: other.Key} })
		refuses(broker.SettingCertificate, func(s *broker.Settings) { s.TLS = &broker.TLS{Key: marker} })
		for setting, credentials := range map[broker.Setting]broker.Credentials{
			broker.SettingUsername:  {Password: marker},
			broker.SettingToken:     {Username: "u", Password: marker, Token: marker},
			broker.SettingNKey:      {NKey: marker},
			broker.SettingMechanism: {Username: "u", Password: marker, Mechanism: "gssapi"},
		} {
			refuses(setting, func(s *broker.Settings) { s.Credentials = credentials })
		}
	}
}

func TestAProgramLinksOnlyTheBrokersThatItImports(t *testing.T) {
	t.Parallel()
	for imports, want := range map[string][2]bool{
		"..":                {false, false},
		".. ./nats":         {true, false},
		".. ./kafka":        {false, true},
		".. ./nats ./kafka": {true, true},
	} {
		linked, err := exec.Command("go", append([]string{"list", "-deps"}, strings.Fields(imports)...)...).Output()
		require.NoError(t, err)
		require.Equal(t, want, [2]bool{strings.Contains(string(linked), "github.com/nats-io/"), strings.Contains(string(linked), "github.com/twmb/franz-go/")}, imports)
	}
}
