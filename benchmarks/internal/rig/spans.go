package rig

import (
	"context"
	"maps"
	"net"
	"sync"

	"github.com/valyala/fasthttp"
	"google.golang.org/protobuf/encoding/protowire"
)

const maxExportBytes = 64 << 20

// spanNamePath is the field numbers that lead from an OTLP export request to
// the names of its spans: resource_spans, scope_spans, spans, name.
var spanNamePath = []protowire.Number{1, 2, 2, 5}

// A SpanSink accepts traces over OTLP/HTTP and counts the spans by name. It
// decodes nothing else, since a real collector would run on another machine.
type SpanSink struct {
	URL string

	server fasthttp.Server
	mu     sync.Mutex
	counts map[string]int
}

// StartSpanSink listens until Close.
func StartSpanSink(ctx context.Context) (*SpanSink, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &SpanSink{URL: "http://" + listener.Addr().String() + "/v1/traces", counts: map[string]int{}}
	s.server.MaxRequestBodySize = maxExportBytes
	s.server.Handler = func(call *fasthttp.RequestCtx) {
		s.mu.Lock()
		defer s.mu.Unlock()
		call.SetContentType("application/x-protobuf")
		if !s.count(call.PostBody(), spanNamePath) {
			call.SetStatusCode(fasthttp.StatusBadRequest)
		}
	}
	go s.server.Serve(listener) //nolint:errcheck // A failure shows as missing spans.
	return s, nil
}

func (s *SpanSink) count(message []byte, path []protowire.Number) (wellFormed bool) {
	if len(path) == 0 {
		s.counts[string(message)]++
		return true
	}
	for len(message) > 0 {
		number, kind, size := protowire.ConsumeField(message)
		if size < 0 {
			return false
		}
		if number == path[0] && kind == protowire.BytesType {
			inner, _ := protowire.ConsumeBytes(message[protowire.SizeTag(number):])
			if !s.count(inner, path[1:]) {
				return false
			}
		}
		message = message[size:]
	}
	return true
}

// Counts gives the spans received so far, by name.
func (s *SpanSink) Counts() map[string]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.counts)
}

// Close waits for the exports in progress.
func (s *SpanSink) Close() error { return s.server.Shutdown() }
