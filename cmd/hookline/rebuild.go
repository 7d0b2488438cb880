package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"github.com/hookline/hookline/eventstore/upkeep"
	"github.com/hookline/hookline/migrations"
)

type rebuildCommand struct {
	databaseSettings
	Verify bool `help:"Only compare, also beside a running server. Exits 1 on a difference."`
}

func (c *rebuildCommand) Run(ctx context.Context, log *slog.Logger) (err error) {
	db, err := c.openDatabase(ctx, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	status, err := migrations.Check(ctx, db.Config)
	if err := cmp.Or(err, status.Err(), status.Unfinished()); err != nil {
		return err
	}
	fold := upkeep.Rebuild
	if c.Verify {
		fold = upkeep.Verify
	}
	stage := &progress{}
	findings, err := fold(ctx, db.Config, func(name string, done, steps int) {
		if name != stage.label {
			stage.finish()
			stage = startProgress(name, int64(steps))
		}
		stage.set(int64(done))
	})
	stage.finish()
	if err != nil {
		return err
	}
	return c.report(findings)
}

func (c *rebuildCommand) report(findings []upkeep.Finding) error {
	var (
		table    = tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		examples strings.Builder
		damaged  []string
	)
	fmt.Fprintln(table, "PROJECTION\tROWS\tRESULT")
	for _, finding := range findings {
		result := "rebuilt"
		if c.Verify {
			result = "equal"
		}
		if finding.Differences > 0 {
			result, damaged = humanize.Comma(finding.Differences)+" wrong", append(damaged, finding.Projection)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", finding.Projection, humanize.Comma(finding.Rows), result)
		for _, example := range finding.Examples {
			fmt.Fprintf(&examples, "%s: %s\n", finding.Projection, example)
		}
	}
	if err := table.Flush(); err != nil || len(damaged) == 0 {
		return err
	}
	fmt.Print("\n", examples.String())
	return fmt.Errorf("the log differs from %s: stop the servers and run `hookline rebuild`", strings.Join(damaged, ", "))
}
