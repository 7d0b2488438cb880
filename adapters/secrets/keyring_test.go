package secrets_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/adapters/secrets"
)

var plaintext, row = []byte("a signing secret"), []byte("endpoint 1")

func keyring(t *testing.T, keys ...string) *secrets.Keyring {
	t.Helper()
	ring, err := secrets.ParseKeys(strings.Join(keys, ","))
	require.NoError(t, err)
	return ring
}

func TestValueOpensOnlyUnchangedAndInItsContext(t *testing.T) {
	ring := keyring(t, secrets.GenerateKey())
	sealed := ring.Seal(0, plaintext, row)
	assert.False(t, bytes.Contains(sealed, plaintext))
	assert.NotEqual(t, sealed, ring.Seal(0, plaintext, row))
	opened, err := ring.Open(sealed, row)
	require.NoError(t, err)
	assert.Equal(t, plaintext, opened)

	_, err = ring.Open(sealed, []byte("endpoint 2"))
	require.ErrorIs(t, err, secrets.ErrDamaged)
	for i := range sealed {
		_, err = ring.Open(sealed[:i], row)
		require.ErrorIs(t, err, secrets.ErrDamaged)
		flipped := bytes.Clone(sealed)
		flipped[i] ^= 1
		_, err = ring.Open(flipped, row)
		require.Error(t, err)
	}
}

func TestRotationSealsWithTheFirstKeyAndOpensWithAny(t *testing.T) {
	oldKey, newKey := secrets.GenerateKey(), secrets.GenerateKey()
	before, during, after := keyring(t, oldKey), keyring(t, newKey, oldKey), keyring(t, newKey)
	sealed := before.Seal(0, plaintext, row)
	assert.True(t, bytes.HasPrefix(sealed, before.IDs()[0]))
	assert.False(t, bytes.HasPrefix(sealed, during.IDs()[0]))
	assert.True(t, bytes.HasPrefix(during.Seal(1, plaintext, row), before.IDs()[0]))
	_, err := after.Open(sealed, row)
	require.ErrorIs(t, err, secrets.ErrUnknownKey)

	opened, err := during.Open(sealed, row)
	require.NoError(t, err)
	opened, err = after.Open(during.Seal(0, opened, row), row)
	require.NoError(t, err)
	assert.Equal(t, plaintext, opened)

	assert.Equal(t, append(after.Derive("a"), before.Derive("a")...), during.Derive("a"))
	assert.NotEqual(t, after.Derive("a"), after.Derive("b"))
	assert.NotEqual(t, after.Derive("a"), before.Derive("a"))
}

func TestKeysAreReadAsPeopleSaveThem(t *testing.T) {
	raw := bytes.Repeat([]byte{0xfb}, 32)
	key := base64.StdEncoding.EncodeToString(raw)
	for _, text := range []string{key + "\r\n", " " + key + " , ", base64.RawURLEncoding.EncodeToString(raw)} {
		assert.Equal(t, keyring(t, key).Derive("a"), keyring(t, text).Derive("a"))
	}
	assert.Equal(t, "keyring of 1", fmt.Sprintf("%#v", keyring(t, key)))
}

func TestBadKeysAreExplainedAndNotEchoed(t *testing.T) {
	key := secrets.GenerateKey()
	for text, cause := range map[string]string{
		"":                       "no encryption key",
		key[:40]:                 "key 1 holds 30 bytes",
		key + "," + key + "!":    "key 2 is not base64",
		key + " " + key:          "put commas between keys",
		strings.Repeat("ab", 32): "key 1 holds 48 bytes",
	} {
		_, err := secrets.ParseKeys(text)
		require.ErrorContains(t, err, cause)
		require.ErrorContains(t, err, "openssl rand -base64 32")
		assert.NotContains(t, err.Error(), key[:8])
	}
}
