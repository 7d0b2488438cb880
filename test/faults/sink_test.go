package faults

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

const (
	// Of a hundred requests, a receiver refuses and drops so many.
	refusedPercent, droppedPercent = 4, 2
	slowestAnswer                  = 8 * time.Millisecond
)

var inFlight = map[Ordering]int{Strict: 1, ByKey: 4, BestEffort: 8}

// sink is an endpoint and its receiver. The load's mutex guards it.
type sink struct {
	Endpoint
	api      blackbox.Endpoint
	receiver *blackbox.Receiver
	received map[string]bool
}

func (l *load) newSink(tenant blackbox.Tenant, ordering Ordering, protocol blackbox.Protocol) *sink {
	s := &sink{Endpoint: Endpoint{Tenant: tenant.Name, Ordering: ordering, MaxInFlight: inFlight[ordering]}, received: map[string]bool{}}
	s.receiver = blackbox.NewReceiverOver(l.t, protocol, l.flaky(s))
	s.api = tenant.Endpoint(s.receiver, J{
		"ordering": ordering, "max_in_flight": s.MaxInFlight, "format": "raw", "timeout": "30s",
		"retry": J{"schedule": slices.Repeat([]string{"20ms"}, 100)}, "breaker": J{"failures": 2, "cooldown": "100ms"},
	})
	return s
}

func (s *sink) path() string { return "/v1/tenants/" + s.Tenant + "/endpoints/" + s.api.ID }

func (l *load) flaky(s *sink) blackbox.Answer {
	return func(w http.ResponseWriter, request *blackbox.Request) {
		time.Sleep(time.Duration(l.draw(int(slowestAnswer))))
		l.answering.RLock()
		defer l.answering.RUnlock()
		switch luck := l.draw(100); {
		case luck < droppedPercent:
			blackbox.Drop(w, request)
		case luck < droppedPercent+refusedPercent:
			w.WriteHeader(http.StatusInternalServerError)
		default:
			address, _ := strconv.Atoi(strings.TrimPrefix(request.URL.Path, "/")) // The first has no path.
			l.mu.Lock()
			s.Receipts = append(s.Receipts, Receipt{ID: request.ID, Data: string(request.Body), At: l.tick(), Address: address})
			s.received[request.ID] = true
			l.recognize(s.Receipts[len(s.Receipts)-1])
			l.mu.Unlock()
			w.WriteHeader(http.StatusOK)
		}
	}
}

// moveAll gives every endpoint another URL at its receiver.
func (l *load) moveAll() {
	l.t.Helper()
	for _, s := range l.sinks {
		reply := l.insist(http.MethodPatch, s.path(), fmt.Sprintf(`{"url":"%s/%d"}`, s.receiver.URL, len(s.Moves)+1))
		require.NotNil(l.t, reply)
		reply.Expect(http.StatusOK)
		l.mu.Lock()
		s.Moves = append(s.Moves, l.tick())
		l.mu.Unlock()
	}
}
