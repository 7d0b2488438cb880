package faults

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

// catchUp publishes to every endpoint, and waits until all that has been accepted by then has arrived.
func (l *load) catchUp() {
	l.t.Helper()
	l.publishToAll(1)
	l.awaitArrivals()
}

// awaitArrivals waits for all that has been accepted. If that stops coming, the history is
// judged as it stands: a later message might set free what would else have waited for good.
func (l *load) awaitArrivals() {
	l.t.Helper()
	l.mu.Lock()
	owed := len(l.messages)
	l.mu.Unlock()
	for before, since := -1, time.Now(); l.verdict == nil; time.Sleep(10 * time.Millisecond) {
		switch lacking := l.firstLacking(owed); {
		case lacking == nil:
			return
		case l.arrived > before:
			before, since = l.arrived, time.Now()
		case time.Since(since) > l.patience:
			l.t.Logf("gave up waiting for a message at %s (%s), whose health is %s",
				lacking.api.ID, lacking.Ordering, l.anyDoor().Get(lacking.path()).Get("health"))
			l.judge()
		}
	}
}

// firstLacking returns a sink that has not got one of the first messages, or nil.
func (l *load) firstLacking(messages int) *sink {
	l.mu.Lock()
	defer l.mu.Unlock()
	for ; l.arrived < messages; l.arrived++ {
		m := l.messages[l.arrived]
		for _, s := range l.sinks {
			if s.Tenant == m.Tenant && !m.Lost && !s.received[m.ID] {
				return s
			}
		}
	}
	return nil
}

func (l *load) judge() {
	l.mu.Lock()
	defer l.mu.Unlock()
	history := History{Messages: l.messages, Episodes: l.episodes}
	for _, s := range l.sinks {
		history.Endpoints = append(history.Endpoints, s.Endpoint)
	}
	l.verdict = new(Check(history))
}

// finish stops the producers and, once the server has nothing left to send, judges the history.
func (l *load) finish() Report {
	l.t.Helper()
	l.stopProducers()
	if l.verdict == nil {
		l.awaitQuiet()
		l.judge()
	}
	return *l.verdict
}

// awaitQuiet waits for an empty backlog behind a last message, and leaves what is missing then to the checker.
func (l *load) awaitQuiet() {
	l.t.Helper()
	l.publishToAll(1)
	for _, s := range l.sinks {
		blackbox.Wait(l.t, "the last message", func() bool {
			l.mu.Lock()
			defer l.mu.Unlock()
			return slices.ContainsFunc(l.messages[len(l.messages)-len(l.tenants):], func(m Message) bool { return s.received[m.ID] })
		})
		blackbox.WaitEqual(l.t, "0", "the backlog to empty", func() string {
			reply := l.insist(http.MethodGet, s.path(), "")
			require.NotNil(l.t, reply)
			return reply.Str("health.pending")
		})
	}
}

// requireSound finishes, and requires that every guarantee held.
func (l *load) requireSound() Report {
	l.t.Helper()
	report := l.finish()
	showViolations(l.t.Errorf, report)
	require.Equal(l.t, (len(l.messages)-report.Excused)*len(inFlight), report.Deliveries)
	return report
}

func showViolations(show func(string, ...any), report Report) {
	for guarantee, violations := range report.Violations {
		show("%q was broken %d times:\n%s", guarantee, len(violations), strings.Join(violations[:min(len(violations), 10)], "\n"))
	}
}
