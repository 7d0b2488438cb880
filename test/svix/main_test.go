package svix

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	sdk "github.com/svix/svix-webhooks/go"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestMain(m *testing.M) { blackbox.Main(m) }

var sharedServer = blackbox.SharedWith(blackbox.Env{"HOOKLINE_SVIX_API": "true", "HOOKLINE_REVEAL_SECRETS": "true"})

// dialect reaches a server through a proxy, which fails the test for a reply that Svix's document does not allow.
type dialect struct {
	// Client has the admin key, and its paths start at /api/v1.
	blackbox.Client
	Server *blackbox.Server
	// URL is the proxy's, and Key the admin's.
	URL, Key string

	mu        sync.Mutex
	succeeded map[string]bool
}

// newDialect is dialectOf the shared server. Keep to your own applications and event types there.
func newDialect(t *testing.T) *dialect {
	t.Helper()
	return dialectOf(t, sharedServer(t))
}

func dialectOf(t *testing.T, server *blackbox.Server) *dialect {
	t.Helper()
	target, err := url.Parse(server.URL())
	require.NoError(t, err)
	document := svixDocument(t)
	d := &dialect{Server: server, Key: server.Env["HOOKLINE_API_KEY"], succeeded: map[string]bool{}}
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ModifyResponse = func(reply *http.Response) error {
		body, err := io.ReadAll(reply.Body)
		_ = reply.Body.Close()
		reply.Body = io.NopCloser(bytes.NewReader(body))
		method, path := reply.Request.Method, reply.Request.URL.EscapedPath()
		if err := document.checkReply(method, path, reply.StatusCode, body); err != nil {
			t.Errorf("%s %s: %v: %.2000s", method, path, err, body)
		}
		if operation := document.find(method, path); operation != nil && reply.StatusCode < http.StatusMultipleChoices {
			d.mu.Lock()
			defer d.mu.Unlock()
			d.succeeded[operation.name] = true
		}
		return err
	}
	front := httptest.NewServer(proxy)
	t.Cleanup(front.Close)
	d.URL, d.Client = front.URL, blackbox.ClientAt(t, front.URL+"/api/v1").WithToken(d.Key)
	return d
}

// SDK returns the official Go client with a key or a token.
func (d *dialect) SDK(token string) *sdk.Svix {
	address, _ := url.Parse(d.URL)
	return sdk.New(token, &sdk.SvixOptions{ServerUrl: address})
}

// Succeeded names the operations that have had a 2xx through this proxy.
func (d *dialect) Succeeded() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Sorted(maps.Keys(d.succeeded))
}
