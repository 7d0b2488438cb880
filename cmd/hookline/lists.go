package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

// eachItem goes through a list, to its end if the limit is zero.
func eachItem[T any](ctx context.Context, list client.List[T], oldestFirst bool, limit int, each func(shown[T]) error) error {
	if limit < 0 {
		return errors.New("--limit is negative: give a count, or 0 for all")
	}
	paging := client.Paging{Limit: largestPage, OldestFirst: oldestFirst}
	if limit > 0 {
		paging.Limit = min(limit, largestPage)
	}
	var (
		reply client.Reply
		seen  int
	)
	for page, err := range list.Pages(ctx, paging, client.Record(&reply)) {
		if err != nil {
			return err
		}
		items := showEach(page.Data, &reply)
		for i, item := range items {
			if err := each(item); err != nil {
				return err
			}
			if seen++; seen == limit {
				if i < len(items)-1 || page.NextCursor != nil {
					fmt.Fprintf(os.Stderr, "Stopped after %d. For all, set --limit 0.\n", limit)
				}
				return nil
			}
		}
	}
	return nil
}

// searchFlags are those of the lists of messages and of deliveries.
type searchFlags struct {
	Type  api.TypePattern `placeholder:"TYPE" help:"Only this type, or a pattern such as invoice.*."`
	Since moment          `placeholder:"TIME" help:"Only messages accepted from then: a date, a time, or a time ago such as 2h."`
	Until moment          `placeholder:"TIME" help:"Only messages accepted before then."`
	listFlags
}

// listFlags are those of any list that is printed by printList.
type listFlags struct {
	Limit       int  `short:"n" default:"50" help:"List no more than this; 0 is all."`
	OldestFirst bool `help:"Begin with the oldest, not the newest."`
	clientSettings
}

// printList prints a table, of which row makes a line.
func printList[T any](ctx context.Context, flags *listFlags, list client.List[T], heading []string, row func(*T) []string) error {
	lines := newTable()
	err := eachItem(ctx, list, flags.OldestFirst, flags.Limit, func(item shown[T]) error {
		if flags.JSON {
			return printJSON(item.raw)
		}
		if lines.rows == 0 {
			lines.row(heading...)
		}
		lines.row(row(item.value)...)
		return nil
	})
	if err == nil && lines.rows == 0 && !flags.JSON {
		fmt.Println("Nothing matches.")
	}
	return errors.Join(err, lines.Flush())
}

type messagesCommand struct {
	OrderingKey    string      `placeholder:"KEY" help:"Only those with this ordering key."`
	IdempotencyKey string      `placeholder:"KEY" help:"Only the one with this idempotency key."`
	Channel        api.Channel `placeholder:"NAME" help:"Only those with this channel."`
	searchFlags
}

func (c *messagesCommand) Run(ctx context.Context) error {
	server, err := c.connectToTenant()
	if err != nil {
		return err
	}
	list := server.ListMessages(server.tenant, client.MessageFilter{
		Type: c.Type, OrderingKey: c.OrderingKey, IdempotencyKey: c.IdempotencyKey, Channel: c.Channel, Since: c.Since.Time, Until: c.Until.Time,
	})
	return printList(ctx, &c.listFlags, list, []string{"ACCEPTED", "ID", "TYPE", "ORDERING KEY", "DATA"}, func(m *api.Message) []string {
		var key string
		if m.OrderingKey != nil {
			key = *m.OrderingKey
		}
		return []string{localTime(&m.AcceptedAt), m.ID.String(), string(m.Type), key, fmt.Sprintf("%.60s", []byte(m.Data))}
	})
}

type listDeliveries struct {
	Status      string `placeholder:"STATUS" help:"Only those that are pending, succeeded, failed or cancelled."`
	Unrecovered bool   `help:"With --status failed, leave out those that a replay has made good."`
	searchFlags
}

func (c *listDeliveries) Run(ctx context.Context) error {
	server, err := c.connect()
	if err != nil {
		return err
	}
	search := client.DeliverySearch{Type: c.Type, DeliveryFilter: client.DeliveryFilter{
		Status: api.DeliveryStatus(c.Status), Unrecovered: c.Unrecovered, Since: c.Since.Time, Until: c.Until.Time,
	}}
	list := server.ListAllDeliveries(search)
	if server.tenant != "" {
		list = server.ListTenantDeliveries(server.tenant, search)
	}
	heading := []string{"ACCEPTED", "TENANT", "ENDPOINT", "MESSAGE", "TYPE", "STATUS", "ATTEMPTS", "LAST ANSWER"}
	return printList(ctx, &c.listFlags, list, heading, func(d *api.Delivery) []string {
		status, answer := string(d.Status), ""
		if d.WaitingFor != nil {
			status += " (" + string(*d.WaitingFor) + ")"
		}
		if d.Recovered {
			status += " (recovered)"
		}
		if d.Replayed {
			status += " (replay)"
		}
		if len(d.Attempts) > 0 {
			answer = describeAnswer(&d.Attempts[len(d.Attempts)-1].Answer)
		}
		return []string{
			localTime(&d.AcceptedAt), string(d.Tenant), d.EndpointID.String(), d.MessageID.String(), string(d.Type), status, strconv.Itoa(len(d.Attempts)), answer,
		}
	})
}

type deliveriesCommand struct {
	List    listDeliveries  `cmd:"" default:"withargs" help:"List deliveries: a tenant's, or all."`
	Request showSentRequest `cmd:"" help:"Print an attempt's body as it was signed, and its headers to standard error."`
}
