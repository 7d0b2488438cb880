package traffic

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"hash"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/hookline/hookline/benchmarks/internal/hosts"
)

const (
	// timestampTolerance is that of the Standard Webhooks libraries.
	timestampTolerance = 5 * time.Minute
	// longestHang is beyond an attempt's timeout. It frees connections that the sender has given up.
	longestHang = 35 * time.Second
)

// Faults counts what went wrong at a receiver.
type Faults struct {
	Missing, Repeated, WronglySigned int
	// Stray requests had altered data, or went to an endpoint of another tenant.
	Stray int
}

// Err is nil if there are none.
func (f Faults) Err() error {
	if f == (Faults{}) {
		return nil
	}
	return fmt.Errorf("deliveries: %d missing, %d repeated, %d wrongly signed, %d altered or misdirected",
		f.Missing, f.Repeated, f.WronglySigned, f.Stray)
}

func (f Faults) wrong() int { return f.Repeated + f.WronglySigned + f.Stray }

// A Receiver stands for all endpoints of one run, at one loopback port.
type Receiver struct {
	URL string

	shutdown func() error
	released chan struct{}
	// Release answers the hanging requests, and all later ones like them, with 503.
	Release func()

	mu      sync.RWMutex
	streams []*Stream

	repeated, wronglySigned, stray atomic.Int64
}

// StartReceiver listens until Close.
func StartReceiver(ctx context.Context, protocol hosts.Protocol, authority hosts.Authority) (*Receiver, error) {
	host, err := hosts.Listen(ctx, 0, protocol, authority)
	if err != nil {
		return nil, err
	}
	r := &Receiver{URL: host.URL, released: make(chan struct{})}
	r.Release = sync.OnceFunc(func() { close(r.released) })
	r.shutdown = serve(host, protocol, r.receive)
	return r, nil
}

// Close ends the hanging requests, and stops listening.
func (r *Receiver) Close() error {
	r.Release()
	return r.shutdown()
}

// EndpointURL is where the endpoint with that number receives.
func (r *Receiver) EndpointURL(endpoint int) string { return r.URL + "/" + strconv.Itoa(endpoint) }

// Expect announces a stream of requests with perRequest messages each.
func (r *Receiver) Expect(group Group, requests, perRequest int) *Stream {
	s := &Stream{Group: group, Requests: requests, PerRequest: perRequest, receiver: r}
	s.arrivals = make([]atomic.Int64, s.Deliveries())
	s.verifiers = make([]verifier, group.Endpoints())
	for i := range s.verifiers {
		s.verifiers[i].mac = hmac.New(sha256.New, endpointKey(group.First+i))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	s.id = len(r.streams)
	r.streams = append(r.streams, s)
	return s
}

// Faults covers all streams. Read it after the server has stopped, so that late repeats count.
func (r *Receiver) Faults() Faults {
	faults := Faults{Repeated: int(r.repeated.Load()), WronglySigned: int(r.wronglySigned.Load()), Stray: int(r.stray.Load())}
	r.mu.RLock()
	defer r.mu.RUnlock()
	for _, s := range r.streams {
		faults.Missing += s.outstanding()
	}
	return faults
}

func (r *Receiver) stream(id int) *Stream {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if id >= len(r.streams) {
		return nil
	}
	return r.streams[id]
}

func (r *Receiver) receive(request incoming) (status int) {
	now := Now()
	endpoint, err := fasthttp.ParseUint(bytes.TrimPrefix(request.path, []byte("/")))
	id, number, padding, intact := readData(request.body)
	s := r.stream(id)
	if err != nil || !intact || s == nil || padding != s.Padding {
		r.stray.Add(1)
		return fasthttp.StatusBadRequest
	}
	slot, expected := s.slot(number, endpoint)
	if !expected {
		r.stray.Add(1)
		return fasthttp.StatusBadRequest
	}
	v := &s.verifiers[endpoint-s.First]
	switch {
	case !v.verify(request):
		r.wronglySigned.Add(1)
		return fasthttp.StatusUnauthorized
	case s.Hanging:
		if !v.hung.Swap(true) {
			s.hung.Add(1)
		}
		select {
		case <-r.released:
		case <-time.After(longestHang):
		}
		return fasthttp.StatusServiceUnavailable
	case s.arrivals[slot].CompareAndSwap(0, int64(now)):
		s.arrived.Add(1)
	default:
		r.repeated.Add(1)
	}
	time.Sleep(s.Takes)
	return fasthttp.StatusNoContent
}

// A verifier checks one endpoint's signatures without allocating.
type verifier struct {
	hung atomic.Bool

	mu   sync.Mutex
	mac  hash.Hash
	text []byte
	sum  [sha256.Size]byte
}

func (v *verifier) verify(request incoming) bool {
	id, timestamp := request.id, request.timestamp
	seconds, err := fasthttp.ParseUint(timestamp)
	if len(id) == 0 || err != nil || time.Since(time.Unix(int64(seconds), 0)).Abs() > timestampTolerance {
		return false
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.text = append(append(v.text[:0], id...), '.')
	v.text = append(append(v.text, timestamp...), '.')
	v.mac.Reset()
	v.mac.Write(v.text)
	v.mac.Write(request.body)
	v.text = base64.StdEncoding.AppendEncode(append(v.text[:0], "v1,"...), v.mac.Sum(v.sum[:0]))
	return bytes.Equal(v.text, request.signature)
}
