package httpapi

import (
	"encoding/json"
	"net/http"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/api"
)

// inbox is a receiver of messages whose data is a number.
type inbox struct {
	url string

	mu       sync.Mutex
	answer   func(number int) (status int)
	accepted []int
}

func newInbox(t testing.TB, answer func(number int) (status int)) *inbox {
	t.Helper()
	in := &inbox{answer: answer}
	in.url = newReceiver(t, func(w http.ResponseWriter, _ *http.Request, body []byte) {
		var message struct{ Data int }
		if err := json.Unmarshal(body, &message); err != nil {
			t.Errorf("the receiver got no number: %v", err)
		}
		in.mu.Lock()
		defer in.mu.Unlock()
		status := in.answer(message.Data)
		if status == http.StatusOK {
			in.accepted = append(in.accepted, message.Data)
		}
		w.WriteHeader(status)
	})
	return in
}

// refusingOnce answers the first request for one number with a status, and accepts all else.
func refusingOnce(refused, status int) func(int) int {
	done := false
	return func(number int) int {
		if number != refused || done {
			return http.StatusOK
		}
		done = true
		return status
	}
}

// through waits for a number, and returns all that were accepted.
func (in *inbox) through(f *fixture, last int) (accepted []int) {
	f.t.Helper()
	f.await("a message at the receiver", func() bool {
		in.mu.Lock()
		defer in.mu.Unlock()
		accepted = slices.Clone(in.accepted)
		return slices.Contains(accepted, last)
	})
	return accepted
}

func TestAnEndpointKeepsEachKeysOrderByDefault(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	in := newInbox(t, refusingOnce(2, http.StatusInternalServerError))
	f.createEndpoint(in.url, `,"retry":{"schedule":["50ms"]}`)
	f.post(acme+"/messages/batch", batchOf(`{"type":"a","ordering_key":"k","data":1}`, `{"type":"a","ordering_key":"k","data":2}`,
		`{"type":"a","ordering_key":"k","data":3}`)).is(http.StatusAccepted)
	assert.Equal(t, []int{1, 2, 3}, in.through(f, 3))
}

func TestOnlyNamingKeyOrderingBringsItsConcurrency(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	is := func(e api.Endpoint, ordering api.Ordering, inFlight int) {
		t.Helper()
		assert.Equal(t, ordering, e.Ordering)
		assert.Equal(t, inFlight, e.MaxInFlight)
	}
	e, path := f.createEndpoint(nowhere, "")
	is(e, api.OrderingKey, 1)
	is(f.patched(path, f.get(path).body), api.OrderingKey, 1)
	is(f.patched(path, `{"max_in_flight":null,"name":"n"}`), api.OrderingKey, 1)
	is(f.patched(path, `{"ordering":"key"}`), api.OrderingKey, 16)
	is(f.patched(path, `{"name":null}`), api.OrderingKey, 16)
	is(f.patched(path, `{"ordering":"best_effort"}`), api.OrderingBestEffort, 1)
	is(f.patched(path, `{"name":"n"}`), api.OrderingBestEffort, 1)
	is(f.patched(path, `{"ordering":null}`), api.OrderingKey, 1)

	for defaults, want := range map[string]api.Endpoint{
		`{"ordering":"best_effort"}`: {Ordering: api.OrderingBestEffort, MaxInFlight: 1},
		`{"ordering":"key"}`:         {Ordering: api.OrderingKey, MaxInFlight: 16},
		`{"max_in_flight":8}`:        {Ordering: api.OrderingKey, MaxInFlight: 8},
	} {
		e, _ := f.peer(func(o *setup) { o.EndpointDefaults = []byte(defaults) }).createEndpoint(nowhere, "")
		is(e, want.Ordering, want.MaxInFlight)
	}
}
