package engine

import (
	"cmp"
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"net/textproto"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// signatureTolerance is how far a Standard Webhooks timestamp may be from now, either way.
	signatureTolerance = 5 * time.Minute
	// maxSignatures bounds the work that a stranger's request can cause.
	maxSignatures = 16
)

// ErrNoSecret means that a source cannot verify anything yet.
var ErrNoSecret = errors.New("the source has no secret")

// Inbound is a request to a source.
type Inbound struct {
	Header textproto.MIMEHeader
	Query  url.Values
	Body   []byte
}

// Verify returns nil if the request proves that its sender knows the secret. It
// compares in constant time, and its errors may be shown to the sender.
func (s *Source) Verify(request Inbound, now time.Time) error {
	switch {
	case s.Secret == "":
		return ErrNoSecret
	case s.Scheme == VerifyStandard:
		return s.verifyStandard(request, now)
	case s.Scheme == VerifyHMAC:
		return s.verifyHMAC(request)
	case s.Scheme == VerifyToken:
		return s.verifyToken(request)
	default:
		return errors.New("the source's scheme is unknown to this version of Hookline")
	}
}

func (s *Source) verifyStandard(request Inbound, now time.Time) error {
	id, timestamp := request.Header.Get(headerID), request.Header.Get(headerTimestamp)
	signatures := strings.Fields(strings.Join(request.Header.Values(headerSignature), " "))
	seconds, err := strconv.ParseInt(timestamp, 10, 64)
	switch {
	case id == "" || err != nil || len(signatures) == 0:
		return fmt.Errorf("send the headers %s, %s (in seconds) and %s", headerID, headerTimestamp, headerSignature)
	case seconds < now.Add(-signatureTolerance).Unix() || seconds > now.Add(signatureTolerance).Unix():
		return fmt.Errorf("%s is more than five minutes from this server's time: sign at the moment of sending, and check both clocks", headerTimestamp)
	case len(signatures) > maxSignatures:
		return fmt.Errorf("send at most %d signatures", maxSignatures)
	}
	verify, usable := standardVerifier(s.Secret)
	if !usable || !slices.ContainsFunc(signatures, verify([]byte(id+"."+timestamp+"."), request.Body)) {
		return mismatch(headerSignature)
	}
	return nil
}

// standardVerifier returns what makes a test of signatures over head and body.
func standardVerifier(secret Secret) (verify func(head, body []byte) func(signature string) bool, usable bool) {
	text := string(secret)
	if encoded, public := strings.CutPrefix(text, publicKeyPrefix); public {
		key, err := base64.StdEncoding.DecodeString(encoded)
		return func(head, body []byte) func(string) bool {
			signed := slices.Concat(head, body)
			return func(signature string) bool { return ed25519.Verify(key, signed, signatureBytes("v1a,", signature)) }
		}, err == nil && len(key) == ed25519.PublicKeySize
	}
	key := []byte(text)
	if encoded, prefixed := strings.CutPrefix(text, secretPrefix); prefixed {
		var err error
		if key, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=")); err != nil {
			return nil, false
		}
	}
	return func(head, body []byte) func(string) bool {
		want := (&macPool{key: key}).sum(head, body)
		return func(signature string) bool { return hmac.Equal(want[:], signatureBytes("v1,", signature)) }
	}, len(key) > 0 && !strings.HasPrefix(text, privateKeyPrefix)
}

// signatureBytes returns nil for a signature that is malformed or of another version.
func signatureBytes(version, signature string) []byte {
	encoded, versioned := strings.CutPrefix(signature, version)
	if decoded, err := base64.StdEncoding.DecodeString(encoded); versioned && err == nil {
		return decoded
	}
	return nil
}

func (s *Source) verifyHMAC(request Inbound) error {
	encoded, prefixed := strings.CutPrefix(request.Header.Get(s.Header), s.Prefix)
	got, err := hex.DecodeString(encoded)
	if !prefixed || err != nil || len(got) != sha256.Size {
		return fmt.Errorf("send the header %s with %q and the HMAC-SHA256 of the body in hex", s.Header, s.Prefix)
	}
	if want := (&macPool{key: []byte(s.Secret)}).sum(nil, request.Body); !hmac.Equal(want[:], got) {
		return mismatch(s.Header)
	}
	return nil
}

func (s *Source) tokenHeader() string { return cmp.Or(s.Header, "Authorization") }

func (s *Source) verifyToken(request Inbound) error {
	want, place := string(s.Secret), "the header "+s.tokenHeader()
	got := request.Header.Get(s.tokenHeader())
	switch {
	case s.Param != "":
		// A "+" that was pasted into a URL arrives as a space.
		place, got, want = "the query parameter "+s.Param, request.Query.Get(s.Param), strings.ReplaceAll(want, "+", " ")
		got = strings.ReplaceAll(got, "+", " ")
	case s.Header != "":
		want = s.Prefix + want
	default:
		scheme, token, _ := strings.Cut(got, " ")
		if got = strings.TrimSpace(token); !strings.EqualFold(scheme, "Bearer") {
			return errors.New(`send the header Authorization with "Bearer " and the source's secret`)
		}
	}
	// Hashes are of one length, so the time tells nothing of the secret's.
	if gotSum, wantSum := sha256.Sum256([]byte(got)), sha256.Sum256([]byte(want)); !hmac.Equal(gotSum[:], wantSum[:]) {
		return fmt.Errorf("%s is missing or does not hold the source's secret", place)
	}
	return nil
}

func mismatch(header string) error {
	return fmt.Errorf("%s does not match: check that both sides have the same secret, and that nothing on the way changes the body", header)
}
