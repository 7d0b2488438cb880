package outbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
)

// pass moves one batch, and reports whether it found any rows. It publishes for a third of the lock's
// timeout and ends after two, so that it can record what it has stored before Postgres takes the lock away.
func (d *drainer) pass(ctx context.Context) (worked bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, d.LockTimeout*2/3)
	defer cancel()
	held := d.heldTenants()
	// Looking first keeps an idle poll from writing: even a lock goes to the WAL.
	var id uuid.UUID
	if err := d.outbox.pool.QueryRow(ctx, `SELECT id, (SELECT number FROM hookline_outbox.messages
		WHERE parked_reason IS NULL AND coalesce(tenant, '') <> ALL ($1) ORDER BY number LIMIT 1) IS NOT NULL
		FROM hookline_outbox.identity`, held).Scan(&id, &worked); err != nil {
		return false, explain(err)
	}
	if id != d.claim.id || (worked && d.claim.tentative) {
		if d.claim, err = d.outbox.claim(ctx, d.log); err != nil {
			return false, err
		}
	}
	if !worked {
		return false, nil
	}
	return d.move(ctx, held)
}

// move takes a batch under the outbox's lock.
func (d *drainer) move(ctx context.Context, held []string) (worked bool, err error) {
	tx, err := d.outbox.pool.BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.ReadCommitted})
	if err != nil {
		return false, explain(err)
	}
	defer tx.Rollback(ctx)
	if locked, err := d.lock(ctx, tx); !locked {
		return false, explain(err)
	}
	rows, err := readRows(ctx, tx, held, d.MaxPayload)
	if err != nil || len(rows) == 0 || (d.claim.tentative && rows[0].number != 1) {
		return false, explain(err)
	}
	if err := d.recall(ctx, tx, d.claim.notes, rows); err != nil {
		return false, err
	}
	if err := d.judge(ctx, tx, rows); err != nil {
		return false, explain(err)
	}
	publishErr := d.publishAll(ctx, rows)
	return true, cmp.Or(explain(d.settle(ctx, tx, rows)), logTrouble(publishErr))
}

func logTrouble(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the rows wait for Hookline's own database: %w", err)
}

// lock fails if another process holds the outbox, or if it has been marked anew.
// The timeouts free it from a process that is frozen or cut off.
func (d *drainer) lock(ctx context.Context, tx pgx.Tx) (locked bool, err error) {
	// A deletion that a crash could undo must not count as confirmed, hence synchronous_commit.
	// Statistics lag behind a burst, and would have each pass sort the whole backlog.
	if _, err := tx.Exec(ctx, `
		SELECT set_config(name, $1, true)
		FROM unnest('{idle_in_transaction_session_timeout, tcp_user_timeout, statement_timeout, lock_timeout}'::text[]) AS name
		UNION ALL SELECT set_config(name, 'off', true) FROM unnest('{enable_seqscan, enable_bitmapscan, enable_sort, jit}'::text[]) AS name
		UNION ALL SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`,
		strconv.FormatInt(d.LockTimeout.Milliseconds(), 10)); err != nil {
		return false, err
	}
	found, err := tx.Exec(ctx, `SELECT FROM hookline_outbox.identity WHERE id = $1 FOR UPDATE SKIP LOCKED`, d.claim.id)
	return found.RowsAffected() > 0, err
}

// recall has the log remember the rows, marks those that an interrupted pass
// stored already, and lets the log forget earlier rows that wait no more.
func (d *drainer) recall(ctx context.Context, tx pgx.Tx, identity [16]byte, rows []*row) error {
	notes, byID := make([]engine.OutboxRow, len(rows)), map[engine.MessageID]*row{}
	for i, r := range rows {
		notes[i], byID[r.message.ID] = engine.OutboxRow{Number: r.number, Message: r.message.ID}, r
	}
	notes, err := d.log.Remember(ctx, identity, notes)
	if err != nil {
		return logTrouble(err)
	}
	var (
		numbers []int64
		ids     []engine.MessageID
	)
	for _, note := range notes {
		if r := byID[note.Message]; r != nil {
			r.stored = note.Stored
		} else {
			numbers, ids = append(numbers, note.Number), append(ids, note.Message)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	found, _ := tx.Query(ctx, `SELECT id FROM unnest($1::bigint[], $2::uuid[]) AS noted (number, id)
		WHERE (SELECT parked_reason IS NULL FROM hookline_outbox.messages WHERE number = noted.number) IS NOT TRUE`, numbers, ids)
	gone, err := pgx.CollectRows(found, pgx.RowTo[engine.MessageID])
	if err != nil {
		return explain(err)
	}
	return logTrouble(d.log.Forget(ctx, identity, gone))
}

// judge gives each row that must not be sent its reason.
func (d *drainer) judge(ctx context.Context, tx pgx.Tx, rows []*row) error {
	watches := sync.OnceValues(func() ([]installedWatch, error) { return readWatches(ctx, tx) })
	for _, r := range rows {
		if r.stored {
			continue
		}
		if err := r.check(d.MaxPayload); err != nil {
			r.reason = err.Error()
		} else if change := r.untrustedChange(); change != nil {
			installed, err := watches()
			if err != nil {
				return err
			}
			r.reason = change.doubt(installed)
		}
	}
	return nil
}

// publishAll publishes each tenant's rows by themselves, so that each is
// charged to its own tenant and a busy one holds back no other.
func (d *drainer) publishAll(ctx context.Context, rows []*row) (trouble error) {
	byTenant := map[engine.Tenant][]*row{}
	for _, r := range rows {
		if !r.stored && r.reason == "" {
			byTenant[r.message.Tenant] = append(byTenant[r.message.Tenant], r)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, d.LockTimeout/3)
	defer cancel()
	var (
		running sync.WaitGroup
		mu      sync.Mutex
	)
	for tenant, own := range byTenant {
		running.Go(func() {
			err := d.publish(ctx, own)
			mu.Lock()
			defer mu.Unlock()
			if errors.Is(err, ErrBusy) {
				d.held[tenant] = time.Now().Add(busyPolls * d.Poll)
			} else if err != nil {
				trouble = err
			}
		})
	}
	running.Wait()
	return trouble
}

// publish halves a refused batch until the refused row is alone. After any other error, no later row is tried.
func (d *drainer) publish(ctx context.Context, rows []*row) error {
	if err := ctx.Err(); err != nil {
		return err // the lock may be another process's by now
	}
	messages := make([]*engine.Message, len(rows))
	for i, r := range rows {
		messages[i] = new(r.message) // the log takes it over
	}
	err := d.log.Publish(ctx, messages)
	refusal, refused := errors.AsType[*RefusedError](err)
	switch {
	case !refused:
		for _, r := range rows {
			r.stored = err == nil
		}
		return err
	case len(rows) == 1 || refusal.All:
		for _, r := range rows {
			r.reason = refusal.Reason
		}
		return nil
	}
	for half := range slices.Chunk(rows, (len(rows)+1)/2) {
		if err := d.publish(ctx, half); err != nil {
			return err
		}
	}
	return nil
}

// settle deletes the stored rows, parks the unfit ones and commits.
func (d *drainer) settle(ctx context.Context, tx pgx.Tx, rows []*row) error {
	var (
		stored, unfit []int64
		reasons       []string
	)
	for _, r := range rows {
		if r.stored {
			stored = append(stored, r.number)
		} else if r.reason != "" {
			unfit, reasons = append(unfit, r.number), append(reasons, r.reason)
		}
	}
	if _, err := tx.Exec(ctx, `
		WITH deleted AS (DELETE FROM hookline_outbox.messages WHERE number = ANY ($1))
		UPDATE hookline_outbox.messages SET parked_reason = ($3::text[])[array_position($2, number)] WHERE number = ANY ($2)`,
		stored, unfit, reasons); err != nil {
		return err
	}
	if err := tx.Commit(ctx); err != nil {
		return err
	}
	if len(unfit) > 0 {
		d.announcer.parked.Add(1)
		d.Logger.Warn("parked outbox rows: see `hookline outbox parked`", "count", len(unfit), "first", unfit[0], "reason", reasons[0])
	}
	return nil
}
