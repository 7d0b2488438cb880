package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/hookline/hookline/adapters/outbox"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore"
)

type outboxSettings struct {
	OutboxURL     string `env:"HOOKLINE_OUTBOX_URL" placeholder:"URL" help:"The application's database, whose outbox is drained."`
	OutboxURLFile string `env:"HOOKLINE_OUTBOX_URL_FILE" placeholder:"PATH" help:"File that holds it."`
}

var errNoOutbox = errors.New("HOOKLINE_OUTBOX_URL is not set: set it to the application's database, as postgres://user:password@host/name")

func (s *outboxSettings) openOutbox(ctx context.Context) (*outbox.Outbox, error) {
	url, err := secretSetting("HOOKLINE_OUTBOX_URL", s.OutboxURL, s.OutboxURLFile)
	if err != nil {
		return nil, err
	}
	if url == "" {
		return nil, errNoOutbox
	}
	config, err := parseDatabaseURL("HOOKLINE_OUTBOX_URL", url)
	if err != nil {
		return nil, err
	}
	return outbox.Open(ctx, config)
}

func (s *server) startOutbox(ctx context.Context) error {
	if s.settings.outboxSettings == (outboxSettings{}) {
		return nil
	}
	if s.settings.Delivery == "off" {
		// A restored copy would take the rows away from the real server.
		s.log.Warn("HOOKLINE_DELIVERY is off: this process leaves the outbox alone")
		return nil
	}
	box, err := s.settings.openOutbox(ctx)
	if err != nil {
		return err
	}
	s.closers = append(s.closers, func() error { box.Close(); return nil })
	gauges, err := box.Observe(s.telemetry.MeterProvider)
	if err != nil {
		return err
	}
	s.closers = append(s.closers, gauges.Unregister)
	s.background(func(ctx context.Context) {
		if s.store.AwaitUpgrade(ctx) {
			box.Drain(ctx, outboxLog{s.store.Installation(), s.store}, s.outboxOptions())
		}
	})
	return nil
}

// outboxOptions are a poll every 100 ms and a lock of 30 s by default. The lock has to outlast a busy tenant's wait.
func (s *server) outboxOptions() outbox.Options {
	return outbox.Options{
		MaxPayload: int64(s.settings.MaxPayload), Logger: s.log,
		Poll:        max(time.Duration(s.settings.PollInterval)/5, 10*time.Millisecond),
		LockTimeout: max(time.Duration(s.settings.Lease), time.Second) * 15 / 2,
	}
}

// outboxLog is the store as an outbox.Log.
type outboxLog struct {
	eventstore.Installation
	store *eventstore.Store
}

func (l outboxLog) Publish(ctx context.Context, messages []*engine.Message) error {
	switch _, err := l.store.Publish(ctx, messages...); {
	case errors.Is(err, eventstore.ErrOverloaded):
		return outbox.ErrBusy
	case errors.Is(err, eventstore.ErrIdempotencyConflict):
		return &outbox.RefusedError{Reason: "idempotency_key: it was used for a message with another type, ordering_key or data: use a new key"}
	case errors.Is(err, eventstore.ErrTenantDeleted):
		// Not discarded: the row was committed, and the deletion may have been a mistake.
		return &outbox.RefusedError{All: true, Reason: "tenant: it has been deleted: run `hookline outbox discard --tenant NAME`, or set it up again and retry"}
	default:
		return err
	}
}

func (l outboxLog) Remember(ctx context.Context, box [16]byte, rows []engine.OutboxRow) ([]engine.OutboxRow, error) {
	return l.store.RememberOutboxRows(ctx, box, rows)
}

func (l outboxLog) Forget(ctx context.Context, box [16]byte, ids []engine.MessageID) error {
	return l.store.ForgetOutboxRows(ctx, box, ids)
}

type outboxCommands struct {
	SQL     outboxSQLCommand     `cmd:"" name:"sql" help:"Print the SQL that installs the outbox, for the application's migrations."`
	Watch   outboxWatchCommand   `cmd:"" help:"Print the SQL of a trigger that publishes a table's changes."`
	Retry   outboxRetryCommand   `cmd:"" help:"Have parked rows judged again."`
	Discard outboxDiscardCommand `cmd:"" help:"Delete parked rows."`
}

type outboxSQLCommand struct {
	Grant   []string `sep:"none" placeholder:"ROLE,..." help:"Roles that may call hookline_outbox.publish, besides the owner."`
	Drainer []string `sep:"none" placeholder:"ROLE" help:"The role in HOOKLINE_OUTBOX_URL, if that is not the owner."`
}

func (c *outboxSQLCommand) Run() error { return printScript(outbox.SchemaSQL(c.Grant, c.Drainer)) }

type outboxWatchCommand struct {
	Table        string   `arg:"" help:"The table, as the database spells it, with or without its schema."`
	Tenant       string   `placeholder:"NAME" help:"The tenant of all its messages."`
	TenantColumn string   `placeholder:"COLUMN" help:"Or the column that holds each row's tenant."`
	Columns      []string `required:"" sep:"none" placeholder:"A,B.PATH" help:"The only columns, or paths into them, that are sent."`
	On           []string `default:"insert,update,delete" help:"The operations that publish."`
	When         string   `placeholder:"SQL" help:"A condition over NEW, OLD and TG_OP."`
	NoOldRecord  bool     `help:"Send null as old_record."`
	Name         string   `default:"watch" help:"Tells several triggers on one table apart."`
}

func (c *outboxWatchCommand) Run() error {
	watch := outbox.Watch{
		Table: c.Table, Name: c.Name, Tenant: c.Tenant, TenantColumn: c.TenantColumn,
		Columns: strings.Join(c.Columns, ","), Operations: c.On, When: c.When, NoOldRecord: c.NoOldRecord,
	}
	return printScript(watch.SQL())
}

func printScript(script string, err error) error {
	if err == nil {
		_, err = fmt.Print(script)
	}
	return err
}

// parkedRows chooses rows for retry and discard.
type parkedRows struct {
	outboxSettings
	Numbers []int64 `arg:"" optional:"" name:"number" help:"Parked rows, as \"hookline doctor\" shows them."`
	Tenant  string  `placeholder:"NAME" help:"All parked rows of one tenant."`
	All     bool    `help:"All parked rows."`
}

type parkedChange func(*outbox.Outbox, context.Context, outbox.Selection) (outbox.Changed, error)

func (c *parkedRows) change(ctx context.Context, change parkedChange, done string) error {
	if (c.All || c.Tenant != "") == (len(c.Numbers) > 0) {
		return errors.New("give either the numbers of parked rows, which `hookline doctor` shows, or --tenant NAME, or --all")
	}
	box, err := c.openOutbox(ctx)
	if err != nil {
		return err
	}
	defer box.Close()
	changed, err := change(box, ctx, outbox.Selection{Numbers: c.Numbers, Tenant: c.Tenant})
	if err != nil {
		return err
	}
	fmt.Printf("%s %s.\n", done, english.Plural(int(changed.Done), "parked row", ""))
	if changed.Doubtful > 0 {
		return fmt.Errorf("%s parked, from an outdated trigger that can show one tenant another's values: check each, and retry with --as-is",
			english.Plural(int(changed.Doubtful), "row stays", "rows stay"))
	}
	return nil
}

type outboxRetryCommand struct {
	parkedRows
	AsIs bool `help:"Also send rows that an outdated trigger may have given to the wrong tenant."`
}

func (c *outboxRetryCommand) Run(ctx context.Context) error {
	if c.AsIs {
		return c.change(ctx, (*outbox.Outbox).RetryAsIs, "Queued")
	}
	return c.change(ctx, (*outbox.Outbox).Retry, "Queued")
}

type outboxDiscardCommand struct{ parkedRows }

func (c *outboxDiscardCommand) Run(ctx context.Context) error {
	return c.change(ctx, (*outbox.Outbox).Discard, "Discarded")
}
