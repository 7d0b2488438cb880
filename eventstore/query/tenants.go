package query

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/internal/convert"
)

// TenantSummary is a tenant in a list.
type TenantSummary struct {
	ID         engine.Tenant
	Name       string
	ExternalID string
	Suspended  bool
	CreatedAt  time.Time
	// LastMessage is zero if it has no message.
	LastMessage time.Time
	Endpoints   int
	// These are as hookline.rank_tenants last found them.
	Messages, Attempts, FailedAttempts, Backlog int64
}

// TenantSort is what tenants are listed by. The zero value is their creation.
type TenantSort string

// The orders of tenants by a figure.
const (
	TenantsByVolume      TenantSort = "volume"
	TenantsByFailureRate TenantSort = "failure_rate"
	TenantsByBacklog     TenantSort = "backlog"
)

var tenantScores = map[TenantSort]string{TenantsByVolume: `messages`, TenantsByFailureRate: `failure_rate`, TenantsByBacklog: `backlog`}

// TenantFilter narrows the tenants, and orders them.
type TenantFilter struct {
	// Text is a part of the id, the name or the external id, in any case. Beyond ASCII, Postgres may not know the cases of an id, which is then found as it is written.
	Text string
	Sort TenantSort
}

// tenantPlace is a tenant's place in a list.
type tenantPlace struct {
	ID            string
	Score, Number int64
}

// Tenants lists the tenants.
func (s *Store) Tenants(ctx context.Context, filter TenantFilter, paging engine.Paging) (*engine.List[TenantSummary], error) {
	places, err := s.placeTenants(ctx, filter, paging)
	if err != nil {
		return nil, err
	}
	part := engine.NewList(paging, places, func(t tenantPlace) engine.Cursor { return engine.Cursor{Major: t.Score, Minor: t.Number} })
	tenants, err := s.summarize(ctx, idsOf(part.Items))
	return &engine.List[TenantSummary]{Items: tenants, First: part.First, Last: part.Last, More: part.More}, err
}

// placeTenants returns more than the limit if there are. For a text or a figure it reads all of hookline.tenant_list, which is made for that.
func (s *Store) placeTenants(ctx context.Context, filter TenantFilter, paging engine.Paging) ([]tenantPlace, error) {
	ctx, cancel := context.WithTimeout(ctx, pg.StatementTimeout)
	defer cancel()
	score, scored := tenantScores[filter.Sort]
	if !scored {
		score = `number`
	}
	start := paging.Start()
	rows, _ := s.db.Queries.Query(ctx, pg.Directed(paging, `
		SELECT id, `+score+` AS score, number FROM hookline.tenant_list
		WHERE ($1 = '' OR strpos(searched, $1) > 0 OR strpos(id, $5) > 0) AND (`+score+`, number) {past} ($2::bigint, $3::bigint)
		ORDER BY score {order}, number {order} LIMIT $4`), engine.Fold(filter.Text), start.Major, start.Minor, paging.Limit+1, filter.Text)
	places, err := pgx.CollectRows(rows, pgx.RowToStructByPos[tenantPlace])
	return places, pg.Classify(err)
}

func idsOf(places []tenantPlace) []string {
	return convert.Each(places, func(t tenantPlace) string { return t.ID })
}

// summarize keeps the order, and leaves out those that do not exist.
func (s *Store) summarize(ctx context.Context, ids []string) ([]TenantSummary, error) {
	return pg.CollectByIndex(ctx, s.db, func(row pgx.CollectableRow) (t TenantSummary, err error) {
		err = row.Scan(&t.ID, &t.Name, &t.ExternalID, &t.Suspended, &t.CreatedAt, &t.Endpoints, &t.Messages, &t.Attempts, &t.FailedAttempts, &t.Backlog,
			(*zeronull.Timestamptz)(&t.LastMessage))
		return t, err
	}, `SELECT record.*, figures.*, (
			SELECT occurred_at FROM hookline.events
			WHERE kind = 'message.published' AND tenant = ANY (ARRAY[record.id]) AND position > (SELECT hookline.tenant_floor(record.id))
			ORDER BY tenant DESC, position DESC LIMIT 1)
		FROM unnest($1::text[]) AS wanted,
		     LATERAL (SELECT id, name, coalesce(external_id, ''), terms @> '{"suspended": true}', created_at, endpoints FROM hookline.tenants WHERE id = wanted LIMIT 1) record,
		     LATERAL (SELECT messages, attempts, failed_attempts, backlog FROM hookline.tenant_list WHERE id = wanted LIMIT 1) figures`, ids)
}
