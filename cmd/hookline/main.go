// Command hookline is a webhook delivery engine: one binary and Postgres.
// This package holds its flags and output; run it with --help.
package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"
	"golang.org/x/term"

	"github.com/hookline/hookline/internal/setup"
)

type commands struct {
	Serve      serveCommand      `cmd:"" group:"Run" help:"Migrate, then run the API, the dashboard and delivery."`
	Dev        devCommand        `cmd:"" group:"Run" help:"Serve with loopback endpoints allowed, and deliver a demo webhook."`
	Listen     listenCommand     `cmd:"" group:"Run" help:"Receive webhooks locally, verify them and print them."`
	Publish    publishCommand    `cmd:"" group:"Call the API" help:"Publish a message, or a JSON Lines file of them."`
	Endpoints  endpointsCommand  `cmd:"" group:"Call the API" help:"List, create and control endpoints."`
	EventTypes eventTypesCommand `cmd:"" group:"Call the API" help:"Read and write the event catalogue."`
	Sources    sourcesCommand    `cmd:"" group:"Call the API" help:"Take in other services' webhooks, and topics of Kafka and NATS."`
	Messages   messagesCommand   `cmd:"" group:"Call the API" help:"List a tenant's messages."`
	Deliveries deliveriesCommand `cmd:"" group:"Call the API" help:"List deliveries, or print the request of one."`
	Find       findCommand       `cmd:"" group:"Call the API" help:"Find tenants, endpoints and messages by a name, an id or a key."`
	Replay     replayCommand     `cmd:"" group:"Call the API" help:"Send past messages to an endpoint, or to all."`
	Cancel     cancelCommand     `cmd:"" group:"Call the API" help:"Cancel an endpoint's pending deliveries, by types, time or ids."`
	SendNow    sendNowCommand    `cmd:"" group:"Call the API" help:"Send what waits for a retry or the breaker at an endpoint."`
	Erase      eraseCommand      `cmd:"" group:"Call the API" help:"Erase the messages of an ordering key."`
	Tail       tailCommand       `cmd:"" group:"Call the API" help:"Follow a tenant's messages, or an endpoint's attempts."`
	Export     exportCommand     `cmd:"" group:"Call the API" help:"Write what an endpoint was sent, with the answers, as JSON Lines or CSV."`
	Stats      statsCommand      `cmd:"" group:"Call the API" help:"Show counts and whose time deliveries took, or list the slowest."`
	Keys       keysCommand       `cmd:"" group:"Call the API" help:"List, create and revoke named API keys."`
	Tenants    tenantsCommand    `cmd:"" group:"Call the API" help:"Show, create, limit and suspend tenants."`
	Tokens     tokensCommand     `cmd:"" group:"Call the API" help:"List, create and revoke tenants' tokens and portal links."`
	Audit      auditCommand      `cmd:"" group:"Call the API" help:"List who changed, erased or exported what, and who signed in."`
	Import     importCommand     `cmd:"" group:"Call the API" help:"Copy an account from another service."`
	Migrate    migrateCommand    `cmd:"" group:"Operate" help:"Bring the database's schema up to date, and exit."`
	Doctor     doctorCommand     `cmd:"" group:"Operate" help:"Check the set-up and name each remedy. Exits 1 on a problem."`
	Adopt      adoptCommand      `cmd:"" group:"Operate" help:"Let a restored database deliver, and give it the outbox."`
	Outbox     outboxCommands    `cmd:"" group:"Outbox" help:"Publish from the application's own database."`
	Rebuild    rebuildCommand    `cmd:"" group:"Operate" help:"Rebuild the projections from the log, with the servers stopped."`
	Ready      readyCommand      `cmd:"" group:"Operate" help:"Exit 0 if the server on this machine is ready: a health check for containers."`
	OpenAPI    openAPICommand    `cmd:"" group:"Call the API" name:"openapi" help:"Print this version's OpenAPI document, to generate a client from. It needs no server."`
	Completion completionCommand `cmd:"" group:"Operate" help:"Print the script with which a shell completes commands and flags."`
	Version    versionCommand    `cmd:"" group:"Operate" help:"Print the version."`

	PrintVersion kong.VersionFlag `name:"version" hidden:""`

	LogLevel  slog.Level `env:"HOOKLINE_LOG_LEVEL" default:"info" help:"debug, info, warn or error."`
	LogFormat string     `env:"HOOKLINE_LOG_FORMAT" default:"auto" enum:"auto,json,text" help:"json or text; auto is text on a terminal."`
}

func main() {
	dropEmptySettings()
	if len(os.Args) == 1 {
		os.Args = append(os.Args, "--help")
	}
	var cli commands
	parser := kong.Must(&cli,
		kong.Name("hookline"),
		kong.Description("Hookline delivers webhooks: signed, retried and in order, from an event log in Postgres."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		dashedValues(), externalIDs(), defaultVars(), kong.Vars{"version": "hookline " + setup.Version()},
	)
	kongplete.Complete(parser)
	parsed, err := parser.Parse(os.Args[1:])
	parser.FatalIfErrorf(explainDashes(err, os.Args[1:]))

	parsed.BindTo(untilSignalled(), (*context.Context)(nil))
	if err := parsed.Run(cli.logger()); err != nil {
		fmt.Fprintln(os.Stderr, "hookline:", printable(err.Error()))
		os.Exit(1)
	}
}

// dropEmptySettings makes `HOOKLINE_X=`, as Compose files and templates leave it, mean the default.
func dropEmptySettings() {
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "HOOKLINE_") {
			if value = setup.Unquote(value); value == "" {
				_ = os.Unsetenv(name)
			} else {
				_ = os.Setenv(name, value)
			}
		}
	}
}

func (c *commands) logger() *slog.Logger {
	options := &slog.HandlerOptions{Level: c.LogLevel}
	if c.LogFormat == "text" || (c.LogFormat == "auto" && term.IsTerminal(int(os.Stderr.Fd()))) {
		return slog.New(slog.NewTextHandler(os.Stderr, options))
	}
	return slog.New(slog.NewJSONHandler(os.Stderr, options))
}

type versionCommand struct{}

func (versionCommand) Run() error {
	fmt.Println("hookline", setup.Version())
	return nil
}
