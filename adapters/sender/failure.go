package sender

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"syscall"
)

// failure is an error whose text is safe to store and show.
type failure string

func (f failure) Error() string { return string(f) }

const (
	errBadURL          failure = `give a URL that starts with "https://" and a valid host`
	errHeadersTooLarge failure = "the receiver's response headers are too large"
	errNotHTTP         failure = "the receiver's answer is not valid HTTP: check the URL's scheme and port"
)

// describe says what went wrong without quoting the error.
func describe(err error) string {
	if known, ok := errors.AsType[failure](err); ok {
		return string(known)
	}
	if operation, ok := errors.AsType[*net.OpError](err); ok && operation.Op == "proxyconnect" {
		return "the egress proxy cannot be reached: " + describe(operation.Err)
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		if lookup.IsNotFound {
			return "DNS does not know the host: check its spelling"
		}
		return "the DNS lookup of the host failed"
	}
	if text := describeTLS(err); text != "" {
		return text
	}
	network, isNetwork := errors.AsType[net.Error](err)
	errno, isErrno := errors.AsType[syscall.Errno](err)
	switch {
	case errors.Is(err, context.Canceled):
		return "the attempt was cancelled"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "connection refused: nothing listens at that host and port"
	case isNetwork && network.Timeout():
		return "timeout: the connection could not be made, or went silent"
	case connectionLost(err) || declinedUnread(err):
		return "the receiver closed the connection without answering"
	case isErrno:
		return "the connection failed: " + errno.Error()
	case mentions(err, "headers exceeded", "header list larger"):
		return string(errHeadersTooLarge)
	case mentions(err, "stream error"):
		return "the receiver broke off the request without answering"
	case mentions(err, "malformed"):
		return string(errNotHTTP)
	default:
		return "the exchange with the receiver failed without a usable answer"
	}
}

func describeTLS(err error) string {
	invalid, isInvalid := errors.AsType[x509.CertificateInvalidError](err)
	operation, isOperation := errors.AsType[*net.OpError](err)
	switch {
	case isInvalid && invalid.Reason == x509.Expired:
		return "TLS: the receiver's certificate has expired or is not valid yet"
	case has[x509.HostnameError](err):
		return "TLS: the receiver's certificate is for another host"
	case has[x509.UnknownAuthorityError](err):
		return "TLS: the receiver's certificate is self-signed, lacks an intermediate, or comes from an unknown authority"
	case has[*tls.CertificateVerificationError](err):
		return "TLS: the receiver's certificate is not valid"
	case has[tls.RecordHeaderError](err) || errors.Is(err, http.ErrSchemeMismatch):
		return "TLS: the receiver does not speak it on this port: check the URL's scheme and port"
	case isOperation && operation.Op == "remote error": // an alert, whose text is one of Go's own
		return "TLS: the receiver refused the connection: " + strings.TrimPrefix(operation.Err.Error(), "tls: ")
	case renegotiatesAgain(err):
		return "TLS: the receiver renegotiates more than once for a request"
	case strings.HasPrefix(err.Error(), "tls: "):
		return "TLS: the handshake failed; the receiver must support TLS 1.2 or later"
	default:
		return ""
	}
}

func has[E error](err error) bool {
	var target E
	return errors.As(err, &target)
}

// mentions recognizes the errors that net/http does not export.
func mentions(err error, phrases ...string) bool {
	text := err.Error()
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// connectionLost reports whether the connection ended under the request.
func connectionLost(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, net.ErrClosed) ||
		errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.ECONNABORTED) || errors.Is(err, syscall.EPIPE) ||
		mentions(err, "server closed idle connection", "client conn is closed", "server sent GOAWAY", "client conn could not be established")
}

// renegotiatesAgain reports whether we refused a connection's second renegotiation.
func renegotiatesAgain(err error) bool { return mentions(err, "local error: tls: no renegotiation") }

// requiresHTTP1 reports whether the receiver refused the request, or its whole connection, for being HTTP/2.
func requiresHTTP1(err error) bool { return mentions(err, "HTTP_1_1_REQUIRED") }

// declinedUnread reports whether HTTP/2 vouches that the receiver did not process the request.
func declinedUnread(err error) bool {
	return mentions(err, "graceful shutdown GOAWAY", "REFUSED_STREAM", "client conn not usable")
}
