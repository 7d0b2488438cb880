package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestAMisspeltSettingStopsTheStart(t *testing.T) {
	t.Parallel()
	env := blackbox.Shared(t).Env.With(Env{"HOOKLINE_RETENSION": "0", "HOOKLINE_PORT": "tcp://10.0.0.1:8080"})
	refused := blackbox.Command{Args: []string{"serve"}, Env: env}.Run(t)
	require.Equal(t, 1, refused.ExitCode())
	require.Regexp(t, `^[^\n]*HOOKLINE_RETENSION[^\n]*HOOKLINE_RETENTION[^\n]*\n$`, refused.Stderr())
}
