package engine_test

import (
	"bytes"
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
)

// From the tests of the Standard Webhooks libraries and of Svix.
const (
	vectorSecret  = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"
	vectorKeyPair = "6Xb/dCcHpPea21PS1N9VY/NZW723CEc77N4rJCubMbfVKIDij2HKpMKkioLlX0dRqSKJp4AJ6p9lMicMFs6Kvg=="
)

var signingTime = time.Unix(1614265330, 0)

func sampleMessage(data string) *engine.Message {
	return &engine.Message{
		ID: engine.MessageID{1}, Type: "invoice.paid", Data: []byte(data),
		Timestamp: time.Date(2020, 1, 2, 4, 4, 5, 600_000_000, time.FixedZone("", 3600)),
	}
}

func requestFor(t *testing.T, e *engine.Endpoint, data string, now time.Time) engine.Request {
	t.Helper()
	require.NoError(t, e.Validate())
	target, err := engine.NewTarget(e)
	require.NoError(t, err)
	return target.Request(sampleMessage(data), now)
}

func headerOf(request engine.Request, name string) string {
	for _, header := range request.Headers {
		if strings.EqualFold(header.Name, name) {
			return header.Value
		}
	}
	return ""
}

func officiallyVerified(secret engine.Secret, request engine.Request) bool {
	verifier, err := standardwebhooks.NewWebhook(string(secret))
	if !strings.HasPrefix(string(secret), "whsec_") {
		verifier, err = standardwebhooks.NewWebhookRaw([]byte(secret))
	}
	return err == nil && verifier.VerifyIgnoringTimestamp(request.Body, map[string][]string{
		"Webhook-Id":        {headerOf(request, "webhook-id")},
		"Webhook-Timestamp": {headerOf(request, "webhook-timestamp")},
		"Webhook-Signature": {headerOf(request, "webhook-signature")},
	}) == nil
}

func TestBodyKeepsBytesAndVerifies(t *testing.T) {
	const data = `{"z":1,  "a":"<b>&\u0000\ud800","z":12345678901234567890,"n":[1.10,-0,1e308]}`
	for format, want := range map[engine.Format]string{
		engine.FormatStandard: `{"type":"invoice.paid","timestamp":"2020-01-02T03:04:05.6Z","data":` + data + `}`,
		engine.FormatRaw:      data,
	} {
		for _, secret := range []engine.Secret{vectorSecret, engine.NewSecret([32]byte{7}), "some plain text, not base64"} {
			e := validEndpoint()
			e.Format, e.Secret = format, secret
			request := requestFor(t, e, data, signingTime)
			assert.Equal(t, want, string(request.Body))
			assert.Equal(t, "1614265330", headerOf(request, "webhook-timestamp"))
			assert.Equal(t, sampleMessage("").ID.String(), headerOf(request, "webhook-id"))
			assert.True(t, officiallyVerified(secret, request))
			assert.False(t, officiallyVerified(engine.NewSecret([32]byte{8}), request))
		}
	}
}

func TestTargetSignsConcurrently(t *testing.T) {
	e := validEndpoint()
	target, err := engine.NewTarget(e)
	require.NoError(t, err)
	var group sync.WaitGroup
	for worker := range 8 {
		group.Go(func() {
			for i := range 100 {
				assert.True(t, officiallyVerified(e.Secret, target.Request(sampleMessage(fmt.Sprintf("[%d,%d]", worker, i)), signingTime)))
			}
		})
	}
	group.Wait()
}

func TestEverySecretSignsForItsPublicKey(t *testing.T) {
	for _, secret := range []engine.Secret{
		engine.NewSecret([32]byte{7}), vectorSecret, "whsk_" + vectorKeyPair, "some plain text, not base64",
		engine.Secret("whsec_" + base64.StdEncoding.EncodeToString(make([]byte, 64))),
	} {
		e := validEndpoint()
		require.Empty(t, e.PublicKey())
		e.Signature, e.Secret = engine.Ed25519, secret
		request := requestFor(t, e, `1`, signingTime)
		public, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(e.PublicKey(), "whpk_"))
		require.NoError(t, err)
		signature, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(headerOf(request, "webhook-signature"), "v1a,"))
		require.NoError(t, err)
		assert.True(t, ed25519.Verify(public, []byte(headerOf(request, "webhook-id")+".1614265330."+string(request.Body)), signature))
	}
}

func TestUserinfoAndCustomHeadersAreSent(t *testing.T) {
	e := validEndpoint()
	e.URL, e.Headers = "https://me:p%40ss@example.com/a%2Fb?c=d@e", map[string]string{"X-Team": " billing "}
	e.LegacySignature = &engine.LegacySignature{Header: "X-Sig", TypeHeader: "X-Type", IDHeader: "X-Id"}
	request := requestFor(t, e, `1`, signingTime)
	assert.Equal(t, "https://example.com/a%2Fb?c=d@e", request.URL)
	assert.Equal(t, "Basic bWU6cEBzcw==", headerOf(request, "Authorization"))
	assert.Equal(t, "billing", headerOf(request, "X-Team"))
	assert.Equal(t, "application/json", headerOf(request, "Content-Type"))
	assert.Equal(t, "invoice.paid", headerOf(request, "X-Type"))
	assert.Equal(t, headerOf(request, "webhook-id"), headerOf(request, "X-Id"))
	assert.Equal(t, 15*time.Second, request.Timeout)
	assert.Greater(t, cap(request.Headers), len(request.Headers))
}

func TestRotatedSecretsSignUntilTheirOverlapEnds(t *testing.T) {
	first, second, third := engine.NewSecret([32]byte{1}), engine.NewSecret([32]byte{2}), engine.NewSecret([32]byte{3})
	e := validEndpoint()
	e.Secret, e.LegacySignature = first, &engine.LegacySignature{Header: "X-Sig", Prefix: "sha256="}
	e.Rotate(second, time.Hour, signingTime)
	e.Rotate(third, 2*time.Hour, signingTime)
	e.Rotate(third, 2*time.Hour, signingTime) // a repeated request

	for after, signing := range map[time.Duration][]engine.Secret{0: {first, second, third}, time.Hour: {second, third}, 2 * time.Hour: {third}} {
		request := requestFor(t, e, `1`, signingTime.Add(after))
		assert.Len(t, strings.Split(headerOf(request, "webhook-signature"), " "), len(signing))
		for _, secret := range signing {
			assert.True(t, officiallyVerified(secret, request))
		}
		legacy := hmac.New(sha256.New, []byte(signing[0]))
		legacy.Write(request.Body)
		assert.Equal(t, "sha256="+hex.EncodeToString(legacy.Sum(nil)), headerOf(request, "X-Sig"))
	}

	before := e.Details
	for i := range byte(20) {
		e.Rotate(engine.NewSecret([32]byte{100 + i}), time.Hour, signingTime)
	}
	assert.Len(t, e.Retired, 8)
	assert.Equal(t, first, before.Retired[0].Secret)
	e.Rotate(first, 0, signingTime)
	assert.Empty(t, e.Retired)
}

func TestSecretsAreStoredButNeverPrinted(t *testing.T) {
	e := validEndpoint()
	e.Secret = marker + marker
	e.Rotate(marker+"-next", time.Hour, signingTime)
	stored, err := json.Marshal(e.Details)
	require.NoError(t, err)
	assert.Contains(t, string(stored), `"secret":"`+marker+`-next"`)

	withMore := *e
	withMore.URL, withMore.Headers = "https://example.com/"+marker, map[string]string{"X-Key": marker}
	target, err := engine.NewTarget(&withMore)
	require.NoError(t, err)
	var printed bytes.Buffer
	for _, value := range []any{e.Secret, e.Details, e, target, *target} {
		fmt.Fprintf(&printed, "%v %+v %#v %s %q %d\n", value, value, value, value, value, value)
		slog.New(slog.NewJSONHandler(&printed, nil)).Info("", "value", value)
		slog.New(slog.NewTextHandler(&printed, nil)).Info("", "value", value)
	}
	assert.NotContains(t, printed.String(), marker)
}

func BenchmarkRequest(b *testing.B) {
	target, err := engine.NewTarget(validEndpoint())
	require.NoError(b, err)
	message := sampleMessage(`"` + strings.Repeat("x", 1022) + `"`)
	b.ReportAllocs()
	for b.Loop() {
		target.Request(message, signingTime)
	}
}

func TestTheURLIsSentAsARequestLineCanCarryIt(t *testing.T) {
	for saved, sent := range map[string]string{
		"https://example.com/é%2F|?q=é&r=%C3%A9+%2B&s={a|b}<": "https://example.com/%C3%A9%2F%7C?q=%C3%A9&r=%C3%A9+%2B&s={a|b}%3C",
		"https://bücher.example/?":                            "https://bücher.example/?",
		"https://discord.com/api/webhooks/1/t":                "https://discord.com/api/webhooks/1/t?wait=true",
		"https://discord.com/api/webhooks/1/t?":               "https://discord.com/api/webhooks/1/t?wait=true",
		"https://discord.com/api/webhooks/1/t?thread_id=2":    "https://discord.com/api/webhooks/1/t?thread_id=2&wait=true",
		"https://discord.com/api/webhooks/1/t?wait=false":     "https://discord.com/api/webhooks/1/t?wait=false",
	} {
		e := &engine.Endpoint{Settings: engine.DefaultSettings(), Details: engine.Details{URL: saved, Secret: vectorSecret}}
		assert.Equal(t, sent, requestFor(t, e, "1", signingTime).URL)
	}
}
