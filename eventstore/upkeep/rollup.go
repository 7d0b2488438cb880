package upkeep

import (
	"context"

	"github.com/hookline/hookline/eventstore/internal/pg"
)

// rollupSpan is how many positions of the log one step of the rollup covers.
const rollupSpan = 100_000

const tenantsPerRanking = 250

// RollUpStats adds one bounded stretch of the log to the stored statistics, and
// reports whether more is left. Several processes may call it at once.
func (s *Store) RollUpStats(ctx context.Context) (more bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, 6*pg.StatementTimeout) // nobody waits, and a step that never fits would never end
	defer cancel()
	err = s.db.Queries.QueryRow(ctx, `SELECT hookline.roll_up_stats($1)`, rollupSpan).Scan(&more)
	return more, pg.Classify(err)
}

// RankTenants brings the figures by which tenants are listed up to the stored statistics and the counts of the backlog.
func (s *Store) RankTenants(ctx context.Context) (err error) {
	for more := true; more && err == nil; {
		step, cancel := context.WithTimeout(ctx, pg.StatementTimeout)
		err = s.db.Queries.QueryRow(step, `SELECT hookline.rank_tenants($1, $2)`, s.db.Clock.Now(), tenantsPerRanking).Scan(&more)
		cancel()
	}
	return pg.Classify(err)
}

// SampleBacklog records the size of each backlog that has changed, and reports whether any has.
func (s *Store) SampleBacklog(ctx context.Context) (changed bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, 6*pg.StatementTimeout)
	defer cancel()
	err = s.db.Queries.QueryRow(ctx, `SELECT hookline.sample_backlog($1)`, s.db.Clock.Now()).Scan(&changed)
	return changed, pg.Classify(err)
}
