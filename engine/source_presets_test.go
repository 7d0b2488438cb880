package engine

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/api"
)

func fromPreset(t *testing.T, name api.SourcePreset, secret Secret) *Source {
	t.Helper()
	source := &Source{Tenant: "acme", SourceSettings: SourceSettings{Preset: name}, Secret: secret}
	source.FollowPreset(&Source{})
	require.NoError(t, source.Validate())
	return source
}

func idOf(m *Message) string {
	_, id, _ := strings.Cut(m.IdempotencyKey, sourceKeySeparator)
	return id
}

// The signatures for GitHub, Slack and Svix are those that they publish. The others are OpenSSL's, by the sender's recipe.
func TestEachPresetVerifiesItsSender(t *testing.T) {
	const slackForm = "token=xyzz0WbapA4vBCDEFasx0q6G&team_id=T1DC2JH3J&team_domain=testteamnow&channel_id=G8PSS9T3V&channel_name=foobar" +
		"&user_id=U2CERLKJA&user_name=roadrunner&command=%2Fwebhook-collect&text=" +
		"&response_url=https%3A%2F%2Fhooks.slack.com%2Fcommands%2FT1DC2JH3J%2F397700885554%2F96rGlfmibIGlgcZRskXaIFfN" +
		"&trigger_id=398738663015.47445629121.803a0bc887a14d10d2c447fce8b6703c"
	const otherSecret = "whsec_b3RoZXI="
	tried := map[api.SourcePreset]bool{}
	for _, c := range []struct {
		preset   api.SourcePreset
		secret   Secret
		signedAt int64
		request  Inbound
		want     MessageType
		id       string
	}{
		{"github", "It's a Secret to Everybody", 0, inbound("Hello, World!", "", "X-GitHub-Event", "push", "X-GitHub-Delivery", "d1",
			"X-Hub-Signature-256", "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"), "github.push", "d1"},
		{"stripe", "whsec_stripe", 1700000000, inbound(`{"id":"evt_1","type":"invoice.paid"}`, "", "Stripe-Signature",
			"t=1700000000,v1="+strings.Repeat("0", 64)+",v1=6ae821b8c923d3040d9cd0c93bdbd5602cdb25848a422c91c0fd17c3952b74ac,v0=00"), "stripe.invoice.paid", "evt_1"},
		{"shopify", "shpss_1", 0, inbound(`{"id":1}`, "", "X-Shopify-Topic", "orders/create", "X-Shopify-Webhook-Id", "w1", "X-Shopify-Event-Id", "e1",
			"X-Shopify-Hmac-SHA256", "wy76624z4KJ8BnoehWMER3bDGBzOAnSxYMKAM6HhW9I="), "shopify.orders_create", "w1"},
		{"slack", "8f742231b10e8888abcd99yyyzzz85a5", 1531420618, inbound(slackForm, "", "X-Slack-Request-Timestamp", "1531420618",
			"X-Slack-Signature", "v0=a2114d57b48eac39b9ad189dd8316235a7b4a8d21a10bd27519666489c69b503"), "slack", ""},
		{"svix", "whsec_plJ3nmyCDGBKInavdOK15jsl", 1731705121, inbound(`{"event_type":"ping","data":{"success":true}}`, "",
			"svix-id", "msg_loFOjxBNrRLzqYUf", "webhook-id", "not signed", "svix-timestamp", "1731705121",
			"svix-signature", "v1,rAvfW3dJ/X/qxhsaXPOyyCGmRKsaKWcsNccKXlIktD0="), "svix.ping", "msg_loFOjxBNrRLzqYUf"},
		{"supabase", "v1,whsec_dGhlIGtleSBvZiBhIHN1cGFiYXNlIGhvb2s=", 1700000000, inbound(`{"metadata":{"name":"before-user-created"}}`, "",
			"webhook-id", "id-1", "webhook-timestamp", "1700000000",
			"webhook-signature", "v1,/+f5TgnSabDtV1KXYnHdaVbJuo9KDjVWlXqvKmaC52U=, v1,AAAA"), "supabase.before-user-created", "id-1"},
		{"supabase", "abc", 0, inbound(`{"type":"INSERT","record":{"id":1}}`, "", "Authorization", "Bearer abc"), "supabase.INSERT", ""},
		{"railway", "abc", 0, inbound(`{"type":"Deployment.failed"}`, "token=abc"), "railway.Deployment.failed", ""},
	} {
		tried[c.preset] = true
		source, at := fromPreset(t, c.preset, c.secret), time.Unix(c.signedAt, 0)
		require.NoError(t, source.Verify(c.request, at), c.preset)
		m := source.Message(c.request, at)
		assert.Equal(t, c.want, m.Type)
		assert.Equal(t, c.id, idOf(m))

		changed := c.request
		changed.Body = append(slices.Clone(changed.Body), ' ')
		assert.Equal(t, source.Scheme == VerifyToken, source.Verify(changed, at) == nil, c.preset)
		for _, off := range []time.Duration{-301 * time.Second, 301 * time.Second} {
			assert.Equal(t, c.signedAt == 0, source.Verify(c.request, at.Add(off)) == nil, c.preset)
		}
		source.Tolerance = time.Hour
		require.NoError(t, source.Verify(c.request, at.Add(time.Hour)), c.preset)
		source.Secret = otherSecret
		require.Error(t, source.Verify(c.request, at), c.preset)
		source.SecondSecret = c.secret
		require.NoError(t, source.Verify(c.request, at), c.preset)
	}
	assert.ElementsMatch(t, api.SourcePreset("").Values(), slices.Collect(maps.Keys(tried)))
}

func TestATimestampCannotBeRenewedOrLeftOut(t *testing.T) {
	const sum, body = "6ae821b8c923d3040d9cd0c93bdbd5602cdb25848a422c91c0fd17c3952b74ac", `{"id":"evt_1","type":"invoice.paid"}`
	source := fromPreset(t, "stripe", "whsec_stripe")
	for _, header := range []string{"t=1700000001,v1=" + sum, "t=1700000000,v1=" + sum + ",t=1700000001", "v1=" + sum, "t=1700000000,v0=" + sum, "t=,v1=" + sum} {
		assert.Error(t, source.Verify(inbound(body, "", "Stripe-Signature", header), time.Unix(1700000000, 0)), header)
	}
}

func TestRailwayRepeatsAreKnownByTheirDatedBody(t *testing.T) {
	source := fromPreset(t, "railway", "abc")
	id := func(body string) string { return idOf(source.Message(inbound(body, ""), time.Time{})) }
	first := id(`{"timestamp":"2025-11-21T23:48:42.311Z"}`)
	assert.Equal(t, first, id(`{"timestamp":"2025-11-21T23:48:42.311Z"}`))
	assert.NotEqual(t, first, id(`{"timestamp":"2025-11-21T23:48:42.312Z"}`))
}

func TestAPresetYieldsToWhatIsSetWithItOrAfterIt(t *testing.T) {
	source := &Source{}
	change := func(edit func()) {
		before := *source
		edit()
		source.FollowPreset(&before)
		require.NoError(t, source.Validate())
	}
	change(func() { source.Preset, source.Header, source.TypeHeader = "railway", "X-Key", "X-Kind" })
	assert.Equal(t, SourceSettings{Preset: "railway", Scheme: VerifyToken, Header: "X-Key", Type: "railway", TypeHeader: "X-Kind"}, source.SourceSettings)
	change(func() { source.Preset = "slack" })
	assert.Equal(t, fromPreset(t, "slack", "").SourceSettings, source.SourceSettings)
	change(func() { source.IDPointer, source.Type = "", "chat" })
	assert.Empty(t, source.IDPointer)
	assert.Equal(t, 200, source.SuccessStatus)
	change(func() { source.Preset = "supabase" })
	assert.Equal(t, SourceSettings{Preset: "supabase", Scheme: VerifyToken, Type: "chat", TypePointer: "/type"}, source.SourceSettings)
	change(func() { source.Secret = "v1,whsec_AAAA" })
	assert.Equal(t, VerifyStandard, source.Scheme)
}
