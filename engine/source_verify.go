package engine

import (
	"cmp"
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/textproto"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hookline/hookline/api"
)

const (
	// A tolerance is how far a signed timestamp may be from now, either way.
	defaultTolerance, maxTolerance = 5 * time.Minute, time.Hour
	// versionedSecret is what Supabase shows in front of a secret of Standard Webhooks.
	versionedSecret = "v1,"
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
	// Compressed is the body as it came, if it had to be inflated. Senders differ on which of the two they sign.
	Compressed []byte
}

// Verify returns nil if the request proves that its sender knows one of the secrets. It compares in
// constant time. Its errors may be shown to the sender, and quote neither a secret nor the request.
func (s *Source) Verify(request Inbound, now time.Time) error {
	if s.Secret == "" {
		return ErrNoSecret
	}
	err := s.verifyWith(s.Secret, request, now)
	if err != nil && s.SecondSecret != "" {
		err = s.verifyWith(s.SecondSecret, request, now)
	}
	if err != nil && request.Compressed != nil {
		request.Body, request.Compressed = request.Compressed, nil
		return s.Verify(request, now)
	}
	return err
}

func (s *Source) verifyWith(secret Secret, request Inbound, now time.Time) error {
	switch s.Scheme {
	case VerifyStandard:
		return s.verifyStandard(secret, request, now)
	case VerifyHMAC:
		return s.verifyHMAC(secret, request, now)
	case VerifyToken:
		return s.verifyToken(secret, request)
	default:
		return errors.New("the source's scheme is unknown to this version of Hookline")
	}
}

// standardHeaders returns the request's names for those of Standard Webhooks. They
// are never mixed, so that the id which drops repeats is the one that is signed.
func (r Inbound) standardHeaders() (id, timestamp, signature string) {
	if r.Header.Get(headerSignature) == "" && r.Header.Get("svix-signature") != "" {
		return "svix-id", "svix-timestamp", "svix-signature"
	}
	return headerID, headerTimestamp, headerSignature
}

func (s *Source) verifyStandard(secret Secret, request Inbound, now time.Time) error {
	idHeader, timestampHeader, signatureHeader := request.standardHeaders()
	id, timestamp := request.Header.Get(idHeader), request.Header.Get(timestampHeader)
	signatures := strings.Fields(strings.Join(request.Header.Values(signatureHeader), " "))
	switch {
	case id == "" || len(signatures) == 0:
		return fmt.Errorf("send the headers %s, %s (in seconds) and %s", idHeader, timestampHeader, signatureHeader)
	case len(signatures) > maxSignatures:
		return fmt.Errorf("send at most %d signatures", maxSignatures)
	}
	if err := s.checkTimestamp(timestampHeader, timestamp, now); err != nil {
		return err
	}
	verify, usable := standardVerifier(secret)
	if !usable || !slices.ContainsFunc(signatures, verify([]byte(id+"."+timestamp+"."), request.Body)) {
		return mismatch(signatureHeader)
	}
	return nil
}

func (s *Source) checkTimestamp(place, timestamp string, now time.Time) error {
	tolerance := cmp.Or(s.Tolerance, defaultTolerance)
	switch seconds, err := strconv.ParseInt(timestamp, 10, 64); {
	case err != nil:
		return fmt.Errorf("send %s with the time of signing, in seconds since 1970", place)
	case seconds < now.Add(-tolerance).Unix() || seconds > now.Add(tolerance).Unix():
		return fmt.Errorf("%s is more than %s from this server's time: sign at the moment of sending, and check both clocks", place, api.Duration(tolerance))
	}
	return nil
}

// standardVerifier returns what makes a test of signatures over head and body.
func standardVerifier(secret Secret) (verify func(head, body []byte) func(signature string) bool, usable bool) {
	text := string(secret)
	if strings.HasPrefix(text, versionedSecret+secretPrefix) {
		text = text[len(versionedSecret):]
	}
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
	encoded, versioned := strings.CutPrefix(strings.TrimSuffix(signature, ","), version) // Supabase puts commas between several
	if decoded, err := base64.StdEncoding.DecodeString(encoded); versioned && err == nil {
		return decoded
	}
	return nil
}

func (s *Source) tokenHeader() string { return cmp.Or(s.Header, "Authorization") }

func (s *Source) verifyToken(secret Secret, request Inbound) error {
	want, place := string(secret), "the header "+s.tokenHeader()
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
