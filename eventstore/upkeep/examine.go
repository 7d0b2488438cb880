package upkeep

import (
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

const (
	// maxExamples bounds each list of an Examination.
	maxExamples = 10
	// Recent messages are those of the last day among the newest recentEvents.
	recentEvents = 100_000
)

// Examination is what an operator should know about a database.
type Examination struct {
	// Unsafe names the settings that are off, and must be on for a commit to survive a power cut.
	Unsafe   []string
	ReadOnly bool
	// Nodes counts the live processes, and Delivering those of them that send.
	Nodes, Delivering int
	// KeyErr says why a stored secret cannot be opened.
	KeyErr error
	// Failures are the background work that keeps failing on any node.
	Failures []Failure

	UnconfiguredSources Examples[NamedSource]
	Brokers             []BrokerSource
	DisabledEndpoints   Examples[DisabledEndpoint]
	BehindEndpoints     Examples[BehindEndpoint]
	// Unsubscribed are the types of recent messages for which no delivery was made.
	Unsubscribed Examples[UnsubscribedType]
}

// Failure is one kind of work on one node.
type Failure = pg.StoredFailure

// Examples are the first few of Total things.
type Examples[T any] struct {
	Items []T
	Total int
}

// NamedSource identifies a source.
type NamedSource struct {
	Tenant engine.Tenant
	ID     engine.SourceID
	Name   string
}

// DisabledEndpoint identifies an endpoint that collects nothing.
type DisabledEndpoint struct {
	Tenant engine.Tenant
	ID     engine.EndpointID
	Reason engine.DisabledReason
}

// UnsubscribedType counts a tenant's messages of one type.
type UnsubscribedType struct {
	Tenant   engine.Tenant
	Type     engine.MessageType
	Messages int
}

// Examine looks at a migrated database without opening a Store, and writes nothing. The keyring may be nil.
func Examine(ctx context.Context, config *pgx.ConnConfig, keyring engine.Keyring) (*Examination, error) {
	db, err := pg.Connect(ctx, config, 0, keyring, slog.New(slog.DiscardHandler))
	if err != nil {
		return nil, err
	}
	defer db.Close()

	var (
		e     Examination
		now   time.Time
		asked = time.Now()
	)
	if err := db.Queries.QueryRow(ctx, `
		SELECT ARRAY(SELECT name FROM unnest('{fsync, full_page_writes}'::text[]) AS name WHERE current_setting(name) = 'off'),
		       current_setting('transaction_read_only')::boolean, count(*), count(*) FILTER (WHERE delivers), clock_timestamp()
		FROM hookline.nodes WHERE expires_at > now()`).Scan(&e.Unsafe, &e.ReadOnly, &e.Nodes, &e.Delivering, &now); err != nil {
		return nil, pg.Classify(err)
	}
	db.Clock.Observe(asked, now)
	if e.Failures, err = db.StoredFailures(ctx); err != nil {
		return nil, err
	}
	samples, err := db.KeySamples(ctx)
	if err != nil {
		return nil, pg.Classify(err)
	}
	for i := 0; keyring != nil && e.KeyErr == nil && i < len(samples); i++ {
		_, e.KeyErr = keyring.Open(samples[i].Bytes, samples[i].ID[:])
	}

	if err := e.UnconfiguredSources.read(ctx, db, func(n *NamedSource) []any { return []any{&n.Tenant, &n.ID, &n.Name} }, `
		SELECT tenant, id, coalesce(settings ->> 'name', ''), count(*) OVER () FROM hookline.sources s
		WHERE NOT EXISTS (SELECT FROM hookline.sealed WHERE id = s.id) ORDER BY number LIMIT $1`); err != nil {
		return nil, err
	}
	if err := e.DisabledEndpoints.read(ctx, db, func(d *DisabledEndpoint) []any { return []any{&d.Tenant, &d.ID, &d.Reason} }, `
		SELECT tenant, id, coalesce(settings ->> 'disabled_reason', '') AS reason, count(*) OVER () FROM hookline.endpoints
		WHERE status = 'disabled' ORDER BY settings ->> 'disabled_reason' = $2, version DESC LIMIT $1`, engine.DisabledManually); err != nil {
		return nil, err
	}
	if e.Brokers, err = examineBrokers(ctx, db); err != nil {
		return nil, err
	}
	if e.BehindEndpoints, err = examineBehind(ctx, db); err != nil {
		return nil, err
	}
	return &e, e.Unsubscribed.read(ctx, db, func(u *UnsubscribedType) []any { return []any{&u.Tenant, &u.Type, &u.Messages} }, `
		WITH routed AS (SELECT hookline.routed_through() AS through)
		SELECT tenant, type, count(*), count(*) OVER () FROM hookline.events e
		WHERE position BETWEEN (SELECT through - $2 FROM routed) AND (SELECT through FROM routed)
		  AND occurred_at > now() - $3::interval AND kind = 'message.published' AND tenant <> $4
		  AND position > hookline.tenant_floor(tenant)
		  AND (SELECT true FROM hookline.deliveries WHERE message = e.position LIMIT 1) IS NULL
		GROUP BY tenant, type ORDER BY count(*) DESC, tenant, type LIMIT $1`, recentEvents, 24*time.Hour, engine.SystemTenant)
}

// read runs a query whose $1 is the limit and whose last column is the total.
func (e *Examples[T]) read(ctx context.Context, db *pg.DB, fields func(*T) []any, query string, args ...any) error {
	var item T
	rows, _ := db.Queries.Query(ctx, query, append([]any{maxExamples}, args...)...)
	_, err := pgx.ForEachRow(rows, append(fields(&item), &e.Total), func() error {
		e.Items = append(e.Items, item)
		return nil
	})
	return pg.Classify(err)
}
