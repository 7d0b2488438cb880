package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

// runJob is the command with --all-endpoints.
func (c *replayCommand) runJob(ctx context.Context) error {
	server, err := c.connect()
	if err != nil {
		return err
	}
	request := api.ReplayJobRequest{ReplayRequest: c.request()}
	if c.DryRun {
		return c.countJob(ctx, server, request)
	}
	job, err := show(func(record client.CallOption) (*api.ReplayJob, error) {
		switch {
		case c.Cancel != "" && server.tenant == "":
			return server.CancelGlobalReplayJob(ctx, c.Cancel, record)
		case c.Cancel != "":
			return server.CancelReplayJob(ctx, server.tenant, c.Cancel, record)
		case server.tenant == "":
			return server.StartGlobalReplayJob(ctx, request, record)
		default:
			return server.StartReplayJob(ctx, server.tenant, request, record)
		}
	})
	if err != nil {
		return err
	}
	latest := job.value
	defer tellReach(latest.Reach)
	if c.NoWait || c.Cancel != "" {
		return printRows(c.JSON, []shown[api.ReplayJob]{job}, []string{"JOB", "PHASE"}, func(j *api.ReplayJob) []string { return []string{j.ID.String(), string(j.Phase)} })
	}
	fmt.Fprintf(os.Stderr, "Started the job %s. It goes on without this command; --cancel stops it.\n", latest.ID)
	if err := c.await(ctx, latest.ReplayProgress, func() (_ api.ReplayProgress, err error) {
		if server.tenant == "" {
			latest, err = server.GetGlobalReplayJob(ctx, job.value.ID)
		} else {
			latest, err = server.GetReplayJob(ctx, server.tenant, job.value.ID)
		}
		if err != nil {
			return api.ReplayProgress{}, err
		}
		return latest.ReplayProgress, nil
	}); err != nil {
		return err
	}
	return errors.Join(c.printJob(ctx, server, latest.ID), tellEndpoints(latest.Endpoints))
}

func (c *replayCommand) countJob(ctx context.Context, server *connection, request api.ReplayJobRequest) error {
	count, err := show(func(record client.CallOption) (*api.ReplayJobCount, error) {
		if server.tenant == "" {
			return server.CountGlobalReplayJob(ctx, request, record)
		}
		return server.CountReplayJob(ctx, server.tenant, request, record)
	})
	if err != nil {
		return err
	}
	var raw struct {
		Replays []json.RawMessage `json:"replays"`
	}
	_ = json.Unmarshal(count.raw, &raw) // the client has read it once
	counts := make([]shown[api.ReplayCount], len(raw.Replays))
	for i := range counts {
		counts[i] = shown[api.ReplayCount]{&count.value.Replays[i], raw.Replays[i]}
	}
	return errors.Join(c.printCounts(&count.value.ReplayTally, counts...), tellEndpoints(count.value.Endpoints))
}

func (c *replayCommand) printJob(ctx context.Context, server *connection, id api.ReplayID) error {
	list := server.ListReplaysOfGlobalJob(id)
	if server.tenant != "" {
		list = server.ListReplaysOfJob(server.tenant, id)
	}
	var replays []shown[api.Replay]
	if err := eachItem(ctx, list, true, 0, func(replay shown[api.Replay]) error {
		replays = append(replays, replay)
		return nil
	}); err != nil {
		return err
	}
	return c.printReplays(replays...)
}

func tellEndpoints(e api.JobEndpoints) error {
	if e.LeftOut > 0 {
		fmt.Fprintf(os.Stderr, "Left out as disabled: %d. List them with: hookline endpoints --status disabled\n", e.LeftOut)
	}
	if e.Selected == e.LeftOut {
		return errors.New("there is no endpoint to replay to")
	}
	fmt.Fprintf(os.Stderr, "Endpoints with something to send: %d of %d.\n", e.Replayed, e.Selected-e.LeftOut)
	return nil
}
