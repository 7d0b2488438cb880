package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/hookline/hookline/internal/setup"
	"github.com/hookline/hookline/internal/sviximport"
)

const (
	// svixTokenVariable is the one that Svix's own tools read. There is no flag, which would show in the list of processes.
	svixTokenVariable = "SVIX_AUTH_TOKEN" //nolint:gosec // the name of a variable
	// importPatience is how long Hookline may answer one request with 429.
	importPatience = 15 * time.Minute
)

type importCommand struct {
	Svix importSvix `cmd:"" help:"Copy applications, endpoints and event types from Svix, with the token in SVIX_AUTH_TOKEN. --tenant copies one application. Exits 1 if something is left out or held."`
}

type importSvix struct {
	From   string `required:"" placeholder:"URL" help:"Svix's API, such as https://api.eu.svix.com."`
	DryRun bool   `help:"Report what would happen, and change nothing."`
	clientSettings
}

func (c *importSvix) Run(ctx context.Context) error {
	token := setup.Unquote(os.Getenv(svixTokenVariable))
	if token == "" {
		return errors.New(svixTokenVariable + " is not set: give it an API key of the environment at Svix")
	}
	from, err := sviximport.NewSource(c.From, token)
	if err != nil {
		return err
	}
	from.Throttled = func() { fmt.Fprintln(os.Stderr, "Svix limits the rate of requests, so this takes longer.") }
	to, err := c.connectRetrying(importPatience)
	if err != nil {
		return err
	}
	if c.Tenant != "" { // which may come from the environment
		fmt.Fprintf(os.Stderr, "Of the applications, only %s is copied.\n", c.Tenant)
	}
	const steps = 1000
	bar := startProgress("Applications", steps)
	report, err := sviximport.Run(ctx, sviximport.Options{
		From: from, To: to.Client, Only: c.Tenant, DryRun: c.DryRun, Progress: func(done, total int) { bar.set(int64(steps * done / total)) },
	})
	bar.finish()
	if err != nil && report.Empty() && ctx.Err() == nil {
		return err
	}
	if printErr := c.print(report); printErr != nil {
		return printErr
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return errors.New("the import was interrupted: run it again to go on")
	case err != nil:
		return fmt.Errorf("the import is not complete, and a new run will go on: %w", err)
	case report.Open() > 0:
		return fmt.Errorf("findings that need action: %d. For what is left out, mend the cause and import again; complete and resume what is held", report.Open())
	default:
		return nil
	}
}

func (c *importSvix) print(report *sviximport.Report) error {
	if c.JSON {
		text, err := json.Marshal(report)
		return errors.Join(err, printJSON(text))
	}
	if c.DryRun {
		fmt.Println("This is a dry run: nothing was changed.")
	}
	counts := newTable()
	counts.row("RECORDS", "CREATED", "UPDATED", "DELETED", "UNCHANGED", "LEFT OUT")
	row := func(name string, n sviximport.Counts) {
		counts.row(name, strconv.Itoa(n.Created), strconv.Itoa(n.Updated), strconv.Itoa(n.Deleted), strconv.Itoa(n.Unchanged), strconv.Itoa(n.LeftOut))
	}
	row("Applications", report.Applications)
	row("Endpoints", report.Endpoints)
	row("Event types", report.EventTypes)
	if err := counts.Flush(); err != nil || len(report.Findings) == 0 {
		return err
	}
	fmt.Println()
	findings := newTable()
	findings.row("OUTCOME", "TENANT", "AT SVIX", "IN HOOKLINE", "DETAIL")
	for _, f := range report.Findings {
		findings.row(strings.ReplaceAll(string(f.Outcome), "_", " "), string(f.Tenant), f.Object, f.Endpoint.String(), f.Detail)
	}
	return findings.Flush()
}
