package engine

import (
	"cmp"
	"crypto"
	"crypto/x509"
	"slices"
	"strings"
	"time"
)

const (
	caField          = "tls.ca"
	certificateField = "tls.certificate"
	keyField         = "tls.key"

	// Each handshake parses the authorities, and sends the chain.
	maxAuthorities = 16
	maxChain       = 6

	// ExpiryWarning is how long before a certificate expires that is announced.
	ExpiryWarning = 30 * 24 * time.Hour
)

// TLS holds an endpoint's private authorities, and its client's chain and key, in PEM. Its JSON is a stored format.
type TLS struct {
	CA          string `json:"ca,omitempty"`
	Certificate string `json:"certificate,omitempty"`
	Key         string `json:"key,omitempty"`
}

// TLSExpiry is when an endpoint's TLS stops working. It lies in the log, where an
// index finds those that are due without opening any secret. Its JSON is a stored format.
type TLSExpiry struct {
	// At is in UTC and whole seconds, so that its text sorts.
	At time.Time `json:"at"`
	// Of is the field that expires then.
	Of        string `json:"of"`
	Announced bool   `json:"announced,omitempty"`
}

// Equal takes nil for none.
func (t *TLS) Equal(other *TLS) bool { return t == other || (t != nil && other != nil && *t == *other) }

func (t *TLS) masked() *TLS {
	if t == nil || t.Key == "" {
		return t
	}
	return &TLS{CA: t.CA, Certificate: t.Certificate, Key: Mask}
}

// KeyMayFollow reports whether the saved client certificate may be shown to a receiver, and to a token server unless that is "".
func (d *Details) KeyMayFollow(address, tokenURL string) bool {
	return d.MayFollow(address) && (tokenURL == "" || d.MayFollow(tokenURL) || d.hasTokenServer(tokenURL))
}

// setTLS keeps only the blocks that are needed, so that a key which came beside a certificate is never shown.
func (e *Endpoint) setTLS(given *TLS, previous *Endpoint) error {
	e.TLS, e.TLSExpiry = nil, TLSExpiry{}
	if given == nil {
		return nil
	}
	t := TLS{CA: strings.TrimSpace(given.CA), Certificate: strings.TrimSpace(given.Certificate), Key: strings.TrimSpace(given.Key)}
	if err := e.findKey(&t, &previous.Details); err != nil || t == (TLS{}) {
		return err
	}
	if !splitURL(e.URL).isHTTPS() {
		return refuse("url", `a client certificate or an authority needs a URL that starts with "https://"`)
	}
	expiry := previous.TLSExpiry
	if !t.Equal(previous.TLS) {
		found, err := t.parse()
		if err != nil {
			return err
		}
		if !found.At.Equal(expiry.At) || found.Of != expiry.Of {
			expiry = found
		}
	}
	e.TLS, e.TLSExpiry = &t, expiry
	return nil
}

// findKey settles which text holds the key: the one given, the certificate's, or the saved one.
func (d *Details) findKey(t *TLS, previous *Details) error {
	switch {
	case t.Key != "" && t.Key != Mask:
	case strings.Contains(t.Certificate, privateKeyLabel+"-----"):
		t.Key = t.Certificate
	case t.Key == "", t.Certificate == "": // a saved key goes with its certificate
		t.Key = ""
	case previous.TLS == nil || previous.TLS.Key == "":
		return refuse(keyField, "this is a mask, and the endpoint has no key for it to stand for: give the real one")
	case !previous.KeyMayFollow(d.URL, d.OAuth2.URL()):
		return refuse(keyField, "the saved key does not follow the URL or the token URL to another host or port: give it again, or remove the certificate")
	default:
		t.Key = previous.TLS.Key
	}
	return nil
}

// parse checks the PEM, and rewrites it in one form.
func (t *TLS) parse() (expiry TLSExpiry, err error) {
	byExpiry := func(a, b *x509.Certificate) int { return a.NotAfter.Compare(b.NotAfter) }
	if t.CA != "" {
		authorities, err := readCertificates(caField, t.CA, maxAuthorities)
		if err != nil {
			return expiry, err
		}
		// A bundle often holds an old authority beside its successor.
		t.CA, expiry = writeCertificates(authorities), TLSExpiry{At: slices.MaxFunc(authorities, byExpiry).NotAfter.UTC(), Of: caField}
	}
	switch {
	case t.Certificate == "" && t.Key == "":
		return expiry, nil
	case t.Certificate == "":
		return expiry, refuse(certificateField, "a key needs its certificate: give that too")
	}
	chain, chainErr := readCertificates(certificateField, t.Certificate, maxChain)
	key, keyErr := readKey(keyField, t.Key)
	if err := cmp.Or(chainErr, keyErr); err != nil {
		return expiry, err
	}
	public, _ := key.Public().(interface{ Equal(crypto.PublicKey) bool }) // all that readKey takes have it
	own := slices.IndexFunc(chain, func(c *x509.Certificate) bool { return public.Equal(c.PublicKey) })
	if own < 0 {
		return expiry, refuse(keyField, "the key does not belong to the certificate: give the one with which that was requested")
	}
	t.Certificate, t.Key = writeCertificates(slices.Concat(chain[own:own+1], chain[:own], chain[own+1:])), writeKey(key)
	if at := slices.MinFunc(chain, byExpiry).NotAfter.UTC(); t.CA == "" || !at.After(expiry.At) {
		expiry = TLSExpiry{At: at, Of: certificateField}
	}
	return expiry, nil
}

// CheckExpiry refuses certificates that have expired, unless the endpoint had them before. The error is a *FieldError.
func (e *Endpoint) CheckExpiry(previous *Endpoint, now time.Time) error {
	if expiry := e.TLSExpiry; e.TLS != nil && expiry.At.Before(now) && (previous.TLS == nil || !expiry.At.Equal(previous.TLSExpiry.At)) {
		return refuse(expiry.Of, "a certificate in it expired on %s: give a valid one", expiry.At.Format(time.DateOnly))
	}
	return nil
}
