package main

import (
	"context"
	"encoding/json"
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
	Endpoint     api.EndpointID `arg:"" optional:"" help:"The endpoint's id."`
	AllEndpoints bool           `aliases:"all" help:"Replay to every endpoint of the tenant or, without --tenant, of all tenants, with --subscribed-only. Disabled ones are left out, but see --resume."`

	Select         api.Selection     `placeholder:"WHICH" help:"failed: the latest delivery failed. missed: none succeeded or is pending. Or all."`
	Since          moment            `placeholder:"TIME" help:"Accepted at or after this time, such as 2030-01-31T09:00:00Z, or this long ago, such as 2h."`
	Until          moment            `placeholder:"TIME" help:"Accepted before this time."`
	EventTypes     []api.TypePattern `placeholder:"TYPE" help:"Only these types."`
	MessageIDs     []api.MessageID   `name:"message-ids" placeholder:"ID" help:"Only these messages."`
	SubscribedOnly bool              `help:"Leave out what the endpoint did not exist for, or subscribe to, when it was published."`
	Resume         bool              `help:"Make the endpoint active in the same step. With --all-endpoints: only those that were disabled for failing."`
	CatchUp        bool              `default:"true" negatable:"" help:"With --resume: also send all that it missed while Hookline had it disabled."`
	DryRun         bool              `help:"Count, and change nothing."`
	NoWait         bool              `help:"Do not wait until all is queued."`
	clientSettings
}

// endpointReplay is a replay, or its dry run, with the endpoint that it is for.
type endpointReplay struct {
	Tenant     api.Tenant     `json:"tenant"`
	EndpointID api.EndpointID `json:"endpoint_id"`
	resume     bool
	replay     shown[api.Replay]
}

func (c *replayCommand) Run(ctx context.Context) error {
	switch {
	case c.AllEndpoints == (c.Endpoint != ""):
		return errors.New("give either an endpoint's id or --all-endpoints")
	case c.Select == "" && len(c.MessageIDs) == 0:
		return errors.New("which messages? Set --select to failed, missed or all, or give --message-ids")
	}
	connect := c.connectToTenant
	if c.AllEndpoints {
		connect = c.connect
	}
	server, err := connect()
	if err != nil {
		return err
	}
	targets, err := c.targets(ctx, server)
	if err != nil {
		return err
	}
	started, err := c.start(ctx, server, targets)
	if !c.NoWait {
		err = errors.Join(err, follow(ctx, server, started))
	}
	defer tellReach(started)
	return errors.Join(err, c.print(started))
}

// tellReach keeps a replay that retention has cut short from passing for a whole one.
func tellReach(replays []*endpointReplay) {
	var retainedSince time.Time
	for _, r := range replays {
		if since := r.replay.value.RetainedSince; since != nil && since.After(retainedSince) {
			retainedSince = *since
		}
	}
	if !retainedSince.IsZero() {
		fmt.Fprintf(os.Stderr, "Out of reach: messages accepted before %s are past retention. Those that were removed are not counted, and have to be published again.\n",
			retainedSince.Format(time.RFC3339))
	}
}

// targets leaves alone what a person paused or disabled, and what answered 410, unless it is named.
func (c *replayCommand) targets(ctx context.Context, server *connection) (targets []*endpointReplay, err error) {
	if !c.AllEndpoints {
		return []*endpointReplay{{Tenant: server.tenant, EndpointID: c.Endpoint, resume: c.Resume}}, nil
	}
	leftOut := 0
	err = eachItem(ctx, endpointsOf(server, client.EndpointFilter{}), true, 0, func(item shown[api.Endpoint]) error {
		e := item.value
		revive := c.Resume && e.DisabledBy != nil && *e.DisabledBy == api.ByHookline &&
			(*e.DisabledReason == api.DisabledFailing || *e.DisabledReason == api.DisabledExhausted)
		if e.Status == api.StatusDisabled && !revive {
			leftOut++
		} else {
			targets = append(targets, &endpointReplay{Tenant: e.Tenant, EndpointID: e.ID, resume: revive || (c.Resume && e.Status == api.StatusActive)})
		}
		return nil
	})
	if leftOut > 0 {
		fmt.Fprintf(os.Stderr, "Left out as disabled: %d. List them with: hookline endpoints --status disabled\n", leftOut)
	}
	if err == nil && len(targets) == 0 {
		err = errors.New("there is no endpoint to replay to")
	}
	return targets, err
}

// start returns the replays that it started, also when it stops at an error.
func (c *replayCommand) start(ctx context.Context, server *connection, targets []*endpointReplay) (started []*endpointReplay, err error) {
	progress := startProgress("Asking", int64(len(targets)))
	defer progress.finish()
	for i, target := range targets {
		request := api.ReplayRequest{
			Select: c.Select, Since: c.Since.Time, Until: c.Until.Time, EventTypes: c.EventTypes, MessageIDs: c.MessageIDs,
			SubscribedOnly: c.SubscribedOnly || c.AllEndpoints, Resume: target.resume, CatchUp: &c.CatchUp, DryRun: c.DryRun,
		}
		target.replay, err = show(func(record client.CallOption) (*api.Replay, error) {
			return server.StartReplay(ctx, target.Tenant, target.EndpointID, request, record)
		})
		switch {
		case err == nil:
			started = append(started, target)
		case c.AllEndpoints && errors.Is(err, api.CodeNotFound): // deleted meanwhile
		default:
			return started, fmt.Errorf("%s: %w", target.EndpointID, err)
		}
		progress.set(int64(i + 1))
	}
	return started, nil
}

// follow waits for each replay in turn. They all run meanwhile.
func follow(ctx context.Context, server *connection, replays []*endpointReplay) error {
	const steps = 1000 // for each replay
	progress := startProgress("Queueing", int64(steps*len(replays)))
	defer progress.finish()
	for i, r := range replays {
		for r.replay.value.Status == api.ReplayRunning {
			progress.set(int64(steps * (float64(i) + r.replay.value.Progress)))
			select {
			case <-time.After(followEvery):
			case <-ctx.Done():
				return errors.New("stopped waiting; what was started goes on")
			}
			latest, err := show(func(record client.CallOption) (*api.Replay, error) {
				return server.GetReplay(ctx, r.Tenant, r.EndpointID, r.replay.value.ID, record)
			})
			if err != nil {
				return err
			}
			r.replay = latest
		}
	}
	return nil
}

func (c *replayCommand) print(replays []*endpointReplay) (err error) {
	list := newTable()
	for i, r := range replays {
		replay := r.replay.value
		count := func(n int64) string { return strconv.FormatInt(n, 10) }
		switch {
		case c.JSON:
			head, _ := json.Marshal(r)
			err = errors.Join(err, printJSON(fmt.Appendf(nil, "%s,%s", head[:len(head)-1], r.replay.raw[1:])))
		case c.DryRun:
			if i == 0 {
				list.row("ENDPOINT", "TENANT", "MATCHED", "WOULD SKIP")
			}
			list.row(r.EndpointID.String(), string(r.Tenant), count(replay.Matched), count(replay.Skipped))
		default:
			if i == 0 {
				list.row("ENDPOINT", "TENANT", "REPLAY", "STATUS", "MATCHED", "QUEUED", "SKIPPED")
			}
			list.row(r.EndpointID.String(), string(r.Tenant), replay.ID.String(), string(replay.Status),
				count(replay.Matched), count(replay.Queued), count(replay.Skipped))
		}
	}
	return errors.Join(err, list.Flush())
}
