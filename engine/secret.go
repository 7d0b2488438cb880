package engine

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"log/slog" //nolint:depguard // only for slog.Value, to redact; nothing here logs
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	secretPrefix     = "whsec_"
	privateKeyPrefix = "whsk_"
	publicKeyPrefix  = "whpk_"

	minSecretBytes       = 16
	maxSecretBytes       = 64
	minPlainSecretLength = 16
	maxSecretLength      = 1024
	// maxRetiredSecrets bounds the signatures on one request. Past it, the oldest overlap ends early.
	maxRetiredSecrets = 8

	redacted = "[redacted]"
)

// NewSecret makes a secret that serves either signature scheme.
func NewSecret(random [32]byte) Secret {
	return Secret(secretPrefix + base64.StdEncoding.EncodeToString(random[:]))
}

// Format hides the secret from every verb of package fmt. Convert it to a string to show it.
func (Secret) Format(state fmt.State, _ rune) { _, _ = io.WriteString(state, redacted) }

// LogValue hides the secret from log/slog.
func (Secret) LogValue() slog.Value { return slog.StringValue(redacted) }

// LogValue hides the details from log/slog, whose JSON handler would write their stored format.
func (Details) LogValue() slog.Value { return slog.StringValue(redacted) }

// DecodeKey reads base64 in either alphabet, with or without its padding.
func DecodeKey(encoded string) ([]byte, error) {
	if encoded = strings.TrimRight(encoded, "="); strings.ContainsAny(encoded, "-_") {
		return base64.RawURLEncoding.DecodeString(encoded)
	}
	return base64.RawStdEncoding.DecodeString(encoded)
}

// Encoded writes a valid secret in the one form that all verifiers read, even if it is plain text.
func (s Secret) Encoded() string {
	key, _ := s.key()
	return secretPrefix + base64.StdEncoding.EncodeToString(key)
}

// key returns the bytes that a secret stands for.
func (s Secret) key() ([]byte, error) {
	text := string(s)
	if encoded, ok := strings.CutPrefix(text, secretPrefix); ok {
		key, err := DecodeKey(encoded)
		if err != nil || len(key) < minSecretBytes || len(key) > maxSecretBytes {
			return nil, refuse("secret", "follow %q with %d to %d bytes in base64, or leave the secret out to have one made",
				secretPrefix, minSecretBytes, maxSecretBytes)
		}
		return key, nil
	}
	if encoded, ok := strings.CutPrefix(text, privateKeyPrefix); ok {
		key, err := DecodeKey(encoded)
		if err != nil || (len(key) != ed25519.SeedSize && !isKeyPair(key)) {
			return nil, refuse("secret", "follow %q with the base64 of an ed25519 seed (32 bytes), or of the seed and its public key (64 bytes)", privateKeyPrefix)
		}
		return key, nil
	}
	if utf8.RuneCountInString(text) < minPlainSecretLength {
		return nil, refuse("secret", "use %d characters or more, or leave the secret out to have one made", minPlainSecretLength)
	}
	return []byte(text), nil
}

func (s Secret) validate(scheme SignatureScheme) error {
	text := string(s)
	if err := validateLine("secret", text, maxSecretLength); err != nil {
		return err
	}
	switch trimmed := strings.TrimSpace(text); {
	case trimmed != text && (strings.HasPrefix(trimmed, secretPrefix) || strings.HasPrefix(trimmed, privateKeyPrefix)):
		return refuse("secret", "remove the spaces around it")
	case strings.HasPrefix(text, publicKeyPrefix):
		return refuse("secret", "%q marks a public key: give the private key, which starts with %q", publicKeyPrefix, privateKeyPrefix)
	case strings.HasPrefix(text, privateKeyPrefix) && scheme != Ed25519:
		return refuse("secret", `%q marks an ed25519 key: set signature to "ed25519", or give another secret`, privateKeyPrefix)
	}
	_, err := s.key()
	return err
}

// privateKey returns the secret as an ed25519 key. Every valid secret has one:
//
//   - 32 encoded bytes are the seed;
//   - 64 encoded bytes that are a seed and its public key are that key, with or without a prefix;
//   - of anything else, plain text included, the seed is the SHA-256 of the key's bytes.
func (s Secret) privateKey() (ed25519.PrivateKey, error) {
	key, err := s.key()
	if err != nil {
		return nil, err
	}
	plain := string(key) == string(s)
	if plain {
		if pair, err := base64.StdEncoding.DecodeString(string(s)); err == nil && isKeyPair(pair) {
			return pair, nil
		}
	} else if len(key) == ed25519.SeedSize || isKeyPair(key) {
		return ed25519.NewKeyFromSeed(key[:ed25519.SeedSize]), nil
	}
	seed := sha256.Sum256(key)
	return ed25519.NewKeyFromSeed(seed[:]), nil
}

func isKeyPair(key []byte) bool {
	return len(key) == ed25519.PrivateKeySize && ed25519.NewKeyFromSeed(key[:ed25519.SeedSize]).Equal(ed25519.PrivateKey(key))
}

// PublicKey returns the key that verifies the endpoint's signatures, or "" unless it signs with ed25519.
func (e *Endpoint) PublicKey() string {
	if e.Signature != Ed25519 {
		return ""
	}
	private, err := e.Secret.privateKey()
	if err != nil {
		return ""
	}
	return publicKeyPrefix + base64.StdEncoding.EncodeToString(private[ed25519.SeedSize:])
}

// HasSecret reports whether a secret is the present one, or one that was rotated out and is still known.
func (d *Details) HasSecret(secret Secret) bool {
	return d.Secret == secret || slices.ContainsFunc(d.Retired, func(old RetiredSecret) bool { return old.Secret == secret })
}

// OverlapUntil returns when the last retired secret stops signing, which may have passed. It is zero without any.
func (d *Details) OverlapUntil() (until time.Time) {
	for _, old := range d.Retired {
		if old.Until.After(until) {
			until = old.Until
		}
	}
	return until
}

// Rotate makes next the secret. The present one goes on signing for the
// overlap, and earlier ones until their own overlaps end. Without an overlap
// all of them stop at once, as is needed after a leak.
func (d *Details) Rotate(next Secret, overlap time.Duration, now time.Time) {
	var retired []RetiredSecret // a new slice: copies of d share the old one
	if overlap > 0 {
		for _, old := range slices.Concat(d.Retired, []RetiredSecret{{Secret: d.Secret, Until: now.Add(overlap)}}) {
			if old.Secret != next && old.Secret != "" && now.Before(old.Until) {
				retired = append(retired, old)
			}
		}
	}
	d.Secret, d.Retired = next, retired[max(0, len(retired)-maxRetiredSecrets):]
}
