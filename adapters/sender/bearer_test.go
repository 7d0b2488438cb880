package sender_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/adapters/sender"
	"github.com/hookline/hookline/engine"
)

func grantAt(tokenURL string) *engine.OAuth2 {
	return &engine.OAuth2{TokenURL: tokenURL, ClientID: "id", ClientSecret: marker, Scopes: []string{"a", "b"}, Audience: "api"}
}

// startIssuer numbers its tokens from 1. The members follow the token in its JSON.
func startIssuer(t *testing.T, members string) (grant *engine.OAuth2, issued *atomic.Int64) {
	t.Helper()
	issued = new(atomic.Int64)
	return grantAt(startReceiver(t, http1, func(w http.ResponseWriter, r *http.Request) {
		id, secret, _ := r.BasicAuth()
		assert.NoError(t, r.ParseForm())
		assert.Equal(t, "id "+marker+" audience=api&grant_type=client_credentials&scope=a+b", id+" "+secret+" "+r.PostForm.Encode())
		_, _ = fmt.Fprintf(w, `{"access_token":"token-%d"%s}`, issued.Add(1), members)
	}).URL), issued
}

func TestConcurrentAttemptsFetchOneTokenAndTheir401sOneMore(t *testing.T) {
	t.Parallel()
	const attempts = 64
	grant, issued := startIssuer(t, `,"expires_in":3600`)
	var arrived, sending sync.WaitGroup
	arrived.Add(attempts)
	r := startReceiver(t, http1, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer token-1" {
			arrived.Done()
			arrived.Wait()
			w.WriteHeader(http.StatusUnauthorized)
		} else {
			assert.Equal(t, "Bearer token-2 again", r.Header.Get("Authorization")+" "+r.Header.Get("Webhook-Signature"))
		}
	})
	s := r.sender(t, sender.Options{})
	for range attempts {
		request := postWith(t, 1, r.URL, grant, nil)
		request.SignAgain = func(headers []engine.Header) { headers[len(headers)-1].Value = "again" }
		sending.Go(func() { assert.Equal(t, http.StatusOK, s.Send(t.Context(), request).StatusCode) })
	}
	sending.Wait()
	assert.EqualValues(t, 2, issued.Load())
}

func TestATokenServesOneEndpointUntilItExpiresOrThatChanges(t *testing.T) {
	t.Parallel()
	r := startReceiver(t, http1, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer token-"))
	})
	s := r.sender(t, sender.Options{})
	number := func(endpoint byte, grant *engine.OAuth2) string {
		return string(s.Send(t.Context(), postWith(t, endpoint, r.URL, grant, nil)).Body)
	}
	grant, _ := startIssuer(t, "")
	assert.Equal(t, []string{"1", "1", "2", "1", "3"}, []string{number(1, grant), number(1, grant), number(2, grant), number(1, grant), number(1, grantAt(grant.TokenURL+"/v2"))})
	brief, _ := startIssuer(t, `,"expires_in":"1"`)
	require.Equal(t, "1", number(1, brief))
	eventually(t, func() bool { return number(1, brief) != "1" })
}

func TestASecond401StandsAndItsEchoIsMasked(t *testing.T) {
	t.Parallel()
	for _, length := range []int{20, 2 * engine.MaxResponseBytes} {
		var asked, sent atomic.Int64
		issuer := startReceiver(t, http1, func(w http.ResponseWriter, r *http.Request) {
			if asked.Add(1); r.PostFormValue("client_secret") != marker { // it takes no Basic authentication
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			_, _ = fmt.Fprintf(w, "access_token=%s%d", strings.Repeat("x", length), asked.Load())
		})
		r := startReceiver(t, http1, func(w http.ResponseWriter, r *http.Request) {
			sent.Add(1)
			http.Error(w, marker+" bad "+r.Header.Get("Authorization"), http.StatusUnauthorized)
		})
		answer := r.sender(t, sender.Options{}).Send(t.Context(), postWith(t, 1, r.URL, grantAt(issuer.URL), nil))
		assert.Equal(t, http.StatusUnauthorized, answer.StatusCode)
		assert.Equal(t, "******** bad Bearer ********", strings.TrimSpace(string(answer.Body)))
		assert.Equal(t, []int64{3, 2}, []int64{asked.Load(), sent.Load()}, "only the first fetch probes")
	}
}

func TestATokenServersFailureIsItsOwn(t *testing.T) {
	t.Parallel()
	r := startReceiver(t, http1, accept)
	s := r.sender(t, sender.Options{})
	reply := func(status int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", r.URL)
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		}
	}
	for want, handler := range map[string]http.HandlerFunc{
		"answered 410":                     reply(http.StatusGone, marker),
		"answered 401 with invalid_client": reply(http.StatusUnauthorized, `{"error":"invalid_client","error_description":"`+marker+`"}`),
		"answered 200 with an error":       reply(http.StatusOK, `{"error":"`+marker+`"}`),
		"redirects are not followed":       reply(http.StatusTemporaryRedirect, ""),
		"holds no access_token":            reply(http.StatusOK, "<html>"+marker),
		"a header cannot carry":            reply(http.StatusOK, `{"access_token":"a\r\nX-Other: b"}`),
		"over 64 KiB":                      reply(http.StatusOK, `{"access_token":"a"}`+strings.Repeat(" ", 64<<10)),
		"the token server closed":          answerRaw(""),
		"timeout":                          hang,
	} {
		request := postWith(t, 1, r.URL, grantAt(startReceiver(t, http1, handler).URL), nil)
		if want == "timeout" {
			request.Timeout = 50 * time.Millisecond
		}
		answer := s.Send(t.Context(), request)
		requireFailure(t, want, answer)
		assert.True(t, strings.HasPrefix(answer.Error, "no OAuth2 token: "), answer.Error)
		assert.Equal(t, engine.Answer{Error: answer.Error}, untimed(answer))
	}
	assert.Zero(t, r.accepted.Load())
}

func TestTheTokenURLPassesTheGuardAndTheProxy(t *testing.T) {
	t.Parallel()
	r := startReceiver(t, http1, accept)
	grant, issued := startIssuer(t, "")
	requireFailure(t, "no OAuth2 token: the host's address is private", newSender(t, sender.Options{}).Send(t.Context(), postWith(t, 1, r.URL, grant, nil)))

	var asked []string
	proxy := startReceiver(t, http1, func(w http.ResponseWriter, r *http.Request) {
		asked = append(asked, r.RequestURI)
		_, _ = io.WriteString(w, "access_token=a")
	})
	s := newSender(t, sender.Options{AllowNetworks: loopback, Proxy: &url.URL{Scheme: "http", Host: proxy.Listener.Addr().String()}})
	requireOK(t, s.Send(t.Context(), postWith(t, 1, r.URL, grant, nil)))
	assert.Equal(t, []string{grant.TokenURL + "/", r.URL + "/"}, asked)
	assert.Zero(t, issued.Load())
}

func TestACancelledFetchFailsNoOtherAttempt(t *testing.T) {
	t.Parallel()
	var asked atomic.Int64
	issuer := startReceiver(t, http1, func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1) == 1 {
			hang(w, r)
		}
		_, _ = io.WriteString(w, "access_token=a")
	})
	r := startReceiver(t, http1, accept)
	s, request := r.sender(t, sender.Options{}), postWith(t, 1, r.URL, grantAt(issuer.URL), nil)
	ctx, cancel := context.WithCancel(t.Context())
	go s.Send(ctx, request)
	eventually(t, func() bool { return asked.Load() == 1 })
	time.AfterFunc(20*time.Millisecond, cancel) // most likely while the next one waits
	requireOK(t, s.Send(t.Context(), request))
}
