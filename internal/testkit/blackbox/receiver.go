package blackbox

import (
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// Request is a webhook as it arrived.
type Request struct {
	*http.Request
	// ID is the webhook-id, and Try counts the requests that had it, from 1.
	ID   string
	Try  int
	Body []byte
	At   time.Time
}

// Get returns the value at a gjson path of the body.
func (r *Request) Get(path string) gjson.Result { return gjson.GetBytes(r.Body, path) }

// Verify checks the signature with the official Standard Webhooks library.
func (r *Request) Verify(secret string) error {
	verifier, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return err
	}
	return verifier.Verify(r.Body, r.Header)
}

// Receiver is a loopback server that records webhooks and answers them by a script.
// A request that does not verify with Secret fails the test, unless SkipVerifying was called.
type Receiver struct {
	URL, Secret string

	tb          testing.TB
	server      *httptest.Server
	connections atomic.Int64
	unverified  atomic.Bool

	mu       sync.Mutex
	script   []Answer
	requests []*Request
	tries    map[string]int
	accepted []string
	answered map[string]bool // the members of accepted
	forged   error
}

// NewReceiver listens until the test ends. See [Receiver.Script] for the answers.
func NewReceiver(tb testing.TB, script ...Answer) *Receiver {
	tb.Helper()
	return NewReceiverOver(tb, Plain, script...)
}

// NewReceiverOver is [NewReceiver] with a choice of protocol.
func NewReceiverOver(tb testing.TB, protocol Protocol, script ...Answer) *Receiver {
	tb.Helper()
	r := &Receiver{tb: tb, Secret: "whsec_" + NewKey(), script: script, tries: map[string]int{}, answered: map[string]bool{}}
	server := httptest.NewUnstartedServer(http.HandlerFunc(r.serve))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			r.connections.Add(1)
		}
	}
	protocol.start(server)
	r.server, r.URL = server, server.URL
	tb.Cleanup(func() {
		_ = server.Config.Close() // Unlike server.Close, it ends requests that hang.
		r.mu.Lock()
		defer r.mu.Unlock()
		require.NoError(tb, r.forged, "a request failed verification")
	})
	return r
}

// Fields returns those of an endpoint with the receiver's URL and secret, and the given ones.
func (r *Receiver) Fields(fields ...J) J {
	all := J{"url": r.URL, "secret": r.Secret}
	for _, more := range fields {
		maps.Copy(all, more)
	}
	return all
}

// Script sets the answers to the next requests, one each. The last one repeats; with none, all get 200.
func (r *Receiver) Script(script ...Answer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.script = script
}

// SkipVerifying leaves signatures to the test, for endpoints that do not sign with Secret.
func (r *Receiver) SkipVerifying() *Receiver {
	r.unverified.Store(true)
	return r
}

func (r *Receiver) serve(w http.ResponseWriter, incoming *http.Request) {
	body, err := io.ReadAll(incoming.Body)
	if err != nil {
		return // The sender died in mid-request.
	}
	request := &Request{Request: incoming, ID: incoming.Header.Get("webhook-id"), Body: body, At: time.Now()}
	if !r.unverified.Load() {
		err = request.Verify(r.Secret)
	}

	r.mu.Lock()
	if err != nil {
		r.forged = err
	}
	r.tries[request.ID]++
	request.Try = r.tries[request.ID]
	r.requests = append(r.requests, request)
	answer := Status(http.StatusOK)
	if len(r.script) > 0 {
		answer = r.script[0]
	}
	if len(r.script) > 1 {
		r.script = r.script[1:]
	}
	r.mu.Unlock()

	answer(statusRecorder{w, r, request.ID}, request)
}

// statusRecorder notes a 2xx before the sender can hear of it, so that the recorded order is causal.
type statusRecorder struct {
	http.ResponseWriter
	receiver *Receiver
	id       string
}

func (s statusRecorder) Unwrap() http.ResponseWriter { return s.ResponseWriter }

func (s statusRecorder) WriteHeader(status int) {
	r := s.receiver
	r.mu.Lock()
	if status/100 == 2 && !r.answered[s.id] {
		r.answered[s.id] = true
		r.accepted = append(r.accepted, s.id)
	}
	r.mu.Unlock()
	s.ResponseWriter.WriteHeader(status)
}

// Requests returns all requests so far, in order of arrival.
func (r *Receiver) Requests() []*Request {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.requests)
}

// IDs returns the webhook-id of each of Requests.
func (r *Receiver) IDs() []string {
	var ids []string
	for _, request := range r.Requests() {
		ids = append(ids, request.ID)
	}
	return ids
}

// Count returns the number of requests so far.
func (r *Receiver) Count() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.requests)
}

// Accepted returns the ids that got a 2xx, in the order of their first.
func (r *Receiver) Accepted() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.accepted)
}

// Connections returns how many connections were ever opened.
func (r *Receiver) Connections() int { return int(r.connections.Load()) }

// HangUp closes the open connections, busy or idle.
func (r *Receiver) HangUp() { r.server.CloseClientConnections() }

// WaitRequests waits for at least count requests, and returns all.
func (r *Receiver) WaitRequests(count int) []*Request {
	r.tb.Helper()
	r.waitForNone("requests", func() int { return count - len(r.requests) })
	return r.Requests()
}

// WaitAccepted waits until each of the messages has had a 2xx.
func (r *Receiver) WaitAccepted(ids ...string) {
	r.tb.Helper()
	missing := slices.Clone(ids)
	r.waitForNone("messages", func() int {
		missing = slices.DeleteFunc(missing, func(id string) bool { return r.answered[id] })
		return len(missing)
	})
}

// waitForNone renews its timeout whenever there is progress, so that it suits any backlog.
func (r *Receiver) waitForNone(what string, missingLocked func() int) {
	r.tb.Helper()
	missing := func() int {
		r.mu.Lock()
		defer r.mu.Unlock()
		return missingLocked()
	}
	for before := missing(); before > 0; before = missing() {
		require.True(r.tb, poll(func() bool { return missing() < before }), "gave up waiting for %d more %s", before, what)
		time.Sleep(firstPoll)
	}
}
