package query

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/internal/convert"
)

const (
	// maxFound bounds what a search returns of each kind.
	maxFound = 20
	// maxProbedTenants are asked for a key or an external id, the busiest first. An index across tenants would cost each publish.
	maxProbedTenants = 10_000
	// maxOpenedEndpoints, the newest first, are decrypted in search of a name or a URL.
	maxOpenedEndpoints = 5000
)

// Found is the result of a search.
type Found struct {
	Tenants []TenantSummary
	// Endpoints have their ID, Tenant, Status and ExternalID, and Details that are masked.
	Endpoints []*engine.Endpoint
	// Messages have their ID, Tenant, Type and AcceptedAt.
	Messages []*engine.Message
	// Incomplete says that one of the bounds was passed.
	Incomplete bool
}

// Search looks within a tenant or, if that is empty, through all.
func (s *Store) Search(ctx context.Context, tenant engine.Tenant, search *engine.Search) (*Found, error) {
	var (
		found  Found
		probed = []string{string(tenant)}
		err    error
	)
	if tenant == "" {
		if probed, err = s.searchTenants(ctx, search, &found); err != nil {
			return nil, err
		}
	}
	if found.Messages, err = s.searchMessages(ctx, tenant, probed, search); err != nil {
		return nil, err
	}
	var opened int
	if found.Endpoints, opened, err = s.searchEndpoints(ctx, tenant, probed, search); err != nil {
		return nil, err
	}
	found.Incomplete = found.Incomplete || opened > maxOpenedEndpoints || max(len(found.Messages), len(found.Endpoints)) > maxFound
	found.Messages, found.Endpoints = found.Messages[:min(len(found.Messages), maxFound)], found.Endpoints[:min(len(found.Endpoints), maxFound)]
	return &found, nil
}

// searchTenants finds those that match, and returns those that are to be probed.
func (s *Store) searchTenants(ctx context.Context, search *engine.Search, found *Found) (probed []string, err error) {
	matching, err := s.Tenants(ctx, TenantFilter{Text: search.Text, Sort: TenantsByVolume}, engine.Paging{Limit: maxFound})
	if err != nil {
		return nil, err
	}
	found.Tenants = matching.Items
	if matching.More { // "acme" must not be lost among "acme-1" and its like
		exact, err := s.summarize(ctx, []tenantPlace{{ID: search.Text}})
		if err != nil {
			return nil, err
		}
		found.Tenants = append(exact, slices.DeleteFunc(found.Tenants, func(t TenantSummary) bool { return string(t.ID) == search.Text })...)
	}
	busiest, err := s.placeTenants(ctx, TenantFilter{Sort: TenantsByVolume}, engine.Paging{Limit: maxProbedTenants})
	found.Incomplete = matching.More || (len(busiest) > maxProbedTenants && !search.HasID())
	return convert.Each(busiest, func(t tenantPlace) string { return t.ID }), err
}

func (s *Store) searchMessages(ctx context.Context, tenant engine.Tenant, probed []string, search *engine.Search) ([]*engine.Message, error) {
	return pg.CollectByIndex(ctx, s.db, func(row pgx.CollectableRow) (*engine.Message, error) {
		var m engine.Message
		return &m, row.Scan(&m.ID, &m.Tenant, &m.Type, &m.AcceptedAt)
	}, `SELECT e.id, e.tenant, e.type, e.occurred_at FROM (
			SELECT unnest($2::uuid[]) AS id
			UNION
			SELECT message_id FROM hookline.idempotency_keys
			WHERE tenant = ANY ($3) AND key = ANY (ARRAY(SELECT unnest(ARRAY[key, hookline.hashed_key(key)]) FROM unnest($4::text[]) AS key))) wanted,
			LATERAL (SELECT position FROM hookline.payloads WHERE message_id = wanted.id LIMIT 1) p,
			LATERAL (SELECT * FROM hookline.events WHERE position = p.position LIMIT 1) e
		WHERE ($1 = '' OR e.tenant = $1) AND e.position > hookline.tenant_floor(e.tenant) LIMIT $5`,
		tenant, convert.Each(search.Messages, func(id engine.MessageID) [16]byte { return id }), probed, search.Keys, maxFound+1)
}

// searchEndpoints also returns how many it has opened.
func (s *Store) searchEndpoints(ctx context.Context, tenant engine.Tenant, probed []string, search *engine.Search) (
	found []*engine.Endpoint, opened int, err error,
) {
	newest, limit, part := `true ORDER BY created DESC`, maxOpenedEndpoints+1, engine.Fold(search.Text)
	if tenant != "" {
		newest = `tenant = ANY (ARRAY[$1::text]) ORDER BY tenant DESC, created DESC`
	}
	if search.HasID() {
		limit = 0
	}
	_, err = pg.CollectByIndex(ctx, s.db, func(row pgx.CollectableRow) (struct{}, error) {
		var (
			e      engine.Endpoint
			exact  bool
			sealed pg.SealedRow
		)
		if err := row.Scan(&exact, &e.ID, &e.Tenant, &e.Status, &e.ExternalID, &e.Format, &sealed.ID, &sealed.Bytes); err != nil || len(found) > maxFound {
			return struct{}{}, err
		}
		err := s.db.OpenDetails(sealed, &e)
		opened++
		e.Details = e.Masked() // or a search could guess at what the masks hide
		if (exact || strings.Contains(engine.Fold(e.Name+"\n"+e.ExternalID+"\n"+e.URL), part)) &&
			!slices.ContainsFunc(found, func(known *engine.Endpoint) bool { return known.ID == e.ID }) {
			found = append(found, &e)
		}
		return struct{}{}, err
	}, `SELECT exact, id, tenant, status, coalesce(external_id, ''), settings ->> 'format', details, (SELECT bytes FROM hookline.sealed WHERE id = details)
		FROM (
			SELECT true AS exact, * FROM hookline.endpoints WHERE id = ANY ($2) AND ($1 = '' OR tenant = $1) AND created > hookline.tenant_floor(tenant)
			UNION ALL
			(SELECT true, * FROM hookline.endpoints WHERE tenant = ANY ($3) AND external_id = ANY ($4) AND status <> 'deleted' LIMIT $5)
			UNION ALL
			(SELECT false, * FROM hookline.endpoints WHERE status <> 'deleted' AND `+newest+` LIMIT $6)) e`,
		tenant, convert.Each(search.Endpoints, func(id engine.EndpointID) [16]byte { return id }), probed, search.Keys, maxFound+1, limit)
	return found, opened, err
}
