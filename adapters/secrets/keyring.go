package secrets

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	keyBytes      = 32
	formatVersion = 1
	keyIDBytes    = 4
	headerBytes   = 1 + keyIDBytes

	howToMakeKey = `make one with "openssl rand -base64 32"`
)

// The ways in which Open fails.
var (
	ErrUnknownKey = errors.New("the value was encrypted with a key that is not configured: add that key to HOOKLINE_ENCRYPTION_KEY, after a comma")
	ErrDamaged    = errors.New("the encrypted value is damaged, belongs to another record, or was written by a newer Hookline")
)

// Keyring seals with one of its keys and opens with any. It is safe for concurrent use.
type Keyring struct{ keys []key }

type key struct {
	master []byte
	// header begins every value that this key seals.
	header []byte
	aead   cipher.AEAD
}

// GenerateKey returns a new random key in the form that ParseKeys reads.
func GenerateKey() string {
	master := make([]byte, keyBytes)
	_, _ = rand.Read(master) // it never fails
	return base64.StdEncoding.EncodeToString(master)
}

// ParseKeys reads a comma-separated list of 32-byte keys in base64, standard
// or URL-safe, padded or not. Its errors never quote a key.
func ParseKeys(commaSeparatedBase64 string) (*Keyring, error) {
	ring := &Keyring{}
	toStandard := strings.NewReplacer("-", "+", "_", "/")
	for text := range strings.SplitSeq(commaSeparatedBase64, ",") {
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		number := len(ring.keys) + 1
		master, err := base64.RawStdEncoding.DecodeString(toStandard.Replace(strings.TrimRight(text, "=")))
		if err != nil {
			return nil, fmt.Errorf("encryption key %d is not base64: %s, and put commas between keys", number, howToMakeKey)
		}
		if len(master) != keyBytes {
			return nil, fmt.Errorf("encryption key %d holds %d bytes in base64, not %d: %s", number, len(master), keyBytes, howToMakeKey)
		}
		parsed, err := newKey(master)
		if err != nil {
			return nil, fmt.Errorf("prepare encryption key %d: %w", number, err)
		}
		ring.keys = append(ring.keys, parsed)
	}
	if len(ring.keys) == 0 {
		return nil, errors.New("there is no encryption key: " + howToMakeKey)
	}
	return ring, nil
}

func newKey(master []byte) (key, error) {
	id, cipherKey := subkey(master, "key id"), subkey(master, "seal")
	block, err := aes.NewCipher(cipherKey[:])
	if err != nil {
		return key{}, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return key{master: master, header: append([]byte{formatVersion}, id[:keyIDBytes]...), aead: aead}, err
}

func subkey(master []byte, label string) [keyBytes]byte {
	derived, err := hkdf.Key(sha256.New, master, nil, "hookline "+label, keyBytes)
	if err != nil {
		panic(err) // HKDF refuses only lengths other than these
	}
	return [keyBytes]byte(derived)
}

// IDs names the keys, in order. A sealed value begins with the id of its key.
func (r *Keyring) IDs() [][]byte {
	ids := make([][]byte, len(r.keys))
	for i, each := range r.keys {
		ids[i] = each.header
	}
	return ids
}

// Seal encrypts plaintext with the key at an index. Context says where the value belongs; Open needs the same.
func (r *Keyring) Seal(index int, plaintext, context []byte) []byte {
	key := r.keys[index]
	sealed := append(make([]byte, 0, headerBytes+len(plaintext)+key.aead.Overhead()), key.header...)
	return key.aead.Seal(sealed, nil, plaintext, slices.Concat(key.header, context)) //nolint:gosec // this AEAD draws its own nonce
}

// Open decrypts what Seal returned. It fails with ErrUnknownKey or ErrDamaged.
func (r *Keyring) Open(sealed, context []byte) ([]byte, error) {
	if len(sealed) < headerBytes || sealed[0] != formatVersion {
		return nil, ErrDamaged
	}
	failure := ErrUnknownKey
	for _, candidate := range r.keys {
		if !bytes.HasPrefix(sealed, candidate.header) {
			continue
		}
		plaintext, err := candidate.aead.Open(nil, nil, sealed[headerBytes:], slices.Concat(candidate.header, context))
		if err == nil {
			return plaintext, nil
		}
		failure = ErrDamaged
	}
	return nil, failure
}

// Derive returns a subkey of each key for the purpose, in the keys' order.
func (r *Keyring) Derive(purpose string) [][32]byte {
	subkeys := make([][32]byte, len(r.keys))
	for i, each := range r.keys {
		subkeys[i] = subkey(each.master, "purpose "+purpose)
	}
	return subkeys
}

// Format hides the keys from every verb of package fmt.
func (r Keyring) Format(state fmt.State, _ rune) {
	_, _ = fmt.Fprintf(state, "keyring of %d", len(r.keys))
}
