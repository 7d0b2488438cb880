package hookline

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/netip"
	"path/filepath"
	"time"

	"github.com/adrg/xdg"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/hookline/hookline/broker"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore"
	"github.com/hookline/hookline/eventstore/nodes"
	"github.com/hookline/hookline/internal/setup"
)

const (
	// Forever as a retention keeps everything, and as DisableAfter never disables. Their variables say 0 for it.
	Forever time.Duration = math.MaxInt64
	// LargestPayload is the most that MaxPayload may be.
	LargestPayload = 16 << 20
)

// Config has a field for each setting of `hookline serve`, except those of its listeners.
// A field that is zero takes its default. No HOOKLINE_* variable is read, but errors and
// logs call a field by the name of its variable: APIKey is HOOKLINE_API_KEY.
type Config struct {
	// DatabaseURL names PostgreSQL 14 or later, or a pooler. By default a private Postgres runs in DataDir.
	DatabaseURL string
	// DatabaseConnections is the most that this engine opens to it: 6 or more, not counting the outbox's two.
	// By default it is 15, or as few as 6 where that leaves room for another engine.
	DatabaseConnections int
	// APIKey is the admin key, 24 characters or more. It is required with a DatabaseURL,
	// and is otherwise generated once and kept in DataDir.
	APIKey string
	// MetricsKey reads /metrics, as the admin key does, and can do nothing else. By default there is none.
	MetricsKey string
	// EncryptionKey is 32 bytes in base64, or several such keys with commas between them,
	// of which the first encrypts. It is required or generated as APIKey is.
	EncryptionKey string
	// DataDir holds the private Postgres and its keys. By default it is "hookline" in the user's data folder.
	DataDir string
	// PublicURL is where others reach the Handler: the base of portal links and of sources' URLs.
	// By default it is the address at which a request arrives.
	PublicURL string
	// TraceURL is where the admin looks at a trace, whose id replaces {trace_id} or is appended. By default there are no such links.
	TraceURL string
	// SvixAPI also serves Svix's API, under /api/v1.
	SvixAPI bool

	// PortalName is what customers see at the top of the portal: "Webhooks" by default.
	PortalName string
	// PortalLogo stands beside it: the path of an image, or its URL.
	PortalLogo string
	// PortalColor is that of buttons and links, as "#0a7d55". A second after a comma is for the dark theme.
	PortalColor string
	// PortalReturnURL is where the portal leads back to, unless a link has its own.
	PortalReturnURL string
	// PortalOrigins may put the portal in a frame, and call the API with a tenant's token. Commas go between them.
	PortalOrigins string

	// AllowNetworks are exempt from the guard against private addresses.
	AllowNetworks []netip.Prefix
	// AllowHTTP allows http:// to any host, not only to loopback and IP literals in AllowNetworks.
	AllowHTTP bool
	// EgressProxy is the URL of an HTTP proxy for all attempts.
	EgressProxy string
	// DeliveryOff accepts and shows, but sends nothing: for a restored copy.
	DeliveryOff bool
	// MaxInFlight bounds this engine's requests in flight. By default it is half the open-file limit, up to 16,384.
	MaxInFlight int

	// EndpointDefaults is a JSON object of endpoint fields, which apply when one is created.
	EndpointDefaults string
	// TenantDefaults is a JSON object of limits, each of which holds for every tenant that does not set it.
	TenantDefaults string
	// ExplicitTenants keeps the use of a name from creating a tenant: it is HOOKLINE_IMPLICIT_TENANTS=false.
	ExplicitTenants bool
	// RevealSecrets lets the admin and manage tokens read an endpoint's signing secret again. Each read is audited.
	RevealSecrets bool
	// MaxPayload is the largest data of a message, in bytes: 1 MiB by default.
	MaxPayload int64
	// Retention is the age at which finished messages are removed. It is stored, for all engines
	// on the database. By default the stored one stays, which is 30 days at first.
	Retention time.Duration
	// AuditRetention is Retention for the audit trail: 365 days at first.
	AuditRetention time.Duration
	// DisableAfter is how long an endpoint may be tried in vain before it is disabled: 5 days by default.
	DisableAfter time.Duration

	// OutboxURL names the application's database, whose outbox is drained.
	OutboxURL string
	// Brokers are the kinds of broker that sources may consume, such as nats.Driver{} and kafka.Driver{} from
	// the folder broker. Give all engines on a database the same ones. By default there are none.
	Brokers []broker.Driver
	// ClusterListen is the address for the other nodes. Setting it joins the cluster of this database.
	ClusterListen string
	// ClusterAdvertise is where the other nodes find this one, if not at ClusterListen.
	ClusterAdvertise string

	// Lease is how long an engine that has crashed keeps its endpoints from the others: 4 s by default.
	Lease time.Duration
	// PollInterval is how often an idle engine looks for work that nobody told it of: 500 ms by default.
	PollInterval time.Duration
	// IdleAfter is how long an endpoint without work stays in memory: 30 s by default.
	IdleAfter time.Duration
	// ShutdownTimeout is the longest that Close waits for requests in flight: 35 s by default.
	ShutdownTimeout time.Duration
	// UnreadyPeriod is how long Withdraw waits. By default that is a fifth of ShutdownTimeout
	// if /readyz has answered 200 within the last minute, and otherwise no time.
	UnreadyPeriod time.Duration

	// Logger is slog's default one by default.
	Logger *slog.Logger
	// TracerProvider takes the spans. By default the engine has its own, which follows the OTEL_* variables.
	TracerProvider trace.TracerProvider
	// MeterProvider takes the metrics. By default the engine has its own, which follows the
	// OTEL_* variables and fills /metrics. With another, /metrics shows only the Go runtime and the process.
	MeterProvider metric.MeterProvider
}

// DefaultConfig returns the values that zero fields stand for.
func DefaultConfig() Config { return Config{}.withDefaults() }

// withDefaults also reads secrets as their variables are read.
func (c Config) withDefaults() Config {
	for _, secret := range []*string{&c.DatabaseURL, &c.APIKey, &c.MetricsKey, &c.EncryptionKey, &c.EgressProxy, &c.OutboxURL} {
		*secret = setup.Unquote(*secret)
	}
	intervals := nodes.DefaultIntervals()
	c.DataDir = cmp.Or(c.DataDir, filepath.Join(xdg.DataHome, "hookline"))
	c.MaxInFlight = cmp.Or(c.MaxInFlight, setup.Sockets().InFlight)
	c.MaxPayload = cmp.Or(c.MaxPayload, 1<<20)
	c.DisableAfter = cmp.Or(c.DisableAfter, 120*time.Hour)
	c.Lease = cmp.Or(c.Lease, intervals.Lease)
	c.PollInterval = cmp.Or(c.PollInterval, intervals.Poll)
	c.IdleAfter = cmp.Or(c.IdleAfter, 30*time.Second)
	c.ShutdownTimeout = cmp.Or(c.ShutdownTimeout, 35*time.Second)
	c.Logger = cmp.Or(c.Logger, slog.Default())
	return c
}

func (c Config) check() error {
	switch {
	case c.MaxPayload < 1 || c.MaxPayload > LargestPayload:
		return errors.New("HOOKLINE_MAX_PAYLOAD is out of range: set it between 1 and 16MiB")
	case c.ClusterAdvertise != "" && c.ClusterListen == "":
		return errors.New("HOOKLINE_CLUSTER_ADVERTISE has no effect by itself: set HOOKLINE_CLUSTER_LISTEN too, as :7946")
	case c.DatabaseConnections != 0 && (c.DatabaseConnections < eventstore.FewestConnections || c.DatabaseConnections > eventstore.MostConnections):
		return fmt.Errorf("HOOKLINE_DATABASE_CONNECTIONS is out of range: a node needs %d, so set it between that and %d, or leave it unset",
			eventstore.FewestConnections, eventstore.MostConnections)
	case c.MaxInFlight < 0:
		return errors.New("HOOKLINE_MAX_IN_FLIGHT is negative: set it to 1 or more, or leave it unset")
	case c.Retention != 0 && c.Retention < time.Second:
		return errors.New("HOOKLINE_RETENTION is less than a second: set it to a time such as 720h, or to 0 (in Go, hookline.Forever) to keep everything")
	case c.AuditRetention != 0 && c.AuditRetention < time.Second:
		return errors.New("HOOKLINE_AUDIT_RETENTION is less than a second: set it to a time such as 8760h, or to 0 (in Go, hookline.Forever) to keep everything")
	case c.DisableAfter < 0 || c.ShutdownTimeout < 0 || c.UnreadyPeriod < 0:
		return errors.New("HOOKLINE_DISABLE_AFTER, HOOKLINE_SHUTDOWN_TIMEOUT and HOOKLINE_UNREADY_PERIOD cannot be negative")
	case c.Lease < nodes.ShortestLease || c.Lease > nodes.LongestLease:
		return errors.New("HOOKLINE_LEASE is out of range: set it between 500ms and 1m")
	case c.PollInterval < 10*time.Millisecond || c.PollInterval > c.Lease:
		return errors.New("HOOKLINE_POLL_INTERVAL is out of range: set it between 10ms and HOOKLINE_LEASE")
	case c.IdleAfter < 0:
		return errors.New("HOOKLINE_IDLE_AFTER is not a positive time: set it to one such as 30s")
	case c.PublicURL != "" && setup.WebURL(c.PublicURL) == nil:
		return errors.New("HOOKLINE_PUBLIC_URL is not an http or https URL: write it as https://hooks.example.com")
	case c.TraceURL != "" && setup.WebURL(c.TraceURL) == nil:
		return errors.New("HOOKLINE_TRACE_URL is not an http or https URL: write it as https://jaeger.example.com/trace/{trace_id}")
	case c.EgressProxy != "" && setup.WebURL(c.EgressProxy) == nil:
		return errors.New("HOOKLINE_EGRESS_PROXY is not an http or https URL: write it as http://proxy.example.com:3128")
	default:
		return nil
	}
}

// givenPeriod is nil where the stored retention stays.
func givenPeriod(retention time.Duration) *engine.Duration {
	if retention == 0 {
		return nil
	}
	return new(engine.Duration(zeroIfForever(retention)))
}

// zeroIfForever spells a time as the parts do.
func zeroIfForever(d time.Duration) time.Duration {
	if d == Forever {
		return 0
	}
	return d
}
