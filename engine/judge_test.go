package engine

import (
	"cmp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var judgedAt = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func judged(e *Endpoint, at time.Time, answer Answer, j Judgement) Outcome {
	return Judge(e, Attempt{StartedAt: at, Answer: answer}, j)
}

func TestWhatEachAnswerMeans(t *testing.T) {
	for _, c := range []struct {
		code      int
		stopOn4xx bool
		result    DeliveryStatus
		failures  int // after two before
		disable   DisabledReason
	}{
		{200, false, Succeeded, 0, ""}, {299, false, Succeeded, 0, ""},
		{0, false, Pending, 3, ""}, {408, true, Pending, 3, ""}, {429, true, Pending, 3, ""}, {500, true, Pending, 3, ""},
		{302, true, Pending, 0, ""}, {404, false, Pending, 0, ""}, {404, true, Failed, 0, ""},
		{410, false, Failed, 0, DisabledGone},
	} {
		e := &Endpoint{Settings: DefaultSettings(), Circuit: Circuit{Failures: 2, FailingSince: judgedAt}}
		e.Retry.StopOn4xx = c.stopOn4xx
		out := judged(e, judgedAt, Answer{StatusCode: c.code}, Judgement{})
		require.Equal(t, c.result, out.Result, "%+v", c)
		require.Equal(t, c.failures, out.Circuit.Failures, "%+v", c)
		require.Equal(t, c.disable, out.Disable, "%+v", c)
	}
}

func TestRetryAfterHoldsTheEndpointOnlyWhenUsable(t *testing.T) {
	for header, hold := range map[string]time.Duration{
		"3": 3 * time.Second, " 60 ": time.Minute, "9999999999": time.Hour, "99999999999999999999999": time.Hour,
		"Tue, 01 Jan 2030 00:02:00 GMT": 2 * time.Minute, "Tuesday, 01-Jan-30 00:02:00 GMT": 2 * time.Minute,
		"Tue Jan  1 00:02:00 2030": 2 * time.Minute, "Wed, 01 Jan 2031 00:00:00 GMT": time.Hour,
		"Mon, 31 Dec 2029 23:00:00 GMT": 0, "-1": 0, "0": 0, "0.0": 0, "1e3": 0, "NaN": 0, "soon": 0, "": 0,
		"1.5": 1500 * time.Millisecond, ".25": 250 * time.Millisecond,
	} {
		e := &Endpoint{Settings: DefaultSettings()}
		out := judged(e, judgedAt, Answer{StatusCode: 503, RetryAfter: header}, Judgement{})
		next := judgedAt.Add(cmp.Or(hold, 5*time.Second))
		require.Equal(t, next, e.NotBefore(out.DueAt, judgedAt), header)
		trying := Trying{Counted: judgedAt, Planned: next}
		if hold == 0 {
			require.Equal(t, Circuit{Failures: 1, FailingSince: judgedAt, Trying: trying, LastError: "HTTP 503"}, e.Circuit, header)
		} else {
			require.Equal(t, Circuit{HoldUntil: next, Waits: 1, FailingSince: judgedAt, Trying: trying, LastError: "HTTP 503"}, e.Circuit, header)
		}
	}
}

func TestFailedProbesDoubleTheCooldownUpToItsCap(t *testing.T) {
	for cooldown, want := range map[time.Duration][]time.Duration{
		time.Minute: {time.Minute, 2 * time.Minute, 4 * time.Minute, 5 * time.Minute, 5 * time.Minute},
		time.Hour:   {time.Hour, time.Hour},
	} {
		e := &Endpoint{Settings: DefaultSettings()}
		e.Breaker = BreakerPolicy{Failures: 1, Cooldown: Duration(cooldown)}
		now := judgedAt
		for i, wait := range want {
			judged(e, now, Answer{StatusCode: 500}, Judgement{Probe: i > 0})
			require.Equal(t, BreakerOpen, e.BreakerState(now.Add(wait-1)))
			now = now.Add(wait)
			require.Equal(t, BreakerHalfOpen, e.BreakerState(now))
		}
		require.Equal(t, BreakerCloses, judged(e, now, Answer{StatusCode: 404}, Judgement{Probe: true}).Breaker)
	}
}

func TestOnlyUnbrokenFailureDisablesAnEndpoint(t *testing.T) {
	e := &Endpoint{Settings: DefaultSettings()}
	e.Retry.Schedule = []Duration{Duration(time.Hour)}
	at := func(minutes, code int) DisabledReason {
		return judged(e, judgedAt.Add(time.Duration(minutes)*time.Minute), Answer{StatusCode: code}, Judgement{DisableAfter: time.Hour}).Disable
	}
	require.Equal(t, []DisabledReason{"", "", "", "", DisabledFailing, ""},
		[]DisabledReason{at(0, 500), at(59, 200), at(61, 500), at(120, 404), at(121, 404), at(122, 500)})
}
