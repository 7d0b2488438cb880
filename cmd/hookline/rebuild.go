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
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/term"

	"github.com/hookline/hookline/eventstore/upkeep"
	"github.com/hookline/hookline/migrations"
)

type rebuildCommand struct {
	databaseSettings
	Verify bool `help:"Only compare, also beside a running server. Exits 1 on a difference."`
}

func (c *rebuildCommand) Run(ctx context.Context, log *slog.Logger) (err error) {
	db, err := c.open(ctx, log, true)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.close()) }()
	status, err := migrations.Check(ctx, db.config)
	if err := cmp.Or(err, status.Err(), status.Unfinished()); err != nil {
		return err
	}
	fold := upkeep.Rebuild
	if c.Verify {
		fold = upkeep.Verify
	}
	display := foldDisplay{terminal: term.IsTerminal(int(os.Stderr.Fd()))}
	findings, err := fold(ctx, db.config, display.show)
	if display.terminal {
		fmt.Fprint(os.Stderr, clearLine)
	}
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

const (
	clearLine = "\r\x1b[K"
	// foldReportEvery spaces the lines of progress where they cannot be overwritten.
	foldReportEvery = 5 * time.Second
)

// foldDisplay shows a rebuild's progress: one moving line on a terminal, else a line now and then.
type foldDisplay struct {
	terminal bool
	shownAt  time.Time
}

func (d *foldDisplay) show(stage string, done, steps int) {
	const width = 30
	percent := 100 * done / steps
	switch {
	case d.terminal:
		fmt.Fprintf(os.Stderr, "%s%-10s [%-*s] %3d%%", clearLine, stage, width, strings.Repeat("=", width*done/steps), percent)
	case done == steps || (done > 0 && time.Since(d.shownAt) >= foldReportEvery):
		fmt.Fprintf(os.Stderr, "%s: %d%%\n", stage, percent)
		d.shownAt = time.Now()
	}
}
