package query

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// TenantSummary describes a tenant that has a message or has had an endpoint.
type TenantSummary struct {
	Name engine.Tenant
	// Since is the time of its oldest endpoint or retained message.
	Since time.Time
	// LastMessage is zero if it has no message.
	LastMessage time.Time
	Endpoints   int

	first int64
}

// Tenants lists the tenants by their first use. They have no table, so it skips through
// the index of messages and reads that of endpoints, which costs by the tenant and not by the message.
func (s *Store) Tenants(ctx context.Context, paging engine.Paging) (*engine.List[TenantSummary], error) {
	tenants, err := pg.CollectByIndex(ctx, s.db, func(row pgx.CollectableRow) (t TenantSummary, err error) {
		var lastMessage pgtype.Timestamptz
		err = row.Scan(&t.Name, &t.first, &t.Since, &lastMessage, &t.Endpoints)
		t.LastMessage = lastMessage.Time
		return t, err
	}, pg.Directed(paging, `
		WITH RECURSIVE publishing AS (
			(SELECT tenant, position FROM hookline.events WHERE kind = 'message.published' ORDER BY tenant, position LIMIT 1)
			UNION ALL
			SELECT next.* FROM publishing, LATERAL (
				SELECT tenant, position FROM hookline.events WHERE kind = 'message.published' AND tenant > publishing.tenant
				ORDER BY tenant, position LIMIT 1) next)
		SELECT tenant, first, (SELECT min(occurred_at) FROM (`+firstUses("t.tenant", "t.first - 1")+`) uses),
		       (SELECT occurred_at FROM hookline.events WHERE kind = 'message.published' AND tenant BETWEEN t.tenant AND t.tenant
		          AND position >= t.first ORDER BY tenant DESC, position DESC LIMIT 1),
		       (SELECT count(*) FROM hookline.endpoints WHERE tenant = t.tenant AND status <> 'deleted')
		FROM (SELECT * FROM (
			SELECT tenant, CASE WHEN tenant IN (SELECT tenant FROM hookline.events WHERE kind = 'tenant.deleted')
			       THEN (SELECT min(position) FROM (`+firstUses("named.tenant", "(SELECT hookline.tenant_floor(named.tenant))")+`) uses)
			       ELSE min(position) END AS first
			FROM (TABLE publishing UNION ALL (SELECT tenant, created FROM hookline.endpoints ORDER BY tenant, created)) named
			GROUP BY tenant OFFSET 0) firsts
		      WHERE first {past} $1 ORDER BY first {order} LIMIT $2) t`), paging.Start().Major, paging.Limit+1)
	return engine.NewList(paging, tenants, func(t TenantSummary) engine.Cursor { return engine.Cursor{Major: t.first} }), err
}

// firstUses selects the position and time of a tenant's first message and first endpoint after a position. Both are SQL.
func firstUses(tenant, after string) string {
	return `(SELECT position, occurred_at FROM hookline.events
		 WHERE kind = 'message.published' AND tenant = ANY (ARRAY[` + tenant + `]) AND position > ` + after + ` ORDER BY tenant, position LIMIT 1)
		UNION ALL
		(SELECT created, created_at FROM hookline.endpoints
		 WHERE tenant = ANY (ARRAY[` + tenant + `]) AND created > ` + after + ` ORDER BY tenant, created LIMIT 1)`
}
