package outbox

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// ParkedRow is a row that waits for a person. Its texts may be anything, and are cut short.
type ParkedRow struct {
	Number               int64
	Tenant, Type, Reason []byte
}

// Parked returns the oldest parked rows.
func (o *Outbox) Parked(ctx context.Context, limit int) ([]ParkedRow, error) {
	rows, _ := o.pool.Query(ctx, `
		SELECT number, hookline_outbox.utf8(left(tenant, 80)), hookline_outbox.utf8(left(type, 80)), hookline_outbox.utf8(left(parked_reason, 400))
		FROM hookline_outbox.messages WHERE parked_reason IS NOT NULL ORDER BY number LIMIT $1`, limit)
	parked, err := pgx.CollectRows(rows, pgx.RowToStructByPos[ParkedRow])
	return parked, explain(err)
}

// Selection chooses among the parked rows. A field that is empty does not narrow it.
type Selection struct {
	Numbers []int64
	Tenant  string
}

// Changed counts the selected rows.
type Changed struct {
	Done int64
	// Doubtful rows were left parked, because sending them may show a tenant what is another's.
	Doubtful int64
}

// Retry lets parked rows be judged again. It leaves the doubtful ones: what raised the doubt may be gone by now.
func (o *Outbox) Retry(ctx context.Context, rows Selection) (Changed, error) {
	return o.changeParked(ctx, rows, `UPDATE hookline_outbox.messages SET parked_reason = NULL WHERE NOT starts_with(parked_reason, $3)`)
}

// RetryAsIs is Retry for someone who vouches for the doubtful rows.
func (o *Outbox) RetryAsIs(ctx context.Context, rows Selection) (Changed, error) {
	return o.changeParked(ctx, rows, `UPDATE hookline_outbox.messages SET parked_reason = NULL, id = `+trustedSQL("id")+` WHERE true`)
}

// Discard deletes parked rows.
func (o *Outbox) Discard(ctx context.Context, rows Selection) (Changed, error) {
	return o.changeParked(ctx, rows, `DELETE FROM hookline_outbox.messages WHERE true`)
}

// changeParked changes nothing unless each of the numbers is that of a parked row. The change ends in a condition.
func (o *Outbox) changeParked(ctx context.Context, rows Selection, change string) (changed Changed, err error) {
	const selected = `parked_reason IS NOT NULL AND (coalesce(cardinality($1::bigint[]), 0) = 0 OR number = ANY ($1)) AND ($2 = '' OR tenant = $2)`
	var missing []int64
	err = o.pool.QueryRow(ctx, `
		WITH selected AS (SELECT number, starts_with(parked_reason, $3) AS doubtful FROM hookline_outbox.messages WHERE `+selected+`),
		     missing AS (SELECT unnest($1) AS number EXCEPT SELECT number FROM selected),
		     changed AS (`+change+` AND `+selected+` AND NOT EXISTS (SELECT FROM missing) RETURNING number)
		SELECT (SELECT count(*) FROM changed),
		       (SELECT count(*) FROM (SELECT number FROM selected WHERE doubtful EXCEPT SELECT number FROM changed) AS kept),
		       ARRAY(SELECT number FROM missing ORDER BY 1)`,
		rows.Numbers, rows.Tenant, doubtful).Scan(&changed.Done, &changed.Doubtful, &missing)
	if len(missing) > 0 {
		return Changed{}, fmt.Errorf("no parked row has the number %d, so nothing was changed: `hookline doctor` shows the parked rows", missing[0])
	}
	return changed, explain(err)
}
