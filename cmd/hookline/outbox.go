package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/hookline/hookline/adapters/outbox"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/setup"
)

type outboxSettings struct {
	OutboxURL     string `env:"HOOKLINE_OUTBOX_URL" placeholder:"URL" help:"The application's database, whose outbox is drained."`
	OutboxURLFile string `env:"HOOKLINE_OUTBOX_URL_FILE" placeholder:"PATH" help:"File that holds it."`
}

var errNoOutbox = errors.New("HOOKLINE_OUTBOX_URL is not set: set it to the application's database, as postgres://user:password@host/name")

func (s *outboxSettings) outboxURL() (string, error) {
	return secretSetting("HOOKLINE_OUTBOX_URL", s.OutboxURL, s.OutboxURLFile)
}

func (s *outboxSettings) openOutbox(ctx context.Context) (*outbox.Outbox, error) {
	url, err := s.outboxURL()
	if err != nil {
		return nil, err
	}
	if url == "" {
		return nil, errNoOutbox
	}
	return setup.OpenOutbox(ctx, url)
}

type outboxCommands struct {
	SQL     outboxSQLCommand     `cmd:"" name:"sql" help:"Print the SQL that installs the outbox, for the application's migrations."`
	Watch   outboxWatchCommand   `cmd:"" help:"Print the SQL of a trigger that publishes a table's changes."`
	Parked  outboxParkedCommand  `cmd:"" help:"List parked rows, oldest first."`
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
	Changed      bool     `help:"Publish an update only if it changes one of the columns."`
	Type         string   `placeholder:"PREFIX" help:"What the types begin with, as in PREFIX.insert. Default: the table's name."`
	NoOldRecord  bool     `help:"Send null as old_record."`
	Name         string   `default:"watch" help:"Tells several triggers on one table apart."`
}

func (c *outboxWatchCommand) Run() error {
	watch := outbox.Watch{
		Table: c.Table, Name: c.Name, Type: c.Type, Tenant: c.Tenant, TenantColumn: c.TenantColumn,
		Columns: strings.Join(c.Columns, ","), Operations: c.On, When: c.When, Changed: c.Changed, NoOldRecord: c.NoOldRecord,
	}
	return printScript(watch.SQL())
}

func printScript(script string, err error) error {
	if err == nil {
		_, err = fmt.Print(script)
	}
	return err
}

type outboxParkedCommand struct {
	outboxSettings
	Tenant string `placeholder:"NAME" help:"Only this tenant's."`
	Limit  uint16 `short:"n" default:"50" help:"List no more than this; 0 is all."`
	JSON   bool   `help:"Print JSON, one row to a line, instead of a table."`
}

func (c *outboxParkedCommand) Run(ctx context.Context) error {
	box, err := c.openOutbox(ctx)
	if err != nil {
		return err
	}
	defer box.Close()
	paging := engine.Paging{Limit: cmp.Or(int(c.Limit), math.MaxUint16), Ascending: true}
	for {
		list, err := box.Parked(ctx, c.Tenant, paging)
		if err != nil {
			return err
		}
		if err := c.print(list.Items); err != nil || !list.More {
			return err
		}
		if c.Limit > 0 {
			fmt.Fprintf(os.Stderr, "Stopped after %d. For all, set --limit 0.\n", c.Limit)
			return nil
		}
		paging.After = list.Last
	}
}

func (c *outboxParkedCommand) print(rows []engine.ParkedRow) error {
	if c.JSON {
		for _, row := range rows {
			if err := json.NewEncoder(os.Stdout).Encode(row); err != nil {
				return err
			}
		}
		return nil
	}
	if len(rows) == 0 {
		_, err := fmt.Println("No row is parked.")
		return err
	}
	lines := newTable()
	lines.row("NUMBER", "WRITTEN", "TENANT", "TYPE", "REASON")
	for _, row := range rows {
		lines.row(strconv.FormatInt(row.Number, 10), localTime(&row.CreatedAt), row.Tenant, row.Type, row.Reason)
	}
	return lines.Flush()
}

// parkedRows chooses rows for retry and discard.
type parkedRows struct {
	outboxSettings
	Numbers []int64 `arg:"" optional:"" name:"number" help:"Parked rows, as \"hookline outbox parked\" shows them."`
	Tenant  string  `placeholder:"NAME" help:"All parked rows of one tenant."`
	All     bool    `help:"All parked rows."`
}

func (c *parkedRows) change(ctx context.Context, action engine.ParkedAction, done string) error {
	if (c.All || c.Tenant != "") == (len(c.Numbers) > 0) {
		return errors.New("give either the numbers of parked rows, which `hookline outbox parked` shows, or --tenant NAME, or --all")
	}
	box, err := c.openOutbox(ctx)
	if err != nil {
		return err
	}
	defer box.Close()
	changed, err := box.ChangeParked(ctx, engine.ParkedChange{Action: action, Numbers: c.Numbers, Tenant: c.Tenant}, nil)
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
		return c.change(ctx, engine.RetryParkedAsIs, "Queued")
	}
	return c.change(ctx, engine.RetryParked, "Queued")
}

type outboxDiscardCommand struct{ parkedRows }

func (c *outboxDiscardCommand) Run(ctx context.Context) error {
	return c.change(ctx, engine.DiscardParked, "Discarded")
}
