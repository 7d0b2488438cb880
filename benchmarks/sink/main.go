// Sink runs package sink until it is killed. The benchmarks start it.
package main

import (
	"context"
	"encoding/json"
	"log/slog"
	"os"

	"github.com/hookline/hookline/benchmarks/internal/hosts"
	"github.com/hookline/hookline/benchmarks/internal/sink"
)

func main() {
	slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, nil)))
	slog.Error("the sink ended", "error", serve(context.Background()))
	os.Exit(1)
}

func serve(ctx context.Context) error {
	var o sink.Options
	if err := json.Unmarshal([]byte(os.Getenv(sink.Variable)), &o); err != nil {
		return err
	}
	control, err := sink.Start(ctx, o)
	if err != nil {
		return err
	}
	host, err := hosts.Listen(ctx, 0, hosts.Plain, hosts.Authority{})
	if err != nil {
		return err
	}
	slog.Info("listening", "url", host.URL)
	return hosts.NewServer(hosts.Plain, control).Serve(host)
}
