package eventstore_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/storetest"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

func TestASecretThatCannotBeOpenedIsNotAnOutage(t *testing.T) {
	t.Parallel()
	s := storetest.Open(t, pgtest.NewMigratedDatabase(t))
	e, _ := storetest.PendingDelivery(t, s)
	_, err := s.SQL.Exec(t.Context(), `UPDATE hookline.sealed SET bytes = bytes || 'x'::bytea`)
	require.NoError(t, err)

	_, err = s.Dispatch.EndpointToServe(t.Context(), "acme", e.ID)
	require.ErrorContains(t, err, e.ID.String())
	require.NotErrorIs(t, err, engine.ErrUnavailable)
}
