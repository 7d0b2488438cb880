package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/cenkalti/backoff/v5"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
)

const (
	// requestTimeout allows for counting a replay of millions.
	requestTimeout = 10 * time.Minute
	// outagePatience is how long a client waits for a server that is busy or restarting.
	outagePatience = time.Minute
	largestPage    = "250"
)

// clientSettings are those of the commands that talk to the API.
type clientSettings struct {
	URL        string `env:"HOOKLINE_URL" default:"http://127.0.0.1:8080" help:"Where Hookline is."`
	APIKey     string `name:"api-key" env:"HOOKLINE_API_KEY" placeholder:"KEY" help:"The admin key or a token. Default, for a server on this machine: the key in the data directory."`
	APIKeyFile string `name:"api-key-file" env:"HOOKLINE_API_KEY_FILE" placeholder:"PATH" help:"File that holds it."`
	DataDir    string `env:"HOOKLINE_DATA_DIR" default:"${data_dir}" type:"path" help:"The data directory of a server on this machine."`
	Tenant     string `short:"t" env:"HOOKLINE_TENANT" placeholder:"NAME" help:"The tenant."`
	JSON       bool   `help:"Print JSON, one value to a line, instead of a table."`
}

type client struct {
	base, key string
	tenant    api.Tenant
	web       *http.Client
	// answered says that the server was there, so that its absence is worth waiting out.
	answered bool
}

func (s *clientSettings) connect() (*client, error) {
	base := webURL(s.URL)
	if base == nil {
		return nil, errors.New("HOOKLINE_URL is not an http or https URL: write it as http://127.0.0.1:8080")
	}
	key, err := secretSetting("HOOKLINE_API_KEY", s.APIKey, s.APIKeyFile)
	if err != nil {
		return nil, err
	}
	if host := base.Hostname(); key == "" && (host == "localhost" || net.ParseIP(host).IsLoopback()) {
		key, _ = readSecret(filepath.Join(s.DataDir, adminKeyFile))
	}
	switch {
	case key == "":
		return nil, errors.New("HOOKLINE_API_KEY is not set: give it the admin key or a token")
	case strings.ContainsFunc(key, unicode.IsControl):
		return nil, errors.New("HOOKLINE_API_KEY has a line break or control character: give the key alone, on one line")
	}
	c := &client{base: strings.TrimSuffix(strings.TrimRight(s.URL, "/"), "/v1") + "/v1", key: key, web: &http.Client{
		Timeout:       requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }, // it would turn a POST into a GET
	}}
	if s.Tenant != "" {
		c.tenant = api.Tenant(s.Tenant)
		_, err = engine.ParseTenant(s.Tenant)
	}
	return c, err
}

// connectToTenant is connect for a command that needs a tenant.
func (s *clientSettings) connectToTenant() (*client, error) {
	if s.Tenant == "" {
		return nil, errors.New("which tenant? Set --tenant or HOOKLINE_TENANT")
	}
	return s.connect()
}

func tenantPath(tenant api.Tenant) string { return "/tenants/" + string(tenant) }

func endpointPath(tenant api.Tenant, id api.EndpointID) string {
	return tenantPath(tenant) + "/endpoints/" + id.String()
}

// call is one request to the API.
type call struct {
	method, path string
	query        url.Values
	body         []byte
	// repeatable says that making the request twice does no harm. Any GET is, and any call with an idempotency key.
	repeatable     bool
	idempotencyKey string
}

func (c call) mayRepeat() bool {
	return c.repeatable || c.idempotencyKey != "" || c.method == http.MethodGet
}

// ask makes a call and decodes the reply. It waits out overload, and an outage where that is safe.
func ask[T any](ctx context.Context, c *client, request call) (value T, err error) {
	reply, err := backoff.Retry(ctx, func() ([]byte, error) {
		reply, err := c.exchange(ctx, request)
		problem, _ := errors.AsType[*api.Problem](err)
		outage := err != nil && c.answered && (problem == nil || problem.Status >= http.StatusBadGateway)
		if (problem != nil && problem.Status == http.StatusTooManyRequests) || (outage && request.mayRepeat()) {
			return nil, err
		}
		return reply, backoff.Permanent(err)
	}, backoff.WithMaxElapsedTime(outagePatience))
	if err == nil && len(reply) > 0 && json.Unmarshal(reply, &value) != nil {
		err = errors.New("the reply is not Hookline's: check HOOKLINE_URL")
	}
	return value, err
}

func (c *client) exchange(ctx context.Context, request call) ([]byte, error) {
	outgoing, err := http.NewRequestWithContext(ctx, request.method, c.base+request.path, bytes.NewReader(request.body))
	if err != nil {
		return nil, err
	}
	outgoing.URL.RawQuery = request.query.Encode()
	outgoing.Header.Set("Authorization", "Bearer "+c.key)
	outgoing.Header.Set("Content-Type", "application/json")
	if request.idempotencyKey != "" {
		outgoing.Header.Set("Idempotency-Key", request.idempotencyKey)
	}
	response, err := c.web.Do(outgoing)
	if err != nil {
		return nil, fmt.Errorf("no answer from Hookline (is it running, and is HOOKLINE_URL right?): %w", errors.Unwrap(err))
	}
	defer response.Body.Close()
	c.answered = true
	reply, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode/100 == 2 {
		return reply, err
	}
	problem := &api.Problem{}
	if json.Unmarshal(reply, problem) != nil || problem.Code == "" {
		problem.Detail = "the answer is " + response.Status + ", and not from Hookline: check HOOKLINE_URL"
	}
	problem.Status = response.StatusCode
	return nil, problem
}

// shown is a value together with the JSON that it came as, which --json passes on whole.
type shown[T any] struct {
	value T
	raw   json.RawMessage
}

func (s *shown[T]) UnmarshalJSON(text []byte) error {
	s.raw = bytes.Clone(text)
	return json.Unmarshal(text, &s.value)
}

// listAll calls each for every item of a list, oldest first.
func listAll[T any](ctx context.Context, c *client, path string, query url.Values, each func(shown[T]) error) error {
	query.Set("limit", largestPage)
	query.Set("order", "asc")
	for {
		page, err := ask[api.List[shown[T]]](ctx, c, call{method: http.MethodGet, path: path, query: query})
		if err != nil {
			return err
		}
		for _, item := range page.Data {
			if err := each(item); err != nil {
				return err
			}
		}
		if page.NextCursor == nil {
			return nil
		}
		query.Set("cursor", *page.NextCursor)
	}
}

// moment is a time, or a duration that is counted back from now.
type moment struct{ time.Time }

func (m *moment) UnmarshalText(text []byte) error {
	var ago api.Duration
	if ago.UnmarshalText(text) == nil {
		m.Time = time.Now().Add(-time.Duration(ago).Abs())
	} else if at, ok := api.ParseTime(string(text)); ok {
		m.Time = at
	} else {
		return fmt.Errorf("%q is not a time with its zone, such as 2030-01-31T09:00:00Z, or a time ago, such as 36h", text)
	}
	return nil
}
