package eventstore

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/pgtest"
)

func TestASecretThatCannotBeOpenedIsNotAnOutage(t *testing.T) {
	t.Parallel()
	s := openStore(t, pgtest.NewMigratedDatabase(t))
	e, _ := pendingDelivery(t, s)
	_, err := s.queries.Exec(t.Context(), `UPDATE hookline.sealed SET bytes = bytes || 'x'::bytea`)
	require.NoError(t, err)

	_, err = s.EndpointToServe(t.Context(), "acme", e.ID)
	require.ErrorContains(t, err, e.ID.String())
	require.NotErrorIs(t, err, ErrUnavailable)
}
