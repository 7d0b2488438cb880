package client

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
	"unicode"
)

// NoRetries is the [Options.RetryFor] that sends each call once, and makes up no idempotency keys.
const NoRetries time.Duration = -1

const defaultRetryFor = time.Minute

// Options configure a Client. It needs either URL or Handler.
type Options struct {
	// URL is where Hookline is, such as http://127.0.0.1:8080.
	URL string
	// Handler is an embedded Hookline's, which is then called without a socket.
	Handler http.Handler
	// APIKey is the admin key or a token.
	APIKey string

	// HTTPClient replaces one that gives each try ten minutes. Redirects are never followed.
	HTTPClient *http.Client
	// RetryFor is how long after a call's start it may be sent again: a minute by default.
	RetryFor time.Duration
	// FailFast waits for an absent server only once it has answered, so that a wrong URL shows at once.
	FailFast bool
	// URLName is what errors call the URL, such as the name of your setting.
	URLName string
}

// Client is safe for concurrent use.
type Client struct {
	base, key, urlName string
	web                http.Client
	retryFor           time.Duration
	// awaited says that the server's absence is worth waiting out.
	awaited atomic.Bool
}

var defaultHTTPClient = &http.Client{
	Timeout: 10 * time.Minute, // allows for counting a replay of millions
	Transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
		TLSHandshakeTimeout: 10 * time.Second,
		ForceAttemptHTTP2:   true,
		IdleConnTimeout:     time.Minute,
		MaxIdleConnsPerHost: 64, // with the usual two, concurrent publishers would keep reconnecting
	},
}

// New checks the options. It makes no request.
func New(options Options) (*Client, error) {
	c := &Client{
		base: strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(options.URL), "/"), "/v1"), key: strings.TrimSpace(options.APIKey),
		urlName: cmp.Or(options.URLName, "the URL"), web: *cmp.Or(options.HTTPClient, defaultHTTPClient), retryFor: cmp.Or(options.RetryFor, defaultRetryFor),
	}
	switch {
	case options.Handler != nil && (options.URL != "" || options.HTTPClient != nil):
		return nil, errors.New("a Handler is called in process: leave out URL and HTTPClient")
	case options.Handler != nil:
		c.base, c.web = "http://hookline.invalid", http.Client{Transport: inProcess{options.Handler}}
	case !isBaseURL(c.base):
		return nil, fmt.Errorf("%s is not an http or https URL: write it as http://127.0.0.1:8080", c.urlName)
	}
	if strings.ContainsFunc(c.key, unicode.IsControl) {
		return nil, errors.New("the API key has a line break or control character: give the key alone, on one line")
	}
	c.web.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse } // it would turn a POST into a GET
	c.awaited.Store(!options.FailFast)
	return c, nil
}

func isBaseURL(text string) bool {
	address, err := url.Parse(text)
	return err == nil && (address.Scheme == "http" || address.Scheme == "https") && address.Hostname() != "" && !strings.ContainsAny(text, "?#")
}
