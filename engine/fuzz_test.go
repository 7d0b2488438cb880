package engine

import (
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func FuzzPatternsMatchAsARegularExpressionWould(f *testing.F) {
	for _, seed := range [][2]string{{"*", "a.b"}, {"a.*", "a"}, {"a.*", "a.b.c"}, {"*.b", "a.b.b"}, {"*.*.c", "a.b.c"}, {"a", "a"}, {"a*", "ab"}} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, pattern, name string) {
		matches := TypePattern(pattern).Matches(MessageType(name))
		if !isDottedName(pattern, true) || !isDottedName(name, false) {
			return
		}
		expression := strings.NewReplacer(".", `\.`, "*", `[^.]+`).Replace(pattern)
		if strings.HasSuffix(pattern, "*") {
			expression += `(\..+)?`
		}
		require.Equal(t, regexp.MustCompile("^"+expression+"$").MatchString(name), matches)
	})
}

func FuzzAnIDHasOneSpelling(f *testing.F) {
	for _, seed := range []string{"msg_01h455vb4pex5vsknk084sn02q", "msg_81h455vb4pex5vsknk084sn02q", "msg_01H455VB4PEX5VSKNK084SN02Q", "msg_", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var id, made MessageID
		if id.UnmarshalText([]byte(text)) == nil {
			require.Equal(t, text, id.String())
		}
		copy(made[:], text)
		require.NoError(t, id.UnmarshalText([]byte(made.String())))
		require.Equal(t, made, id)
	})
}

func FuzzADurationReadsBackAsWritten(f *testing.F) {
	for _, seed := range []string{"4h", " 1h0m10s", "10m0s", "1h10m", "-1.5us", "0", "1d"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var first, second Duration
		if first.UnmarshalText([]byte(text)) == nil {
			require.NoError(t, second.UnmarshalText([]byte(first.String())))
			require.Equal(t, first, second)
		}
	})
}

func FuzzRetryAfterStaysWithinItsCap(f *testing.F) {
	for _, seed := range []string{"3", " 0 ", "-1", "99999999999999999999", "9999999999x", "Tue, 01 Jan 2030 00:02:00 GMT", "Tue Jan  1 00:02:00 9999", "soon"} {
		f.Add(seed)
	}
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, header string) {
		wait, usable := retryAfter(&Answer{StatusCode: 429, RetryAfter: header}, now)
		require.True(t, wait >= 0 && wait <= maxRetryAfter, wait)
		header = strings.TrimSpace(header)
		if date, err := http.ParseTime(header); err == nil {
			require.Equal(t, min(max(date.Sub(now), 0), maxRetryAfter), wait)
		} else {
			require.Equal(t, header != "" && strings.Trim(header, "0123456789") == "", usable)
		}
	})
}

func FuzzAValidSecretSignsUnderEitherSchemeAndIsNeverPrinted(f *testing.F) {
	for _, seed := range []string{
		"whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", "sixteen characters", "whsk_" + strings.Repeat("A", 43) + "=", "whsec_", " whsec_AAAA", "whpk_AAAA",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		secret := Secret(text)
		require.Equal(t, redacted+redacted, fmt.Sprintf("%q%#v", secret, secret))
		if err := secret.validate(Ed25519); err != nil {
			require.ErrorAs(t, err, new(*FieldError))
			return
		}
		_, err := newSigner(&Settings{Signature: HMAC}, secret, time.Time{})
		require.NoError(t, err)
		private, err := secret.privateKey()
		require.NoError(t, err)
		e := Endpoint{Settings: Settings{Signature: Ed25519}, Details: Details{Secret: secret}}
		require.True(t, ed25519.Verify(signatureBytes(publicKeyPrefix, e.PublicKey()), []byte("body"), ed25519.Sign(private, []byte("body"))))
	})
}

func FuzzAMaskedURLHidesItsSecretsAndStandsForTheWhole(f *testing.F) {
	for _, seed := range []string{
		"https://user:pass@example.com/a?b", "https://a@b:c@example.com", "HTTP://tok%2Aen@[::1]:80?x@y", "https://hooks.slack.com/services/T/B", "https://example.com/@a",
	} {
		f.Add(seed, false)
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, address string, chat bool) {
		e := &Endpoint{Details: Details{URL: address}}
		if chat {
			e.Format = FormatSlack
		}
		if e.Unmask(nil) != nil {
			return
		}
		whole, err := parseEndpointURL(e.URL)
		if err != nil {
			return
		}
		shown := e.Masked()
		masked, err := url.Parse(shown.URL)
		require.NoError(t, err)
		require.Equal(t, whole.Host, masked.Host)
		require.Contains(t, []string{"", Mask}, unescaped(masked.User.String()))
		if chat {
			require.Equal(t, maskedPath, masked.RequestURI())
		}
		require.NoError(t, shown.Unmask(e))
		require.Equal(t, e.URL, shown.URL)
	})
}

func FuzzChatMessagesStayShortPlainText(f *testing.F) {
	for _, seed := range []string{
		`{"a":{"b":["<!channel>","https://x.io","@here"]},"":{}}`, "\"```\\n\\ud800\"", `[[[[[[1]]]]]]`, `""`, `"` + strings.Repeat("é.", 900) + `"`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data string) {
		m := &Message{Type: MessageType(strings.Repeat("t", maxTypeLength)), Data: []byte(data)}
		if ValidateData(m.Data) != nil {
			return
		}
		var discord struct{ Content string }
		require.NoError(t, json.Unmarshal(discordBody(m), &discord))
		require.LessOrEqual(t, utf8.RuneCountInString(discord.Content), 2000)
		require.Equal(t, 6, strings.Count(discord.Content, "`"), "only the fence")

		var slack struct {
			Blocks []struct{ Text struct{ Text string } }
		}
		require.NoError(t, json.Unmarshal(slackBody(m), &slack))
		text := slack.Blocks[1].Text.Text
		require.NotEmpty(t, strings.TrimSpace(text), "Slack refuses an empty section")
		require.LessOrEqual(t, len(text), 3000)
		require.NotRegexp(t, `[<>]|://|[@.]\pL`, text)
		require.LessOrEqual(t, strings.Count(text, "\n"), maxChatLines)

		require.Equal(t, standardBody(m), standardBody(m.Enveloped()))
		require.Equal(t, data, string(m.Enveloped().Data))
	})
}
