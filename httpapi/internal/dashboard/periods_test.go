package dashboard_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

// A message lies just outside each period, and one just inside.
func TestEachPeriodIsWholeOverTrafficThatIsWeeksOld(t *testing.T) {
	t.Parallel()
	const day, margin = 24 * time.Hour, 5 * time.Minute
	server := blackbox.Start(t, blackbox.Env{"HOOKLINE_RETENTION": "2000h"})
	tenant := server.Tenant(t)
	endpoint := tenant.Endpoint(blackbox.NewReceiver(t))
	var (
		ages        []time.Duration
		ids, states []string
	)
	for _, period := range []time.Duration{30 * day, 7 * day, day, time.Hour} {
		for _, age := range []time.Duration{period + margin, period - margin} {
			ages, ids, states = append(ages, age), append(ids, tenant.Publish("a", "1")), append(states, "succeeded")
			endpoint.WaitDeliveries(states...)
		}
	}
	server.Stop()
	db, err := pgx.Connect(t.Context(), server.Env["HOOKLINE_DATABASE_URL"])
	require.NoError(t, err)
	defer db.Close(t.Context())
	_, err = db.Exec(t.Context(), `
		UPDATE hookline.events e SET occurred_at = now() - age, queued_at = queued_at - age, started_at = started_at - age
		FROM (SELECT position, ($1::interval[])[greatest(1, count(*) FILTER (WHERE kind = 'message.published' AND tenant = $2) OVER (ORDER BY position))] AS age
		      FROM hookline.events) aged
		WHERE e.position = aged.position`, ages, tenant.Name)
	require.NoError(t, err)
	_, err = db.Exec(t.Context(), `TRUNCATE hookline.stats; UPDATE hookline.stats_offset SET through = 0; SELECT hookline.roll_up_stats(1000)`)
	require.NoError(t, err)
	server.Restart()
	v, base := signedIn(t, server, adminKey(server)), endpointPage(tenant, endpoint)

	ago := func(age time.Duration) string { return time.Now().UTC().Add(-age).Format("2006-01-02T15:04") }
	weeksAgo := "since=" + ago(30*day) + "&until=" + ago(7*day)
	for query, count := range map[string]int{"range=1h": 1, "range=24h": 3, "range=7d": 5, "range=30d": 7, weeksAgo: 2} {
		for _, scope := range []string{"/ui", tenantPage(tenant), base} {
			assert.Regexp(t, fmt.Sprintf(`Delivered %d .*p99 [≈<] `, count), v.get(scope+"?"+query).expect(http.StatusOK).textAt("figures"), scope+query)
			assert.Equal(t, count, strings.Count(v.get(scope+"/slowest?"+query).textAt("slowest"), "Accepted"), scope+query)
		}
		assert.Contains(t, v.get(tenantPage(tenant)+"/groups?"+query).textAt("groups"), fmt.Sprintf("a %d %[1]d 0", count), query)
	}

	endpoint.Post("/replays", J{"message_ids": ids[1:2]}).Expect(http.StatusAccepted)
	endpoint.WaitDeliveries(append(states, "succeeded")...)
	accepted := tenant.Get("/messages/" + ids[1]).Get("accepted_at").Time().Format("Jan 2, 15:04:05")
	for _, scope := range []string{tenantPage(tenant), base} {
		listed := v.get(scope + "/deliveries?" + weeksAgo).textAt("deliveries")
		assert.Equal(t, 2, strings.Count(listed, accepted), "both deliveries show the time that the filter goes by")
		assert.Equal(t, 1, strings.Count(listed, ids[1]+" Replayed "))
	}
}
