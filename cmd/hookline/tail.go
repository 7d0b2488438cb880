package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

type tailCommand struct {
	Endpoint api.EndpointID  `arg:"" optional:"" help:"Follow this endpoint's attempts and changes instead of the tenant's messages."`
	Lines    int             `short:"n" default:"10" help:"How many earlier entries to begin with, up to 200."`
	Type     api.TypePattern `placeholder:"TYPE" help:"Only messages, or events, of this type or pattern, such as 'endpoint.*'."`
	Since    moment          `placeholder:"TIME" help:"No entries from before this time, or this long ago."`
	clientSettings
}

func (c *tailCommand) Run(ctx context.Context) error {
	if c.Lines < 0 || c.Lines > 200 {
		return errors.New("--lines is out of range: set it between 0 and 200")
	}
	server, err := c.connectToTenant()
	switch {
	case err != nil:
		return err
	case c.Endpoint == "":
		err = tail(ctx, c, server.ListMessages(server.tenant, client.MessageFilter{Type: c.Type, Since: c.Since.Time}), describeMessage)
	default:
		err = tail(ctx, c, server.ListHistory(server.tenant, c.Endpoint, client.HistoryFilter{Type: c.Type, Since: c.Since.Time}), describeEvent)
	}
	if errors.Is(err, context.Canceled) {
		return nil // an interrupt is how it ends
	}
	return err
}

func tail[T any](ctx context.Context, c *tailCommand, list client.List[T], describe func(*T) string) error {
	// The cursor after one entry too many is where the wanted ones begin.
	newest, err := list.Page(ctx, client.Paging{Limit: c.Lines + 1})
	if err != nil {
		return err
	}
	paging, surplus := client.Paging{Limit: largestPage, OldestFirst: true}, len(newest.Data)-c.Lines
	if newest.NextCursor != nil {
		paging.Cursor, surplus = *newest.NextCursor, 0
	}
	for {
		var reply client.Reply
		page, err := list.Page(ctx, paging, client.Record(&reply))
		if err != nil {
			return err
		}
		for _, item := range showEach(page.Data, &reply) {
			switch surplus--; {
			case surplus >= 0:
			case c.JSON:
				err = printJSON(item.raw)
			default:
				_, err = fmt.Println(describe(item.value))
			}
		}
		if err != nil {
			return err
		}
		paging.Cursor = page.FollowCursor
		if page.NextCursor == nil {
			select {
			case <-time.After(followEvery):
			case <-ctx.Done():
			}
		}
	}
}

func describeMessage(m *api.Message) string {
	return fmt.Sprintf("%s  %s  %s  %.100s", localTime(&m.AcceptedAt), m.ID, m.Type, oneLine(string(m.Data)))
}

func describeEvent(e *api.Event) string {
	if a := e.Data.Attempt; a != nil {
		line := fmt.Sprintf("%s  %s  attempt %d: %s", localTime(&e.OccurredAt), e.Data.MessageID, a.Number, describeAnswer(&a.Answer))
		if a.URL != nil {
			line += "  " + oneLine(*a.URL)
		}
		return line
	}
	return strings.TrimSpace(fmt.Sprintf("%s  %s  %s", localTime(&e.OccurredAt), e.Type, strings.Join(e.Data.Changed, ", ")))
}
