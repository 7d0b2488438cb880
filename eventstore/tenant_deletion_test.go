package eventstore_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/eventstore/internal/storetest"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

func TestOnlyTheAdminSetsADeletedTenantUpAgain(t *testing.T) {
	t.Parallel()
	s := storetest.Open(t, pgtest.NewMigratedDatabase(t))
	endpoint := &engine.Endpoint{Tenant: "acme", Settings: engine.DefaultSettings()}
	for way, setUp := range map[string]func() error{
		"an endpoint": func() error { _, err := s.Control.CreateEndpoint(t.Context(), endpoint); return err },
		"a source": func() error {
			_, err := s.Catalog.CreateSource(t.Context(), &engine.Source{Tenant: "acme"})
			return err
		},
		"a token": func() error {
			_, err := s.Catalog.CreateToken(t.Context(), &catalog.Token{Tenant: "acme", Scope: engine.ScopePublish, CreatedAt: time.Now()}, catalog.TokenHash{1}, catalog.TokenHash{}, true)
			return err
		},
	} {
		require.NoError(t, s.Control.DeleteTenant(t.Context(), "acme"))
		// A node honours a token for a moment after it has been revoked.
		_, err := s.Control.CreateEndpoint(catalog.WithCall(t.Context(), catalog.Call{Token: engine.TokenID{1}}), endpoint)
		require.ErrorIs(t, err, engine.ErrTenantDeleted)
		_, err = s.Journal.Publish(t.Context(), storetest.DraftMessage(way))
		require.ErrorIs(t, err, engine.ErrTenantDeleted)

		require.NoError(t, setUp(), way)
		_, err = s.Journal.Publish(t.Context(), storetest.DraftMessage(way))
		require.NoError(t, err, way)
	}
	require.Equal(t, 3, storetest.QueryInt(t, s, `SELECT count(*) FROM hookline.events WHERE kind = 'message.published' AND tenant = 'acme'`))
}

// An application that embeds the portal makes tokens all the time. One that was left would open the next tenant of that name.
func TestNoTokenSlipsThroughADeletion(t *testing.T) {
	t.Parallel()
	url := pgtest.NewMigratedDatabase(t)
	s := storetest.Open(t, url)
	grant := func(hash byte) error {
		draft := &catalog.Token{Tenant: "acme", Scope: engine.ScopeRead, CreatedAt: time.Now()}
		_, err := s.Catalog.CreateToken(t.Context(), draft, catalog.TokenHash{hash}, catalog.TokenHash{}, false)
		return err
	}
	require.NoError(t, grant(1)) // as if access had been revoked just before

	deletion, late := storetest.Connect(t, url), make(chan error, 1)
	storetest.Exec(t, deletion, `BEGIN; SELECT hookline.change_tenant(1, now(), '{"kind": "tenant.deleted", "tenant": "acme"}')`)
	go func() { late <- grant(2) }()
	require.Eventually(t, func() bool {
		return storetest.QueryInt(t, s, `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`) > 0
	}, time.Minute, 5*time.Millisecond)
	storetest.Exec(t, deletion, `COMMIT`)

	require.ErrorIs(t, <-late, engine.ErrTenantDeleted)
	require.Zero(t, storetest.QueryInt(t, s, `SELECT (SELECT count(*) FROM hookline.tokens) + (SELECT count(*) FROM hookline.tenants)`))
}
