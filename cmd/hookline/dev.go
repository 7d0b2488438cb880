package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
	"github.com/hookline/hookline/engine"
)

const (
	demoTenant = "demo"
	// demoExternalID finds the demo's endpoint again at the next start.
	demoExternalID = "hookline-dev"
	demoTimeout    = 30 * time.Second
)

type devCommand struct{ serverSettings }

// demo is a receiver that stays for whatever is published next.
type demo struct {
	settings *serverSettings
	url      string
	secret   engine.Secret
	// arrived takes the ids of verified webhooks, while there is room.
	arrived chan string
}

func (c *devCommand) Run(ctx context.Context, log *slog.Logger) error {
	c.AllowNetworks = append(c.AllowNetworks, netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("::1/128"))
	c.UnreadyPeriod = cmp.Or(c.UnreadyPeriod, new(engine.Duration)) // what polls it is a script, not a balancer
	listener, err := listen(ctx, "127.0.0.1:0", "--listen")
	if err != nil {
		return err
	}
	d := &demo{settings: &c.serverSettings, url: localURL(listener.Addr().String()), secret: newSecret(), arrived: make(chan string, 1024)}
	verify, err := newVerifier(string(d.secret))
	if err != nil {
		return err
	}
	web := (&receiver{verify: verify, status: http.StatusOK, out: os.Stdout, verified: func(id string) {
		select {
		case d.arrived <- id:
		default:
		}
	}}).server()
	go func() { _ = web.Serve(listener) }()
	defer web.Close() // after delivery has drained
	return serve(ctx, &c.serverSettings, log, d.run)
}

// run sends one message the whole way.
func (d *demo) run(ctx context.Context, s *server) error {
	// It waits out an upgrade, during which endpoints cannot be changed.
	hooks, err := client.New(client.Options{Handler: s.engine.Handler(), APIKey: s.engine.APIKey(), RetryFor: 24 * time.Hour})
	if err != nil {
		return err
	}
	if err := d.placeEndpoint(ctx, hooks); err != nil {
		return fmt.Errorf("set up the demo's endpoint: %w", err)
	}
	if d.settings.Delivery == "on" {
		receipt, err := hooks.PublishMessage(ctx, demoTenant, api.NewMessage{Type: "demo.hello", Data: []byte(`{"greeting":"Hello from Hookline"}`)})
		if err != nil {
			return fmt.Errorf("publish the demo's message: %w", err)
		}
		if err := d.await(ctx, string(receipt.ID)); err != nil {
			return err
		}
	}
	d.printHints(s)
	return nil
}

// placeEndpoint also sets what an earlier run or the operator's defaults could have put in the message's way.
func (d *demo) placeEndpoint(ctx context.Context, hooks *client.Client) error {
	fields := api.EndpointFields{
		ExternalID: new(demoExternalID), Name: new("Demo receiver"), URL: &d.url, Secret: new(string(d.secret)),
		Signature: new(api.SignatureHMAC), Status: new(api.StatusActive), EventTypes: []api.TypePattern{"*"}, Channels: []api.Channel{}, Filter: new(""), Transform: new(""),
	}
	for earlier, err := range hooks.ListEndpoints(demoTenant, client.EndpointFilter{ExternalID: demoExternalID}).All(ctx, client.Paging{}) {
		if err == nil {
			_, err = hooks.UpdateEndpoint(ctx, demoTenant, earlier.ID, fields)
		}
		return err
	}
	_, err := hooks.CreateEndpoint(ctx, demoTenant, fields)
	return err
}

func (d *demo) await(ctx context.Context, id string) error {
	for timeout := time.After(demoTimeout); ; {
		select {
		case arrived := <-d.arrived:
			if arrived == id {
				fmt.Println("\nThe demo webhook was delivered, and its signature verified.")
				return nil
			}
		case <-timeout:
			fmt.Println("\nThe demo webhook has not arrived yet. The dashboard says what it is waiting for.")
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// printHints shows the admin key only if it was generated: one that was given may be a production secret.
func (d *demo) printHints(s *server) {
	shown, inShell := "the value of HOOKLINE_API_KEY", "$HOOKLINE_API_KEY"
	switch {
	case d.settings.APIKeyFile != "":
		path, _ := filepath.Abs(d.settings.APIKeyFile)
		shown, inShell = "in "+path, "$(cat '"+strings.ReplaceAll(path, "'", `'\''`)+"')"
	case d.settings.APIKey == "":
		shown, inShell = s.engine.APIKey(), s.engine.APIKey()
	}
	fmt.Printf(`
  Dashboard   %[1]s/ui
  API docs    %[1]s/docs
  Admin key   %[2]s

Publish another, and watch it arrive here:

  curl %[1]s/v1/tenants/%[3]s/messages -H "Authorization: Bearer %[4]s" -d '{"type":"invoice.paid","data":{"amount":4200}}'

`, s.url, shown, demoTenant, inShell)
}
