package sender

import (
	"net/netip"
	"slices"
	"strings"
	"syscall"

	"code.dny.dev/ssrf"
)

const (
	errPrivateAddress failure = "the host's address is private or reserved: use a public host, or have the operator add its network to HOOKLINE_ALLOW_NETWORKS"
	errPlainHTTP      failure = `use "https://": plain HTTP is only for localhost or an IP address inside HOOKLINE_ALLOW_NETWORKS, unless the operator sets HOOKLINE_ALLOW_HTTP`
	errOddAddress     failure = "the host ends in a number but is no IP address: write one as four decimal numbers joined by dots"
)

var specialRanges = ssrf.New()

// guard says where requests may go.
type guard struct {
	allowed   []netip.Prefix
	allowHTTP bool
}

// plain removes what would hide an address from a prefix: a zone, or the IPv6 form of an IPv4 address.
func plain(address netip.Addr) netip.Addr { return address.WithZone("").Unmap() }

func (g guard) exempts(address netip.Addr) bool {
	return slices.ContainsFunc(g.allowed, func(network netip.Prefix) bool { return network.Contains(plain(address)) })
}

func (g guard) permits(address netip.Addr) bool {
	return g.exempts(address) || specialRanges.SafeAddr(plain(address)) == nil
}

// control runs between resolving and connecting.
func (g guard) control(_, address string, _ syscall.RawConn) error {
	if parsed, err := netip.ParseAddrPort(address); err != nil || !g.permits(parsed.Addr()) {
		return errPrivateAddress
	}
	return nil
}

// checkHost judges what can be judged without DNS. The host is in ASCII.
func (g guard) checkHost(scheme, host string) error {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	var nearby bool
	if address, err := netip.ParseAddr(host); err == nil {
		if !g.permits(address) {
			return errPrivateAddress
		}
		nearby = g.exempts(address)
	} else if host == "localhost" || strings.HasSuffix(host, ".localhost") {
		if !g.exempts(netip.AddrFrom4([4]byte{127, 0, 0, 1})) && !g.exempts(netip.IPv6Loopback()) {
			return errPrivateAddress
		}
		nearby = host == "localhost"
	} else if endsInNumber(host) {
		return errOddAddress
	}
	if scheme != "https" && !nearby && !g.allowHTTP {
		return errPlainHTTP
	}
	return nil
}

// endsInNumber finds spellings such as 127.1 and 0x7f000001, which some resolvers and proxies read as addresses.
func endsInNumber(host string) bool {
	label := host[strings.LastIndexByte(host, '.')+1:]
	if digits, isHex := strings.CutPrefix(label, "0x"); isHex {
		return strings.Trim(digits, "0123456789abcdef") == ""
	}
	return label != "" && strings.Trim(label, "0123456789") == ""
}
