package consumer

import (
	"cmp"
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/wait"
)

const (
	// waitingPause is how often tenants that have records waiting get a turn.
	waitingPause = 100 * time.Millisecond
	// waitingAtOnce bounds the tenants whose waiting records are read at a time.
	waitingAtOnce = 2
)

// hold keeps entries in Postgres, so that their page can be acknowledged. Their number has no bound:
// with one, the records of a single tenant could stop the topic for all.
func (c *consumer) hold(ctx context.Context, entries []*entry) error {
	if len(entries) == 0 {
		return nil
	}
	records := make([]*engine.HeldRecord, len(entries))
	for i, e := range entries {
		records[i] = &e.HeldRecord
	}
	if err := c.Store.Catalog.HoldRecords(ctx, c.source.ID, records); err != nil {
		return err
	}
	for _, e := range entries {
		if e.done = true; e.Reason == "" {
			wait.Nudge(c.wake)
		} else {
			c.logParked.Do(func() {
				c.Log.Warn("parked a broker's record: see `hookline sources parked`", "source", c.source.ID.String(), "reason", e.Reason)
			})
		}
	}
	return nil
}

// publishWaiting works off the waiting records until ctx ends. A parked one that is retried is among them.
func (c *consumer) publishWaiting(ctx context.Context) {
	resting := map[engine.Tenant]time.Time{}
	for ctx.Err() == nil {
		tenants, err := c.Store.Catalog.WaitingTenants(ctx, c.source.ID)
		var worked bool
		if err == nil {
			worked, err = c.giveTurns(ctx, tenants, resting)
		}
		switch c.setTrouble(publishingWaiting, err); {
		case err != nil:
			wait.Sleep(ctx, troublePause)
		case worked:
		case len(tenants) > 0:
			wait.Sleep(ctx, waitingPause)
		default:
			select {
			case <-c.wake:
			case <-time.After(c.Poll):
			case <-ctx.Done():
			}
		}
	}
}

// giveTurns publishes a run for each tenant that is not resting, and lets the busy ones rest.
func (c *consumer) giveTurns(ctx context.Context, tenants []engine.Tenant, resting map[engine.Tenant]time.Time) (worked bool, _ error) {
	for tenant, until := range resting {
		if time.Now().After(until) {
			delete(resting, tenant)
		}
	}
	var turns errgroup.Group
	turns.SetLimit(waitingAtOnce)
	rests := make([]time.Duration, len(tenants))
	for i, tenant := range tenants {
		if _, skipped := resting[tenant]; skipped {
			continue
		}
		worked = true
		turns.Go(func() error {
			err := c.takeTurn(ctx, tenant)
			if busy, is := errors.AsType[*busyError](err); is {
				rests[i], err = min(max(busy.rest, waitingPause), time.Second), nil
			}
			return err
		})
	}
	err := turns.Wait()
	for i, rest := range rests {
		if rest > 0 {
			resting[tenants[i]] = time.Now().Add(rest)
		}
	}
	return worked, err
}

// takeTurn judges a tenant's first waiting records by the source's present settings, and publishes those that are still its own.
func (c *consumer) takeTurn(ctx context.Context, tenant engine.Tenant) error {
	length, err := c.runLength(ctx, tenant)
	if err != nil {
		return err
	}
	records, err := c.Store.Catalog.WaitingRecords(ctx, c.source, tenant, length, runBytes)
	if err != nil {
		return err
	}
	if len(records) == 0 { // they are for this consumer's successor
		return &busyError{waitingPause}
	}
	var entries, own []*entry
	for _, record := range records {
		e := c.judge(*record)
		if entries = append(entries, e); e.Reason == "" && e.message.Tenant == tenant {
			own = append(own, e)
		}
	}
	if len(own) > 0 {
		err = c.publish(ctx, own)
	}
	var (
		stored  []int64
		changed []engine.ParkedRow
	)
	for _, e := range entries {
		if e.done {
			stored = append(stored, e.Number)
		} else if e.Reason != "" || e.message.Tenant != tenant {
			changed = append(changed, e.ParkedRow)
		}
	}
	if len(stored)+len(changed) == 0 {
		return err
	}
	return cmp.Or(c.Store.Catalog.SettleRecords(ctx, stored, changed), err)
}
