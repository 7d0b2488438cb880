package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/term"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

type exportCommand struct {
	Endpoint api.EndpointID `arg:"" help:"The endpoint's id or external id."`

	Since  moment `placeholder:"TIME" help:"Attempts at or after this time, such as 2030-01-31T09:00:00Z, or this long ago, such as 2h."`
	Until  moment `placeholder:"TIME" help:"Attempts before this time."`
	Format string `placeholder:"FORMAT" help:"jsonl or csv. Default: csv for a file named so, and else jsonl."`
	Output string `short:"o" placeholder:"PATH" help:"Write this file, which appears only once it is whole. Default: standard output."`
	clientSettings
}

func (c *exportCommand) Run(ctx context.Context) error {
	request := client.ExportRequest{Since: c.Since.Time, Until: c.Until.Time, Format: api.ExportFormat(strings.ToLower(c.Format))}
	switch {
	case c.JSON && request.Format == api.ExportCSV:
		return errors.New("give either --json or --format csv")
	case c.Format == "" && !c.JSON && strings.EqualFold(filepath.Ext(c.Output), ".csv"):
		request.Format = api.ExportCSV
	}
	server, err := c.connectToTenant()
	if err != nil {
		return err
	}
	export := func(to io.Writer) error { return server.ExportAttempts(ctx, server.tenant, c.Endpoint, request, to) }
	switch {
	case c.Output != "" && c.Output != "-":
		return writeWhole(c.Output, export)
	case term.IsTerminal(int(os.Stdout.Fd())):
		terminal := transform.NewWriter(os.Stdout, runes.Map(printableRune))
		return errors.Join(export(terminal), terminal.Close())
	default:
		return export(os.Stdout)
	}
}

// writeWhole leaves what is at the path alone unless write succeeds.
func writeWhole(path string, write func(io.Writer) error) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() { // the rename would replace a device or a link
		return fmt.Errorf("%s is not a plain file: name one, or leave out --output and redirect", path)
	}
	partial, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.partial")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer func() { _ = os.Remove(partial.Name()) }()
	if err := errors.Join(write(partial), partial.Sync(), partial.Close()); err != nil {
		return fmt.Errorf("%s was not written: %w", path, err)
	}
	return os.Rename(partial.Name(), path)
}
