// Package sink is the receiver of hostile tenants: slow, failing, or on thousands of hosts. It counts requests and checks none.
//
// It runs as a process of its own. In the harness, its thousands of handshakes would
// queue up before the goroutines that time the quiet tenant, and count as the server's delay.
package sink

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/hookline/hookline/benchmarks/internal/hosts"
)

const (
	// Variable names the environment variable that holds the process's Options, as JSON.
	Variable = "SINK_OPTIONS"
	// Path begins the URLs of the sink's own endpoints.
	Path = "/sink/"
)

// Options say where a sink listens and how it answers. By default that is one plain host, and 200 at once.
type Options struct {
	Protocol  hosts.Protocol
	Authority hosts.Authority
	Hosts     int
	// Failing makes the answer 503.
	Failing bool
	// Takes is the wait before the answer to a body of more than SlowOver bytes.
	Takes    time.Duration
	SlowOver int64
	// WorksOn is how long the handler keeps its connection busy after it has answered.
	WorksOn time.Duration
	// SharedWith is the URL to which requests outside Path are passed on.
	SharedWith string
}

// Status is what GET /status answers.
type Status struct {
	// URLs has one for each host.
	URLs []string
	// Received counts the requests that were read whole, and Waiting those of them that are still unanswered.
	Received, Waiting, Connections int
}

type sink struct {
	Options
	urls                           []string
	received, waiting, connections atomic.Int64
}

// Start opens the hosts for the life of the process, and returns the handler of /status and /readyz.
func Start(ctx context.Context, o Options) (http.Handler, error) {
	s := &sink{Options: o}
	routes := http.NewServeMux()
	routes.HandleFunc(Path, s.receive)
	if o.SharedWith != "" {
		other, err := url.Parse(o.SharedWith)
		if err != nil {
			return nil, err
		}
		routes.Handle("/", httputil.NewSingleHostReverseProxy(other))
	}
	server := hosts.NewServer(o.Protocol, routes)
	server.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	for nth := range max(o.Hosts, 1) {
		host, err := hosts.Listen(ctx, nth, o.Protocol, o.Authority)
		if err != nil {
			return nil, err
		}
		s.urls = append(s.urls, host.URL)
		go server.Serve(host) //nolint:errcheck // A failure shows as missing requests.
	}

	control := http.NewServeMux()
	control.HandleFunc("GET /readyz", func(http.ResponseWriter, *http.Request) {})
	control.HandleFunc("GET /status", func(w http.ResponseWriter, _ *http.Request) {
		status := Status{s.urls, int(s.received.Load()), int(s.waiting.Load()), int(s.connections.Load())}
		_ = json.NewEncoder(w).Encode(status) // The client reports a broken reply.
	})
	return control, nil
}

func (s *sink) receive(w http.ResponseWriter, r *http.Request) {
	size, err := io.Copy(io.Discard, r.Body)
	if err != nil {
		return
	}
	s.received.Add(1)
	if s.Takes > 0 && size > s.SlowOver {
		s.waiting.Add(1)
		select {
		case <-time.After(s.Takes):
		case <-r.Context().Done():
		}
		s.waiting.Add(-1)
	}
	if s.Failing {
		w.WriteHeader(http.StatusServiceUnavailable)
	} else if s.WorksOn > 0 {
		w.Header().Set("Content-Length", "0")
		if http.NewResponseController(w).Flush() == nil {
			time.Sleep(s.WorksOn)
		}
	}
}
