package mesh

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
)

// Addresses say where a node listens, and where the others find it.
type Addresses struct {
	listen hostPort
	// advertised is empty if it is the listener's own.
	advertised string
}

// hostPort keeps the brackets of an IPv6 host, since the library joins the two with a bare colon.
type hostPort struct {
	host string
	port int
}

func (a hostPort) String() string { return a.host + ":" + strconv.Itoa(a.port) }

func (a hostPort) wildcard() bool {
	ip, err := netip.ParseAddr(strings.Trim(a.host, "[]"))
	return a.host == "" || err == nil && ip.IsUnspecified()
}

func parseHostPort(address string) (hostPort, bool) {
	host, digits, err := net.SplitHostPort(address)
	port, portErr := strconv.ParseUint(digits, 10, 16)
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	return hostPort{host, int(port)}, err == nil && portErr == nil && !strings.ContainsAny(host, "/ ")
}

// ParseAddresses reads the two settings. advertise may be empty, or a host without a port.
func ParseAddresses(listen, advertise string) (Addresses, error) {
	listen, advertise = strings.TrimSpace(listen), strings.TrimSpace(advertise)
	local, ok := parseHostPort(listen)
	switch {
	case !ok:
		return Addresses{}, fmt.Errorf("HOOKLINE_CLUSTER_LISTEN is %q, not a host and port: write it as 10.0.0.5:7946", listen)
	case advertise == "" && local.wildcard():
		return Addresses{}, errors.New("HOOKLINE_CLUSTER_LISTEN names no host that other nodes could call: " +
			"set HOOKLINE_CLUSTER_ADVERTISE to this node's own name or address")
	case advertise == "":
		return Addresses{listen: local}, nil
	}
	public, ok := parseHostPort(advertise)
	if _, err := netip.ParseAddr(strings.Trim(advertise, "[]")); !ok && (err == nil || !strings.Contains(advertise, ":")) {
		public, ok = parseHostPort(net.JoinHostPort(strings.Trim(advertise, "[]"), strconv.Itoa(local.port)))
	}
	if !ok || public.wildcard() || public.port == 0 {
		return Addresses{}, fmt.Errorf("HOOKLINE_CLUSTER_ADVERTISE is %q, which other nodes cannot call: write it as 10.0.0.5:7946", advertise)
	}
	return Addresses{local, public.String()}, nil
}
