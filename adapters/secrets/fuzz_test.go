package secrets

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzKeysAreRefusedOrOpenOnlyWhatTheySealed(f *testing.F) {
	const key = "MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY="
	for _, seed := range []string{key, key + ", " + key + "\n", key[:43], ",", ""} {
		f.Add(seed, []byte("plain"))
	}
	f.Fuzz(func(t *testing.T, text string, plain []byte) {
		keyring, err := ParseKeys(text)
		if err != nil {
			require.NotContains(t, err.Error(), key[:20])
			return
		}
		opened, err := keyring.Open(keyring.Seal(0, plain, nil), nil)
		require.NoError(t, err)
		require.Equal(t, string(plain), string(opened))
		_, err = keyring.Open(plain, nil)
		require.Error(t, err)
	})
}
