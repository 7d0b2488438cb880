package blackbox

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Timeout bounds every wait. It is long for the sake of overloaded machines.
const Timeout = 90 * time.Second

const (
	firstPoll   = 2 * time.Millisecond
	slowestPoll = 100 * time.Millisecond
	// A costly question is asked less often, or it would take the processor from the work that it waits for.
	restAfterPoll = 4
	longestRest   = 500 * time.Millisecond
)

// Wait polls until done returns true. It does so on the caller's goroutine, so
// done may fail the test. What completes the sentence "waiting for ...".
func Wait(tb testing.TB, what string, done func() bool) {
	tb.Helper()
	require.True(tb, poll(done), "gave up waiting for %s", what)
}

// WaitEqual polls until get returns want.
func WaitEqual[T comparable](tb testing.TB, want T, what string, get func() T) {
	tb.Helper()
	var got T
	poll(func() bool { got = get(); return got == want })
	require.Equal(tb, want, got, "gave up waiting for %s", what)
}

func poll(done func() bool) bool {
	deadline := time.Now().Add(Timeout)
	for pause := firstPoll; ; pause = min(2*pause, slowestPoll) {
		asked := time.Now()
		if done() {
			return true
		}
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(max(pause, min(restAfterPoll*time.Since(asked), longestRest)))
	}
}
