package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestDevDeliversItsDemoAtEveryStart(t *testing.T) {
	t.Parallel()
	env := blackbox.ServerEnv(t, Env{"HOOKLINE_ALLOW_NETWORKS": "", "HOOKLINE_ENDPOINT_DEFAULTS": `{"event_types":["invoice.*"]}`})
	for range 2 {
		dev := blackbox.Command{Args: []string{"dev"}, Env: env}.Start(t)
		demo := blackbox.TenantAt(t, dev.WaitOutput(`Dashboard +(\S+)/ui`)[1], env["HOOKLINE_API_KEY"], "demo")
		require.Contains(t, dev.Stdout(), "The demo webhook was delivered, and its signature verified.")
		require.NotContains(t, dev.Output(), env["HOOKLINE_API_KEY"])

		endpoints := demo.List("/endpoints")
		require.Len(t, endpoints, 1)
		demo.EndpointWithID(endpoints[0].Get("id").String()).Update(J{"status": "paused", "filter": "false"})
		dev.Stop()
	}
}
