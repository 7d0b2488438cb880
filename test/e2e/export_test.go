package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestExportCommandWritesAllOrSaysThatItDidNot(t *testing.T) {
	s := newShell(t)
	receiver := blackbox.NewReceiver(t, ok)
	endpoint := s.Endpoint(receiver)
	ids := publishMany(s.Tenant, 300) // more than one part
	receiver.WaitAccepted(ids...)
	endpoint.WaitField("health.pending", "0")

	var exported []string
	for line := range strings.Lines(s.run(0, "export", endpoint.ID, "--since", "1h").Stdout()) {
		exported = append(exported, gjson.Get(line, "message_id").String())
	}
	require.Equal(t, ids, exported)
	require.Empty(t, s.run(0, "export", endpoint.ID, "--until", "1h").Stdout())
	require.Contains(t, s.run(1, "export", endpoint.ID, "--format", "xlsx").Stderr(), "jsonl")

	path := filepath.Join(t.TempDir(), "sent.CSV")
	s.run(0, "export", endpoint.ID, "-o", path)
	whole, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, 1+len(ids), strings.Count(string(whole), "\n"))

	dying := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/csv; charset=utf-8")
		_, _ = io.WriteString(w, "id\n")
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	}))
	defer dying.Close()
	require.Contains(t, s.run(1, "export", endpoint.ID, "-o", path, "--url", dying.URL).Stderr(), "incomplete")
	files, err := filepath.Glob(path + "*")
	require.NoError(t, err)
	require.Equal(t, []string{path}, files)
	kept, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, whole, kept)
}
