package e2e

import (
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/certs"
)

func TestAnEndpointGetsAndShowsItsToken(t *testing.T) {
	t.Parallel()
	const secret = "the-client-secret"
	server := blackbox.Shared(t)
	tenant := server.Tenant(t)
	receiver := blackbox.NewReceiver(t, blackbox.Status(http.StatusUnauthorized), blackbox.Text(http.StatusOK, "got bearer-3"))
	var asked atomic.Int64
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		switch asked.Add(1) {
		case 1:
			http.Error(w, secret, http.StatusGone)
			return
		case 3: // so that the resend is signed in another second
			time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
		}
		_, _ = fmt.Fprintf(w, `{"access_token":"bearer-%d"}`, asked.Load())
	}))
	defer issuer.Close()
	endpoint := tenant.Endpoint(receiver, J{
		"oauth2": J{"token_url": issuer.URL, "client_id": "id", "client_secret": secret}, "retry": J{"schedule": []string{"10ms"}, "stop_on_4xx": true},
	})
	receiver.WaitAccepted(publishOne(tenant))
	delivery, sent := endpoint.WaitDeliveries("succeeded")[0], receiver.Requests()
	require.Equal(t, []int{0, http.StatusOK}, statusCodes(delivery), "the token server's 410 ends nothing, and the resend is no attempt")
	assert.Equal(t, "no OAuth2 token: the token server answered 410", delivery.Attempts[0].Error)
	assert.Equal(t, "got ********", delivery.Attempts[1].ResponseBody)
	require.Len(t, sent, 2)
	assert.Equal(t, "Bearer bearer-2, Bearer bearer-3", sent[0].Header.Get("Authorization")+", "+sent[1].Header.Get("Authorization"))
	assert.Less(t, sent[0].Header.Get("Webhook-Timestamp"), sent[1].Header.Get("Webhook-Timestamp"))
	assert.Contains(t, string(endpoint.Get("/deliveries/"+delivery.ID+"/request").Expect(http.StatusOK).Body), sent[1].Header.Get("Webhook-Signature"))

	elsewhere := blackbox.NewReceiver(t).SkipVerifying()
	assert.Equal(t, "oauth2.client_secret", endpoint.Patch("", J{"url": elsewhere.URL}).Expect(http.StatusUnprocessableEntity).Str("field"))
	assert.JSONEq(t, `["oauth2"]`, endpoint.Post("/test", J{"url": elsewhere.URL}).Str("credentials_left_out"))
	assert.Empty(t, elsewhere.WaitRequests(1)[0].Header.Get("Authorization"))
	endpoint.Post("/test", J{"oauth2": J{"token_url": elsewhere.URL}}).Expect(http.StatusUnprocessableEntity)
	endpoint.Post("/test", J{"oauth2": nil}).Expect(http.StatusOK)
	assert.Empty(t, receiver.WaitRequests(3)[2].Header.Get("Authorization"))
	assert.Equal(t, "oauth2.token_url", endpoint.Patch("", J{"oauth2": J{"token_url": "http://auth.invalid", "client_secret": secret}}).Str("field"))

	read := endpoint.Read()
	assert.Equal(t, read.Str("updated_at"), endpoint.Patch("", string(read.Body)).Expect(http.StatusOK).Str("updated_at"))
	endpoint.Update(J{"oauth2": J{"client_secret": secret + "-2"}, "locked": []string{"oauth2"}})
	customer := endpoint.WithToken(tenant.Post("/tokens", J{"scope": "manage"}).Expect(http.StatusCreated).Str("token"))
	customer.Patch("", J{"oauth2": nil}).Expect(http.StatusForbidden)
	customer.Patch("", J{"name": "Mine"}).Expect(http.StatusOK)
	history := string(endpoint.Get("/history").Body)
	assert.Contains(t, history, `"changed":["locked","oauth2"]`)
	assert.NotRegexp(t, secret+"|bearer-", history+string(read.Body)+server.Output())
}

func TestACertificateIsShownAndItsExpiryAnnouncedOnce(t *testing.T) {
	t.Parallel()
	server := blackbox.Start(t, blackbox.Env{"HOOKLINE_POLL_INTERVAL": "10ms"})
	tenant := server.Tenant(t)
	authority := certs.Issue(t, nil, "authority", certs.Year)
	receiver := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.TLS.PeerCertificates[0].Subject.CommonName)
	}))
	receiver.TLS = authority.Server(tls.RequireAndVerifyClientCert)
	receiver.StartTLS()
	defer receiver.Close()
	file := func(text string) string {
		name := filepath.Join(t.TempDir(), "file.pem")
		require.NoError(t, os.WriteFile(name, []byte("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")), 0o600))
		return name
	}
	run := func(exitCode int, args ...string) string {
		t.Helper()
		process := server.Command(append([]string{"endpoints", args[0], "-t", tenant.Name}, args[1:]...)...).Run(t)
		require.Equal(t, exitCode, process.ExitCode(), process.Output())
		return process.Output()
	}
	announced := func(want ...*certs.Pair) {
		t.Helper()
		var dates []string
		for _, pair := range want {
			dates = append(dates, pair.NotAfter.Format(time.RFC3339))
		}
		blackbox.WaitEqual(t, strings.Join(dates, " "), "the notices", func() string {
			var got []string
			for _, notice := range server.TenantNamed(t, "_system").List("/messages?type=endpoint.certificate_expiring&order=asc") {
				got = append(got, server.TenantNamed(t, "_system").Get("/messages/"+notice.Get("id").String()).Str("data.expires_at"))
			}
			return strings.Join(got, " ")
		})
	}

	first := certs.Issue(t, authority, "first", time.Hour)
	assert.Contains(t, run(0, "create", receiver.URL, "--tls-ca", file(authority.PEM), "--tls-certificate", file(first.PEM), "--tls-key", file(first.KeyPEM)), "valid until")
	endpoint := tenant.EndpointWithID(tenant.List("/endpoints")[0].Get("id").String())
	assert.Equal(t, first.NotAfter.Format(time.RFC3339), endpoint.Read().Str("tls.expires_at"))
	assert.Contains(t, run(0, "test", endpoint.ID), "first")
	announced(first)

	server.Stop()
	server.Restart()
	run(0, "update", endpoint.ID, `{"name":"Renamed"}`, "--tls-key", file(first.KeyPEM))
	tenant.Post("/endpoints", J{"url": receiver.URL, "status": "disabled", "tls": J{"ca": authority.PEM}}).Expect(http.StatusCreated)
	other := certs.Issue(t, authority, "other", 2*time.Hour) // the look that finds it would find the first again
	tenant.Post("/endpoints", J{"url": receiver.URL, "status": "paused", "tls": J{"ca": other.PEM}}).Expect(http.StatusCreated)
	announced(first, other)

	renewed := certs.Issue(t, authority, "renewed", 3*time.Hour)
	assert.Contains(t, run(1, "update", endpoint.ID, "--tls-certificate", file(renewed.PEM)), "does not belong")
	assert.NotContains(t, run(1, "update", endpoint.ID, "--tls-key="+renewed.KeyPEM), "PRIVATE")
	run(0, "update", endpoint.ID, "--tls-certificate", file(renewed.PEM+renewed.KeyPEM))
	announced(first, other, renewed)
	publishOne(tenant)
	assert.Equal(t, "renewed", endpoint.WaitDeliveries("succeeded")[0].Attempts[0].ResponseBody)
	assert.NotContains(t, string(endpoint.Get("/history").Body)+server.Output(), "PRIVATE")
	verify := server.Command("rebuild", "--verify").Run(t)
	assert.Zero(t, verify.ExitCode(), verify.Output())
}
