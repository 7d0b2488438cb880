package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestSvixsHeadersAreOnAttemptsRetriesReplaysAndTests(t *testing.T) {
	s := newShell(t)
	receiver := blackbox.NewReceiver(t, blackbox.Status(http.StatusBadGateway), blackbox.Status(http.StatusOK)).SkipVerifying()
	create := []string{"endpoints", "create", receiver.URL, "--header-prefix", "svix", "--fields", `{"external_id":"4711","retry":{"schedule":["10ms"]}}`}
	s.run(0, append(create, "--dry-run")...)
	s.run(0, create...)
	assert.Contains(t, s.run(1, "endpoints", "create", receiver.URL, "--header-prefix", "Svix-", "--dry-run").Stderr(), `header_prefix: use one of`)

	s.Publish("a", "1")
	s.EndpointWithID("4711").WaitDeliveries("succeeded")
	s.run(0, "replay", "4711", "--select", "all")
	s.run(0, "endpoints", "test", "4711")
	for _, request := range receiver.WaitRequests(4) {
		for _, name := range []string{"id", "timestamp", "signature"} {
			assert.NotEmpty(t, request.Header.Get("svix-"+name))
			assert.Equal(t, request.Header.Values("webhook-"+name), request.Header.Values("svix-"+name))
		}
	}
}
