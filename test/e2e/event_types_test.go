package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestTheCatalogueIsKeptFromTheCommandLine(t *testing.T) {
	t.Parallel()
	server := blackbox.Start(t)
	tenant := server.Tenant(t)
	run := func(exitCode int, args ...string) string {
		t.Helper()
		process := server.Command(args...).Run(t)
		require.Equal(t, exitCode, process.ExitCode(), process.Output())
		return process.Output()
	}
	tenant.Publish("invoice.paid", `{}`)
	assert.Regexp(t, `invoice.paid +1\n`, run(0, "event-types", "missing"))

	entry := filepath.Join(t.TempDir(), "entry.json")
	require.NoError(t, os.WriteFile(entry, []byte("\ufeff{\"schema\": {\"required\": [\"total\"]},\r\n\"example\": {\"total\": 1.10, \"id\": 1}}\r\n"), 0o600))
	run(0, "event-types", "put", "invoice.paid", "@"+entry, "--description", "It was paid.\nIn full.")
	run(0, "event-types", "set", "invoice.paid", "--deprecated")
	assert.Contains(t, run(1, "event-types", "set", "invoice.paid", "--example", "{}"), "missing property 'total'")
	assert.Regexp(t, `invoice.paid +yes +It was paid.\n$`, run(0, "event-types"))

	receiver := blackbox.NewReceiver(t)
	assert.Contains(t, run(0, "endpoints", "create", "-t", tenant.Name, receiver.URL, "--event-types", "invoice.piad"), `the nearest is "invoice.paid"`)
	run(0, "endpoints", "test", "-t", tenant.Name, tenant.Endpoint(receiver).ID, "--type", "invoice.paid")
	assert.Contains(t, string(receiver.WaitRequests(1)[0].Body), `"data":{"total":1.10,"id":1}`)

	run(0, "event-types", "delete", "invoice.paid")
	assert.Contains(t, run(1, "event-types", "get", "invoice.paid"), "no such type")
}
