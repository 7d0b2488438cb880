package engine

import (
	"encoding/base64"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The vectors are from the tests of the Standard Webhooks libraries and of Svix.
func TestSignaturesMatchPublishedVectors(t *testing.T) {
	const (
		keyPair = "6Xb/dCcHpPea21PS1N9VY/NZW723CEc77N4rJCubMbfVKIDij2HKpMKkioLlX0dRqSKJp4AJ6p9lMicMFs6Kvg=="
		seed    = "6Xb/dCcHpPea21PS1N9VY/NZW723CEc77N4rJCubMbc="
		wantV1a = "v1a,hnO3f9T8Ytu9HwrXslvumlUpqtNVqkhqw/enGzPCXe5BdqzCInXqYXFymVJaA7AZdpXwVLPo3mNl8EM+m7TBAg=="
	)
	sign := func(scheme SignatureScheme, secret Secret) string {
		prepared, err := newSigner(&Settings{Signature: scheme}, secret, time.Time{})
		require.NoError(t, err)
		return string(prepared.appendSignature(nil, []byte("msg_p5jXN8AQM9LWM0D4loKWxJek.1614265330."), []byte(`{"test": 2432232314}`)))
	}
	assert.Equal(t, "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=", sign(HMAC, "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"))
	for _, secret := range []Secret{keyPair, "whsec_" + keyPair, "whsk_" + keyPair, "whsec_" + seed, "whsk_" + seed} {
		assert.Equal(t, wantV1a, sign(Ed25519, secret))
	}
}

func TestASecretIsOneKeyInEachSpellingOfBase64(t *testing.T) {
	key := []byte("\xfb\xff\xfe sixteen byte")
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.RawStdEncoding, base64.URLEncoding, base64.RawURLEncoding} {
		got, err := Secret(secretPrefix + encoding.EncodeToString(key)).key()
		require.NoError(t, err)
		assert.Equal(t, key, got)
		require.Error(t, Secret(secretPrefix+encoding.EncodeToString(key[1:])).validate(HMAC))
	}

	// The example in Svix's documentation.
	svix, err := newSigner(&Settings{Signature: HMAC}, "whsec_plJ3nmyCDGBKInavdOK15jsl", time.Time{})
	require.NoError(t, err)
	signature := svix.appendSignature(nil, []byte("msg_loFOjxBNrRLzqYUf.1731705121."), []byte(`{"event_type":"ping","data":{"success":true}}`))
	assert.Equal(t, "v1,rAvfW3dJ/X/qxhsaXPOyyCGmRKsaKWcsNccKXlIktD0=", string(signature))
}
