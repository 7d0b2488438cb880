// Package hosts opens the loopback addresses that endpoints point to, plain or with certificates of a private authority.
package hosts

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/netip"
	"time"
)

// Networks holds every address that Listen opens.
const Networks = "127.0.0.0/8"

// A Protocol is the only one that a host speaks.
type Protocol int

// Plain and TLS carry HTTP/1.1. HTTP2 is over TLS too.
const (
	Plain Protocol = iota
	TLS
	HTTP2
)

// maxFrameBytes is Go's default. It lets a sender put a large payload in one frame.
const maxFrameBytes = 1 << 20

// A Host is a listener that has done what TLS there is.
type Host struct {
	net.Listener
	URL string
}

// Listen opens a free port on the nth loopback address, counting from 127.0.0.1.
func Listen(ctx context.Context, nth int, protocol Protocol, authority Authority) (Host, error) {
	address := netip.AddrFrom4([4]byte{127, 0, byte(nth / 254), byte(1 + nth%254)})
	config := &tls.Config{NextProtos: []string{"http/1.1"}}
	if protocol == HTTP2 {
		config.NextProtos = []string{"h2"}
	}
	if protocol != Plain {
		certificate, err := authority.issue(address)
		if err != nil {
			return Host{}, err
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", netip.AddrPortFrom(address, 0).String())
	if err != nil {
		return Host{}, err
	}
	if protocol == Plain {
		return Host{listener, "http://" + listener.Addr().String()}, nil
	}
	return Host{tls.NewListener(listener, config), "https://" + listener.Addr().String()}, nil
}

// NewServer serves one protocol, so that a sender cannot fall back to another unseen.
func NewServer(protocol Protocol, handler http.Handler) *http.Server {
	var only http.Protocols
	only.SetHTTP1(protocol != HTTP2)
	only.SetHTTP2(protocol == HTTP2)
	return &http.Server{
		Handler: handler, Protocols: &only, ReadHeaderTimeout: time.Minute,
		HTTP2: &http.HTTP2Config{MaxReadFrameSize: maxFrameBytes},
	}
}
