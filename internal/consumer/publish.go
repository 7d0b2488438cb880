package consumer

import (
	"context"
	"errors"
	"time"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/journal"
	"github.com/hookline/hookline/internal/w3c"
)

const (
	// A run of one tenant's records is one append. It ends at the record that reaches one of these.
	runRecords = 500
	runBytes   = 4 << 20
	// runsPerSecond cuts a publish_rate into runs, so that none has to wait for the whole allowance, or leaves a debt.
	runsPerSecond = 4
	// overloadRest is how long a tenant that is ahead of the router is left alone.
	overloadRest = 250 * time.Millisecond
	// sharedPatience is how long such a tenant may keep a page waiting that has others' records too.
	sharedPatience = 100 * time.Millisecond
)

// entry is a record, and what has been made of it.
type entry struct {
	engine.HeldRecord
	message engine.Message
	// done says that it is a message, or held.
	done bool
}

// judge gives a record its message, or the reason to park it.
func (c *consumer) judge(record engine.HeldRecord) *entry {
	e := &entry{HeldRecord: record}
	var err error
	if e.message, err = c.source.RecordMessage(&e.Record, c.MaxPayload, record.CreatedAt); err != nil {
		e.Reason = err.Error()
	}
	e.Tenant, e.Type = engine.ShownLabel(e.message.Tenant), engine.ShownLabel(e.message.Type)
	e.message.Traceparent = w3c.UsableTraceparent(e.Headers.Get("traceparent"))
	return e
}

// busyError means that a tenant takes no more for now.
type busyError struct{ rest time.Duration }

func (*busyError) Error() string { return "the tenant has to wait" }

// runLength returns how many records a tenant is given at a time.
func (c *consumer) runLength(ctx context.Context, tenant engine.Tenant) (int, error) {
	rate, err := c.Store.Journal.PublishRate(ctx, tenant)
	if errors.Is(err, engine.ErrNoTenant) {
		return runRecords, nil // the publish says so
	} else if rate == 0 {
		return runRecords, err
	}
	return max(1, min(int(rate/runsPerSecond), runRecords)), nil
}

// publish stores one tenant's fit entries in order, and tries none after an error. Those that would be refused again get their reason.
func (c *consumer) publish(ctx context.Context, entries []*entry) error {
	length, err := c.runLength(ctx, entries[0].message.Tenant)
	for err == nil && len(entries) > 0 {
		count := 0
		for bytes := 0; count < min(length, len(entries)) && bytes < runBytes; count++ {
			bytes += len(entries[count].Body)
		}
		if err = c.publishRun(ctx, entries[:count]); err == nil {
			entries = entries[count:]
		}
	}
	var reason string
	switch limit, limited := errors.AsType[*engine.LimitError](err); {
	case limited:
		return &busyError{limit.RetryAfter}
	case errors.Is(err, engine.ErrOverloaded):
		return &busyError{overloadRest}
	case errors.Is(err, engine.ErrTenantDeleted): // not dropped: the deletion may have been a mistake
		reason = "tenant: it has been deleted: discard the record, or set the tenant up again and retry"
	case errors.Is(err, engine.ErrNotTenantsID):
		reason = "tenant: this is a tenant's external_id: publish under its id"
	case errors.Is(err, engine.ErrNoTenant):
		reason = "tenant: there is no such tenant: create it, and retry"
	default:
		return err
	}
	for _, e := range entries {
		e.Reason = reason
	}
	return nil
}

func (c *consumer) publishRun(ctx context.Context, run []*entry) error {
	messages := make([]*engine.Message, len(run))
	for i, e := range run {
		messages[i] = new(e.message) // the log takes it over
	}
	patience := journal.AdmissionWait
	if c.source.FeedsManyTenants() {
		patience = sharedPatience
	}
	_, err := c.Store.Journal.PublishWithin(ctx, patience, messages...)
	if errors.Is(err, engine.ErrIdempotencyConflict) { // the id decides, as for any source
		if messages, err = c.unseen(ctx, run); err == nil {
			_, err = c.Store.Journal.PublishWithin(ctx, patience, messages...)
		}
	}
	if err != nil {
		return err
	}
	for _, e := range run {
		e.done = true
	}
	c.noteAccepted()
	return nil
}

// unseen returns a message for the first use of each key that the log does not have.
func (c *consumer) unseen(ctx context.Context, run []*entry) (messages []*engine.Message, _ error) {
	keys := make([]string, len(run))
	for i, e := range run {
		keys[i] = e.message.IdempotencyKey
	}
	used, err := c.Store.Journal.UsedKeys(ctx, run[0].message.Tenant, keys)
	seen := make(map[string]bool, len(run))
	for _, key := range used {
		seen[key] = true
	}
	for i, e := range run {
		if !seen[keys[i]] {
			seen[keys[i]], messages = true, append(messages, new(e.message))
		}
	}
	return messages, err
}
