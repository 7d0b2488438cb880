package eventstore_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/eventstore/internal/storetest"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

func TestAJumpOfTheClockNeitherEvictsANodeNorKeepsADeadOne(t *testing.T) {
	t.Parallel()
	url, shift := pgtest.NewDatabaseWithClock(t)
	owner, peer := storetest.Open(t, url), storetest.Open(t, url)
	beat := int64(0)
	claims := func(s *storetest.Store, ttl time.Duration) bool {
		beat++
		_, got := storetest.ClaimLease(t, s, beat, ttl, 0)
		return got
	}
	require.True(t, claims(owner, time.Minute))
	require.False(t, claims(peer, time.Minute))
	shift(20 * 24 * time.Hour)
	require.False(t, claims(peer, time.Minute))
	shift(0) // the owner, which says no more, now expires in twenty days
	require.False(t, claims(peer, 10*time.Second))
	require.False(t, claims(peer, time.Minute))
	shift(11 * time.Second)
	require.True(t, claims(peer, time.Minute))
}

func TestTheLogFollowsAClockBackOnlyOverWhatAClockAheadExplains(t *testing.T) {
	t.Parallel()
	s := storetest.Open(t, pgtest.NewMigratedDatabase(t))
	for name, c := range map[string]struct {
		times   []string
		follows bool
	}{
		"two hours fast all along":        {[]string{"-9 days", "-1s", "1 hour", "2 hours"}, true},
		"twenty days ahead for three":     {[]string{"-3 days -1 minute", "17 days", "20 days"}, true},
		"the clock is twenty days behind": {[]string{"-1 hour", "1 hour", "20 days"}, false},
		"the clock is before all history": {[]string{"50 years", "50 years 2 days"}, false},
	} {
		_, err := s.SQL.Exec(t.Context(), `TRUNCATE hookline.events, hookline.setbacks`)
		require.NoError(t, err)
		_, err = s.SQL.Exec(t.Context(), `INSERT INTO hookline.events (position, occurred_at, id, kind, tenant)
			SELECT nextval('hookline.positions'), now() + t::interval, gen_random_uuid(), 'message.published', 'acme' FROM unnest($1::text[]) t`, c.times)
		require.NoError(t, err)
		m := storetest.DraftMessage("")
		_, err = s.Journal.Publish(t.Context(), m)
		require.NoError(t, err)
		require.Equal(t, c.follows, !m.AcceptedAt.After(time.Now()), name)
	}
}
