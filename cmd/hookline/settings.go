package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"
	"github.com/dustin/go-humanize"

	"github.com/hookline/hookline"
	"github.com/hookline/hookline/engine"
)

// serverSettings are those of serve and dev.
type serverSettings struct {
	Listen    string `env:"HOOKLINE_LISTEN" default:"${listen}" help:"Address of the API and the dashboard."`
	PublicURL string `env:"HOOKLINE_PUBLIC_URL" placeholder:"URL" help:"Base of portal links. Default: from --listen."`
	TraceURL  string `env:"HOOKLINE_TRACE_URL" placeholder:"URL" help:"Where the admin looks at a trace, as https://jaeger.example.com/trace/{trace_id}."`
	SvixAPI   bool   `env:"HOOKLINE_SVIX_API" name:"svix-api" help:"Also serve Svix's API, under /api/v1."`
	databaseSettings
	encryptionSettings
	adminKeySettings
	outboxSettings

	PortalName      string `env:"HOOKLINE_PORTAL_NAME" placeholder:"NAME" help:"What customers see at the top of the portal. Default: Webhooks."`
	PortalLogo      string `env:"HOOKLINE_PORTAL_LOGO" placeholder:"PATH|URL" help:"The image beside that name."`
	PortalColor     string `env:"HOOKLINE_PORTAL_COLOR" placeholder:"#RGB[,#RGB]" help:"Colour of the portal's buttons and links. A second is for the dark theme."`
	PortalReturnURL string `env:"HOOKLINE_PORTAL_RETURN_URL" placeholder:"URL" help:"Where the portal leads back to, unless a link has its own."`
	PortalOrigins   string `env:"HOOKLINE_PORTAL_ORIGINS" placeholder:"ORIGIN,..." help:"Sites that may put the portal in a frame, and call the API with a tenant's token."`

	DatabaseConnections *int `env:"HOOKLINE_DATABASE_CONNECTIONS" placeholder:"N" help:"Most connections of this node to the database, 6 or more. Default: 15, or fewer where Postgres is short of them."`

	ClusterListen    string `env:"HOOKLINE_CLUSTER_LISTEN" placeholder:"ADDRESS" help:"Address for the other nodes, as 10.0.0.5:7946. Setting it joins the cluster of this database."`
	ClusterAdvertise string `env:"HOOKLINE_CLUSTER_ADVERTISE" placeholder:"HOST[:PORT]" help:"Where the other nodes find this one. Default: --cluster-listen, unless that is a wildcard."`

	AllowNetworks networks `env:"HOOKLINE_ALLOW_NETWORKS" placeholder:"CIDR,..." help:"Networks exempt from the guard against private addresses."`
	AllowHTTP     bool     `env:"HOOKLINE_ALLOW_HTTP" help:"Allow http:// to any host, not only to loopback and IP literals in the allowed networks."`

	MetricsKey     string `env:"HOOKLINE_METRICS_KEY" placeholder:"KEY" help:"A key that reads /metrics and can do nothing else, 24 characters or more."`
	MetricsKeyFile string `env:"HOOKLINE_METRICS_KEY_FILE" placeholder:"PATH" help:"File that holds it."`

	EgressProxy     string `env:"HOOKLINE_EGRESS_PROXY" placeholder:"URL" help:"HTTP proxy for all attempts."`
	EgressProxyFile string `env:"HOOKLINE_EGRESS_PROXY_FILE" placeholder:"PATH" help:"File that holds it."`

	EndpointDefaults string           `env:"HOOKLINE_ENDPOINT_DEFAULTS" placeholder:"JSON" help:"Endpoint fields that apply when one is created."`
	TenantDefaults   string           `env:"HOOKLINE_TENANT_DEFAULTS" placeholder:"JSON" help:"Limits that hold for every tenant that does not set them."`
	ImplicitTenants  bool             `env:"HOOKLINE_IMPLICIT_TENANTS" default:"true" negatable:"" help:"Whether using a name creates a tenant. Default: true."`
	RevealSecrets    bool             `env:"HOOKLINE_REVEAL_SECRETS" help:"Let the admin and manage tokens read an endpoint's signing secret again. Each read is audited."`
	Retention        *engine.Duration `env:"HOOKLINE_RETENTION" placeholder:"DURATION" help:"Remove finished messages and their history at this age; 0 keeps everything. It is stored. Default: as last set, at first 720h."`
	AuditRetention   *engine.Duration `env:"HOOKLINE_AUDIT_RETENTION" placeholder:"DURATION" help:"Remove entries of the audit trail at this age; 0 keeps everything. It is stored. Default: as last set, at first 8760h."`
	DisableAfter     engine.Duration  `env:"HOOKLINE_DISABLE_AFTER" default:"${disable_after}" help:"Disable an endpoint that has been tried for this long and has only failed; 0 never does."`
	ShutdownTimeout  engine.Duration  `env:"HOOKLINE_SHUTDOWN_TIMEOUT" default:"${shutdown_timeout}" help:"How long a stop waits for requests in flight."`
	UnreadyPeriod    *engine.Duration `env:"HOOKLINE_UNREADY_PERIOD" placeholder:"DURATION" help:"How long a stop first fails /readyz and serves on. Default: a fifth of --shutdown-timeout, if /readyz is being polled."`
	MaxPayload       byteSize         `env:"HOOKLINE_MAX_PAYLOAD" default:"${max_payload}" help:"Largest data of a message, up to 16MiB."`
	MaxInFlight      int              `env:"HOOKLINE_MAX_IN_FLIGHT" placeholder:"N" help:"Requests in flight on this node. Default: half the open-file limit."`
	Delivery         string           `env:"HOOKLINE_DELIVERY" default:"on" enum:"on,off" help:"off accepts and shows, but sends nothing: for a restored copy."`
	Lease            engine.Duration  `env:"HOOKLINE_LEASE" default:"${lease}" help:"How long a node that has crashed keeps its endpoints from the others."`
	PollInterval     engine.Duration  `env:"HOOKLINE_POLL_INTERVAL" default:"${poll_interval}" help:"How often an idle node looks for work that nobody told it of."`
	IdleAfter        engine.Duration  `env:"HOOKLINE_IDLE_AFTER" default:"${idle_after}" help:"How long an endpoint without work stays in memory."`
	PprofListen      string           `env:"HOOKLINE_PPROF_LISTEN" placeholder:"ADDRESS" help:"Serve Go's profiler here, without authentication."`
}

// defaultVars gives the flags the library's defaults, for --help to show.
func defaultVars() kong.Vars {
	defaults := hookline.DefaultConfig()
	return kong.Vars{
		"listen": defaultListenAddress(), "data_dir": defaults.DataDir,
		"max_payload":      strings.ReplaceAll(humanize.IBytesN(uint64(defaults.MaxPayload), 1), " ", ""),
		"disable_after":    engine.Duration(defaults.DisableAfter).String(),
		"shutdown_timeout": engine.Duration(defaults.ShutdownTimeout).String(),
		"lease":            engine.Duration(defaults.Lease).String(),
		"poll_interval":    engine.Duration(defaults.PollInterval).String(),
		"idle_after":       engine.Duration(defaults.IdleAfter).String(),
	}
}

// config reads the files that flags name. A flag that is 0 was set so, whereas a field that is 0 means its default.
func (s *serverSettings) config() (hookline.Config, error) {
	const outOfRange = -1
	config := hookline.Config{
		DataDir: s.DataDir, PublicURL: s.PublicURL, TraceURL: s.TraceURL, SvixAPI: s.SvixAPI, AllowNetworks: s.AllowNetworks, AllowHTTP: s.AllowHTTP,
		EndpointDefaults: s.EndpointDefaults, MaxInFlight: s.MaxInFlight, DeliveryOff: s.Delivery == "off",
		TenantDefaults: s.TenantDefaults, ExplicitTenants: !s.ImplicitTenants, RevealSecrets: s.RevealSecrets,
		ClusterListen: s.ClusterListen, ClusterAdvertise: s.ClusterAdvertise,
		PortalName: s.PortalName, PortalLogo: s.PortalLogo, PortalColor: s.PortalColor, PortalReturnURL: s.PortalReturnURL, PortalOrigins: s.PortalOrigins,

		DisableAfter:    cmp.Or(time.Duration(s.DisableAfter), hookline.Forever),
		ShutdownTimeout: cmp.Or(time.Duration(s.ShutdownTimeout), time.Nanosecond),
		MaxPayload:      cmp.Or(int64(s.MaxPayload), outOfRange),
		Lease:           cmp.Or(time.Duration(s.Lease), outOfRange),
		PollInterval:    cmp.Or(time.Duration(s.PollInterval), outOfRange),
		IdleAfter:       cmp.Or(time.Duration(s.IdleAfter), outOfRange),
	}
	if s.DatabaseConnections != nil {
		config.DatabaseConnections = cmp.Or(*s.DatabaseConnections, outOfRange)
	}
	if s.Retention != nil {
		config.Retention = cmp.Or(time.Duration(*s.Retention), hookline.Forever)
	}
	if s.AuditRetention != nil {
		config.AuditRetention = cmp.Or(time.Duration(*s.AuditRetention), hookline.Forever)
	}
	if s.UnreadyPeriod != nil {
		config.UnreadyPeriod = cmp.Or(time.Duration(*s.UnreadyPeriod), time.Nanosecond)
	}
	var databaseErr, adminErr, metricsErr, encryptionErr, outboxErr, proxyErr error
	config.DatabaseURL, databaseErr = s.databaseURL()
	config.APIKey, adminErr = s.adminKey()
	config.MetricsKey, metricsErr = secretSetting("HOOKLINE_METRICS_KEY", s.MetricsKey, s.MetricsKeyFile)
	config.EncryptionKey, encryptionErr = s.encryptionKey()
	config.OutboxURL, outboxErr = s.outboxURL()
	config.EgressProxy, proxyErr = secretSetting("HOOKLINE_EGRESS_PROXY", s.EgressProxy, s.EgressProxyFile)
	return config, errors.Join(databaseErr, adminErr, metricsErr, encryptionErr, outboxErr, proxyErr)
}

// inContainer is true in Hookline's image, where loopback is of no use and the file system does not last.
func inContainer() bool {
	contained, _ := strconv.ParseBool(os.Getenv("HOOKLINE_CONTAINER"))
	return contained
}

func defaultListenAddress() string {
	switch port := os.Getenv("PORT"); {
	case !inContainer():
		return "127.0.0.1:8080"
	case port == "":
		return ":8080"
	default:
		return ":" + port
	}
}

// localURL is how this machine reaches a server that listens at the address.
func localURL(address string) string {
	host, port, _ := net.SplitHostPort(address)
	if ip := net.ParseIP(host); host == "" || ip.IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port)
}

// networks is a list of CIDRs or single addresses, separated by commas or spaces.
type networks []netip.Prefix

func (n *networks) UnmarshalText(text []byte) error {
	for field := range strings.FieldsSeq(strings.ReplaceAll(string(text), ",", " ")) {
		if address, err := netip.ParseAddr(field); err == nil {
			*n = append(*n, netip.PrefixFrom(address, address.BitLen()))
			continue
		}
		prefix, err := netip.ParsePrefix(field)
		if err != nil {
			return fmt.Errorf("%q is not a network: write it as 10.0.0.0/8", field)
		}
		*n = append(*n, prefix.Masked())
	}
	return nil
}

type byteSize int64

func (b *byteSize) UnmarshalText(text []byte) error {
	size, err := humanize.ParseBytes(string(text))
	if err != nil {
		return fmt.Errorf("%q is not a size: write it as 262144 or 256KiB", text)
	}
	*b = byteSize(min(size, math.MaxInt64))
	return nil
}
