package e2e

import (
	"encoding/base64"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

const proxyUser, proxyPassword = "proxy-user-marker", "proxy-p@ssword-marker"

// egressProxy is a forward proxy that asks for a password, and connects only to its one receiver.
type egressProxy struct {
	*httptest.Server
	receiver string

	mu    sync.Mutex
	asked []string
}

func newEgressProxy(t *testing.T, receiverURL string) *egressProxy {
	t.Helper()
	_, receiver, _ := strings.Cut(receiverURL, "://")
	p := &egressProxy{receiver: receiver}
	p.Server = httptest.NewServer(p)
	t.Cleanup(p.Close)
	return p
}

func basicCredentials(password string) string {
	return base64.StdEncoding.EncodeToString([]byte(proxyUser + ":" + password))
}

func (p *egressProxy) urlWith(password string) string {
	return (&url.URL{Scheme: "http", User: url.UserPassword(proxyUser, password), Host: p.Listener.Addr().String()}).String()
}

func (p *egressProxy) requests() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.asked)
}

func (p *egressProxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	p.asked = append(p.asked, r.Method+" "+r.RequestURI)
	p.mu.Unlock()
	switch given := r.Header.Get("Proxy-Authorization"); {
	case given != "Basic "+basicCredentials(proxyPassword):
		http.Error(w, "refused: "+given, http.StatusProxyAuthRequired) // error pages of proxies do quote the request
	case r.Method == http.MethodConnect:
		p.tunnel(w, r)
	case r.URL.Path == "/unreachable":
		http.Error(w, "failed: Proxy-Authorization: "+given, http.StatusBadGateway)
	default:
		httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: p.receiver}).ServeHTTP(w, r)
	}
}

func (p *egressProxy) tunnel(w http.ResponseWriter, r *http.Request) {
	far, err := new(net.Dialer).DialContext(r.Context(), "tcp", p.receiver)
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	defer far.Close()
	near, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer near.Close()
	_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(near, far) }()
	_, _ = io.Copy(far, near)
}

// behindTLS returns an https URL for the receiver, and the variable that makes a server trust it.
func behindTLS(t *testing.T, receiver *blackbox.Receiver) (string, Env) {
	t.Helper()
	if runtime.GOOS == "darwin" {
		t.Skip("SSL_CERT_FILE has no effect on macOS")
	}
	plain, err := url.Parse(receiver.URL)
	require.NoError(t, err)
	front := httptest.NewTLSServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(plain)
		r.Out.Header["Proxy-Authorization"] = r.In.Header["Proxy-Authorization"] // for the test to miss
	}})
	t.Cleanup(front.Close)
	roots := filepath.Join(t.TempDir(), "roots.pem")
	require.NoError(t, os.WriteFile(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw}), 0o600))
	return front.URL, Env{"SSL_CERT_FILE": roots}
}

func TestAttemptsAndTestRequestsGoThroughTheEgressProxy(t *testing.T) {
	for _, scheme := range []string{"http", "https"} {
		t.Run(scheme, func(t *testing.T) {
			t.Parallel()
			receiver := blackbox.NewReceiver(t)
			address, trust := receiver.URL, Env{}
			want := times(2, "POST "+address+"/hook")
			if scheme == "https" {
				address, trust = behindTLS(t, receiver)
				want = []string{"CONNECT " + strings.TrimPrefix(address, "https://")}
			}
			proxy, unwanted := newEgressProxy(t, address), newEgressProxy(t, address)
			server := blackbox.Start(t, trust, Env{
				"HOOKLINE_EGRESS_PROXY": proxy.urlWith(proxyPassword), "HTTP_PROXY": unwanted.URL, "HTTPS_PROXY": unwanted.URL, "NO_PROXY": "*",
			})
			tenant := server.Tenant(t)
			endpoint := tenant.Endpoint(receiver, J{"url": address + "/hook"}, retries())

			receiver.WaitAccepted(publishOne(tenant))
			endpoint.WaitDeliveries("succeeded")
			require.True(t, endpoint.Post("/test", nil).Expect(http.StatusOK).Get("success").Bool())
			require.Equal(t, want, proxy.requests())
			require.Empty(t, unwanted.requests())
			for _, request := range receiver.WaitRequests(2) {
				require.Empty(t, request.Header.Get("Proxy-Authorization"))
			}
			if scheme == "http" {
				endpoint.Update(J{"url": address + "/unreachable"})
				require.Equal(t, "failed: ", endpoint.Post("/test", nil).Expect(http.StatusOK).Str("response_body"))
			}
		})
	}
}

func TestAFailingEgressProxyIsNamedAndItsCredentialsAreNot(t *testing.T) {
	t.Parallel()
	const password = "wrong-password-marker"
	receiver := blackbox.NewReceiver(t)
	proxy := newEgressProxy(t, receiver.URL)
	server := blackbox.Start(t, Env{"HOOKLINE_EGRESS_PROXY": proxy.urlWith(password), "HOOKLINE_LOG_LEVEL": "debug"})
	var shown strings.Builder
	tryBoth := func(want string) {
		for _, address := range []string{receiver.URL, strings.Replace(receiver.URL, "http", "https", 1)} {
			tenant := server.Tenant(t)
			endpoint := tenant.Endpoint(receiver, J{"url": address}, retries())
			publishOne(tenant)
			require.Contains(t, endpoint.WaitDeliveries("failed")[0].Attempts[0].Error, want, address)
			ping := endpoint.Post("/test", nil).Expect(http.StatusOK)
			require.Contains(t, ping.Str("error"), want, address)
			shown.Write(slices.Concat(ping.Body, endpoint.Get("/deliveries").Body, endpoint.Get("/history").Body))
		}
	}
	tryBoth("the egress proxy answered 407")
	proxy.Close()
	tryBoth("the egress proxy cannot be reached")
	require.Zero(t, receiver.Connections(), "nothing goes round the proxy")

	shown.Write(server.Admin(t).Get("/metrics").Body)
	server.Stop()
	refused := blackbox.Command{Args: []string{"serve"}, Env: server.Env.With(Env{"HOOKLINE_EGRESS_PROXY": proxy.urlWith(password) + "junk"})}.Run(t)
	require.Contains(t, refused.Output(), "HOOKLINE_EGRESS_PROXY is not")
	for _, secret := range []string{proxyUser, password, basicCredentials(password)} {
		require.NotContains(t, shown.String()+server.Output()+refused.Output(), secret)
	}
}

func TestProxyVariablesAreIgnored(t *testing.T) {
	t.Parallel()
	receiver := blackbox.NewReceiver(t)
	unwanted := newEgressProxy(t, receiver.URL)
	server := blackbox.Start(t, Env{"HTTP_PROXY": unwanted.URL, "http_proxy": unwanted.URL, "HOOKLINE_ALLOW_HTTP": "true"})
	tenant := server.Tenant(t)
	// Go exempts loopback from these variables, but knows its name only in lower case.
	tenant.Endpoint(receiver, J{"url": strings.Replace(receiver.URL, "127.0.0.1", "LOCALHOST", 1)})
	receiver.WaitAccepted(publishOne(tenant))
	require.Empty(t, unwanted.requests())
}
