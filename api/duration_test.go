package api_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/api"
)

func TestADurationMayBeginWithWholeDays(t *testing.T) {
	var d api.Duration
	for text, want := range map[string]string{"30d": "720h", "1d12h30m": "36h30m", "0d": "0s", "500ms": "500ms"} {
		require.NoError(t, d.UnmarshalText([]byte(text)))
		require.Equal(t, want, d.String())
	}
	for _, text := range []string{"d", "30", "1.5d", "-1d", "1d5", "1d1d", "2days", "200000d"} {
		require.ErrorContains(t, d.UnmarshalText([]byte(text)), "is not a duration", text)
	}
}
