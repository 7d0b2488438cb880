package outbox

import (
	"context"
	"math"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
)

// Parked lists the parked rows by their numbers: a tenant's, or all for "".
func (o *Outbox) Parked(ctx context.Context, tenant string, paging engine.Paging) (*engine.List[engine.ParkedRow], error) {
	order, start := `number > $2 ORDER BY number`, paging.After.Major
	if !paging.Ascending {
		if order = `number < $2 ORDER BY number DESC`; start == 0 {
			start = math.MaxInt64
		}
	}
	rows, err := o.readParked(ctx, `($1 = '' OR tenant = $1) AND `+order+` LIMIT $3`, tenant, start, paging.Limit+1)
	if err != nil {
		return nil, err
	}
	list := &engine.List[engine.ParkedRow]{Items: rows[:min(len(rows), paging.Limit)], Last: paging.After, More: len(rows) > paging.Limit}
	if len(list.Items) > 0 {
		list.Last = engine.Cursor{Major: list.Items[len(list.Items)-1].Number}
	}
	return list, nil
}

// readParked takes a condition, with an order and a limit.
func (o *Outbox) readParked(ctx context.Context, choice string, args ...any) ([]engine.ParkedRow, error) {
	rows, _ := o.pool.Query(ctx, `
		SELECT number, created_at, hookline_outbox.utf8(left(tenant, 255)), hookline_outbox.utf8(left(type, 255)), hookline_outbox.utf8(left(parked_reason, 400))
		FROM (SELECT * FROM hookline_outbox.messages WHERE parked_reason IS NOT NULL AND `+choice+`) AS chosen`, args...)
	parked, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (r engine.ParkedRow, err error) {
		var tenant, messageType, reason []byte
		err = row.Scan(&r.Number, &r.CreatedAt, &tenant, &messageType, &reason)
		r.CreatedAt, r.Tenant, r.Type, r.Reason = r.CreatedAt.UTC(), validText(tenant), validText(messageType), validText(reason)
		r.Doubtful = strings.HasPrefix(r.Reason, doubtful)
		return r, err
	})
	return parked, explain(err)
}

func validText(text []byte) string { return strings.ToValidUTF8(string(text), "\uFFFD") }

// parkedChanges end in a condition.
var parkedChanges = map[engine.ParkedAction]string{
	engine.RetryParked:     `UPDATE hookline_outbox.messages SET parked_reason = NULL WHERE NOT starts_with(parked_reason, $3)`,
	engine.RetryParkedAsIs: `UPDATE hookline_outbox.messages SET parked_reason = NULL, id = ` + trustedSQL("id") + ` WHERE true`,
	engine.DiscardParked:   `DELETE FROM hookline_outbox.messages WHERE true`,
}

// ChangeParked changes nothing unless each of the numbers is that of a parked row, and record, if given, succeeds.
func (o *Outbox) ChangeParked(ctx context.Context, change engine.ParkedChange, record func(engine.ParkedResult) error) (result engine.ParkedResult, err error) {
	const selected = `parked_reason IS NOT NULL AND (coalesce(cardinality($1::bigint[]), 0) = 0 OR number = ANY ($1)) AND ($2 = '' OR tenant = $2)`
	tx, err := o.pool.BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.ReadCommitted})
	if err != nil {
		return result, explain(err)
	}
	defer tx.Rollback(ctx)
	var missing []int64
	// The timeout frees the rows from a process that freezes here.
	if err := tx.QueryRow(ctx, `
		WITH selected AS (SELECT number, starts_with(parked_reason, $3) AS doubtful FROM hookline_outbox.messages WHERE `+selected+`),
		     missing AS (SELECT unnest($1) AS number EXCEPT SELECT number FROM selected),
		     changed AS (`+parkedChanges[change.Action]+` AND `+selected+` AND NOT EXISTS (SELECT FROM missing) RETURNING number)
		SELECT (SELECT count(*) FROM changed),
		       (SELECT count(*) FROM (SELECT number FROM selected WHERE doubtful EXCEPT SELECT number FROM changed) AS kept),
		       ARRAY(SELECT number FROM missing ORDER BY 1), set_config('idle_in_transaction_session_timeout', '30s', true)`,
		change.Numbers, change.Tenant, doubtful).Scan(&result.Done, &result.Doubtful, &missing, nil); err != nil {
		return result, explain(err)
	}
	if len(missing) > 0 {
		return result, engine.NotParked(missing[0])
	}
	if record != nil {
		if err := record(result); err != nil {
			return result, err
		}
	}
	return result, explain(tx.Commit(ctx))
}
