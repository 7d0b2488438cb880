package engine

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const defaultDisableAfter = 120 * time.Hour

func TestTimeInWhichTheReceiverWasNotTriedDisablesNothing(t *testing.T) {
	t.Parallel()
	later := judgedAt.Add(2 * defaultDisableAfter)
	longWait := []Duration{Duration(2 * defaultDisableAfter)}
	for name, c := range map[string]struct {
		schedule        []Duration
		deliveringSince time.Time
		want            DisabledReason
	}{
		"nothing to send":               {},
		"a retry that Hookline held up": {schedule: []Duration{Duration(time.Second)}},
		"down during the wait":          {schedule: longWait, deliveringSince: later.Add(-time.Minute)},
		"waiting for the retry":         {schedule: longWait, want: DisabledFailing},
	} {
		e := &Endpoint{Settings: DefaultSettings()}
		e.Retry.Schedule = c.schedule
		judged(e, judgedAt, Answer{StatusCode: 500}, Judgement{DisableAfter: defaultDisableAfter})
		out := judged(e, later, Answer{StatusCode: 500}, Judgement{DisableAfter: defaultDisableAfter, DeliveringSince: c.deliveringSince})
		require.Equal(t, c.want, out.Disable, name)
		require.Equal(t, judgedAt, e.Circuit.FailingSince, name)
	}
}

func TestACircuitFromBeforeTryingWasMeasuredStartsAtNothing(t *testing.T) {
	t.Parallel()
	e := &Endpoint{Settings: DefaultSettings()}
	require.NoError(t, json.Unmarshal([]byte(`{"failures": 1, "failing_since": "2020-01-01T00:00:00Z"}`), &e.Circuit))
	require.Empty(t, judged(e, judgedAt, Answer{StatusCode: 500}, Judgement{DisableAfter: time.Second}).Disable)
	require.Zero(t, e.Circuit.Trying.Spent)
}

func TestADeadReceiverWithSteadyTrafficIsDisabledOnTimeThroughRestarts(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		code     int
		schedule []Duration
	}{
		"behind the breaker": {503, DefaultSettings().Retry.Schedule},
		"answering 404":      {404, DefaultSettings().Retry.Schedule},
		"without retries":    {404, nil},
	} {
		e := &Endpoint{Settings: DefaultSettings()}
		e.Retry.Schedule = c.schedule
		now := judgedAt
		for ; e.Status == Active && now.Sub(judgedAt) < 2*defaultDisableAfter; now = e.NotBefore(now.Add(4*time.Minute), now) {
			out := judged(e, now, Answer{StatusCode: c.code}, Judgement{
				Probe: e.BreakerState(now) == BreakerHalfOpen, DisableAfter: defaultDisableAfter, DeliveringSince: now.Truncate(24 * time.Hour),
			})
			stored, err := json.Marshal(out.Circuit)
			require.NoError(t, err)
			e.Circuit = Circuit{}
			require.NoError(t, json.Unmarshal(stored, &e.Circuit))
		}
		require.Equal(t, DisabledFailing, e.DisabledReason, name)
		require.WithinRange(t, now, judgedAt.Add(defaultDisableAfter), judgedAt.Add(defaultDisableAfter+time.Hour), name)
	}
}

func TestTheAnswerOfAFormerURLIsNotHeldAgainstTheNewOne(t *testing.T) {
	t.Parallel()
	e := &Endpoint{Version: 1, Settings: DefaultSettings(), Details: Details{URL: "https://old.example.com"}}
	m := NewMachine(e, time.Hour, time.Time{})
	m.NextLoad(judgedAt)
	m.Loaded(&Page{Queue: []Delivery{{Place: Place{1, 1}}}})
	d := m.Start(judgedAt)
	e.Version, e.Resumed, e.URL = 2, 2, "https://new.example.com"
	m.Update(e)
	out := m.Finish(Attempt{Delivery: d, StartedAt: judgedAt, Answer: Answer{StatusCode: 410}}, 0)
	require.Equal(t, Pending, out.Result)
	require.Equal(t, Active, m.Endpoint().Status)
	require.Zero(t, m.Endpoint().Circuit)
}
