package engine

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestRetryAfterIsHonouredOnAnyErrorAndOnlyABusyReceiverIsExcused(t *testing.T) {
	for _, c := range []struct {
		code             int
		header           string
		hold             time.Duration
		failures, spared int
	}{
		{429, "30", 30 * time.Second, 0, 1}, {503, "60", time.Minute, 0, 1}, {429, "61", 61 * time.Second, 0, 0},
		{500, "30", 30 * time.Second, 1, 0}, {413, "30", 30 * time.Second, 0, 0}, {302, "30", 0, 0, 0},
	} {
		e := &Endpoint{Settings: DefaultSettings()}
		out := judged(e, judgedAt, Answer{StatusCode: c.code, RetryAfter: c.header}, Judgement{})
		require.Equal(t, c.hold, later(e.Circuit.HoldUntil, judgedAt).Sub(judgedAt), "%+v", c)
		require.Equal(t, []int{c.failures, c.spared}, []int{e.Circuit.Failures, out.Spared}, "%+v", c)
		require.LessOrEqual(t, out.DueAt.Sub(judgedAt), 5*time.Second, "the wait is the circuit's, and a new URL ends it")
	}
}

func TestAReceiverThatAlwaysAsksForNextToNoWaitOpensTheBreaker(t *testing.T) {
	for header, requests := range map[string]int{"0": 5, "0.001": maxWaits + 5, "0.2": maxWaits + 5} {
		s := quietSimulation(t, ByKey, 5)
		s.stored.OrderingByDefault = true
		s.enqueue(0, 300)
		s.spawn()
		s.settle(s.now.Add(9*time.Second), func(Delivery) Answer { return Answer{StatusCode: 503, RetryAfter: header} })
		require.Equal(t, requests, s.attempts, header)
		require.Equal(t, BreakerOpen, s.stored.BreakerState(s.now), header)
	}
}

func TestABurstGoesOutAtThePaceThatTheReceiverAsksFor(t *testing.T) {
	for _, ordering := range []Ordering{BestEffort, Strict, ByKey} { // the last with 16 at once
		s := quietSimulation(t, ordering, 5)
		s.stored.Retry.Schedule = nil
		s.enqueue(0, 20)
		s.spawn()
		began, accepted, last := s.now, 0, time.Time{}
		s.settle(s.now.Add(time.Hour), func(d Delivery) Answer {
			if s.now.Sub(last) < time.Second {
				return Answer{StatusCode: 429, RetryAfter: "1"}
			}
			accepted, last = accepted+1, s.now
			return accept(d)
		})
		require.Equal(t, 20, accepted, ordering)
		require.LessOrEqual(t, last.Sub(began), 20*time.Second, ordering)
	}
}

func TestBriefWaitsAreFreeOnlyWithinTheirBounds(t *testing.T) {
	busy := Answer{StatusCode: 429, RetryAfter: "1"}
	s := quietSimulation(t, Strict, 5)
	s.enqueue(0, 1)
	s.spawn()
	s.settle(s.now.Add(100*time.Hour), func(Delivery) Answer { return busy })
	require.Empty(t, s.store.backlog)
	require.Equal(t, maxWaits+len(s.stored.Retry.Schedule)+1, s.attempts)

	worn := Attempt{StartedAt: judgedAt, Answer: busy, Delivery: Delivery{Attempts: maxSpared, Spared: maxSpared}}
	out := Judge(&Endpoint{Settings: DefaultSettings()}, worn, Judgement{})
	require.Equal(t, judgedAt.Add(5*time.Second), out.DueAt)
}

func TestDiscordsWaitIsReadInTheUnitThatItMeant(t *testing.T) {
	const copied, versioned = "https://discord.com/api/webhooks/1/t", "https://discord.com/api/v10/webhooks/1/t"
	for _, c := range []struct {
		url, header, body string
		want              time.Duration
	}{
		{copied, "2000", `{"global": false, "retry_after": 2000}`, 2 * time.Second},
		{copied, "2000", `{"global": ********, "retry_after": 0.35}`, 350 * time.Millisecond},
		{copied, "2000", `{"retry_after": 2}`, 2 * time.Second},
		{copied, "2000", ``, 2 * time.Second},
		{copied, "", `{"retry_after":1500}`, 1500 * time.Millisecond},
		{copied, "2000", `<title>Access denied</title>`, 2000 * time.Second},
		{"https://ptb.discordapp.com/api/v6/webhooks/1/t", "2000", `{"retry_after": 2000}`, 2 * time.Second},
		{versioned, "65", `{"retry_after": 64.57}`, 64570 * time.Millisecond},
		{versioned, "2", `{"retry_after": 2}`, 2 * time.Second},
		{"https://example.com/api/webhooks/1/t", "2000", `{"retry_after": 0.35}`, 2000 * time.Second},
	} {
		e := &Endpoint{Settings: DefaultSettings(), Details: Details{URL: c.url}}
		judged(e, judgedAt, Answer{StatusCode: 429, RetryAfter: c.header, Body: []byte(c.body)}, Judgement{})
		require.Equal(t, c.want, e.Circuit.HoldUntil.Sub(judgedAt), "%+v", c)
	}
}

func TestAChatWebhookThatWasRemovedIsGone(t *testing.T) {
	for _, c := range []struct {
		format Format
		body   string
		want   DisabledReason
	}{
		{FormatDiscord, `{"message": "Unknown Webhook", "code": 10015}`, DisabledGone},
		{FormatSlack, "no_service", DisabledGone}, {FormatSlack, "channel_not_found", DisabledGone},
		{FormatSlack, "404 page not found", ""}, {FormatStandard, "no_service", ""},
	} {
		e := &Endpoint{Settings: DefaultSettings()}
		e.Format = c.format
		require.Equal(t, c.want, judged(e, judgedAt, Answer{StatusCode: 404, Body: []byte(c.body)}, Judgement{}).Disable, "%+v", c)
	}
}
