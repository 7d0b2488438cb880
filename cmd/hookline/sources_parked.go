package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

type listParkedRecords struct {
	ID     api.SourceID `arg:"" help:"The source's id, as in the list."`
	Number int64        `arg:"" optional:"" help:"Print this record whole, as JSON."`
	For    string       `placeholder:"NAME" help:"Only the records that name this tenant."`
	listFlags
}

func (c *listParkedRecords) Run(ctx context.Context) error {
	server, err := c.connectToTenant()
	if err != nil {
		return err
	}
	if c.Number != 0 {
		var reply client.Reply
		if _, err := server.GetParkedRecord(ctx, server.tenant, c.ID, c.Number, client.Record(&reply)); err != nil {
			return err
		}
		return c.printDocument(reply.Body)
	}
	heading := []string{"NUMBER", "TAKEN", "TENANT", "TYPE", "REASON"}
	return printList(ctx, &c.listFlags, server.ListParkedRecords(server.tenant, c.ID, c.For), heading, func(row *api.ParkedRow) []string {
		return []string{strconv.FormatInt(row.Number, 10), localTime(&row.CreatedAt), row.Tenant, row.Type, row.Reason}
	})
}

type (
	// parkedRecords chooses records for retry and discard.
	parkedRecords struct {
		oneSource
		Numbers []int64 `arg:"" optional:"" name:"number" help:"Parked records, as \"hookline sources parked\" shows them."`
		For     string  `placeholder:"NAME" help:"All that name this tenant."`
		All     bool    `help:"All that the source has parked."`
	}
	retryParkedRecords   struct{ parkedRecords }
	discardParkedRecords struct{ parkedRecords }

	parkedChange func(*client.Client, context.Context, api.Tenant, api.SourceID, api.ParkedSelection, ...client.CallOption) (*api.ParkedResult, error)
)

func (c *parkedRecords) change(ctx context.Context, change parkedChange, done string) error {
	if (c.All || c.For != "") == (len(c.Numbers) > 0) {
		return errors.New("give either the numbers of parked records, which `hookline sources parked` shows, or --for NAME, or --all")
	}
	server, err := c.connectToTenant()
	if err != nil {
		return err
	}
	var reply client.Reply
	result, err := change(server.Client, ctx, server.tenant, c.ID, api.ParkedSelection{Numbers: c.Numbers, Tenant: c.For, All: c.All}, client.Record(&reply))
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(reply.Body)
	}
	_, err = fmt.Printf("%s %s.\n", done, english.Plural(int(result.Rows), "parked record", ""))
	return err
}

func (c *retryParkedRecords) Run(ctx context.Context) error {
	return c.change(ctx, (*client.Client).RetryParkedRecords, "Queued")
}

func (c *discardParkedRecords) Run(ctx context.Context) error {
	return c.change(ctx, (*client.Client).DiscardParkedRecords, "Discarded")
}
