package service

import (
	"context"
	"errors"
	"fmt"

	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore"
	"github.com/hookline/hookline/internal/input"
)

// Deliverer is the delivery side, as the use cases need it.
type Deliverer interface {
	// Ping makes one attempt now, whatever the endpoint's status, and records nothing.
	Ping(ctx context.Context, endpoint *engine.Endpoint, message *engine.Message) engine.Attempt
	// Sending says which of the endpoint's deliveries have a request open, and whether a rate sets its pace.
	Sending(ctx context.Context, endpoint engine.EndpointID) engine.Sending
}

// Options configure the use cases. Those up to MaxPayload are required.
type Options struct {
	Store     *eventstore.Store
	Deliverer Deliverer
	// CheckURL returns a *engine.FieldError for a URL to which nothing would be sent.
	CheckURL func(string) error
	// CheckBroker returns one for a source whose broker could not be consumed.
	CheckBroker func(*engine.Source) error
	AdminKey    string
	// MaxPayload bounds a message's data, in bytes.
	MaxPayload int64

	// Outbox is nil unless this process drains one.
	Outbox Outbox
	// MetricsKey, if given, may do Scrape and nothing else.
	MetricsKey string
	// EndpointDefaults is a JSON object of endpoint fields, applied on creation.
	EndpointDefaults []byte
	// RevealSecrets lets those who may change an endpoint's secret read it too.
	RevealSecrets bool
	// DeliveryOff says that this process sends nothing. Unless another does, pending deliveries show as paused.
	DeliveryOff    bool
	TracerProvider trace.TracerProvider
	MeterProvider  metric.MeterProvider
}

// Service admits calls.
type Service struct {
	store         *eventstore.Store
	deliverer     Deliverer
	outbox        Outbox
	checkURL      func(string) error
	checkBroker   func(*engine.Source) error
	maxPayload    int64
	defaults      EndpointDefaults
	deliveryOff   bool
	revealSecrets bool

	callers     *authenticator
	sources     *sourceFinder
	names       *tenantNames
	turns       map[turnKind]*turns
	instruments *instruments
}

// New returns the use cases over a store.
func New(options Options) (*Service, error) {
	if options.Store == nil || options.Deliverer == nil || options.CheckURL == nil || options.CheckBroker == nil || options.AdminKey == "" || options.MaxPayload <= 0 {
		return nil, errors.New("the API needs a store, a deliverer, checks of URLs and brokers, an admin key and a limit for payloads")
	}
	defaults, err := ParseEndpointDefaults(options.EndpointDefaults)
	if err != nil {
		return nil, fmt.Errorf("HOOKLINE_ENDPOINT_DEFAULTS: %w", err)
	}
	instruments, err := newInstruments(options.TracerProvider, options.MeterProvider)
	if err != nil {
		return nil, err
	}
	return &Service{
		store: options.Store, deliverer: options.Deliverer, outbox: options.Outbox, checkURL: options.CheckURL, checkBroker: options.CheckBroker,
		maxPayload: options.MaxPayload, defaults: defaults, deliveryOff: options.DeliveryOff,
		callers: newAuthenticator(options.AdminKey, options.MetricsKey, options.Store), sources: newSourceFinder(options.Store),
		names: newTenantNames(), turns: newTurns(), instruments: instruments, revealSecrets: options.RevealSecrets,
	}, nil
}

// MaxPayload returns the limit of a message's data, in bytes.
func (s *Service) MaxPayload() int64 { return s.maxPayload }

// DeliveryOff reports whether sending is turned off.
func (s *Service) DeliveryOff() bool { return s.deliveryOff }

// Upgrading reports whether changes are refused until an older node has stopped.
func (s *Service) Upgrading() bool { return s.store.Nodes.Upgrading() }

// Ready returns nil if messages can be stored. Anyone may ask.
func (s *Service) Ready(ctx context.Context) error { return s.store.Journal.Ready(ctx) }

// withItems returns the same part of a list, with each item converted.
func withItems[From, To any](list *engine.List[From], change func(int, From) To) *engine.List[To] {
	items := make([]To, len(list.Items))
	for i, item := range list.Items {
		items[i] = change(i, item)
	}
	return &engine.List[To]{Items: items, First: list.First, Last: list.Last, More: list.More}
}

func checkPeriod(period engine.Period) error {
	if !period.Until.IsZero() && period.Until.Before(period.Since) {
		return input.Invalid("until", "it lies before since: swap the two")
	}
	return nil
}

// checkFilter checks a choice that may be left empty.
func checkFilter[E api.Enum[E]](field string, value E) error {
	if value == "" {
		return nil
	}
	return engine.ValidateChoice(field, value)
}
