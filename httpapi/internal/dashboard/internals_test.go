package dashboard

import (
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/internal/portal"
	"github.com/hookline/hookline/internal/testkit/property"
)

func TestACookieOpensOnlyInTimeUnderItsNameAndWithItsKey(t *testing.T) {
	withKeys := func(keys ...[32]byte) *cookies {
		c, err := newCookies(keys, false)
		require.NoError(t, err)
		return c
	}
	seal := func(lifetime time.Duration) string {
		reply := httptest.NewRecorder()
		require.NoError(t, setCookie(withKeys([32]byte{1}), reply, new(http.Request), sessionCookie, "the credential", lifetime))
		cookie, err := http.ParseSetCookie(reply.Header().Get("Set-Cookie"))
		require.NoError(t, err)
		return cookie.Value
	}
	open := func(c *cookies, name, value string) string {
		text, _ := readCookie[string](c, &http.Request{Header: http.Header{"Cookie": {name + "=" + value}}}, name)
		return text
	}
	rotated := withKeys([32]byte{2}, [32]byte{1})
	assert.Equal(t, "the credential", open(rotated, sessionCookie, seal(time.Hour)))
	assert.Empty(t, open(rotated, sessionCookie, seal(-time.Second)))
	assert.Empty(t, open(rotated, noticeCookie, seal(time.Hour)))
	assert.Empty(t, open(withKeys([32]byte{2}), sessionCookie, seal(time.Hour)))

	box, err := base64.RawURLEncoding.DecodeString(seal(time.Hour))
	require.NoError(t, err)
	assert.NotContains(t, string(box), "credential")
}

func labels(ticks []tick) (texts []string) {
	for _, each := range ticks {
		texts = append(texts, each.Label)
	}
	return texts
}

func TestAxesHaveRoundLabels(t *testing.T) {
	assert.Equal(t, []string{"0", "1"}, labels(countAxis(1).ticks()))
	assert.Equal(t, []string{"0", "500", "1k", "1.5k"}, labels(countAxis(1234).ticks()))
	assert.Equal(t, []string{"0", "2M", "4M", "6M"}, labels(countAxis(5e6).ticks()))
	assert.Equal(t, []string{"0", "1\u00a0ms"}, labels(durationAxis(0).ticks()))
	assert.Equal(t, []string{"0", "30\u00a0s", "1\u00a0min", "1.5\u00a0min"}, labels(durationAxis(70*time.Second).ticks()))
}

func TestChartsDrawTheirNumbersToScale(t *testing.T) {
	steps := []api.StatsStep{
		{Tally: api.Tally{FailedAttempts: 4, FailedDeliveries: 1, Latency: api.LatencyStats{Percentiles: api.Percentiles{P50: new(10.0)}}}},
		{},
		{Tally: api.Tally{Latency: api.LatencyStats{Percentiles: api.Percentiles{P50: new(100.0)}}}},
		{Tally: api.Tally{Latency: api.LatencyStats{Percentiles: api.Percentiles{P50: new(1000.0)}}}},
	}
	charts := chartsOf(&api.Stats{Steps: steps}, scales[0], "")
	throughput, failures, latencies := charts[0], charts[1], charts[4]
	assert.NotEmpty(t, throughput.Empty)

	require.Len(t, failures.Bars, 2)
	gaveUp, retried := failures.Bars[0], failures.Bars[1]
	assert.Equal(t, []percent{0.75, 0.25, 0, 0.75}, []percent{gaveUp.Y, gaveUp.Height, retried.Y, retried.Height})
	assert.Equal(t, []string{"1", "3"}, failures.Columns[0].Values)

	assert.Equal(t, []string{"10\u00a0ms", "100\u00a0ms", "1\u00a0s"}, labels(latencies.Values))
	assert.Equal(t, "M12.50 100.00L12.50 100.00M62.50 50.00L62.50 50.00L87.50 0.00", latencies.Lines[0].Path, "a step without a value is a gap")
}

func TestAWaterfallsStepsAreVisibleInOrderAndWithinItsAxis(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		now := time.Unix(1_800_000_000, 0)
		d := api.Delivery{Status: rapid.SampledFrom([]api.DeliveryStatus{api.DeliveryPending, api.DeliveryFailed}).Draw(t, "status"), CreatedAt: now}
		later := func() time.Time { // or earlier: clocks differ
			now = now.Add(time.Duration(rapid.Int64Range(-1000, 1e9).Draw(t, "milliseconds")) * time.Millisecond)
			return now
		}
		for number := range rapid.IntRange(1, 101).Draw(t, "attempts") {
			answer := api.Answer{DurationMS: rapid.Int64Range(0, 30_000).Draw(t, "duration")}
			d.Attempts = append(d.Attempts, api.Attempt{Number: number + 1, StartedAt: later(), Answer: answer})
		}
		viewed := later()
		d.NextAttemptAt = new(later())

		var reached percent
		for _, s := range newWaterfall(d, viewed).Steps {
			require.InDelta(t, float64(reached), float64(s.X), 1e-9)
			require.Greater(t, s.Width, percent(0.0009))
			reached = s.X + s.Width
		}
		require.LessOrEqual(t, reached, percent(1+1e-9))
	})
}

func TestEveryReasonToWaitHasWords(t *testing.T) {
	for _, reason := range []api.WaitReason{
		api.WaitQueue, api.WaitInFlight, api.WaitRetry, api.WaitOrdering, api.WaitBreaker,
		api.WaitRetryAfter, api.WaitRateLimit, api.WaitPaused, api.WaitDisabled,
	} {
		assert.NotEmpty(t, stateOf(api.Delivery{Status: api.DeliveryPending, WaitingFor: &reason}).Reason, reason)
	}
}

func TestAPortalWithoutALogoGetsAPlainOneInItsColour(t *testing.T) {
	mux, reply := http.NewServeMux(), httptest.NewRecorder()
	company := companyBrand(mux, &portal.Settings{Colors: &portal.Colors{Light: portal.Color{0xb4, 0x53, 0x09}}})
	mux.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, company.Logo, nil))
	assert.Contains(t, reply.Body.String(), `fill="#b45309"`)
}

func TestEveryPageParses(t *testing.T) {
	require.NotEmpty(t, staffPages)
	for name, parse := range staffPages {
		_, err := parse()
		require.NoError(t, err, name)
	}
}

func TestAChangeThatWaitsForAnUpgradeDoesNotBlameTheDatabase(t *testing.T) {
	for upgrading, want := range map[bool]string{true: "An upgrade is under way", false: "The database did not answer"} {
		reply := httptest.NewRecorder()
		v := &visit{
			dashboard: &dashboard{Options: Options{Upgrading: func() bool { return upgrading }}},
			w:         reply, r: httptest.NewRequest(http.MethodPost, Root, nil), who: &api.Identity{Admin: true},
		}
		v.fail(&api.Problem{Status: http.StatusServiceUnavailable, Code: api.CodeUnavailable})
		assert.Contains(t, reply.Body.String(), want)
	}
}
