//go:build linux

package deploy

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline"
	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

const unitFile = "hookline.service"

func unitSetting(t *testing.T, name string) string {
	t.Helper()
	if match := regexp.MustCompile(`(?m)^` + name + `=(.*)$`).FindStringSubmatch(read(t, unitFile)); match != nil {
		return match[1]
	}
	return ""
}

func TestSystemdAcceptsTheUnit(t *testing.T) {
	t.Parallel()
	program, err := exec.LookPath("systemd-analyze")
	if err != nil {
		pgtest.SkipOutsideCI(t, "systemd is not installed")
	}
	unit := filepath.Join(t.TempDir(), unitFile)
	require.NoError(t, os.WriteFile(unit, []byte(strings.Replace(read(t, unitFile), "/usr/local/bin/hookline", blackbox.Binary(t), 1)), 0o644))
	verified := blackbox.Command{Program: program, Args: []string{"verify", unit}}.Run(t)
	require.Zero(t, verified.ExitCode(), verified.Output())
	require.NotContains(t, verified.Output(), unitFile, "it only warns of a setting that it ignores")

	const checkpoint = 20 * time.Second
	require.Greater(t, duration(t, unitSetting(t, "TimeoutStopSec")), hookline.DefaultConfig().ShutdownTimeout*6/5+checkpoint)
}

func TestAStopAsTheUnitMakesItRepeatsNothing(t *testing.T) {
	t.Parallel()
	dataDir := filepath.Join(t.TempDir(), "data")
	server := blackbox.Start(t, blackbox.Env{"HOOKLINE_DATABASE_URL": "", "HOOKLINE_DATA_DIR": dataDir})
	held, release := blackbox.Hold(blackbox.Status(http.StatusOK))
	tenant, receiver := server.Tenant(t), blackbox.NewReceiver(t, held)
	endpoint := tenant.Endpoint(receiver, blackbox.J{"timeout": "30s"})
	tenant.Publish("order.paid", `{}`)
	receiver.WaitRequests(1)

	require.Equal(t, "mixed", unitSetting(t, "KillMode"), "SIGTERM for the main process, and SIGKILL for what outlives it")
	postmaster := filepath.Join(dataDir, "postgres", "data", "postmaster.pid")
	require.FileExists(t, postmaster)
	server.Signal(syscall.SIGTERM)
	server.WaitOutput(`"msg":"stopping"`)
	release()
	require.Zero(t, server.ExitCode())
	require.NoFileExists(t, postmaster, "nothing is left for systemd to kill")

	server.Restart(blackbox.Env{"HOOKLINE_DELIVERY": "off"})
	require.Equal(t, "succeeded", endpoint.Deliveries()[0].Status)
	server.Stop()
}
