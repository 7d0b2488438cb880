package faults

import (
	"maps"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

// saboteur has a real server, whose strict endpoint is paused with a backlog.
type saboteur struct {
	t      *testing.T
	server *blackbox.Server
	load   *load
	strict *sink
}

func newSaboteur(t *testing.T) saboteur {
	t.Helper()
	server := blackbox.Start(t)
	l := newLoad(t, 1, server)
	s := saboteur{t, server, l, l.sinks[0]}
	s.strict.api.Update(J{"status": "paused"})
	l.publishToAll(burstSize)
	s.strict.api.WaitField("health.pending", "100")
	return s
}

// tamper changes the database behind the back of the server, which then has nothing cached.
func (s saboteur) tamper(statement string) {
	s.server.Stop()
	changed, err := connect(s.t, s.server.Env["HOOKLINE_DATABASE_URL"]).Exec(s.t.Context(), statement)
	require.NoError(s.t, err)
	require.NotZero(s.t, changed.RowsAffected())
	s.server.Restart()
}

const loseADelivery = `DELETE FROM hookline.backlog WHERE message = (SELECT max(message) FROM hookline.backlog)`

func TestTheCheckerCatchesARealServerThatBreaksAGuarantee(t *testing.T) {
	t.Parallel()
	for guarantee, sabotage := range map[Guarantee]func(saboteur){
		NothingMissing: func(s saboteur) { s.tamper(loseADelivery) },
		BytesKept:      func(s saboteur) { s.tamper(`UPDATE hookline.payloads SET data = '{}'`) },
		OrderKept:      func(s saboteur) { s.strict.api.Update(J{"ordering": BestEffort, "max_in_flight": 32}) },
		NothingInvented: func(s saboteur) {
			s.server.TenantNamed(s.t, s.strict.Tenant).Publish("order.paid", `{}`)
		},
		RepeatsBounded: func(s saboteur) {
			s.strict.api.Update(J{"status": "active"})
			s.strict.api.WaitField("health.pending", "0")
			s.load.begin("everything sent again", false)
			s.strict.api.Post("/replays", J{"select": "all"}).Expect(http.StatusAccepted)
		},
	} {
		t.Run(string(guarantee), func(t *testing.T) {
			t.Parallel()
			s := newSaboteur(t)
			sabotage(s)
			s.strict.api.Update(J{"status": "active"})
			require.Equal(t, []Guarantee{guarantee}, slices.Collect(maps.Keys(s.load.finish().Violations)))
		})
	}
}

func TestVerifyCatchesAProjectionThatLeftTheLog(t *testing.T) {
	t.Parallel()
	s := newSaboteur(t)
	requireProjectionsMatch(t, s.server)
	s.tamper(loseADelivery)
	require.Equal(t, 1, verifyProjections(t, s.server).ExitCode())
}
