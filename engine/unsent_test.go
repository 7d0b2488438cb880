package engine

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryFilterErrorButAMissingFieldFailsTheDeliveryAndQuotesNoData(t *testing.T) {
	t.Parallel()
	m := &Message{Type: "order.paid", Data: []byte(`{"text": "(PRIVATE", "none": null, "zero": 0, "index": 77777, "big": 9223372036854775807,
		"mixed": [{}, {"n": "PRIVATE"}], "items": [` + strings.Repeat(`1,`, 2000) + `1]}`)}
	for source, reason := range map[string]string{
		`message.data.items.all(a, message.data.items.all(b, a == b))`: "the filter failed: it passed its cost limit, which is about 100 ms of work",
		"true &&\n  message.data.none > 1":                             "the filter failed at line 2, column 21: a value has the wrong type, or is null",
		`int(message.data.text) > 1`:                                   "cannot be converted",
		`timestamp(message.data.text) > timestamp(0)`:                  "not an RFC 3339 time",
		`"a".matches(message.data.text)`:                               "not a regular expression",
		`timestamp(0).getHours(message.data.text) == 0`:                "cannot work with a value",
		`message.data.mixed[message.data.index] == 1`:                  "no item at that index",
		`1 / message.data.zero == 1`:                                   "division by zero",
		`1 % message.data.zero == 1`:                                   "modulus by zero",
		`message.data.big + 1 > 0`:                                     "out of range",
		`message.data.text`:                                            "it gave string, not true or false",
		`message.data.absent == 1 || message.data.text > 1`:            "wrong type",
		`message.data.absent == 1 || message.data.none.matches("x")`:   "wrong type",
		`message.data.absent == 1 || message.data.mixed[9]`:            "no item at that index",
		`message.data.mixed.exists(i, i.n > 1)`:                        "wrong type",
		`message.data.mixed.filter(i, i > 1).size() > 0`:               "wrong type",
		`message.data.none.startsWith("a") ? true : false`:             "wrong type",
		`[message.data.text + 1][0] in [1, 2] && has({}.no)`:           "",
		`message.data.absent == 1`:                                     "",
		`message.data.none.below == 1`:                                 "",
		`message.data.mixed.field == 1`:                                "",
		`message.data[message.data.text] == 1`:                         "",
		`message.data.mixed.exists(i, i.absent > 1)`:                   "",
		`message.data.none > 1 && false || message.data.no`:            "",
		`message.data.zero == 1`:                                       "",
	} {
		attempt := Screen(source, Delivery{}, m, judgedAt)
		require.NotNil(t, attempt, source)
		assert.NotRegexp(t, "PRIVATE|77777", attempt.Answer.Error, source)
		if reason == "" {
			assert.Equal(t, Cancelled, attempt.Unsent, "%s: %s", source, attempt.Answer.Error)
		} else {
			assert.Equal(t, Failed, attempt.Unsent, source)
			assert.Contains(t, attempt.Answer.Error, reason, source)
		}
	}
	for _, source := range []string{"", "message.data.zero == 0", "message.data.none > 1 || true"} {
		assert.Nil(t, Screen(source, Delivery{}, m, judgedAt), source)
	}
}

func TestFailuresWithoutARequestSpareTheCircuitAndAreAnnouncedAtARate(t *testing.T) {
	t.Parallel()
	e := &Endpoint{Settings: DefaultSettings(), Circuit: Circuit{Failures: 4, LastSuccess: judgedAt}}
	e.Retry.DisableOnExhaustion = true
	announced := func(now time.Time) (count int) {
		for range 100 {
			out := Judge(e, Attempt{StartedAt: now, Unsent: Failed}, Judgement{DisableAfter: 1})
			require.Equal(t, Failed, out.Result)
			require.Equal(t, Circuit{Failures: 4, LastSuccess: judgedAt, UnsentNoticesUntil: e.Circuit.UnsentNoticesUntil}, *out.Circuit)
			if !out.Quiet {
				count++
			}
		}
		return count
	}
	require.Equal(t, []int{10, 0, 1, 10}, []int{
		announced(judgedAt), announced(judgedAt.Add(time.Second)), announced(judgedAt.Add(time.Minute)), announced(judgedAt.Add(time.Hour)),
	})
	require.Equal(t, Active, e.Status)
}

func TestADeliveryThatEndsWithoutARequestUsesNoneOfTheRateLimit(t *testing.T) {
	t.Parallel()
	e := &Endpoint{Settings: DefaultSettings()}
	e.RateLimit = 1
	m := NewMachine(e, 0, time.Time{})
	m.NextLoad(judgedAt)
	m.Loaded(&Page{Queue: []Delivery{{Place: Place{1, 1}}, {Place: Place{2, 2}}, {Place: Place{3, 3}}}})
	m.Finish(Attempt{Delivery: m.Start(judgedAt), StartedAt: judgedAt, Unsent: Failed}, 0)
	require.True(t, m.CanStart(judgedAt))
	m.Finish(Attempt{Delivery: m.Start(judgedAt), StartedAt: judgedAt, Answer: Answer{StatusCode: 200}}, 0)
	require.False(t, m.CanStart(judgedAt))
}
