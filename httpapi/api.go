package httpapi

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore"
)

// Courier is the delivery side, as the API needs it.
type Courier interface {
	Ping(ctx context.Context, endpoint *engine.Endpoint, message *engine.Message) engine.Attempt
	InFlight(ctx context.Context, endpoint engine.EndpointID) []engine.Place
}

// Options configure the API.
type Options struct {
	Store            *eventstore.Store
	Courier          Courier
	CheckURL         func(string) error
	AdminKey         string
	MaxPayload       int64
	EndpointDefaults []byte
	PublicURL        string
	Version          string
	DeliveryOff      bool
	Log              *slog.Logger
	TracerProvider   trace.TracerProvider
	MeterProvider    metric.MeterProvider
	Metrics          http.Handler
}

// New returns the API's handler.
func New(Options) (http.Handler, error) { return http.NewServeMux(), nil }

// NewServer returns a server with limits on what a client can make it hold.
func NewServer(handler http.Handler) *http.Server {
	return &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 32 << 10}
}
