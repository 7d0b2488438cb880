package main

import (
	"errors"
	"fmt"
	"math"
	"net"
	"net/netip"
	"net/url"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore"
)

const (
	minAdminKeyLength = 24
	// largestPayload is what fits into a batch.
	largestPayload = 16 << 20
)

// serverSettings are those of serve and dev.
type serverSettings struct {
	Listen    string `env:"HOOKLINE_LISTEN" default:"${listen}" help:"Address of the API and the dashboard."`
	PublicURL string `env:"HOOKLINE_PUBLIC_URL" placeholder:"URL" help:"Base of portal links. Default: from --listen."`
	databaseSettings
	encryptionSettings
	adminKeySettings
	outboxSettings
	clusterSettings

	AllowNetworks networks `env:"HOOKLINE_ALLOW_NETWORKS" placeholder:"CIDR,..." help:"Networks exempt from the guard against private addresses."`
	AllowHTTP     bool     `env:"HOOKLINE_ALLOW_HTTP" help:"Allow http:// to any host, not only to loopback and IP literals in the allowed networks."`

	EgressProxy     string `env:"HOOKLINE_EGRESS_PROXY" placeholder:"URL" help:"HTTP proxy for all attempts."`
	EgressProxyFile string `env:"HOOKLINE_EGRESS_PROXY_FILE" placeholder:"PATH" help:"File that holds it."`

	EndpointDefaults string           `env:"HOOKLINE_ENDPOINT_DEFAULTS" placeholder:"JSON" help:"Endpoint fields that apply when one is created."`
	Retention        *engine.Duration `env:"HOOKLINE_RETENTION" placeholder:"DURATION" help:"Remove finished messages and their history at this age; 0 keeps everything. It is stored. Default: as last set, at first 720h."`
	DisableAfter     engine.Duration  `env:"HOOKLINE_DISABLE_AFTER" default:"120h" help:"Disable an endpoint that has been tried for this long and has only failed; 0 never does."`
	ShutdownTimeout  engine.Duration  `env:"HOOKLINE_SHUTDOWN_TIMEOUT" default:"35s" help:"How long a stop waits for requests in flight."`
	MaxPayload       byteSize         `env:"HOOKLINE_MAX_PAYLOAD" default:"1MiB" help:"Largest data of a message, up to 16MiB."`
	MaxInFlight      int              `env:"HOOKLINE_MAX_IN_FLIGHT" placeholder:"N" help:"Requests in flight on this node. Default: half the open-file limit."`
	Delivery         string           `env:"HOOKLINE_DELIVERY" default:"on" enum:"on,off" help:"off accepts and shows, but sends nothing: for a restored copy."`
	Lease            engine.Duration  `env:"HOOKLINE_LEASE" default:"4s" help:"How long a node that has crashed keeps its endpoints from the others."`
	PollInterval     engine.Duration  `env:"HOOKLINE_POLL_INTERVAL" default:"500ms" help:"How often an idle node looks for work that nobody told it of."`
	IdleAfter        engine.Duration  `env:"HOOKLINE_IDLE_AFTER" default:"30s" help:"How long an endpoint without work stays in memory."`
	PprofListen      string           `env:"HOOKLINE_PPROF_LISTEN" placeholder:"ADDRESS" help:"Serve Go's profiler here, without authentication."`
}

func (s *serverSettings) check() error {
	switch {
	case s.MaxPayload < 1 || s.MaxPayload > largestPayload:
		return errors.New("HOOKLINE_MAX_PAYLOAD is out of range: set it between 1 and 16MiB")
	case s.ClusterAdvertise != "" && s.ClusterListen == "":
		return errors.New("HOOKLINE_CLUSTER_ADVERTISE has no effect by itself: set HOOKLINE_CLUSTER_LISTEN too, as :7946")
	case s.MaxInFlight < 0:
		return errors.New("HOOKLINE_MAX_IN_FLIGHT is negative: set it to 1 or more, or leave it unset")
	case s.Retention != nil && *s.Retention != 0 && time.Duration(*s.Retention) < time.Second:
		return errors.New("HOOKLINE_RETENTION is less than a second: set it to a time such as 720h, or to 0 to keep everything")
	case s.DisableAfter < 0 || s.ShutdownTimeout < 0:
		return errors.New("HOOKLINE_DISABLE_AFTER and HOOKLINE_SHUTDOWN_TIMEOUT cannot be negative")
	case time.Duration(s.Lease) < eventstore.ShortestLease || time.Duration(s.Lease) > eventstore.LongestLease:
		return errors.New("HOOKLINE_LEASE is out of range: set it between 500ms and 1m")
	case time.Duration(s.PollInterval) < 10*time.Millisecond || s.PollInterval > s.Lease:
		return errors.New("HOOKLINE_POLL_INTERVAL is out of range: set it between 10ms and HOOKLINE_LEASE")
	case s.IdleAfter <= 0:
		return errors.New("HOOKLINE_IDLE_AFTER is not a positive time: set it to one such as 30s")
	case s.PublicURL != "" && webURL(s.PublicURL) == nil:
		return errors.New("HOOKLINE_PUBLIC_URL is not an http or https URL: write it as https://hooks.example.com")
	default:
		return nil
	}
}

func (s *serverSettings) egressProxy() (*url.URL, error) {
	text, err := secretSetting("HOOKLINE_EGRESS_PROXY", s.EgressProxy, s.EgressProxyFile)
	if err != nil || text == "" {
		return nil, err
	}
	if proxy := webURL(text); proxy != nil {
		return proxy, nil
	}
	return nil, errors.New("HOOKLINE_EGRESS_PROXY is not an http or https URL: write it as http://proxy.example.com:3128")
}

// webURL returns nil, not an error, which would quote a password.
func webURL(text string) *url.URL {
	parsed, err := url.Parse(text)
	if err != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") || parsed.Host == "" {
		return nil
	}
	return parsed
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

// socketBudget shares out the open-file limit, and leaves an eighth for the database and files.
type socketBudget struct{ inFlight, idle, clients int }

func (s *serverSettings) sockets() socketBudget {
	const mostFiles = 32768 // more sockets than this cost more memory than one node should spend
	files := mostFiles
	if limit := (syscall.Rlimit{}); syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) == nil {
		files = int(min(limit.Cur, mostFiles))
	}
	budget := socketBudget{inFlight: files / 2, idle: files / 8, clients: files / 4}
	if s.MaxInFlight > 0 {
		budget.inFlight = s.MaxInFlight
	}
	return budget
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
