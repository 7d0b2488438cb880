package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore"
)

const (
	demoTenant engine.Tenant = "demo"
	// demoExternalID finds the demo's endpoint again at the next start.
	demoExternalID = "hookline-dev"
	demoPatience   = 30 * time.Second
)

type devCommand struct{ serverSettings }

func (c *devCommand) Run(ctx context.Context, log *slog.Logger) error {
	c.AllowNetworks = append(c.AllowNetworks, netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("::1/128"))
	return serve(ctx, &c.serverSettings, log, runDemo)
}

// runDemo sends one message the whole way, to a receiver that stays for whatever is published next.
func runDemo(ctx context.Context, s *server) error {
	if !s.store.AwaitUpgrade(ctx) {
		return nil
	}
	secret := newSecret()
	verify, err := newVerifier(string(secret))
	if err != nil {
		return err
	}
	listener, err := listen(ctx, "127.0.0.1:0", "--listen")
	if err != nil {
		return err
	}
	message := &engine.Message{
		ID: eventstore.NewID[engine.MessageID](), Tenant: demoTenant, Type: "demo.hello", Timestamp: time.Now(),
		Data: []byte(`{"greeting":"Hello from Hookline"}`),
	}
	arrived := make(chan struct{}, 1)
	web := (&receiver{verify: verify, status: http.StatusOK, out: os.Stdout, verified: func(id string) {
		if id == message.ID.String() && len(arrived) == 0 {
			arrived <- struct{}{}
		}
	}}).server()
	go func() { _ = web.Serve(listener) }()
	s.closers = append(s.closers, web.Close) // after delivery has drained

	details := engine.Details{URL: localURL(listener.Addr().String()), Name: "Demo receiver", Secret: secret}
	if err := placeDemoEndpoint(ctx, s.store, &details); err != nil {
		return fmt.Errorf("set up the demo's endpoint: %w", err)
	}
	if s.settings.Delivery == "on" {
		if _, err := s.store.Publish(ctx, message); err != nil {
			return fmt.Errorf("publish the demo's message: %w", err)
		}
		select {
		case <-arrived:
			fmt.Println("\nThe demo webhook was delivered, and its signature verified.")
		case <-time.After(demoPatience):
			fmt.Println("\nThe demo webhook has not arrived yet. The dashboard says what it is waiting for.")
		case <-ctx.Done():
			return nil
		}
	}
	printDemoHints(s)
	return nil
}

func placeDemoEndpoint(ctx context.Context, store *eventstore.Store, details *engine.Details) error {
	settings := engine.DefaultSettings()
	settings.ExternalID, settings.OrderingByDefault = demoExternalID, true
	_, err := store.CreateEndpoint(ctx, &engine.Endpoint{Tenant: demoTenant, Settings: settings, Details: *details})
	if !errors.Is(err, eventstore.ErrExternalIDTaken) {
		return err
	}
	id, err := store.EndpointByExternalID(ctx, demoTenant, demoExternalID)
	if err != nil {
		return err
	}
	_, err = store.UpdateEndpoint(ctx, demoTenant, id, func(e *engine.Endpoint) (eventstore.Resumption, error) {
		e.Settings, e.Details = settings, *details
		return eventstore.Resumption{ResetCircuit: true}, nil
	})
	return err
}

// printDemoHints shows the admin key only if it was generated: one that was given may be a production secret.
func printDemoHints(s *server) {
	shown, inShell := "the value of HOOKLINE_API_KEY", "$HOOKLINE_API_KEY"
	switch {
	case s.settings.APIKeyFile != "":
		path, _ := filepath.Abs(s.settings.APIKeyFile)
		shown, inShell = "in "+path, "$(cat '"+strings.ReplaceAll(path, "'", `'\''`)+"')"
	case s.settings.APIKey == "":
		shown, inShell = s.adminKey, s.adminKey
	}
	fmt.Printf(`
  Dashboard   %[1]s/ui
  Admin key   %[2]s

Publish another, and watch it arrive here:

  curl %[1]s/v1/tenants/%[3]s/messages -H "Authorization: Bearer %[4]s" -d '{"type":"invoice.paid","data":{"amount":4200}}'

`, s.url, shown, demoTenant, inShell)
}
