package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

const followEvery = 500 * time.Millisecond

type replayCommand struct {
	Endpoint     api.EndpointID `arg:"" optional:"" help:"The endpoint's id or external id."`
	AllEndpoints bool           `aliases:"all" help:"Start one job for every endpoint of the tenant or, without --tenant, of all tenants, with --subscribed-only. Disabled ones are left out, but see --resume."`

	Select         api.Selection     `placeholder:"WHICH" help:"failed: the latest delivery failed. missed: none succeeded or is pending. Or all."`
	Since          moment            `placeholder:"TIME" help:"Accepted at or after this date or time, such as 2030-01-31 or 2030-01-31T09:00:00Z, or this long ago, such as 2h. Without a zone it is local."`
	Until          moment            `placeholder:"TIME" help:"Accepted before this time."`
	EventTypes     []api.TypePattern `placeholder:"TYPE" help:"Only these types."`
	MessageIDs     []api.MessageID   `name:"message-ids" placeholder:"ID" help:"Only these messages."`
	SubscribedOnly bool              `help:"Leave out what the endpoint did not exist for, or subscribe to, when it was published."`
	Resume         bool              `help:"Make the endpoint active in the same step. With --all-endpoints: only those that were disabled for failing."`
	CatchUp        bool              `default:"true" negatable:"" help:"With --resume: also send all that it missed while Hookline had it disabled."`
	Background     bool              `help:"Let live messages pass the replay."`
	Rate           *float64          `placeholder:"N" help:"At most so many messages a second to an endpoint. Implies --background."`
	DryRun         bool              `help:"Count, and change nothing."`
	AsOf           moment            `placeholder:"TIME" help:"What a dry run printed, to send what it counted."`
	NoWait         bool              `xor:"wait" help:"Do not wait until all is queued."`
	Follow         bool              `xor:"wait" help:"Wait until all has been sent, or has failed."`
	Cancel         api.ReplayID      `placeholder:"ID" help:"Cancel this replay of the endpoint or, with --all-endpoints, this job."`
	clientSettings
}

func (c *replayCommand) Run(ctx context.Context) error {
	switch {
	case c.AllEndpoints == (c.Endpoint != ""):
		return errors.New("give either an endpoint's id or --all-endpoints")
	case c.Cancel != "" && (c.DryRun || c.Select != ""):
		return errors.New("--cancel takes no --dry-run and no --select: it stops the whole of a replay")
	case c.Cancel == "" && c.Select == "" && len(c.MessageIDs) == 0:
		return errors.New("which messages? Set --select to failed, missed or all, or give --message-ids")
	case c.AllEndpoints:
		return c.runJob(ctx)
	}
	server, err := c.connectToTenant()
	if err != nil {
		return err
	}
	if c.DryRun {
		count, err := show(func(record client.CallOption) (*api.ReplayCount, error) {
			return server.CountReplay(ctx, server.tenant, c.Endpoint, c.request(), record)
		})
		if err != nil {
			return err
		}
		return c.printCounts(&count.value.ReplayTally, count)
	}
	replay, err := show(func(record client.CallOption) (*api.Replay, error) {
		if c.Cancel != "" {
			return server.CancelReplay(ctx, server.tenant, c.Endpoint, c.Cancel, record)
		}
		return server.StartReplay(ctx, server.tenant, c.Endpoint, c.request(), record)
	})
	if err != nil {
		return err
	}
	err = c.await(ctx, replay.value.ReplayProgress, func() (api.ReplayProgress, error) {
		latest, err := show(func(record client.CallOption) (*api.Replay, error) {
			return server.GetReplay(ctx, server.tenant, c.Endpoint, replay.value.ID, record)
		})
		if err == nil {
			replay = latest
		}
		return replay.value.ReplayProgress, err
	})
	defer tellReach(replay.value.Reach)
	return errors.Join(err, c.printReplays(replay))
}

func (c *replayCommand) request() api.ReplayRequest {
	request := api.ReplayRequest{
		Select: c.Select, Since: c.Since.Time, Until: c.Until.Time, EventTypes: c.EventTypes, MessageIDs: c.MessageIDs,
		SubscribedOnly: c.SubscribedOnly, Resume: c.Resume, CatchUp: &c.CatchUp, Rate: c.Rate, AsOf: c.AsOf.Time,
	}
	if c.Background {
		request.Background = &c.Background
	}
	return request
}

// await asks for the progress until it is as far as the flags want.
func (c *replayCommand) await(ctx context.Context, p api.ReplayProgress, ask func() (api.ReplayProgress, error)) (err error) {
	if c.NoWait {
		return nil
	}
	const steps = 1000
	label := "Queueing"
	if c.Follow {
		label = "Sending"
	}
	progress := startProgress(label, steps)
	defer progress.finish()
	for took := time.Duration(0); err == nil && (p.Phase == api.PhaseQueueing || (c.Follow && p.Unfinished())); {
		done := p.Queued + p.Skipped
		if c.Follow {
			done -= p.Pending
		}
		progress.set(steps * done / max(1, p.Matched))
		select {
		case <-time.After(followEvery + 4*took): // a large one is dear to count
		case <-ctx.Done():
			return errors.New("stopped waiting; what was started goes on")
		}
		asked := time.Now()
		p, err = ask()
		took = time.Since(asked)
	}
	return err
}

// tellReach keeps a replay that retention has cut short from passing for a whole one.
func tellReach(reach api.Reach) {
	if reach.RetainedSince != nil {
		fmt.Fprintf(os.Stderr, "Out of reach: messages accepted before %s are past retention. Those that were removed are not counted, and have to be published again.\n",
			reach.RetainedSince.Format(time.RFC3339))
	}
}

func decimal(n int64) string { return strconv.FormatInt(n, 10) }

func (c *replayCommand) printCounts(total *api.ReplayTally, counts ...shown[api.ReplayCount]) error {
	err := printRows(c.JSON, counts, []string{"ENDPOINT", "TENANT", "MATCHED", "WOULD SKIP"}, func(r *api.ReplayCount) []string {
		return []string{r.EndpointID.String(), string(r.Tenant), decimal(r.Matched), decimal(r.Skipped)}
	})
	tellReach(total.Reach)
	if total.Matched == total.Skipped {
		fmt.Fprintln(os.Stderr, "There is nothing to send.")
		return err
	}
	// A time ago would have moved on by then.
	bounds := "--as-of " + total.AsOf.Format(time.RFC3339Nano)
	if !c.Since.IsZero() {
		bounds += " --since " + c.Since.UTC().Format(time.RFC3339Nano)
	}
	if !c.Until.IsZero() {
		bounds += " --until " + c.Until.UTC().Format(time.RFC3339Nano)
	}
	fmt.Fprintf(os.Stderr, "To send these %d and no others, replace --dry-run with: %s\n", total.Matched-total.Skipped, bounds)
	return err
}

func (c *replayCommand) printReplays(replays ...shown[api.Replay]) error {
	heads := []string{"ENDPOINT", "TENANT", "REPLAY", "PHASE", "MATCHED", "SKIPPED", "SENT", "FAILED", "PENDING", "ENDS"}
	return printRows(c.JSON, replays, heads, func(r *api.Replay) []string {
		return []string{
			r.EndpointID.String(), string(r.Tenant), r.ID.String(), string(r.Phase),
			decimal(r.Matched), decimal(r.Skipped), decimal(r.Sent), decimal(r.Failed), decimal(r.Pending), localTime(r.EndsAt),
		}
	})
}

func printRows[T any](asJSON bool, items []shown[T], heads []string, cells func(*T) []string) (err error) {
	list := newTable()
	for i, item := range items {
		if asJSON {
			err = errors.Join(err, printJSON(item.raw))
			continue
		}
		if i == 0 {
			list.row(heads...)
		}
		list.row(cells(item.value)...)
	}
	return errors.Join(err, list.Flush())
}
