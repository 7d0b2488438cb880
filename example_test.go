package hookline_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"os/signal"
	"syscall"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/hookline/hookline"
	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// Without a DatabaseURL, the engine runs a private Postgres and generates its keys.
func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "hookline")
	check(err)
	defer os.RemoveAll(dir)

	engine, err := hookline.Start(ctx, hookline.Config{
		DataDir:       dir,
		AllowNetworks: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}, // for the receiver below
		Logger:        slog.New(slog.DiscardHandler),
	})
	check(err)
	defer engine.Close(ctx)

	// A customer's server, which verifies what it gets.
	const secret = "whsec_YW4gZXhhbXBsZSdzIHNlY3JldCwgMzIgYnl0ZXMuLi4="
	verifier, err := standardwebhooks.NewWebhook(secret)
	check(err)
	arrived := make(chan string, 1)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		arrived <- fmt.Sprintf("%s verified: %t", body, verifier.Verify(body, r.Header) == nil)
	}))
	defer receiver.Close()

	hooks, err := client.New(client.Options{Handler: engine.Handler(), APIKey: engine.APIKey()})
	check(err)
	_, err = hooks.CreateEndpoint(ctx, "acme", api.EndpointFields{URL: &receiver.URL, Secret: new(secret), Format: new(api.FormatRaw)})
	check(err)
	_, err = hooks.PublishMessage(ctx, "acme", api.NewMessage{Type: "invoice.paid", Data: []byte(`{"amount":4200}`)})
	check(err)
	fmt.Println(<-arrived)
	// Output: {"amount":4200} verified: true
}

// A program serves Hookline at a host of its own, until it is told to stop or the engine cannot go on.
func ExampleEngine_Handler() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer stop()
	engine, err := hookline.Start(ctx, hookline.Config{
		DatabaseURL:   os.Getenv("HOOKLINE_DATABASE_URL"),
		APIKey:        os.Getenv("HOOKLINE_API_KEY"),
		EncryptionKey: os.Getenv("HOOKLINE_ENCRYPTION_KEY"),
		PublicURL:     "https://hooks.example.com",
	})
	check(err)
	defer engine.Close(context.WithoutCancel(ctx)) // an ended context would cut off the attempts in flight

	mux := http.NewServeMux()
	mux.Handle("hooks.example.com/", engine.Handler())
	server := &http.Server{Addr: "127.0.0.1:8080", Handler: mux, ReadTimeout: 10 * time.Second}
	defer func() { _ = server.Shutdown(context.WithoutCancel(ctx)) }()
	failed := make(chan error, 1)
	go func() { failed <- server.ListenAndServe() }()

	select {
	case <-ctx.Done():
		engine.Withdraw(context.WithoutCancel(ctx)) // a balancer gets the time to send its requests elsewhere
	case err := <-failed:
		slog.Error("cannot serve", "error", err)
	case <-engine.Done():
		slog.Error("Hookline has stopped", "error", engine.Err())
	}
}
