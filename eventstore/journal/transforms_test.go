package journal

import (
	"context"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
)

func TestOnlyCostlyTransformsWaitForTheProcessor(t *testing.T) {
	t.Parallel()
	s := &Store{filters: newFilters()}
	const plain, costly = `{"n": size(message.data), "all": message.data}`, `message.data.all(a, message.data.all(b, a == b))`
	m := &engine.Message{Tenant: "acme", Data: []byte(`[` + strings.Repeat(`"item",`, 200) + `"item"]`)}
	for _, source := range []string{plain, costly} {
		reshaped, err := s.Reshape(t.Context(), source, m)
		require.NoError(t, err)
		require.NoError(t, reshaped.Fault)
	}
	require.Zero(t, s.filters.processor.Held())

	for n := 0; s.filters.processor.TryAcquire(engine.Tenant(strconv.Itoa(n)), 1); {
		n++
	}
	impatient, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := s.Reshape(impatient, plain, m)
	require.NoError(t, err)
	_, err = s.Reshape(impatient, costly, m)
	require.Error(t, err)
}
