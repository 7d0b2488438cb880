// Package certs issues certificates for tests.
package certs

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Year is a life that is not about to end.
const Year = 365 * 24 * time.Hour

// Pair is a certificate and its key. It may serve on loopback, be a client's, and issue others.
type Pair struct {
	*x509.Certificate
	Key crypto.Signer
	// PEM and KeyPEM are the two as text.
	PEM, KeyPEM string
}

// Issue returns a pair with a new key, unless one is given. Without an issuer it is self-signed.
func Issue(tb testing.TB, issuer *Pair, name string, life time.Duration, key ...crypto.Signer) *Pair {
	tb.Helper()
	fresh, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(tb, err)
	p := &Pair{Key: append(key, fresh)[0], Certificate: &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotBefore: time.Now().Add(-Year), NotAfter: time.Now().Add(life),
		IsCA: true, BasicConstraintsValid: true, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, DNSNames: []string{"localhost"},
	}}
	if issuer == nil {
		issuer = p
	}
	der, err := x509.CreateCertificate(rand.Reader, p.Certificate, issuer.Certificate, p.Key.Public(), issuer.Key)
	require.NoError(tb, err)
	p.Certificate, err = x509.ParseCertificate(der)
	require.NoError(tb, err)
	private, err := x509.MarshalPKCS8PrivateKey(p.Key)
	require.NoError(tb, err)
	p.PEM, p.KeyPEM = Block("CERTIFICATE", der), Block("PRIVATE KEY", private)
	return p
}

// Block returns one block of PEM.
func Block(label string, content []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: label, Bytes: content}))
}

// Server returns the settings of a server that shows the pair, and checks clients' certificates against it.
func (p *Pair) Server(clients tls.ClientAuthType) *tls.Config {
	pool := x509.NewCertPool()
	pool.AddCert(p.Certificate)
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{p.Raw}, PrivateKey: p.Key}}, ClientAuth: clients, ClientCAs: pool}
}
