package eventstore

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/pgtest"
)

func TestOnlyTheAdminSetsADeletedTenantUpAgain(t *testing.T) {
	t.Parallel()
	s := openStore(t, pgtest.NewMigratedDatabase(t))
	endpoint := &engine.Endpoint{Tenant: "acme", Settings: engine.DefaultSettings()}
	for way, setUp := range map[string]func() error{
		"an endpoint": func() error { _, err := s.CreateEndpoint(t.Context(), endpoint); return err },
		"a source":    func() error { _, err := s.CreateSource(t.Context(), &engine.Source{Tenant: "acme"}); return err },
		"a token": func() error {
			_, err := s.CreateToken(t.Context(), &Token{Tenant: "acme", Scope: engine.ScopePublish, CreatedAt: time.Now()}, TokenHash{1}, TokenHash{})
			return err
		},
	} {
		require.NoError(t, s.DeleteTenant(t.Context(), "acme"))
		// A node honours a token for a moment after it has been revoked.
		_, err := s.CreateEndpoint(WithCall(t.Context(), Call{Token: engine.TokenID{1}}), endpoint)
		require.ErrorIs(t, err, ErrTenantDeleted)
		_, err = s.Publish(t.Context(), draftMessage(way))
		require.ErrorIs(t, err, ErrTenantDeleted)

		require.NoError(t, setUp(), way)
		_, err = s.Publish(t.Context(), draftMessage(way))
		require.NoError(t, err, way)
	}
	require.Equal(t, 3, queryInt(t, s, `SELECT count(*) FROM hookline.events WHERE kind = 'message.published' AND tenant = 'acme'`))
}
