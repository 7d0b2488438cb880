package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/hookline/hookline/adapters/outbox"
	"github.com/hookline/hookline/engine"
)

const (
	// longestOutboxLag is far beyond what a drainer that runs leaves behind.
	longestOutboxLag = 30 * time.Second
	parkedExamples   = 10
)

// checkOutboxOwner leaves an outbox that cannot be read to checkOutbox.
func (c *doctorCommand) checkOutboxOwner(ctx context.Context, r *findings, installation outbox.Installation) {
	box, err := c.openOutbox(ctx)
	if err != nil {
		return
	}
	defer box.Close()
	if _, err := box.Status(ctx); err != nil {
		return
	}
	if err := box.Check(ctx, installation); err != nil {
		r.addError("outbox", err)
	}
}

func (c *doctorCommand) checkOutbox(ctx context.Context, r *findings) {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	box, err := c.openOutbox(ctx)
	if errors.Is(err, errNoOutbox) {
		r.add(fine, "outbox", "not checked: HOOKLINE_OUTBOX_URL is not set", "")
		return
	} else if err != nil {
		r.addError("outbox", err)
		return
	}
	defer box.Close()
	status, err := box.Status(ctx)
	var (
		parked   *engine.List[engine.ParkedRow]
		outdated []outbox.Outdated
	)
	if err == nil {
		parked, err = box.Parked(ctx, "", engine.Paging{Limit: parkedExamples, Ascending: true})
	}
	if err == nil {
		outdated, err = box.Outdated(ctx)
	}
	if err != nil {
		r.addError("outbox", err)
		return
	}
	waiting := fmt.Sprintf("%s, lag %s", english.Plural(int(status.Waiting), "row waits", "rows wait"), status.Lag.Round(time.Second))
	if status.Lag > longestOutboxLag {
		r.add(problem, "outbox", waiting, "run `hookline serve` with this HOOKLINE_OUTBOX_URL and delivery on; if it runs, read its log")
	} else {
		r.add(fine, "outbox", waiting, "")
	}
	for _, script := range outdated {
		level := warning
		if script.Parks {
			level = problem
		}
		r.add(level, "outbox", script.Name+" is out of date: "+script.Reason, "apply to the application's database the output of: "+script.Command)
	}
	if status.Parked > 0 {
		r.add(problem, "outbox", english.Plural(int(status.Parked), "row is", "rows are")+" parked",
			"mend the cause and run `hookline outbox retry NUMBER`, or `hookline outbox discard NUMBER`; both take --tenant NAME or --all",
			examples(parked.Items, int(status.Parked), func(row engine.ParkedRow) string {
				return fmt.Sprintf("row %d, tenant %q, type %q: %s", row.Number, row.Tenant, row.Type, row.Reason)
			})...)
	}
}
