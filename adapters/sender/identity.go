package sender

import (
	"crypto/tls"
	"crypto/x509"
	"sync/atomic"

	"github.com/hookline/hookline/engine"
)

const errBadKey failure = "TLS: the endpoint's client certificate cannot be used: save it again"

// identity is what one handshake shows and trusts. The PEM is parsed for each, which
// costs less than the handshake does, so that no endpoint keeps it in memory twice.
type identity struct {
	engine.TLS
	// asked says that the peer has asked for a certificate.
	asked atomic.Bool
}

func (s *Sender) identify(config *tls.Config, a *attempt) *identity {
	own := new(identity)
	if proof := a.request.Proof; proof != nil && proof.TLS != nil {
		own.TLS = *proof.TLS
	}
	if own.CA != "" {
		if config.RootCAs = x509.NewCertPool(); a.peer == toRemoteTokenServer {
			config.RootCAs = s.publicRoots()
		}
		config.RootCAs.AppendCertsFromPEM([]byte(own.CA))
	}
	// Config.Certificates would be withheld from a server that names other authorities.
	config.GetClientCertificate = own.certificate
	return own
}

// certificate runs in the tenant's turn.
func (i *identity) certificate(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
	if i.asked.Store(true); i.Certificate == "" {
		return new(tls.Certificate), nil
	}
	pair, err := tls.X509KeyPair([]byte(i.Certificate), []byte(i.Key))
	if err != nil {
		return nil, errBadKey
	}
	return &pair, nil
}

// bytes is about what a connection holds for it.
func (i *identity) bytes() int { return parsedPerByte*len(i.CA) + len(i.Certificate) + len(i.Key) }

// publicRoots returns a copy.
func (s *Sender) publicRoots() *x509.CertPool {
	if s.roots != nil {
		return s.roots.Clone()
	}
	if roots, err := x509.SystemCertPool(); err == nil {
		return roots
	}
	return x509.NewCertPool()
}
