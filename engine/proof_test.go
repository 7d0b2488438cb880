package engine_test

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/testkit/certs"
)

func withProof(address string, oauth2 *engine.OAuth2, tls *engine.TLS, previous *engine.Endpoint) (*engine.Endpoint, error) {
	e := validEndpoint()
	e.URL = address
	if err := e.SetProof(oauth2, tls, previous); err != nil {
		return nil, err
	}
	if previous == nil {
		previous = &engine.Endpoint{}
	}
	if err := e.CheckExpiry(previous, time.Now()); err != nil {
		return nil, err
	}
	return e, e.Validate()
}

func TestPEMIsReadAsPeopleSaveIt(t *testing.T) {
	root := certs.Issue(t, nil, "root", 3*certs.Year)
	middle := certs.Issue(t, root, "middle", certs.Year)
	client := certs.Issue(t, middle, "client", 2*certs.Year)
	want := engine.TLS{CA: root.PEM, Certificate: client.PEM + middle.PEM, Key: client.KeyPEM}
	sec1, err := x509.MarshalECPrivateKey(client.Key.(*ecdsa.PrivateKey))
	require.NoError(t, err)
	forms := map[string]engine.TLS{
		"issuer first": {CA: want.CA, Certificate: middle.PEM + client.PEM + client.PEM, Key: want.Key},
		"one file":     {CA: root.KeyPEM + want.CA, Certificate: want.Key + want.Certificate},
		"SEC 1":        {CA: want.CA, Certificate: want.Certificate, Key: certs.Block("EC PARAMETERS", []byte{1}) + certs.Block("EC PRIVATE KEY", sec1)},
	}
	for name, with := range map[string][]string{
		"CRLF": {"\n", "\r\n"}, "one line": {"\n", " "}, "escaped": {"\n", `\n`}, "indented": {"\n", "\n\t "}, "no breaks": {"\n", ""},
		"notes": {"-----BEGIN", "\ufeffBag Attributes\n  friendlyName: é\n-----BEGIN"},
	} {
		change := strings.NewReplacer(with...).Replace
		forms[name] = engine.TLS{CA: change(want.CA), Certificate: change(want.Certificate), Key: change(want.Key)}
	}
	for name, given := range forms {
		e, err := withProof("https://example.com", nil, &given, nil)
		require.NoError(t, err, name)
		assert.Equal(t, want, *e.TLS, name)
		assert.Equal(t, engine.TLSExpiry{At: middle.NotAfter, Of: "tls.certificate"}, e.TLSExpiry, name)
		assert.NotContains(t, fmt.Sprint(*e.Masked().TLS), "PRIVATE", name)
	}

	long, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	edwards := certs.Issue(t, root, "edwards", certs.Year, ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	for pair, key := range map[*certs.Pair]string{
		certs.Issue(t, root, "rsa", certs.Year, long): certs.Block("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(long)), edwards: edwards.KeyPEM,
	} {
		e, err := withProof("https://example.com", nil, &engine.TLS{Certificate: pair.PEM, Key: key}, nil)
		require.NoError(t, err)
		assert.Equal(t, pair.KeyPEM, e.TLS.Key)
	}
}

func TestUnfitPEMIsRefusedByName(t *testing.T) {
	pair, other, expired := certs.Issue(t, nil, "a", certs.Year), certs.Issue(t, nil, "b", certs.Year), certs.Issue(t, nil, "c", -time.Hour)
	short, err := rsa.GenerateKey(rand.Reader, 1024)
	require.NoError(t, err)
	odd, err := ecdsa.GenerateKey(elliptic.P224(), rand.Reader)
	require.NoError(t, err)
	keyed := func(key string) engine.TLS { return engine.TLS{Certificate: pair.PEM, Key: key} }
	for _, c := range []struct {
		want  string
		given engine.TLS
	}{
		{"tls.key: the key does not belong", keyed(other.KeyPEM)},
		{"tls.key: the key is encrypted", keyed(certs.Block("ENCRYPTED PRIVATE KEY", []byte{1}))},
		{"tls.key: the key is encrypted", keyed(strings.Replace(pair.KeyPEM, "\n", "\nProc-Type: 4,ENCRYPTED\n\n", 1))},
		{"tls.key: this holds 2 keys", keyed(pair.KeyPEM + other.KeyPEM)},
		{"tls.key: this holds a block of the kind CERTIFICATE", keyed(pair.PEM)},
		{"tls.key: a certificate needs its private key", keyed("")},
		{"tls.key: this is a mask", keyed(engine.Mask)},
		{"use RSA of 2048 to 4096 bits", keyed(certs.Issue(t, pair, "short", certs.Year, short).KeyPEM)},
		{"use RSA of 2048 to 4096 bits", keyed(certs.Issue(t, pair, "odd", certs.Year, odd).KeyPEM)},
		{"tls.certificate: a key needs its certificate", engine.TLS{Key: pair.KeyPEM}},
		{"tls.certificate: give at most 6", engine.TLS{Certificate: strings.Repeat(pair.PEM, 7), Key: pair.KeyPEM}},
		{"tls.certificate: a certificate in it expired", engine.TLS{Certificate: expired.PEM, Key: expired.KeyPEM}},
		{"tls.ca: a certificate in it expired", engine.TLS{CA: expired.PEM}},
		{"tls.ca: certificate number 2 is damaged", engine.TLS{CA: pair.PEM + other.PEM[:200]}},
		{"tls.ca: certificate number 1 is damaged", engine.TLS{CA: pair.PEM[:200] + other.PEM}},
		{"tls.ca: certificate number 1 is not valid", engine.TLS{CA: certs.Block("CERTIFICATE", []byte{1})}},
		{"tls.ca: give PEM", engine.TLS{CA: "/etc/ssl/ca.pem"}},
		{"tls.ca: use at most 64 KiB", engine.TLS{CA: strings.Repeat("x", engine.MaxPEMBytes) + pair.PEM}},
	} {
		_, err := withProof("https://example.com", nil, &c.given, nil)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestSavedCredentialsStayWithTheirHosts(t *testing.T) {
	const receiver, issuer = "https://example.com/in", "https://auth.example.com/token"
	pair := certs.Issue(t, nil, "client", certs.Year)
	grant := func(tokenURL, secret string) *engine.OAuth2 {
		return &engine.OAuth2{TokenURL: tokenURL, ClientID: "id", ClientSecret: secret}
	}
	saved, err := withProof(receiver, grant(issuer, "secret"), &engine.TLS{Certificate: pair.PEM, Key: pair.KeyPEM}, nil)
	require.NoError(t, err)
	saved.TLSExpiry.Announced = true
	masked := saved.Masked()

	kept, err := withProof("https://EXAMPLE.com:443/other", grant(issuer+"/v2", engine.Mask), masked.TLS, saved)
	require.NoError(t, err)
	assert.Equal(t, []any{"secret", saved.TLS, saved.TLSExpiry}, []any{kept.OAuth2.ClientSecret, kept.TLS, kept.TLSExpiry})

	for _, moved := range [][2]string{
		{"https://example.org/in", issuer}, {"https://example.com:8443/in", issuer}, {"http://example.com/in", issuer},
		{receiver, "https://auth.example.org/token"}, {receiver, "http://auth.example.com/token"},
	} {
		_, err = withProof(moved[0], grant(moved[1], engine.Mask), nil, saved)
		require.ErrorContains(t, err, "oauth2.client_secret: the saved secret does not follow", moved)
		_, err = withProof(moved[0], grant(moved[1], "again"), masked.TLS, saved)
		require.ErrorContains(t, err, "tls.key: the saved key does not follow", moved)
	}
	_, err = withProof("https://user:password@example.com", grant(issuer, "secret"), nil, nil)
	require.ErrorContains(t, err, "url: OAuth2 sets the Authorization header")
	kept.Headers = map[string]string{"authorization": "Bearer x"}
	require.ErrorContains(t, kept.Validate(), "authorization is already set by oauth2")
}
