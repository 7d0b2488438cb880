package deploy

import (
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestMain(m *testing.M) { blackbox.Main(m) }

var client = &http.Client{Timeout: blackbox.Timeout, Transport: &http.Transport{}}

// freeAddress returns a loopback address that nothing listened on a moment ago.
func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// run starts a program that lasts as long as the test, and waits for readyURL to answer 200.
func run(t *testing.T, program *exec.Cmd, readyURL string) {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	defer log.Close()
	program.Stdout, program.Stderr = log, log
	require.NoError(t, program.Start())
	exited := make(chan struct{})
	go func() { _ = program.Wait(); close(exited) }()
	t.Cleanup(func() {
		_ = program.Process.Kill()
		<-exited
		if t.Failed() {
			t.Logf("%s printed:\n%s", program.Path, read(t, log.Name()))
		}
	})
	blackbox.Wait(t, program.Path+" to be ready", func() bool {
		select {
		case <-exited:
			require.FailNow(t, "it exited", program.Path)
		default:
		}
		response, err := client.Get(readyURL)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func absolute(t *testing.T, path string) string {
	t.Helper()
	whole, err := filepath.Abs(path)
	require.NoError(t, err)
	return whole
}

func duration(t *testing.T, text string) time.Duration {
	t.Helper()
	parsed, err := time.ParseDuration(text)
	require.NoError(t, err)
	return parsed
}

func fetch(t *testing.T, url string) gjson.Result {
	t.Helper()
	response, err := client.Get(url)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return gjson.ParseBytes(body)
}
