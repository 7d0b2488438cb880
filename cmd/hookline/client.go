package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/setup"
)

const largestPage = 250

// clientSettings are those of the commands that talk to the API.
type clientSettings struct {
	URL        string `env:"HOOKLINE_URL" default:"http://127.0.0.1:8080" help:"Where Hookline is."`
	APIKey     string `name:"api-key" env:"HOOKLINE_API_KEY" placeholder:"KEY" help:"The admin key or a token. Default, for a server on this machine: the key in the data directory."`
	APIKeyFile string `name:"api-key-file" env:"HOOKLINE_API_KEY_FILE" placeholder:"PATH" help:"File that holds it."`
	DataDir    string `env:"HOOKLINE_DATA_DIR" default:"${data_dir}" type:"path" help:"The data directory of a server on this machine."`
	Tenant     string `short:"t" env:"HOOKLINE_TENANT" placeholder:"NAME" help:"The tenant."`
	JSON       bool   `help:"Print JSON, one value to a line, instead of a table."`
}

// connection is a client, with the tenant that the command is about, if any.
type connection struct {
	*client.Client
	tenant api.Tenant
}

func (s *clientSettings) connect() (*connection, error) { return s.connectRetrying(0) }

// connectRetrying takes zero for the client's default.
func (s *clientSettings) connectRetrying(retryFor time.Duration) (*connection, error) {
	base := setup.WebURL(s.URL)
	if base == nil {
		return nil, errors.New("HOOKLINE_URL is not an http or https URL: write it as http://127.0.0.1:8080")
	}
	key, err := secretSetting("HOOKLINE_API_KEY", s.APIKey, s.APIKeyFile)
	if err != nil {
		return nil, err
	}
	if host := base.Hostname(); key == "" && (host == "localhost" || net.ParseIP(host).IsLoopback()) {
		key, _ = setup.ReadSecret(filepath.Join(s.DataDir, setup.AdminKeyFile))
	}
	switch {
	case key == "":
		return nil, errors.New("HOOKLINE_API_KEY is not set: give it the admin key or a token")
	case strings.ContainsFunc(key, unicode.IsControl):
		return nil, errors.New("HOOKLINE_API_KEY has a line break or control character: give the key alone, on one line")
	}
	if s.Tenant != "" {
		if _, err := engine.ParseTenant(s.Tenant); err != nil {
			return nil, err
		}
	}
	rest, err := client.New(client.Options{URL: s.URL, APIKey: key, RetryFor: retryFor, FailFast: true, URLName: "HOOKLINE_URL"})
	return &connection{rest, api.Tenant(s.Tenant)}, err
}

// connectToTenant is connect for a command that needs a tenant.
func (s *clientSettings) connectToTenant() (*connection, error) {
	if s.Tenant == "" {
		return nil, errors.New("which tenant? Set --tenant or HOOKLINE_TENANT")
	}
	return s.connect()
}

// shown is a value together with the JSON that it came as, which --json passes on whole.
type shown[T any] struct {
	value *T
	raw   json.RawMessage
}

// show makes a call, to which it gives the option that records the reply.
func show[T any](call func(client.CallOption) (*T, error)) (shown[T], error) {
	var reply client.Reply
	value, err := call(client.Record(&reply))
	return shown[T]{value, reply.Body}, err
}

// showEach pairs the items of a reply with their JSON.
func showEach[T any](items []T, reply *client.Reply) []shown[T] {
	var raw api.List[json.RawMessage]
	_ = json.Unmarshal(reply.Body, &raw) // the client has read it once
	all := make([]shown[T], len(items))
	for i := range items {
		all[i] = shown[T]{&items[i], raw.Data[i]}
	}
	return all
}

// moment is a time, a date, or a duration that is counted back from now. Without a zone it is local, as the tables print it.
type moment struct{ time.Time }

func (m *moment) UnmarshalText(text []byte) error {
	for _, layout := range []string{time.DateOnly, "2006-01-02 15:04", time.DateTime} {
		if at, err := time.ParseInLocation(layout, strings.Replace(strings.TrimSpace(string(text)), "T", " ", 1), time.Local); err == nil {
			m.Time = at
			return nil
		}
	}
	var ago api.Duration
	if ago.UnmarshalText(text) == nil {
		m.Time = time.Now().Add(-time.Duration(ago).Abs())
	} else if at, ok := api.ParseTime(string(text)); ok {
		m.Time = at
	} else {
		return fmt.Errorf("%q is not a date, such as 2030-01-31, a time, such as 2030-01-31T09:00:00Z, or a time ago, such as 36h", text)
	}
	return nil
}
