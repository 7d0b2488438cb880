package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

type cancelCommand struct {
	oneEndpoint
	EventTypes  []api.TypePattern `placeholder:"TYPE" help:"Only these types. '*' takes all."`
	Since       moment            `placeholder:"TIME" help:"Accepted at or after this time, such as 2030-01-31T09:00:00Z, or this long ago, such as 2h."`
	Until       moment            `placeholder:"TIME" help:"Accepted before this time."`
	MessageIDs  []api.MessageID   `name:"message-ids" placeholder:"ID" help:"Only those of these messages."`
	DeliveryIDs []api.DeliveryID  `name:"delivery-ids" placeholder:"ID" help:"Only these."`
	DryRun      bool              `help:"Count, and change nothing."`
	taskSettings
}

func (c *cancelCommand) Run(ctx context.Context) error {
	request := api.CancelRequest{EventTypes: c.EventTypes, Since: c.Since.Time, Until: c.Until.Time, MessageIDs: c.MessageIDs, DeliveryIDs: c.DeliveryIDs}
	if !c.DryRun {
		return c.runTask(ctx, &c.clientSettings, "Deliveries cancelled", func(server *connection, record client.CallOption) (*api.Task, error) {
			return server.CancelDeliveries(ctx, server.tenant, c.Endpoint, request, record)
		})
	}
	count, err := ask(&c.clientSettings, func(server *connection, record client.CallOption) (*api.CancelCount, error) {
		return server.CountCancel(ctx, server.tenant, c.Endpoint, request, record)
	})
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(count.raw)
	}
	fmt.Println("Deliveries that would be cancelled:", count.value.Matched)
	if count.value.Matched > 0 {
		fmt.Println("To take none that come later, give --until", count.value.Until.Format(time.RFC3339Nano))
	}
	return nil
}

type sendNowCommand struct {
	oneEndpoint
	taskSettings
}

func (c *sendNowCommand) Run(ctx context.Context) error {
	return c.runTask(ctx, &c.clientSettings, "Retries made due", func(server *connection, record client.CallOption) (*api.Task, error) {
		task, err := server.SendNow(ctx, server.tenant, c.Endpoint, record)
		if err == nil {
			tellWhatStillHolds(ctx, server, c.Endpoint)
		}
		return task, err
	})
}

func tellWhatStillHolds(ctx context.Context, server *connection, id api.EndpointID) {
	switch e, err := server.GetEndpoint(ctx, server.tenant, id); {
	case err != nil: // the task has started all the same
	case e.Status != api.StatusActive:
		fmt.Fprintf(os.Stderr, "The endpoint is %s, so nothing goes out until it is resumed.\n", e.Status)
	case e.Health.HeldUntil != nil && e.Health.Breaker == api.BreakerClosed:
		fmt.Fprintf(os.Stderr, "The receiver has asked for a break until %s. Resuming the endpoint ends it.\n", localTime(e.Health.HeldUntil))
	}
}

type eraseCommand struct {
	OrderingKey string `required:"" placeholder:"KEY" help:"The key whose messages are erased for good."`
	DryRun      bool   `help:"Count, and change nothing."`
	taskSettings
	clientSettings
}

func (c *eraseCommand) Run(ctx context.Context) error {
	request := api.ErasureRequest{OrderingKey: c.OrderingKey}
	if !c.DryRun {
		return c.runTask(ctx, &c.clientSettings, "Messages erased", func(server *connection, record client.CallOption) (*api.Task, error) {
			return server.EraseMessages(ctx, server.tenant, request, record)
		})
	}
	count, err := ask(&c.clientSettings, func(server *connection, record client.CallOption) (*api.ErasureCount, error) {
		return server.CountErasure(ctx, server.tenant, request, record)
	})
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(count.raw)
	}
	fmt.Println("Messages that would be erased:", count.value.Matched)
	return nil
}

// taskSettings are the flags of a command that starts a task.
type taskSettings struct {
	NoWait bool `help:"Do not wait until it is done."`
}

// runTask starts a task, follows it, and prints its count after a label.
func (t taskSettings) runTask(ctx context.Context, s *clientSettings, label string, start func(*connection, client.CallOption) (*api.Task, error)) error {
	server, err := s.connectToTenant()
	if err != nil {
		return err
	}
	task, err := show(func(record client.CallOption) (*api.Task, error) { return start(server, record) })
	for reported := time.Now(); err == nil && task.value.Status == api.TaskRunning && !t.NoWait; {
		if time.Since(reported) > reportEvery {
			reported = time.Now()
			fmt.Fprintf(os.Stderr, "%s so far: %d\n", label, task.value.Matched)
		}
		select {
		case <-time.After(followEvery):
		case <-ctx.Done():
			return errors.New("stopped waiting; the task goes on")
		}
		task, err = show(func(record client.CallOption) (*api.Task, error) {
			return server.GetTask(ctx, server.tenant, task.value.ID, record)
		})
	}
	switch {
	case err != nil:
		return err
	case s.JSON:
		return printJSON(task.raw)
	case task.value.Status == api.TaskRunning:
		fmt.Printf("%s so far: %d. It goes on as %s.\n", label, task.value.Matched, task.value.ID)
	default:
		fmt.Printf("%s: %d\n", label, task.value.Matched)
	}
	return nil
}
