package rig

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/adapters/secrets"
)

// A Filling is endpoints to write straight into the database of a stopped server that has delivered all it had.
type Filling struct {
	DatabaseURL, EncryptionKey string
	Count                      int
	// Describe gives what sets the nth endpoint apart. Its settings are those of the newest one that is there.
	Describe func(nth int) (tenant, url, secret string)
}

// recordTenants does nothing in a database of the first release, which has no such records.
const recordTenants = `DO $$ BEGIN
	IF to_regclass('hookline.tenants') IS NOT NULL THEN
		INSERT INTO hookline.tenants (id, created_at, updated_at, endpoints)
		SELECT tenant, min(created_at), min(created_at), count(*) FROM hookline.endpoints GROUP BY tenant ORDER BY min(created)
		ON CONFLICT (id) DO UPDATE SET endpoints = excluded.endpoints;
	END IF;
END $$`

// Write stores what the API would have: for each endpoint its event, its row and its encrypted details, and each tenant's record.
// It leaves out the messages that announce them to _system. Routing, statistics and vacuum have then caught up.
func (f Filling) Write(ctx context.Context) error {
	keyring, err := secrets.ParseKeys(f.EncryptionKey)
	if err != nil {
		return err
	}
	var (
		settings []byte
		last     int
		now      time.Time
	)
	if err := connected(ctx, f.DatabaseURL, func(db *pgx.Conn) error {
		return db.QueryRow(ctx, `
			SELECT settings, setval('hookline.positions', nextval('hookline.positions') + $1 - 1), now()
			FROM hookline.endpoints ORDER BY created DESC LIMIT 1`, f.Count).Scan(&settings, &last, &now)
	}); err != nil {
		return err
	}
	type identity struct{ endpoint, change [16]byte }
	ids := make([]identity, f.Count)
	for i := range ids {
		ids[i] = identity{uuid.Must(uuid.NewV7()), uuid.Must(uuid.NewV7())}
	}
	first := last - f.Count + 1

	copying, copyCtx := errgroup.WithContext(ctx)
	fill := func(table string, columns []string, row func(nth int) ([]any, error)) {
		copying.Go(func() error {
			return connected(copyCtx, f.DatabaseURL, func(db *pgx.Conn) error {
				if _, err := db.CopyFrom(copyCtx, pgx.Identifier{"hookline", table}, columns, pgx.CopyFromSlice(f.Count, row)); err != nil {
					return fmt.Errorf("fill %s: %w", table, err)
				}
				_, err := db.Exec(copyCtx, "VACUUM ANALYZE hookline."+table)
				return err
			})
		})
	}
	fill("events", []string{"position", "occurred_at", "id", "kind", "endpoint_id", "tenant", "data"}, func(i int) ([]any, error) {
		tenant, _, _ := f.Describe(i)
		data := fmt.Appendf(nil, `{"settings":%s,"details":"%s"}`, settings, uuid.UUID(ids[i].change))
		return []any{first + i, now, ids[i].change, "endpoint.created", ids[i].endpoint, tenant, data}, nil
	})
	fill("endpoints", []string{"id", "created", "version", "resumed", "created_at", "updated_at", "details", "tenant", "settings"}, func(i int) ([]any, error) {
		tenant, _, _ := f.Describe(i)
		return []any{ids[i].endpoint, first + i, first + i, first + i, now, now, ids[i].change, tenant, settings}, nil
	})
	fill("sealed", []string{"id", "owner", "bytes"}, func(i int) ([]any, error) {
		_, url, secret := f.Describe(i)
		details, err := json.Marshal(map[string]string{"url": url, "secret": secret})
		return []any{ids[i].change, ids[i].endpoint, keyring.Seal(0, details, ids[i].change[:])}, err
	})
	if err := copying.Wait(); err != nil {
		return err
	}
	return connected(ctx, f.DatabaseURL, func(db *pgx.Conn) error {
		if _, err := db.Exec(ctx, recordTenants); err != nil {
			return err
		}
		_, err := db.Exec(ctx, `
			WITH routed AS (INSERT INTO hookline.verdicts (number, through) SELECT max(number) + 1, $1::integer FROM hookline.verdicts)
			SELECT hookline.roll_up_stats($1::integer)`, last)
		return err
	})
}

// PlantFilter gives a tenant's endpoints a filter, as if they had been created with it, in the database of a stopped server.
func PlantFilter(ctx context.Context, databaseURL, tenant, filter string) error {
	return connected(ctx, databaseURL, func(db *pgx.Conn) error {
		changed, err := db.Exec(ctx, `
			WITH logged AS (
				UPDATE hookline.events SET data = jsonb_set(data, '{settings,filter}', to_jsonb($2::text))
				WHERE tenant = $1 AND kind = 'endpoint.created')
			UPDATE hookline.endpoints SET settings = jsonb_set(settings, '{filter}', to_jsonb($2::text)) WHERE tenant = $1`, tenant, filter)
		if err == nil && changed.RowsAffected() == 0 {
			return fmt.Errorf("plant a filter: %s has no endpoint", tenant)
		}
		return err
	})
}

func connected(ctx context.Context, databaseURL string, use func(*pgx.Conn) error) error {
	db, err := pgx.Connect(ctx, databaseURL)
	if err != nil {
		return err
	}
	defer db.Close(ctx)
	return use(db)
}
