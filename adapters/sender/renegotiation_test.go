package sender_test

import (
	"bufio"
	"context"
	"crypto/x509"
	"encoding/pem"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/adapters/sender"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

// openSSL is `openssl s_server`, since Go's own server cannot renegotiate.
type openSSL struct {
	t      *testing.T
	input  io.Writer
	output *bufio.Scanner
}

func startOpenSSL(t *testing.T, like *receiver) (server *openSSL, url string) {
	t.Helper()
	if _, err := exec.LookPath("openssl"); err != nil {
		pgtest.SkipOutsideCI(t, "OpenSSL is not installed")
	}
	key, err := x509.MarshalPKCS8PrivateKey(like.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	identity := filepath.Join(t.TempDir(), "identity.pem")
	require.NoError(t, os.WriteFile(identity, append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: like.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600))

	ctx, cancel := context.WithTimeout(t.Context(), timeLimit)
	command := exec.CommandContext(ctx, "openssl", "s_server", "-accept", "127.0.0.1:0", "-tls1_2", "-state", "-cert", identity)
	input, err := command.StdinPipe()
	require.NoError(t, err)
	output, err := command.StdoutPipe()
	require.NoError(t, err)
	command.Stderr = command.Stdout
	require.NoError(t, command.Start())
	t.Cleanup(func() {
		cancel()
		_ = command.Wait()
	})
	server = &openSSL{t, input, bufio.NewScanner(output)}
	return server, "https://" + server.await("ACCEPT ")
}

// await returns the rest of the next line that has the text.
func (s *openSSL) await(text string) string {
	for s.output.Scan() {
		if _, rest, found := strings.Cut(s.output.Text(), text); found {
			return rest
		}
	}
	require.FailNow(s.t, "OpenSSL never said "+text)
	return ""
}

func (s *openSSL) say(text string) {
	_, err := io.WriteString(s.input, text)
	require.NoError(s.t, err)
}

func TestAReceiverMayRenegotiateTLS(t *testing.T) {
	t.Parallel()
	const renegotiate, askForCertificate, end = "r\n", "R\n", "the body's end"
	trusted := startReceiver(t, http1OverTLS, accept)
	server, url := startOpenSSL(t, trusted)
	s, answers := trusted.sender(t, sender.Options{}), make(chan engine.Answer, 1)
	send := func(size int) {
		request := post(url)
		request.Body = []byte(strings.Repeat("x\n", size/2) + end + "\n")
		go func() { answers <- s.Send(t.Context(), request) }()
		server.await(end)
	}
	answer := func() {
		server.say("HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")
		requireOK(t, <-answers)
	}

	send(100 << 10)
	server.say(askForCertificate)
	server.await("write finished")
	answer()

	send(10) // a second time on one connection: the request goes out again on a new one
	server.say(renegotiate)
	server.await(end)
	answer()

	server.say(renegotiate) // while the connection is idle
	server.await("write hello request")
	send(10)
	answer()
}
