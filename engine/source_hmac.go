package engine

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"
)

// The parts of Source.Signed that stand for a request's own.
const (
	signedTimestamp = "{timestamp}"
	signedBody      = "{body}"
)

func (s *Source) verifyHMAC(secret Secret, request Inbound, now time.Time) error {
	items := []string{request.Header.Get(s.Header)}
	if s.Signed != "" {
		items = strings.Split(items[0], ",")
	}
	var (
		sums      [][]byte
		timestamp string
	)
	for _, item := range items {
		item = strings.TrimSpace(item)
		if seconds, found := strings.CutPrefix(item, "t="); found {
			timestamp = seconds
		}
		if encoded, prefixed := strings.CutPrefix(item, s.Prefix); prefixed {
			if sum := decodeSum(encoded); sum != nil {
				sums = append(sums, sum)
			}
		}
	}
	if sums == nil {
		return fmt.Errorf("send the header %s with %q and the HMAC-SHA256 in hex or base64", s.Header, s.Prefix)
	}
	if s.Signed != "" {
		place := `"t=" in ` + s.Header
		if s.TimestampHeader != "" {
			place, timestamp = s.TimestampHeader, request.Header.Get(s.TimestampHeader)
		}
		if err := s.checkTimestamp(place, timestamp, now); err != nil {
			return err
		}
	}
	head := strings.Replace(strings.TrimSuffix(s.Signed, signedBody), signedTimestamp, timestamp, 1)
	want := (&macPool{key: []byte(secret)}).sum([]byte(head), request.Body)
	if !slices.ContainsFunc(sums, func(sum []byte) bool { return hmac.Equal(want[:], sum) }) {
		return mismatch(s.Header)
	}
	return nil
}

// decodeSum reads a SHA-256, whose length tells hex from base64, or returns nil.
func decodeSum(text string) []byte {
	for _, decode := range []func(string) ([]byte, error){hex.DecodeString, base64.RawStdEncoding.DecodeString, base64.RawURLEncoding.DecodeString} {
		if sum, err := decode(strings.TrimSuffix(text, "=")); err == nil && len(sum) == sha256.Size {
			return sum
		}
	}
	return nil
}

func (s *Source) validateTimestamp() error {
	head, endsInBody := strings.CutSuffix(s.Signed, signedBody)
	switch {
	case s.Signed != "" && s.Scheme != VerifyHMAC:
		return refuse("verify.signed", `it is only for "hmac": remove it`)
	case s.Signed != "" && (!endsInBody || !strings.Contains(head, signedTimestamp) || strings.Count(head, "{") != 1):
		return refuse("verify.signed", `write {timestamp} once and {body} at the end, as in "{timestamp}.{body}"; leave it out if only the body is signed`)
	case s.TimestampHeader != "" && s.Signed == "":
		return refuse("verify.timestamp_header", "a timestamp proves nothing unless it is signed: set verify.signed too, or remove it")
	case s.Tolerance != 0 && s.Signed == "" && s.Scheme != VerifyStandard:
		return refuse("verify.tolerance", "this source checks no timestamp: remove it")
	case s.Tolerance != 0 && (s.Tolerance < time.Second || s.Tolerance > maxTolerance):
		return refuse("verify.tolerance", `use a duration from "1s" to "1h"`)
	}
	if err := validateHeaderChoice("verify.timestamp_header", s.TimestampHeader); err != nil {
		return err
	}
	return validateLabel("verify.signed", s.Signed)
}
