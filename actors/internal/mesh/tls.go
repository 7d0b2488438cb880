package mesh

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"time"
)

// serverName is in every node's certificate: nodes are told from strangers, not from each other.
const serverName = "cluster.hookline.invalid"

// tlsConfig serves both ends of a connection.
//
// Each key is the seed of a root. The node makes itself an issuer, has every
// root sign that, and presents all the signatures. So the ordinary check of a
// chain passes when two nodes have any key in common, as they do during a rotation.
func tlsConfig(keys [][32]byte) (*tls.Config, error) {
	issuer, leaf := newParty("node issuer", randomSeed(), true), newParty("node", randomSeed(), false)
	own, err := issuer.certify(leaf)
	if err != nil {
		return nil, err
	}
	chain, roots := [][]byte{own.Raw}, x509.NewCertPool()
	for _, key := range keys {
		root := newParty("root", key, true)
		trusted, err := root.certify(root)
		if err != nil {
			return nil, err
		}
		roots.AddCert(trusted)
		vouched, err := root.certify(issuer)
		if err != nil {
			return nil, err
		}
		chain = append(chain, vouched.Raw)
	}
	return &tls.Config{
		MinVersion:   tls.VersionTLS13,
		Certificates: []tls.Certificate{{Certificate: chain, PrivateKey: leaf.key}},
		ServerName:   serverName, RootCAs: roots,
		ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: roots,
	}, nil
}

type party struct {
	key      ed25519.PrivateKey
	template *x509.Certificate
}

func randomSeed() (seed [32]byte) {
	_, _ = rand.Read(seed[:]) // it never fails
	return seed
}

func newParty(role string, seed [32]byte, issues bool) party {
	key := ed25519.NewKeyFromSeed(seed[:])
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: fmt.Sprintf("Hookline %s %.8x", role, key.Public())},
		// Trust ends with the key, not with a date, so a wrong clock cannot split the cluster.
		NotBefore: time.Unix(0, 0), NotAfter: time.Date(9999, time.December, 31, 0, 0, 0, 0, time.UTC),
		BasicConstraintsValid: true, IsCA: issues, KeyUsage: x509.KeyUsageCertSign,
	}
	if !issues {
		template.KeyUsage, template.DNSNames = x509.KeyUsageDigitalSignature, []string{serverName}
		template.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth}
	}
	return party{key, template}
}

func (p party) certify(subject party) (*x509.Certificate, error) {
	der, err := x509.CreateCertificate(rand.Reader, subject.template, p.template, subject.key.Public(), p.key)
	if err != nil {
		return nil, err
	}
	return x509.ParseCertificate(der)
}
