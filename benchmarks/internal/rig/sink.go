package rig

import (
	"context"
	"encoding/json"
	"strconv"

	"github.com/hookline/hookline/benchmarks/internal/sink"
)

// A Sink is a process of package sink.
type Sink struct {
	*Server
	urls []string
}

// StartSink runs until Kill.
func StartSink(ctx context.Context, program string, o sink.Options, logPath string) (*Sink, error) {
	options, err := json.Marshal(o)
	if err != nil {
		return nil, err
	}
	server, err := StartServer(ctx, []string{program}, []string{sink.Variable + "=" + string(options)}, logPath)
	if err != nil {
		return nil, err
	}
	s := &Sink{Server: server}
	status, err := s.Status(ctx)
	if err != nil {
		s.Kill()
		return nil, err
	}
	s.urls = status.URLs
	return s, nil
}

// Status asks for the counts so far.
func (s *Sink) Status(ctx context.Context) (status sink.Status, err error) {
	text, err := get(ctx, s.URL+"/status")
	if err != nil {
		return status, err
	}
	err = json.Unmarshal(text, &status)
	return status, err
}

// EndpointURL spreads endpoints over the hosts.
func (s *Sink) EndpointURL(endpoint int) string {
	return s.urls[endpoint%len(s.urls)] + sink.Path + strconv.Itoa(endpoint)
}

// SharedURL is on the first host, and leads to the receiver that the sink shares it with.
func (s *Sink) SharedURL(endpoint int) string { return s.urls[0] + "/" + strconv.Itoa(endpoint) }
