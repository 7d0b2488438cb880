package engine

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// tenantLog is one tenant's part of the log, as hookline.read_deferred gives it.
type tenantLog struct {
	messages []LoggedMessage
	changes  []LoggedChange
}

func (l *tenantLog) next() Position { return Position(1 + len(l.messages) + len(l.changes)) }

func (l *tenantLog) publish(messageType MessageType) {
	l.messages = append(l.messages, LoggedMessage{Position: l.next(), Type: messageType})
}

func (l *tenantLog) set(endpoint byte, status Status, pattern TypePattern, filter string) {
	l.changes = append(l.changes, LoggedChange{
		Position: l.next(), Endpoint: [16]byte{endpoint}, Status: status, EventTypes: []TypePattern{pattern}, Filter: filter,
	})
}

func (l *tenantLog) read(d *DeferredLog, first, limit int) {
	page := DeferredPage{Messages: l.messages[first:min(first+limit, len(l.messages))], Since: d.KnownThrough()}
	if page.Since < 0 {
		page.Since, page.Roster = page.Messages[0].Position-1, &Roster{}
	}
	for _, c := range l.changes {
		if c.Position <= page.Since && page.Roster != nil {
			c.ApplyTo(page.Roster)
		} else if c.Position > page.Since && c.Position < page.Messages[len(page.Messages)-1].Position {
			page.Changes = append(page.Changes, c)
		}
	}
	d.Continue(page)
}

// owed finds a message's endpoints the slow way.
func (l *tenantLog) owed(m LoggedMessage) (endpoints []byte) {
	latest := map[byte]LoggedChange{}
	for _, c := range l.changes {
		if c.Position < m.Position {
			latest[c.Endpoint[0]] = c
		}
	}
	for endpoint, c := range latest {
		if c.Status.Collects() && c.EventTypes[0].Matches(m.Type) && (c.Filter == "" || m.Position%2 == 0) {
			endpoints = append(endpoints, endpoint)
		}
	}
	slices.Sort(endpoints)
	return endpoints
}

func passesEven(ahead []LoggedMessage, _ string) (bool, error) { return ahead[0].Position%2 == 0, nil }

func always() bool { return true }

func endpointsOf(m MatchedMessage) (endpoints []byte) {
	for _, match := range m.Matches {
		if match.Delivers {
			endpoints = append(endpoints, match.Endpoint[0])
		}
	}
	slices.Sort(endpoints)
	return endpoints
}

func TestALateRouterSeesTheEndpointsAsTheyWere(t *testing.T) {
	var (
		log    tenantLog
		router DeferredLog
	)
	log.set(1, Active, "*", "")
	log.publish("a")
	log.set(2, Active, "*", "")
	log.set(1, Deleted, "*", "")
	log.publish("a")

	log.read(&router, 0, 2)
	step := router.Step(100, always, passesEven)
	require.Equal(t, [][]byte{{1}, {2}}, [][]byte{endpointsOf(step[0]), endpointsOf(step[1])})
}

func TestDeferredMessagesGetTheSameMatchesWhereverPagesStepsAndFailuresFall(t *testing.T) {
	t.Parallel()
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var (
			log    tenantLog
			router DeferredLog
		)
		for range 80 {
			if random.IntN(3) == 0 {
				log.set(byte(random.IntN(5)), []Status{Active, Active, Paused, Disabled}[random.IntN(4)],
					[]TypePattern{"*", "a.*", "b.x"}[random.IntN(3)], []string{"", "even"}[random.IntN(2)])
			} else {
				log.publish([]MessageType{"a.x", "a.y", "b.x"}[random.IntN(3)])
			}
		}
		for stored := 0; stored < len(log.messages); {
			if router.Len() == 0 {
				log.read(&router, stored, 1+random.IntN(20))
			}
			step := router.Step(1+random.IntN(10), func() bool { return random.IntN(5) > 0 }, passesEven)
			if random.IntN(5) == 0 { // it could not be stored
				router = DeferredLog{}
				continue
			}
			require.NotEmpty(t, step, "seed %d", seed)
			for _, m := range step {
				require.Equal(t, log.messages[stored], *m.LoggedMessage, "seed %d", seed)
				require.Equal(t, log.owed(*m.LoggedMessage), endpointsOf(m), "seed %d", seed)
				stored++
			}
		}
	}
}
