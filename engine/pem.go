package engine

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rsa"
	"crypto/x509"
	"encoding/asn1"
	"encoding/base64"
	"encoding/pem"
	"math/big"
	"regexp"
	"slices"
	"strings"
)

const (
	// MaxPEMBytes bounds one field as it is given, with all text around its blocks.
	MaxPEMBytes = 64 << 10
	// maxCertificatesBytes bounds the certificates of one field, decoded.
	maxCertificatesBytes = 24 << 10

	// Signing takes time by the cube of a key's length.
	minRSABits, maxRSABits = 2048, 4096
	maxPrimeBits           = maxRSABits/2 + 128
	maxKeyBytes            = 2560
	// maxIssuerRSABits is what crypto/tls allows a peer. Such a key only verifies.
	maxIssuerRSABits = 8192

	certificateLabel = "CERTIFICATE"
	privateKeyLabel  = "PRIVATE KEY"
)

// pemLabel follows a block's BEGIN. It is safe to quote.
var pemLabel = regexp.MustCompile(`^[A-Z0-9 ]{1,40}-----`)

// escapedBreaks are left by a copy from JSON or from a variable.
var escapedBreaks = strings.NewReplacer(`\n`, "", `\r`, "")

// readBlocks returns the content of the blocks whose label ends as given, of which there is at least one. It takes a block
// whatever became of its line breaks: encoding/pem needs those, and passes over a damaged block in silence.
func readBlocks(field, text, label string) (contents [][]byte, err error) {
	if len(text) > MaxPEMBytes {
		return nil, refuse(field, "use at most %d KiB, with only the blocks that are needed", MaxPEMBytes>>10)
	}
	var other string
	for _, block := range strings.Split(text, "-----BEGIN ")[1:] {
		start := pemLabel.FindString(block)
		found := strings.TrimSuffix(start, "-----")
		body, _, ends := strings.Cut(block[len(start):], "-----END ")
		switch {
		case start != "" && !strings.HasSuffix(found, label):
			other = found
			continue
		case strings.HasPrefix(found, "ENCRYPTED"), strings.Contains(body, "Proc-Type:"):
			return nil, refuse(field, `the key is encrypted: remove its passphrase with "openssl pkey -in FILE"`)
		case strings.HasPrefix(found, "OPENSSH"):
			return nil, refuse(field, "this is a key for SSH: give the one with which the certificate was requested")
		}
		content, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(escapedBreaks.Replace(body)), ""))
		if err != nil || start == "" || !ends {
			return nil, refuse(field, "%s number %d is damaged or cut short: copy it again, from BEGIN to END", strings.ToLower(label), len(contents)+1)
		}
		contents = append(contents, content)
	}
	switch {
	case len(contents) > 0:
		return contents, nil
	case other != "":
		return nil, refuse(field, "this holds a block of the kind %s, and no %s: check that it is the right file", other, label)
	default:
		return nil, refuse(field, `give PEM, the text from "-----BEGIN %[1]s-----" to "-----END %[1]s-----"`, label)
	}
}

func readCertificates(field, text string, most int) (certificates []*x509.Certificate, err error) {
	contents, err := readBlocks(field, text, certificateLabel)
	if err != nil {
		return nil, err
	}
	if len(contents) > most || len(slices.Concat(contents...)) > maxCertificatesBytes {
		return nil, refuse(field, "give at most %d certificates, of %d KiB in all", most, maxCertificatesBytes>>10)
	}
	for i, content := range contents {
		certificate, err := x509.ParseCertificate(content)
		if err != nil || certificate.NotAfter.After(lastTime) {
			return nil, refuse(field, "certificate number %d is not valid X.509: copy it again, or have a new one issued", i+1)
		}
		if key, isRSA := certificate.PublicKey.(*rsa.PublicKey); isRSA && key.N.BitLen() > maxIssuerRSABits {
			return nil, refuse(field, "certificate number %d has an RSA key of over %d bits: use a shorter one", i+1, maxIssuerRSABits)
		}
		if !slices.ContainsFunc(certificates, certificate.Equal) {
			certificates = append(certificates, certificate)
		}
	}
	return certificates, nil
}

func writeCertificates(certificates []*x509.Certificate) string {
	var text []byte
	for _, certificate := range certificates {
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: certificateLabel, Bytes: certificate.Raw})...)
	}
	return string(text)
}

func readKey(field, text string) (crypto.Signer, error) {
	if text == "" {
		return nil, refuse(field, "a certificate needs its private key: give that too")
	}
	contents, err := readBlocks(field, text, privateKeyLabel)
	switch {
	case err != nil:
		return nil, err
	case len(contents) > 1:
		return nil, refuse(field, "this holds %d keys: give only the certificate's", len(contents))
	case len(contents[0]) <= maxKeyBytes && !hasLongPrimes(contents[0]):
		if key := parseKey(contents[0]); key != nil {
			return key, nil
		}
	}
	return nil, refuse(field, "the key is damaged, or of another kind: use RSA of %d to %d bits, ECDSA on P-256, P-384 or P-521, or Ed25519", minRSABits, maxRSABits)
}

// hasLongPrimes looks into an RSA key before crypto/x509 does, which computes with the primes and only then checks them.
func hasLongPrimes(content []byte) bool {
	var wrapped struct {
		Version   int
		Algorithm asn1.RawValue
		Key       []byte
	}
	if _, err := asn1.Unmarshal(content, &wrapped); err == nil && hasLongPrimes(wrapped.Key) {
		return true
	}
	var key struct{ Version, N, E, D, P, Q *big.Int }
	_, err := asn1.Unmarshal(content, &key)
	return err == nil && max(key.P.BitLen(), key.Q.BitLen()) > maxPrimeBits
}

// parseKey takes PKCS #8, PKCS #1 and SEC 1 under any label. It returns nil unless TLS can use the key at a bounded cost.
func parseKey(content []byte) crypto.Signer {
	parsed, err := x509.ParsePKCS8PrivateKey(content)
	if err != nil {
		parsed, err = x509.ParsePKCS1PrivateKey(content)
	}
	if err != nil {
		parsed, err = x509.ParseECPrivateKey(content)
	}
	if err != nil {
		return nil
	}
	switch key := parsed.(type) {
	case *rsa.PrivateKey:
		if bits := key.N.BitLen(); bits >= minRSABits && bits <= maxRSABits && len(key.Primes) == 2 {
			return key
		}
	case *ecdsa.PrivateKey:
		if key.Curve != elliptic.P224() {
			return key
		}
	case ed25519.PrivateKey:
		return key
	}
	return nil
}

func writeKey(key crypto.Signer) string {
	content, _ := x509.MarshalPKCS8PrivateKey(key) // it takes all that parseKey returns
	return string(pem.EncodeToMemory(&pem.Block{Type: privateKeyLabel, Bytes: content}))
}
