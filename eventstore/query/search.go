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
	maxProbedTenants = 5000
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
	if tenant != "" {
		return s.searchIn(ctx, tenant, []string{string(tenant)}, search)
	}
	if search.HasID() { // which is far cheaper to find than a key that has it inside
		if found, err := s.searchIn(ctx, "", nil, search); err != nil || len(found.Messages)+len(found.Endpoints) > 0 {
			return found, err
		}
	}
	busiest, err := s.placeTenants(ctx, TenantFilter{Sort: TenantsByVolume}, engine.Paging{Limit: maxProbedTenants})
	if err != nil {
		return nil, err
	}
	found, err := s.searchIn(ctx, "", idsOf(busiest), search)
	if err != nil {
		return nil, err
	}
	tenants, more, err := s.searchTenants(ctx, search)
	found.Tenants, found.Incomplete = tenants, found.Incomplete || more || (len(busiest) > maxProbedTenants && !search.HasID())
	return found, err
}

// searchIn finds messages and endpoints. It asks only the probed tenants for keys.
func (s *Store) searchIn(ctx context.Context, tenant engine.Tenant, probed []string, search *engine.Search) (_ *Found, err error) {
	var found Found
	if found.Messages, err = s.searchMessages(ctx, tenant, probed, search); err != nil {
		return nil, err
	}
	var opened int
	if found.Endpoints, opened, err = s.searchEndpoints(ctx, tenant, probed, search); err != nil {
		return nil, err
	}
	found.Incomplete = opened > maxOpenedEndpoints || max(len(found.Messages), len(found.Endpoints)) > maxFound
	found.Messages, found.Endpoints = found.Messages[:min(len(found.Messages), maxFound)], found.Endpoints[:min(len(found.Endpoints), maxFound)]
	return &found, nil
}

func (s *Store) searchTenants(ctx context.Context, search *engine.Search) (_ []TenantSummary, more bool, err error) {
	matching, err := s.placeTenants(ctx, TenantFilter{Text: search.Text, Sort: TenantsByVolume}, engine.Paging{Limit: maxFound})
	if err != nil {
		return nil, false, err
	}
	// "acme" comes first, however many like "acme-1" are busier. What looks like a label, as in "tenant:7", may be part of the id.
	others := slices.DeleteFunc(idsOf(matching[:min(len(matching), maxFound)]), func(id string) bool { return slices.Contains(search.Keys, id) })
	tenants, err := s.summarize(ctx, slices.Concat(search.Keys, others))
	return tenants, len(matching) > maxFound, err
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
			(SELECT true, * FROM (SELECT * FROM hookline.endpoints WHERE settings ->> 'former_id' = ANY ($4) OFFSET 0) moved
			 WHERE ($1 = '' OR tenant = $1) AND status <> 'deleted' LIMIT $5)
			UNION ALL
			(SELECT false, * FROM hookline.endpoints WHERE status <> 'deleted' AND `+newest+` LIMIT $6)) e`,
		tenant, convert.Each(search.Endpoints, func(id engine.EndpointID) [16]byte { return id }), probed, search.Keys, maxFound+1, limit)
	return found, opened, err
}
