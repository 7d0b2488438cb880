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
		{engine.FormatStandard, "https://example.com/a@b?c=d", "https://example.com/a@b?c=d"},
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
