package sender

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/hookline/hookline/engine"
)

const (
	maxTokenAnswerBytes = 64 << 10
	maxTokenBytes       = 16 << 10
	// A token is given up a tenth of its life early, by expiryMargin at most. One that names no end gets assumedLife.
	expiryMargin = 30 * time.Second
	assumedLife  = time.Hour

	errTokenAnswerTooLarge failure = "the token server's answer is over 64 KiB, or broke off"
	errUnfitToken          failure = "the token server's token is over 16 KiB, or has characters that a header cannot carry"
	errNoTokenInAnswer     failure = "the token server's answer holds no access_token: check the token URL"
)

// refusal is a code of RFC 6749 or 8707. Nothing else of a token server's answer is shown, since it may repeat a secret.
type refusal struct {
	remedy string
	// identified says that the server has understood who asks.
	identified bool
}

var refusals = map[string]refusal{
	"invalid_client":         {remedy: "check the client's id and secret"},
	"invalid_request":        {remedy: "check the client's id and secret, the scopes and the audience"},
	"invalid_grant":          {remedy: "check the client's id and secret"},
	"unauthorized_client":    {remedy: "check the client's id and secret, and that it may use client credentials"},
	"access_denied":          {remedy: "check the client's id and secret, and what it may access"},
	"unsupported_grant_type": {remedy: "allow client credentials there", identified: true},
	"invalid_scope":          {remedy: "check the scopes", identified: true},
	"invalid_target":         {remedy: "check the audience", identified: true},
}

// fetch fills in t. Servers take the credentials as Basic authentication or in the form, so a refusal of one is
// followed by the other. The library's own probing would also follow a timeout or a 429, and hide the first error.
func (c *authorized) fetch(ctx context.Context, t *token) {
	got, err := c.ask(ctx, t.style)
	if mayBeStyle(err) {
		other := oauth2.AuthStyleInHeader + oauth2.AuthStyleInParams - t.style
		if again, otherErr := c.ask(ctx, other); !mayBeStyle(otherErr) {
			got, err, t.style = again, otherErr, other
		}
	}
	if err == nil && (len(got.AccessToken) > maxTokenBytes || strings.ContainsFunc(got.AccessToken, func(r rune) bool { return r <= ' ' || r > '~' })) {
		err = errUnfitToken
	}
	if err != nil {
		t.failure = describeTokenError(err)
		return
	}
	life := assumedLife
	if !got.Expiry.IsZero() {
		life = time.Until(got.Expiry)
	}
	t.value, t.until = got.AccessToken, time.Now().Add(life-min(life/10, expiryMargin))
}

func (c *authorized) ask(ctx context.Context, style oauth2.AuthStyle) (*oauth2.Token, error) {
	own := c.request.Proof.OAuth2
	config := clientcredentials.Config{ClientID: own.ClientID, ClientSecret: own.ClientSecret, TokenURL: own.TokenURL, Scopes: own.Scopes, AuthStyle: style}
	if own.Audience != "" {
		config.EndpointParams = url.Values{"audience": {own.Audience}}
	}
	return config.Token(context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Transport: c}))
}

// RoundTrip sends the library's request as any other is sent: past the guard, through the proxy, in the tenant's turn.
// The answer has no Location, so no redirect is followed.
func (c *authorized) RoundTrip(asked *http.Request) (*http.Response, error) {
	defer asked.Body.Close()
	form, err := io.ReadAll(asked.Body)
	if err != nil {
		return nil, err
	}
	request := c.request
	request.URL, request.Body, request.Headers = request.Proof.OAuth2.TokenURL, form, []engine.Header{{Name: "Accept", Value: "application/json"}}
	for name := range asked.Header {
		request.Headers = append(request.Headers, engine.Header{Name: name, Value: asked.Header.Get(name)})
	}
	to := toTokenServer
	if address, err := parseURL(c.request.URL); err != nil || !strings.EqualFold(address.Hostname(), asked.URL.Hostname()) {
		to = toRemoteTokenServer
	}
	answer := c.send(asked.Context(), &request, to)
	if answer.StatusCode == 0 {
		return nil, failure(atTokenServer(answer.Error))
	}
	// Servers mislabel JSON too often for their word to count.
	header := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
	if bytes.HasPrefix(bytes.TrimSpace(answer.Body), []byte("{")) {
		header.Set("Content-Type", "application/json")
	}
	return &http.Response{StatusCode: answer.StatusCode, Header: header, Body: io.NopCloser(bytes.NewReader(answer.Body))}, nil
}

func atTokenServer(description string) string {
	return strings.ReplaceAll(description, "receiver", "token server")
}

// mayBeStyle reports whether a server may have refused the credentials only for where they stood.
func mayBeStyle(err error) bool {
	refused, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok || refusals[refused.ErrorCode].identified {
		return false
	}
	status := refused.Response.StatusCode
	return status/100 == 2 || (status/100 == 4 && status != http.StatusTooManyRequests && status != http.StatusNotFound && status != http.StatusGone)
}

func describeTokenError(err error) string {
	if known, ok := errors.AsType[failure](err); ok {
		return string(known)
	}
	refused, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok {
		return string(errNoTokenInAnswer)
	}
	status := refused.Response.StatusCode
	text := fmt.Sprintf("the token server answered %d", status)
	switch known, found := refusals[refused.ErrorCode]; {
	case found:
		return fmt.Sprintf("%s with %s: %s", text, refused.ErrorCode, known.remedy)
	case status/100 == 2:
		return text + " with an error"
	case status/100 == 3:
		return text + ": redirects are not followed, so give the final token URL"
	default:
		return text
	}
}
