package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// Source is a stored source, secret included.
type Source struct {
	engine.Source
	// Activity and Held are zero until AddActivity.
	Activity SourceActivity
	Held     Held

	number, version int64
}

// Revision changes with each update of the source.
func (s *Source) Revision() Revision { return revision(s.version, s.UpdatedAt) }

func (s *Source) fields() engine.Fields {
	return engine.FieldsOf(&s.SourceSettings, map[string]engine.Secret{"secret": s.Secret, "second_secret": s.SecondSecret},
		map[string]engine.BrokerSecrets{"broker_secrets": s.BrokerSecrets})
}

// sourceFieldNames are the API's names of the stored fields that it groups.
var sourceFieldNames = map[string]string{
	"scheme": "verify", "header": "verify", "prefix": "verify", "param": "verify", "signed": "verify", "timestamp_header": "verify", "tolerance": "verify",
	"secret": "verify.secret", "second_secret": "verify.second_secret", "broker_secrets": "broker",
}

const (
	sourceFields  = `id, tenant, settings, created_at, updated_at, number, version`
	selectSources = `SELECT ` + sourceFields + `, (SELECT bytes FROM hookline.sealed WHERE id = s.id) FROM hookline.sources s `
	// keepSecret follows a query called source, and makes $2 its sealed secret, or removes that if $2 is null. $5 is the audit entry.
	keepSecret = `, kept AS (
			INSERT INTO hookline.sealed SELECT id, id, $2 FROM source WHERE $2::bytea IS NOT NULL
			ON CONFLICT (id) DO UPDATE SET bytes = excluded.bytes
		), removed AS (DELETE FROM hookline.sealed WHERE id = (SELECT id FROM source) AND $2::bytea IS NULL)
		SELECT ` + sourceFields + `, $2::bytea FROM source WHERE hookline.audit($5)`
)

func (s *Store) scanSource(row pgx.CollectableRow) (*Source, error) {
	var (
		source Source
		sealed []byte
	)
	err := row.Scan(&source.ID, &source.Tenant, &source.SourceSettings, &source.CreatedAt, &source.UpdatedAt, &source.number, &source.version, &sealed)
	if err != nil || sealed == nil {
		return &source, err
	}
	secrets, err := s.db.Sealer.Open(sealed, source.ID[:])
	if err != nil {
		return nil, fmt.Errorf("%w of source %s: %w", pg.ErrSealed, source.ID, err)
	}
	if source.HasBroker() {
		return &source, json.Unmarshal(secrets, &source.BrokerSecrets)
	}
	first, second, _ := strings.Cut(string(secrets), "\n")
	source.Secret, source.SecondSecret = engine.Secret(first), engine.Secret(second)
	return &source, nil
}

// sealSourceSecrets puts each on a line, or a broker's in JSON.
func (s *Store) sealSourceSecrets(id engine.SourceID, source *engine.Source) []byte {
	if source.HasBroker() {
		secrets, _ := json.Marshal(source.BrokerSecrets) //nolint:gosec // to be sealed
		return s.db.Sealer.Seal(secrets, id[:])
	}
	if source.Secret == "" {
		return nil
	}
	return s.db.Sealer.Seal([]byte(strings.TrimSuffix(string(source.Secret+"\n"+source.SecondSecret), "\n")), id[:])
}

// CreateSource gives a valid source its ID, and returns it as stored.
func (s *Store) CreateSource(ctx context.Context, draft *engine.Source) (*Source, error) {
	id := ClaimedID[engine.SourceID](ctx)
	source, err := insertOnce(ctx, s, s.scanSource,
		`WITH source AS (INSERT INTO hookline.sources (id, tenant, settings) VALUES ($1, hookline.set_up_tenant($3, now()), $4) RETURNING *)`+keepSecret,
		id, s.sealSourceSecrets(id, draft), draft.Tenant, draft.SourceSettings,
		Entry(ctx, engine.Deed{Action: engine.AuditSourceCreated, Tenant: draft.Tenant, Object: id.String()}))
	if errors.Is(err, errMadeBefore) {
		return s.Source(ctx, draft.Tenant, id)
	}
	return source, err
}

// Source returns one of a tenant's sources or, without a tenant, any source.
func (s *Store) Source(ctx context.Context, tenant engine.Tenant, id engine.SourceID) (*Source, error) {
	return pg.OneByIndex(ctx, s.db, s.scanSource, selectSources+`WHERE id = $1 AND ($2 = '' OR tenant = $2)`, id, tenant)
}

// Sources lists a tenant's sources.
func (s *Store) Sources(ctx context.Context, tenant engine.Tenant, paging engine.Paging) (*engine.List[*Source], error) {
	sources, err := pg.CollectByIndex(ctx, s.db, s.scanSource,
		pg.Directed(paging, selectSources+`WHERE tenant = $1 AND number {past} $2 ORDER BY number {order} LIMIT $3`),
		tenant, paging.Start().Major, paging.Limit+1)
	return engine.NewList(paging, sources, func(source *Source) engine.Cursor { return engine.Cursor{Major: source.number} }), err
}

// UpdateSource applies an edit, which runs again if the source changed meanwhile, and returns the source as stored.
func (s *Store) UpdateSource(ctx context.Context, tenant engine.Tenant, id engine.SourceID, edit func(*engine.Source) error) (*Source, error) {
	for {
		source, err := s.sourceToChange(ctx, tenant, id)
		if err != nil {
			return nil, err
		}
		before := source.fields()
		if err := edit(&source.Source); err != nil {
			return nil, err
		}
		changed := before.Changed(source.fields(), sourceFieldNames)
		if len(changed) == 0 {
			return source, nil
		}
		source, err = pg.OneByIndex(ctx, s.db, s.scanSource, `WITH source AS (
			UPDATE hookline.sources SET settings = $4, version = version + 1, updated_at = now() WHERE id = $1 AND version = $3 RETURNING *)`+keepSecret,
			id, s.sealSourceSecrets(id, &source.Source), source.version, source.SourceSettings,
			Entry(ctx, engine.Deed{Action: engine.AuditSourceUpdated, Tenant: source.Tenant, Object: id.String(), Changed: changed}))
		if !errors.Is(err, engine.ErrNotFound) {
			return source, err
		}
	}
}

func (s *Store) sourceToChange(ctx context.Context, tenant engine.Tenant, id engine.SourceID) (*Source, error) {
	source, err := s.Source(ctx, tenant, id)
	if err != nil {
		return nil, err
	}
	return source, CallOf(ctx).Expect(source.Revision())
}

// DeleteSource deletes a source and its secret. Its messages stay.
func (s *Store) DeleteSource(ctx context.Context, tenant engine.Tenant, id engine.SourceID) error {
	for {
		source, err := s.sourceToChange(ctx, tenant, id)
		if err == nil {
			err = thinHeldRecords(ctx, s, `source = $1`, id)
		}
		if err != nil {
			return err
		}
		_, err = pg.OneByIndex(ctx, s.db, pgx.RowTo[bool], `
			WITH source AS (DELETE FROM hookline.sources WHERE id = $1 AND version = $2 RETURNING id),
			     removed AS (DELETE FROM hookline.sealed WHERE id = (SELECT id FROM source))
			SELECT hookline.audit($3) FROM source`,
			id, source.version, Entry(ctx, engine.Deed{Action: engine.AuditSourceDeleted, Tenant: source.Tenant, Object: id.String()}))
		if !errors.Is(err, engine.ErrNotFound) {
			return err
		}
	}
}
