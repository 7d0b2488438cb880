package consumer

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/hookline/hookline/broker"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/wait"
)

// take returns when each record of a page is a message or held. It reports false if ctx ends first.
func (c *consumer) take(ctx context.Context, page []broker.Record) bool {
	entries, taken := make([]*entry, len(page)), engine.ParkedRow{CreatedAt: time.Now()}
	for i := range page {
		entries[i] = c.judge(engine.HeldRecord{Record: recordOf(&page[i]), ParkedRow: taken})
	}
	defer c.setTrouble(taking, nil)
	for {
		err := c.place(ctx, entries)
		if entries = slices.DeleteFunc(entries, func(e *entry) bool { return e.done }); len(entries) == 0 {
			return true
		}
		pause := troublePause
		if busy, is := errors.AsType[*busyError](err); is {
			pause, err = min(busy.rest, time.Second), nil // its limit may be raised meanwhile
		}
		c.setTrouble(taking, err)
		if !wait.Sleep(ctx, pause) {
			return false
		}
	}
}

// place is one try. Each tenant's entries are published by themselves, so that each is charged to its own tenant.
func (c *consumer) place(ctx context.Context, entries []*entry) error {
	behind, err := c.Store.Catalog.WaitingTenants(ctx, c.source.ID)
	if err != nil {
		return err
	}
	byTenant := map[engine.Tenant][]*entry{}
	for _, e := range entries {
		if e.Reason == "" {
			byTenant[e.message.Tenant] = append(byTenant[e.message.Tenant], e)
		}
	}
	var (
		running       sync.WaitGroup
		mu            sync.Mutex
		busy, trouble error
	)
	for _, tenant := range behind {
		if byTenant[tenant] != nil {
			delete(byTenant, tenant)
			busy = &busyError{waitingPause}
		}
	}
	for _, own := range byTenant {
		running.Go(func() {
			err := c.publish(ctx, own)
			mu.Lock()
			defer mu.Unlock()
			if _, is := errors.AsType[*busyError](err); is {
				busy = err
			} else if err != nil {
				trouble = err
			}
		})
	}
	running.Wait()
	if trouble != nil {
		return trouble
	}
	// Where nobody else is behind a busy tenant, the broker is the better place for its records to wait.
	left := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e.done || (e.Reason == "" && !c.source.FeedsManyTenants()) })
	return cmp.Or(c.hold(ctx, left), busy)
}
