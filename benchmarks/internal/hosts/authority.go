package hosts

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"net/netip"
	"time"
)

// An Authority signs the hosts' certificates, with ECDSA on P-256. Its fields are DER, so that it can go to another process.
type Authority struct{ Certificate, Key []byte }

// NewAuthority makes one that is valid for a week.
func NewAuthority() (Authority, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return Authority{}, err
	}
	root := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "Hookline's benchmarks"},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(0, 0, 7),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	var a Authority
	if a.Certificate, err = x509.CreateCertificate(rand.Reader, root, root, key.Public(), key); err != nil {
		return Authority{}, err
	}
	a.Key, err = x509.MarshalECPrivateKey(key)
	return a, err
}

// PEM is the content of a file for SSL_CERT_FILE.
func (a Authority) PEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.Certificate})
}

// issue gives the host the authority's own key, which saves making thousands.
func (a Authority) issue(address netip.Addr) (tls.Certificate, error) {
	root, err := x509.ParseCertificate(a.Certificate)
	if err != nil {
		return tls.Certificate{}, err
	}
	key, err := x509.ParseECPrivateKey(a.Key)
	if err != nil {
		return tls.Certificate{}, err
	}
	leaf, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		Subject: pkix.Name{CommonName: address.String()}, IPAddresses: []net.IP{address.AsSlice()},
		NotBefore: root.NotBefore, NotAfter: root.NotAfter, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}, root, key.Public(), key)
	return tls.Certificate{Certificate: [][]byte{leaf}, PrivateKey: key}, err
}
