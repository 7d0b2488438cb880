package e2e

import (
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

// next publishes a message and returns its request.
func next(tenant blackbox.Tenant, receiver *blackbox.Receiver) *blackbox.Request {
	count := receiver.Count()
	publishOne(tenant)
	return receiver.WaitRequests(count + 1)[count]
}

func TestEveryKindOfRequestIsSignedWhenItIsSent(t *testing.T) {
	const wait = 2 * time.Second
	tenant, receiver := setUp(t, broken, broken, ok)
	endpoint := tenant.Endpoint(receiver, retries(wait.String(), "10ms"), J{"breaker": J{"failures": 2, "cooldown": wait.String()}})
	publishOne(tenant)
	endpoint.WaitDeliveries("succeeded")
	replayedAt := time.Now()
	replay(t, endpoint, J{"select": "all"})
	receiver.WaitRequests(4)
	pingedAt := time.Now()
	require.True(t, endpoint.Post("/test", J{}).Expect(http.StatusOK).Get("success").Bool())

	requests := receiver.Requests()
	require.Len(t, requests, 5)
	require.Equal(t, "test.ping", requests[4].Get("type").String())
	for i, earliest := range map[int]time.Time{1: requests[0].At.Add(wait), 2: requests[1].At.Add(wait), 3: replayedAt, 4: pingedAt} {
		signedAt, err := strconv.ParseInt(requests[i].Header.Get("webhook-timestamp"), 10, 64)
		require.NoError(t, err)
		require.WithinRange(t, time.Unix(signedAt, 0), earliest.Truncate(time.Second), requests[i].At, "request %d", i)
	}
}

func TestBothSecretsSignUntilTheOverlapEnds(t *testing.T) {
	tenant, receiver := setUp(t)
	receiver.SkipVerifying()
	created := tenant.Post("/endpoints", J{"url": receiver.URL}).Expect(http.StatusCreated)
	endpoint, first := tenant.EndpointWithID(created.Str("id")), created.Str("secret")
	require.NoError(t, next(tenant, receiver).Verify(first))

	second := endpoint.Post("/secret/rotate", J{}).Expect(http.StatusOK).Str("secret")
	time.Sleep(changeLag)
	request := next(tenant, receiver)
	require.NoError(t, request.Verify(first))
	require.NoError(t, request.Verify(second))

	third := "whsec_" + blackbox.NewKey()
	endpoint.Update(J{"secret": third})
	time.Sleep(changeLag)
	request = next(tenant, receiver)
	require.NoError(t, request.Verify(third))
	require.Error(t, request.Verify(second))

	fourth := endpoint.Post("/secret/rotate", J{"overlap": changeLag.String()}).Expect(http.StatusOK).Str("secret")
	time.Sleep(changeLag)
	request = next(tenant, receiver)
	require.NoError(t, request.Verify(fourth))
	require.Error(t, request.Verify(third))
}

func TestEd25519SignaturesVerifyWithThePublicKey(t *testing.T) {
	tenant, receiver := setUp(t)
	receiver.SkipVerifying()
	id := tenant.Post("/endpoints", J{"url": receiver.URL, "signature": "ed25519"}).Expect(http.StatusCreated).Str("id")
	decode := func(text, prefix string) []byte {
		encoded, found := strings.CutPrefix(text, prefix)
		require.True(t, found, "%q does not start with %s", text, prefix)
		decoded, err := base64.StdEncoding.DecodeString(encoded)
		require.NoError(t, err)
		return decoded
	}
	publicKey := tenant.EndpointWithID(id).Read().Str("public_key")
	key := decode(publicKey, "whpk_")
	request := next(tenant, receiver)
	signed := request.ID + "." + request.Header.Get("webhook-timestamp") + "." + string(request.Body)
	require.True(t, ed25519.Verify(key, []byte(signed), decode(request.Header.Get("webhook-signature"), "v1a,")))

	if _, err := exec.LookPath("node"); err != nil {
		pgtest.SkipOutsideCI(t, "Node is not installed")
	}
	manual, err := os.ReadFile("../../docs/signatures.md")
	require.NoError(t, err)
	_, example, _ := strings.Cut(string(manual), "```js\n")
	example, _, _ = strings.Cut(example, "```")
	output, err := exec.CommandContext(t.Context(), "node", "--input-type=module", "-e", example+`
		const [key, id, timestamp, signature, body] = process.argv.slice(1);
		const headers = { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": "v1a,AAAA " + signature };
		console.log([verified(key, headers, Buffer.from(body)), verified(key, headers, Buffer.from(body + " ")), verified(key, {}, Buffer.from(body))].join());`,
		publicKey, request.ID, request.Header.Get("webhook-timestamp"), request.Header.Get("webhook-signature"), string(request.Body)).CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.Equal(t, "true,false,false\n", string(output), "the manual's example takes the request, and no other")
}

func TestHeadersAndUserinfoAreSentAndSurviveBeingSentBackMasked(t *testing.T) {
	tenant, receiver := setUp(t)
	endpoint := tenant.Endpoint(receiver, J{
		"url":     strings.Replace(receiver.URL, "//", "//alice:p%40ss%20word@", 1) + "/hooks?source=shop",
		"headers": J{"X-Token": "sesame"},
	})
	check := func() {
		request := next(tenant, receiver)
		user, password, _ := request.BasicAuth()
		require.Equal(t, []string{"alice", "p@ss word", "sesame", "/hooks?source=shop"},
			[]string{user, password, request.Header.Get("X-Token"), request.RequestURI})
	}
	check()

	shown := endpoint.Read()
	require.NotContains(t, string(shown.Body), "sesame")
	require.NotContains(t, string(shown.Body), "p%40ss")
	endpoint.Update(J{"url": shown.Str("url"), "headers": shown.Get("headers").Value(), "name": "edited"})
	time.Sleep(changeLag)
	check()
}

func TestAReceiverWrittenForAHexSignatureKeepsWorking(t *testing.T) {
	const oldSecret, newSecret = "the receiver's old secret", "the receiver's new secret"
	tenant, receiver := setUp(t)
	endpoint := tenant.Endpoint(receiver.SkipVerifying(), raw, J{"secret": oldSecret, "legacy_signature": J{
		"header": "X-Example-Signature", "prefix": "sha256=", "type_header": "X-Example-Event", "id_header": "X-Example-Delivery",
	}})
	check := func(legacySecret, standardSecret string) {
		request := next(tenant, receiver)
		mac := hmac.New(sha256.New, []byte(legacySecret))
		mac.Write([]byte(`{}`))
		require.Equal(t, `{}`, string(request.Body))
		require.Equal(t, "sha256="+hex.EncodeToString(mac.Sum(nil)), request.Header.Get("X-Example-Signature"))
		require.Equal(t, "order.paid", request.Header.Get("X-Example-Event"))
		require.Equal(t, request.ID, request.Header.Get("X-Example-Delivery"))
		require.NoError(t, request.Verify("whsec_"+base64.StdEncoding.EncodeToString([]byte(standardSecret))))
	}
	check(oldSecret, oldSecret)

	endpoint.Post("/secret/rotate", J{"secret": newSecret, "overlap": "24h"}).Expect(http.StatusOK)
	time.Sleep(changeLag)
	check(oldSecret, newSecret)

	endpoint.Update(J{"secret": newSecret})
	time.Sleep(changeLag)
	check(newSecret, newSecret)
}

func TestAnEndpointsOwnContentTypeAndAccentedQueryArrive(t *testing.T) {
	tenant, receiver := setUp(t)
	endpoint := tenant.Endpoint(receiver, J{"url": receiver.URL + "/?to=é&from=%C3%A9", "headers": J{"content-type": "application/vnd.api+json"}})
	request := next(tenant, receiver)
	require.Equal(t, []string{"application/vnd.api+json"}, request.Header.Values("Content-Type"))
	require.Equal(t, "/?to=%C3%A9&from=%C3%A9", request.RequestURI)
	refusal := endpoint.Patch("", J{"headers": J{"Content-Type": "json"}}).Expect(http.StatusUnprocessableEntity)
	require.Contains(t, refusal.Str("detail"), "use a media type")
}
