package eventstore_test

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/storetest"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

func TestNodesThatLookAtOnceAnnounceACertificateOnce(t *testing.T) {
	t.Parallel()
	url := pgtest.NewMigratedDatabase(t)
	nodes, now := []*storetest.Store{storetest.Open(t, url), storetest.Open(t, url)}, time.Now().UTC().Truncate(time.Second)
	for _, left := range []time.Duration{engine.ExpiryWarning + time.Hour, engine.ExpiryWarning - time.Hour} {
		draft := &engine.Endpoint{Tenant: "acme", Settings: engine.DefaultSettings()}
		draft.TLSExpiry.At = now.Add(left)
		_, err := nodes[0].Control.CreateEndpoint(t.Context(), draft)
		require.NoError(t, err)
	}
	var looking sync.WaitGroup
	for i := range 8 {
		looking.Go(func() {
			_, err := nodes[i%2].Upkeep.AnnounceCertificates(t.Context())
			assert.NoError(t, err)
		})
	}
	looking.Wait()
	next, err := nodes[1].Upkeep.AnnounceCertificates(t.Context())
	require.NoError(t, err)
	assert.Equal(t, now.Add(time.Hour), next)
	var notices int
	require.NoError(t, storetest.Connect(t, url).QueryRow(t.Context(),
		`SELECT count(*) FROM hookline.events WHERE kind = 'message.published' AND type = 'endpoint.certificate_expiring'`).Scan(&notices))
	assert.Equal(t, 1, notices)
}
