package engine

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPatternsOverlapExactlyIfSomeTypeMatchesBoth(t *testing.T) {
	t.Parallel()
	patterns := []string{"a", "b", "*"}
	for _, head := range patterns[:3:3] {
		for _, tail := range []string{".a", ".b", ".*", ".a.b", ".*.a", ".b.*", ".*.*"} {
			patterns = append(patterns, head+tail)
		}
	}
	types := []string{"a", "b"}
	for i := 0; strings.Count(types[i], ".") < 3; i++ {
		types = append(types, types[i]+".a", types[i]+".b")
	}
	for _, a := range patterns {
		for _, b := range patterns {
			allowed := AllowedTypes{TypePattern(a)}
			shared := slices.ContainsFunc(types, func(name string) bool {
				return allowed.Allow(MessageType(name)) && TypePattern(b).Matches(MessageType(name))
			})
			assert.Equal(t, shared, allowed.Overlap(TypePattern(b)), "%s and %s", a, b)
		}
	}
}

func TestAPublishAllowanceHoldsASecondAndLetsALargeBatchIntoDebt(t *testing.T) {
	t.Parallel()
	var a PublishAllowance
	waitFor := func(messages int, after time.Duration) time.Duration {
		a.Refill(10, judgedAt.Add(after))
		if refusal, refused := errors.AsType[*LimitError](a.Take(messages)); refused {
			return refusal.RetryAfter
		}
		return 0
	}
	assert.Zero(t, waitFor(10, 0))
	assert.Equal(t, 500*time.Millisecond, waitFor(5, 0))
	assert.Equal(t, 500*time.Millisecond, waitFor(100, 500*time.Millisecond), "a large batch waits until it is full")
	assert.Zero(t, waitFor(100, time.Hour))
	assert.Equal(t, 9100*time.Millisecond, waitFor(1, time.Hour))
	a.Charge(-100)
	assert.Zero(t, waitFor(10, time.Hour), "what was not stored is given back")
	a.Charge(1_000_000)
	assert.Equal(t, longestDebt+time.Second, waitFor(10, time.Hour))
}

func TestASuspensionHoldsAMachineAndCountsTowardNoDisabling(t *testing.T) {
	t.Parallel()
	const disableAfter = time.Hour
	e := &Endpoint{Version: 1, Settings: DefaultSettings()}
	e.Circuit.FailingSince, e.Circuit.Trying = judgedAt, Trying{Counted: judgedAt, Planned: judgedAt.Add(2 * disableAfter)}
	m := NewMachine(e, disableAfter, time.Time{})
	m.NextLoad(judgedAt)
	m.Loaded(&Page{Queue: []Delivery{{Place: Place{1, 1}}}})
	require.False(t, m.Update(e))

	e.Terms.Suspended = true
	require.True(t, m.Update(e))
	require.False(t, m.CanStart(judgedAt))

	now := judgedAt.Add(2 * disableAfter)
	e.Terms = Terms{ResumedAt: now}
	require.True(t, m.Update(e))
	out := m.Finish(Attempt{Delivery: m.Start(now), StartedAt: now, Answer: Answer{StatusCode: 500}}, 0)
	require.Empty(t, out.Disable)
}

func TestChangingItsRateDoesNotGetAnEndpointPastTheCeiling(t *testing.T) {
	t.Parallel()
	e := &Endpoint{Version: 1, Settings: DefaultSettings(), Terms: Terms{Limits: TenantLimits{RateLimit: 1}}}
	e.Ordering, e.RateLimit = BestEffort, 0.5
	m := NewMachine(e, 0, time.Time{})
	m.NextLoad(judgedAt)
	m.Loaded(&Page{Queue: []Delivery{{Place: Place{1, 1}}, {Place: Place{2, 2}}}})
	m.Finish(Attempt{Delivery: m.Start(judgedAt), StartedAt: judgedAt, Answer: Answer{StatusCode: 200}}, 0)
	e.Version, e.RateLimit = 2, 0
	m.Update(e)
	assert.False(t, m.CanStart(judgedAt.Add(900*time.Millisecond)))
	assert.True(t, m.CanStart(judgedAt.Add(time.Second)))
}

func TestADeferredMessageOfATypeBeyondTheLimitGetsNoDelivery(t *testing.T) {
	t.Parallel()
	var (
		roster Roster
		log    DeferredLog
	)
	roster.Set(Subscriber{EventTypes: []TypePattern{"*"}})
	log.Continue(DeferredPage{Roster: &roster, Allowed: AllowedTypes{"a.*"}, Messages: []LoggedMessage{{Type: "b.x"}, {Type: "a.x"}}})
	step := log.Step(10, func() bool { return true }, nil)
	require.Len(t, step, 2)
	assert.Empty(t, step[0].Matches)
	assert.Len(t, step[1].Matches, 1)
}
