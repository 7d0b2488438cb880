package main

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/hookline/hookline/benchmarks/internal/gcpolicy"
)

type options struct {
	Design      string        `arg:"" enum:"relay,queue" help:"relay or queue."`
	Listen      string        `env:"HOOKLINE_LISTEN" default:"127.0.0.1:0" help:"Address of the API."`
	APIKey      string        `env:"HOOKLINE_API_KEY" required:"" help:"The bearer token."`
	DatabaseURL string        `env:"HOOKLINE_DATABASE_URL" help:"The queue's database."`
	Cooldown    time.Duration `help:"River's least time between two fetches."`
	Connections int32         `help:"Size of the queue's connection pool."`
}

// A design takes over once a request has been read.
type design interface {
	addEndpoint(ctx context.Context, e endpoint) error
	// accept returns when the messages are as safe as this design makes them.
	accept(ctx context.Context, endpointIDs []int, messages []message) error
	stop(ctx context.Context) error
}

func main() {
	gcpolicy.Apply()
	var o options
	command := kong.Parse(&o)
	command.FatalIfErrorf(serve(o))
}

func serve(o options) error {
	slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, nil)))
	ctx := context.Background()
	signalled, stop := signal.NotifyContext(ctx, syscall.SIGTERM, os.Interrupt)
	defer stop()

	var chosen design = newRelay()
	if o.Design == "queue" {
		var err error
		if chosen, err = startQueue(ctx, o); err != nil {
			return err
		}
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", o.Listen)
	if err != nil {
		return err
	}
	server := &http.Server{Handler: newAPI(o.APIKey, chosen), ReadHeaderTimeout: time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	slog.Info("listening", "url", "http://"+listener.Addr().String())
	select {
	case err := <-failed:
		return err
	case <-signalled.Done():
		return errors.Join(server.Shutdown(ctx), chosen.stop(ctx))
	}
}
