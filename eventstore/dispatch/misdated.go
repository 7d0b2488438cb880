package dispatch

import (
	"context"

	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/hookline/hookline/eventstore/internal/pg"
)

// misdatedStep is how many pending deliveries one statement looks at.
const misdatedStep = 1000

// HastenMisdated makes the retries due that were planned before the clock was set back, and would else
// wait for as long as it was wrong. It reports false if the clocks differ too much to tell which those are.
func (r *Routing) HastenMisdated(ctx context.Context) (done bool, err error) {
	db := r.store.db
	for after := zeronull.Int8(0); db.Clock.Sure(); {
		err := db.Router.ScanInTurn(ctx, pg.RetentionTurn, `SELECT hookline.hasten_misdated($1, $2, $3, $4)`,
			[]any{r.lease.Epoch, db.Clock.Now(), int64(after), misdatedStep}, &after)
		if err != nil || after == 0 {
			return err == nil, err
		}
	}
	return false, nil
}
