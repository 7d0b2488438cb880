package blackbox

import (
	"encoding/pem"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

// Protocol is what a [Receiver] speaks.
type Protocol int

// The protocols. A server reaches the last two only with [TrustReceivers].
const (
	Plain Protocol = iota
	TLS
	HTTP2
)

func (p Protocol) start(server *httptest.Server) {
	if p == Plain {
		server.Start()
		return
	}
	server.EnableHTTP2 = p == HTTP2
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // Tests kill senders in mid-handshake.
	server.StartTLS()
}

// TrustReceivers returns SSL_CERT_FILE for the certificate that all receivers have. On macOS, where that has no effect, it returns nothing.
func TrustReceivers(tb testing.TB) Env {
	tb.Helper()
	if runtime.GOOS == "darwin" {
		return nil
	}
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	roots := filepath.Join(tb.TempDir(), "roots.pem")
	require.NoError(tb, os.WriteFile(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	return Env{"SSL_CERT_FILE": roots}
}
