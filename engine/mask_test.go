package engine_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
)

func TestMaskHidesSecretsAndMeansUnchanged(t *testing.T) {
	for _, c := range []struct {
		format    engine.Format
		url, want string
	}{
		{engine.FormatStandard, "https://example.com/a@b", "https://example.com/a@b"},
		{engine.FormatStandard, "https://example.com/a?c=" + marker + "&c=2&&" + marker + "==", "https://example.com/a?c=********&c=********&&********"},
		{engine.FormatStandard, "https://me:p@" + marker + "@example.com:8443/a", "https://********@example.com:8443/a"},
		{engine.FormatStandard, "https://" + marker + ":@example.com", "https://********@example.com"},
		{engine.FormatSlack, "https://chat.example.com/hooks/" + marker, "https://chat.example.com/********"},
		{engine.FormatDiscord, "https://u:p@chat.example.com?key=" + marker, "https://********@chat.example.com/********"},
		{engine.FormatRaw, "https://HOOKS.slack.com./services/" + marker, "https://HOOKS.slack.com./********"},
		{engine.FormatRaw, "https://canary.discord.com/api/webhooks/1/" + marker, "https://canary.discord.com/********"},
	} {
		e := validEndpoint()
		e.Format, e.URL, e.Headers, e.Secret = c.format, c.url, map[string]string{"X-Key": marker}, marker+marker
		e.Rotate(marker+"-next", time.Hour, signingTime)
		require.NoError(t, e.Validate())

		shown := e.Masked()
		assert.Equal(t, c.want, shown.URL)
		text, err := json.Marshal(shown)
		require.NoError(t, err)
		assert.NotContains(t, string(text), marker)

		require.NoError(t, shown.Unmask(e))
		assert.Equal(t, c.url, shown.URL)
		assert.Equal(t, map[string]string{"X-Key": marker}, shown.Headers)
	}
}

func TestMaskedPasswordStaysWithItsHost(t *testing.T) {
	e := validEndpoint()
	e.URL, e.Headers = "https://me:"+marker+"@example.com/old", map[string]string{"X-Key": marker}

	edited := engine.Details{URL: "https://%2A%2A%2A%2A%2A%2A%2A%2A@EXAMPLE.com/new", Headers: map[string]string{"x-key": "********", "X-New": "1"}}
	require.NoError(t, edited.Unmask(e))
	assert.Equal(t, "https://me:"+marker+"@EXAMPLE.com/new", edited.URL)
	assert.Equal(t, map[string]string{"x-key": marker, "X-New": "1"}, edited.Headers)

	for _, url := range []string{
		"https://********@example.org/old", "https://********@example.com:8443/old", "http://********@example.com/old",
		"https://you:********@example.com/old", "https://example.com/********",
	} {
		requireRefused(t, "url", (&engine.Details{URL: url}).Unmask(e))
	}
	e.Format = engine.FormatSlack
	requireRefused(t, "url", (&engine.Details{URL: "https://example.org/********"}).Unmask(e))
	requireRefused(t, "url", (&engine.Details{URL: "https://example.com/********?wait=true"}).Unmask(e))
}

func TestMaskThatStandsForNothingIsRefused(t *testing.T) {
	for _, previous := range []*engine.Endpoint{nil, validEndpoint()} {
		requireRefused(t, "url", (&engine.Details{URL: "https://********@example.com/hook"}).Unmask(previous))
		requireRefused(t, "url", (&engine.Details{URL: "https://hooks.slack.com/********"}).Unmask(previous))
		requireRefused(t, "headers.X-Key", (&engine.Details{Headers: map[string]string{"X-Key": "********"}}).Unmask(previous))
	}
}

func TestNoMaskedValueFollowsItsURLToAnotherHost(t *testing.T) {
	e := validEndpoint()
	e.URL, e.Headers = "http://example.com/old?a=1&code="+marker, map[string]string{"X-Key": marker}
	kept := map[string]string{"X-Key": "********"}
	for _, server := range []string{"http://example.com:80", "https://Example.com", "https://example.com:443"} {
		edited := engine.Details{URL: server + "/new?b=2&code=********", Headers: kept}
		require.NoError(t, edited.Unmask(e))
		assert.Equal(t, engine.Details{URL: server + "/new?b=2&code=" + marker, Headers: e.Headers}, edited)
	}

	e.URL = "https://example.com/old?code=" + marker
	for _, server := range []string{
		"https://example.org", "https://a.example.com", "https://example.com:8443", "https://example.com:80", "http://example.com",
		"http://example.com:443", "https://example.com@example.org",
	} {
		requireRefused(t, "headers.X-Key", (&engine.Details{URL: server + "/old", Headers: kept}).Unmask(e))
		requireRefused(t, "url", (&engine.Details{URL: server + "/old?code=********"}).Unmask(e))
		require.NoError(t, (&engine.Details{URL: server + "/old?code=1", Headers: map[string]string{"X-Key": "again"}}).Unmask(e))
	}
}

func TestAMaskThatWasTypedIntoIsRefused(t *testing.T) {
	e := validEndpoint()
	e.URL, e.Headers = "https://u:p@example.com/?code="+marker, map[string]string{"X-Key": marker}
	for _, value := range []string{"Bearer ********", "********x", "*******", `"********"`, "****************"} {
		requireRefused(t, "headers.X-Key", (&engine.Details{URL: e.URL, Headers: map[string]string{"X-Key": value}}).Unmask(e))
		requireRefused(t, "verify.secret", (&engine.Source{Secret: marker}).SetSecrets(value, ""))
		changed := *e
		changed.Secret = engine.Secret(value)
		requireRefused(t, "secret", changed.ValidateChange(e))
	}
	for _, rest := range []string{"*******@example.com/", "example.com/a/********", "example.com/?code=x********", "example.com/?other=********"} {
		requireRefused(t, "url", (&engine.Details{URL: "https://" + rest}).Unmask(e))
	}

	e.URL, e.Headers["X-Key"] = "https://example.com/a/********", "Bearer ********"
	stored := e.Masked()
	require.NoError(t, stored.Unmask(e), "what is stored already does not keep an endpoint from being edited")
}

func TestSvixsHeadersMayBeKeptButNotGained(t *testing.T) {
	for field, change := range map[string]func(*engine.Endpoint){
		"legacy_signature.header":      func(e *engine.Endpoint) { e.LegacySignature.Header = "Svix-Signature" },
		"legacy_signature.type_header": func(e *engine.Endpoint) { e.LegacySignature.TypeHeader = "svix-id" },
		"legacy_signature.id_header":   func(e *engine.Endpoint) { e.LegacySignature.IDHeader = "svix-timestamp" },
		"headers.SVIX-signature":       func(e *engine.Endpoint) { e.Headers = map[string]string{"SVIX-signature": marker} },
	} {
		e := validEndpoint()
		e.LegacySignature = &engine.LegacySignature{Header: "X-Sig", IDHeader: "svix-id"}
		require.NoError(t, e.ValidateChange(nil))
		change(e)
		requireRefused(t, field, e.ValidateChange(nil))
		requireRefused(t, field, e.ValidateChange(validEndpoint()))
		require.NoError(t, e.ValidateChange(e))
	}
}
