package main

import (
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline"
)

func configOf(t *testing.T, flags string) hookline.Config {
	t.Helper()
	var settings serverSettings
	parser, err := kong.New(&settings, defaultVars())
	require.NoError(t, err)
	_, err = parser.Parse(strings.Fields(flags))
	require.NoError(t, err)
	config, err := settings.config()
	require.NoError(t, err)
	return config
}

func TestFlagsThatAreLeftOutGiveTheDocumentedDefaults(t *testing.T) {
	t.Parallel()
	require.Equal(t, hookline.Config{
		DataDir: hookline.DefaultConfig().DataDir, MaxPayload: 1 << 20, DisableAfter: 120 * time.Hour, ShutdownTimeout: 35 * time.Second,
		Lease: 4 * time.Second, PollInterval: 500 * time.Millisecond, IdleAfter: 30 * time.Second,
	}, configOf(t, ""))
}

func TestAFlagThatIsZeroNeverMeansItsDefault(t *testing.T) {
	t.Parallel()
	config := configOf(t, "--retention=0 --disable-after=0 --shutdown-timeout=0")
	require.Equal(t, hookline.Forever, config.Retention)
	require.Equal(t, hookline.Forever, config.DisableAfter)
	require.Equal(t, time.Nanosecond, config.ShutdownTimeout)

	for flag, variable := range map[string]string{"max-payload": "MAX_PAYLOAD", "lease": "LEASE", "poll-interval": "POLL_INTERVAL", "idle-after": "IDLE_AFTER"} {
		_, err := hookline.Start(t.Context(), configOf(t, "--database-url=postgres://% --"+flag+"=0"))
		require.ErrorContains(t, err, "HOOKLINE_"+variable+" is")
	}
}
