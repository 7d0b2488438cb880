package query

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

type (
	// GroupBy is what statistics are grouped by, as the API names it.
	GroupBy string
	// GroupSort is what groups are ranked by, as the API names it.
	GroupSort string
)

// Grouping asks for statistics by tenant or by type: the Limit groups that rank highest.
type Grouping struct {
	By    GroupBy
	Sort  GroupSort
	Limit int
	// Allowed narrows the groups of types.
	Allowed engine.AllowedTypes
}

// Group is the statistics of a tenant or a type.
type Group struct {
	Name string
	Tally
}

// StatsGroups groups the statistics of a tenant, or of all, in a period of whole minutes. It reports whether there are more groups.
func (s *Store) StatsGroups(ctx context.Context, tenant engine.Tenant, period engine.Period, g Grouping) (groups []Group, more bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, pg.StatementTimeout)
	defer cancel()
	rows, _ := s.db.Queries.Query(ctx, `SELECT hookline.read_stats_groups($1, $2, $3, $4, $5, $6, $7)`,
		tenant, string(g.By), period.Since, period.Until, string(g.Sort), g.Limit+1, typeExpression("", g.Allowed))
	texts, err := pgx.CollectRows(rows, pgx.RowTo[[]byte])
	if err != nil {
		return nil, false, pg.Classify(err)
	}
	groups = make([]Group, min(len(texts), g.Limit))
	var row tallyRow
	for i := range groups {
		if err := row.read(texts[i]); err != nil {
			return nil, false, err
		}
		groups[i] = Group{row.Name, row.tally()}
	}
	return groups, len(texts) > g.Limit, nil
}
