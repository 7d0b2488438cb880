package catalog

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// entriesPerSearch is how many entries one page passes over at most.
const entriesPerSearch = 20_000

// AuditRecord is an entry of the trail.
type AuditRecord struct {
	engine.AuditEntry
	OccurredAt time.Time

	number int64
	// matches is false for the entry at which a search has stopped. last says that it has stopped here.
	matches, last bool
}

func (r *AuditRecord) cursor() engine.Cursor {
	return engine.Cursor{Major: r.OccurredAt.UnixMicro(), Minor: r.number}
}

// ID includes the time, because a database that was restored uses numbers again.
func (r *AuditRecord) ID() (id engine.AuditEntryID) {
	binary.BigEndian.PutUint64(id[:8], uint64(r.OccurredAt.UnixMicro()))
	binary.BigEndian.PutUint64(id[8:], uint64(r.number))
	return id
}

// AuditFilter narrows the trail. Zero fields narrow nothing.
type AuditFilter struct {
	engine.Period
	Tenant  engine.Tenant
	Actions []engine.AuditAction
	// Actor is the id of a key or token, or engine.ActorAdmin.
	Actor, Subject, Object string
	// ForTenant takes what the Tenant's own tokens may see: nothing from before the name's
	// last deletion, no change of private metadata alone, and any key as engine.ActorAdmin.
	ForTenant bool
}

// index returns the column whose index leads to the fewest entries, and its value; or none.
func (f *AuditFilter) index() (column, value string) {
	switch {
	case f.ForTenant:
		return "tenant", string(f.Tenant)
	case f.Object != "":
		return "object", f.Object
	case f.Subject != "":
		return "subject", f.Subject
	case f.Tenant != "":
		return "tenant", string(f.Tenant)
	case f.Actor != "":
		return "actor", f.Actor
	case len(f.Actions) == 1:
		return "action", string(f.Actions[0])
	default:
		return "", ""
	}
}

// span joins the period and the cursor, since an index scan starts at one bound only. No entry has the number zero.
func (f *AuditFilter) span(paging engine.Paging) (start, end engine.Cursor) {
	start, end = engine.Cursor{Major: max(f.Since.UnixMicro(), 0)}, engine.Cursor{Major: endOfTime}
	if !f.Until.IsZero() {
		end.Major = f.Until.UnixMicro()
	}
	if !paging.Ascending {
		start, end = end, start
	}
	after := paging.Start()
	if after.Major = min(after.Major, endOfTime); (after.Major >= start.Major) == paging.Ascending {
		start = after
	}
	return start, end
}

// AuditTrail lists entries by their time. A page of a search may be short although there is more.
func (s *Store) AuditTrail(ctx context.Context, filter AuditFilter, paging engine.Paging) (*engine.List[*AuditRecord], error) {
	if paging.Ascending { // its cursor is followed, so it must not pass an entry that has yet to commit
		settled, err := s.auditSettled(ctx)
		if err != nil {
			return nil, err
		}
		if filter.Until.IsZero() || settled.Before(filter.Until) {
			filter.Until = settled
		}
	}
	column, value := filter.index()
	scope, order := `$1 = ''`, ``
	if column != "" {
		scope, order = column+` = ANY (ARRAY[$1::text])`, column+` {order},`
	}
	start, end := filter.span(paging)
	records, err := pg.CollectByIndex(ctx, s.db, func(row pgx.CollectableRow) (*AuditRecord, error) {
		var r AuditRecord
		return &r, row.Scan(&r.number, &r.OccurredAt, &r.AuditEntry, &r.Tenant, &r.matches, &r.last)
	}, pg.Directed(paging, fmt.Sprintf(`
		SELECT * FROM (
			SELECT number, occurred_at, entry, tenant,
			       $6 IN ('', tenant) AND ($7::text[] IS NULL OR action = ANY ($7)) AND $9 IN ('', coalesce(subject, '')) AND $10 IN ('', coalesce(object, ''))
			       AND $8 IN ('', CASE WHEN $11 AND scope IS NULL THEN 'admin' ELSE actor END)
			       AND NOT ($11 AND (entry -> 'changed' IS NOT DISTINCT FROM jsonb_build_array($14::text) OR number <= %s)) AS matches,
			       row_number() OVER () = $12 AS last
			FROM (SELECT * FROM hookline.audit
			      WHERE %s AND (occurred_at, number) {past} ($2, $3) AND (occurred_at, number) {upto} ($4, $5)
			      ORDER BY %s occurred_at {order}, number {order} LIMIT $12) passed) judged
		WHERE matches OR last LIMIT $13`, lastDeletion("$6"), scope, order)),
		value, time.UnixMicro(start.Major), start.Minor, time.UnixMicro(end.Major), end.Minor,
		filter.Tenant, filter.Actions, filter.Actor, filter.Subject, filter.Object, filter.ForTenant, entriesPerSearch, paging.Limit+1, engine.PrivateField)
	list := engine.NewList(paging, records, (*AuditRecord).cursor)
	list.More = list.More || slices.ContainsFunc(list.Items, func(r *AuditRecord) bool { return r.last })
	list.Items = slices.DeleteFunc(list.Items, func(r *AuditRecord) bool { return !r.matches })
	return list, err
}

// endOfTime, in microseconds, lies beyond any entry and within what Postgres can compare.
const endOfTime = 1 << 57

// auditSettled returns a time before which no further entry will appear. An entry is dated while its transaction has the table locked for writing.
func (s *Store) auditSettled(ctx context.Context) (time.Time, error) {
	return pg.OneByIndex(ctx, s.db, pgx.RowTo[time.Time], `
		SELECT least(now(), min(a.xact_start)) FROM pg_locks l JOIN pg_stat_activity a USING (pid)
		WHERE l.relation = 'hookline.audit'::regclass AND l.mode = 'RowExclusiveLock' AND a.datname = current_database()`)
}
