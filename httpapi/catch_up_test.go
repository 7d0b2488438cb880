package httpapi

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/eventstore/upkeep"
)

// publishNumbers publishes, in one batch and under one ordering key, the numbers from first to last.
func (f *fixture) publishNumbers(messageType string, first, last int) {
	f.t.Helper()
	var messages []string
	for number := first; number <= last; number++ {
		messages = append(messages, fmt.Sprintf(`{"type":%q,"ordering_key":"k","data":%d}`, messageType, number))
	}
	f.post(acme+"/messages/batch", batchOf(messages...)).is(http.StatusAccepted)
}

func (f *fixture) awaitDisabled(path string) {
	f.t.Helper()
	f.await("a disabled endpoint", func() bool { return decode[api.Endpoint](f.get(path), http.StatusOK).Status == api.StatusDisabled })
}

func (f *fixture) requireLogIsTheTruth() {
	f.t.Helper()
	config, err := pgx.ParseConfig(f.databaseURL)
	require.NoError(f.t, err)
	findings, err := upkeep.Verify(f.t.Context(), config, func(string, int, int) {})
	require.NoError(f.t, err)
	for _, finding := range findings {
		require.Empty(f.t, finding.Examples, finding.Projection)
	}
}

func TestResumingSendsWhatWasMissedInOrder(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	everything := []int{1, 2, 3, 4, 5, 6, 7}
	type way struct {
		// steps are patches or, if they have "resume", replays.
		members string
		steps   []string
		want    []int
	}
	for i, w := range []way{
		{`,"ordering":"strict"`, []string{`{"status":"active"}`}, everything},
		{``, []string{`{"status":null}`}, everything},
		{`,"ordering":"best_effort"`, []string{`{"status":"paused"}`, `{"status":"active"}`}, everything},
		{``, []string{`{"status":"disabled"}`, `{"status":"active"}`}, everything},
		{``, []string{`{"select":"missed","subscribed_only":true,"resume":true}`}, everything},
		{``, []string{`{"select":"failed","resume":true}`}, everything},
		{``, []string{`{"status":"active","catch_up":false}`}, []int{1, 3, 4, 7}},
		{``, []string{`{"select":"failed","resume":true,"catch_up":false}`}, []int{1, 3, 4, 2, 7}},
	} {
		own := fmt.Sprint("way", i)
		f.publishNumbers(own, 0, 0) // before its time
		in := newInbox(t, refusingOnce(2, http.StatusGone))
		_, path := f.createEndpoint(in.url, `,"event_types":["`+own+`"]`+w.members)
		f.publishNumbers(own, 1, 4) // 3 and 4 stay in its backlog
		f.awaitDisabled(path)
		f.publishNumbers(own, 5, 6)
		for _, step := range w.steps {
			if strings.Contains(step, "resume") {
				f.post(path+"/replays", step).is(http.StatusAccepted)
			} else {
				f.patched(path, step)
			}
		}
		f.publishNumbers(own, 7, 7)
		assert.Equal(t, w.want, in.through(f, 7), w.steps)
	}
	f.requireLogIsTheTruth()
}

func TestACatchUpTakesTheFailuresOfTheOutageAndNoOthers(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	const last = 300 // more than one step reopens
	down := true
	in := newInbox(t, func(number int) int {
		switch {
		case number == 1 || (down && number > 2 && number < last):
			return http.StatusNotFound
		case down && number == last:
			down = false
			return http.StatusGone
		}
		return http.StatusOK
	})
	_, path := f.createEndpoint(in.url, `,"ordering":"strict","retry":{"schedule":[]},"event_types":["a"],"filter":"message.data > -5"`)
	f.publishNumbers("a", 1, 2)
	in.through(f, 2)
	f.await("its record", func() bool { return len(list[api.Delivery](f, path+"/deliveries?status=succeeded")) == 1 })
	f.publishNumbers("a", 3, 3)
	f.publish(`{"type":"a","data":null}`) // it fails on the filter, and must not get past it
	f.publishNumbers("a", 4, last+1)
	f.awaitDisabled(path)
	f.publishNumbers("b", -1, -1)
	f.publishNumbers("a", last+2, last+2)

	f.patched(path, `{"status":"paused","event_types":["a","b"]}`)
	f.await("the catch-up", func() bool { return list[api.Replay](f, path+"/replays")[0].Progress == 1 })
	assert.EqualValues(t, last-1, list[api.Replay](f, path+"/replays")[0].Queued)
	f.requireLogIsTheTruth()
	f.patched(path, `{"status":"active"}`)
	var want []int
	for number := 2; number <= last+2; number++ {
		want = append(want, number)
	}
	assert.Equal(t, want, in.through(f, last+2))
}

func TestWhatAPersonDisabledDoesNotCatchUp(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	in := newInbox(t, func(int) int { return http.StatusOK })
	_, path := f.createEndpoint(in.url, `,"status":"disabled"`)
	f.publishNumbers("a", 1, 1)
	f.patched(path, `{"status":"active"}`)
	f.publishNumbers("a", 2, 2)
	assert.Equal(t, []int{2}, in.through(f, 2))
}
