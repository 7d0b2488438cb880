package engine

import (
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/property"
)

func FuzzShortValues(f *testing.F) {
	property.Fuzz(f, patternsMatchAsARegularExpressionWould, anIDHasOneSpelling, aDurationReadsBackAsWritten, retryAfterStaysWithinItsCap, idsAreThoseOfTheAPI)
}

func FuzzSecretsAndSignatures(f *testing.F) {
	property.Fuzz(f, aValidSecretSignsUnderEitherSchemeAndIsNeverPrinted, aSourceAcceptsItsProofAndNoOther)
}

func FuzzMasking(f *testing.F) {
	property.Fuzz(f, aMaskedURLHidesItsSecretsAndStandsForTheWhole, anEchoedSecretIsMasked)
}

func FuzzJSONScanning(f *testing.F) {
	property.Fuzz(f, filtersReadDataAsADecoderDoes, depthIsWhatADecoderCounts, aPointerFindsWhatEncodingJSONFinds, chatMessagesStayShortPlainText)
}

func patternsMatchAsARegularExpressionWould(f *testing.F) property.Oracle {
	f.Helper()
	for _, seed := range [][2]string{{"*", "a.b"}, {"a.*", "a"}, {"a.*", "a.b.c"}, {"*.b", "a.b.b"}, {"*.*.c", "a.b.c"}, {"a", "a"}, {"a*", "ab"}} {
		f.Add(property.Join(seed[0], seed[1]))
	}
	return func(t *testing.T, input string) {
		t.Helper()
		pattern, name := property.Cut(input)
		matches := TypePattern(pattern).Matches(MessageType(name))
		if !isDottedName(pattern, true) || !isDottedName(name, false) {
			return
		}
		expression := strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, `[^.]+`)
		if strings.HasSuffix(pattern, "*") {
			expression += `(\..+)?`
		}
		require.Equal(t, regexp.MustCompile("^"+expression+"$").MatchString(name), matches)
	}
}

func anIDHasOneSpelling(f *testing.F) property.Oracle {
	f.Helper()
	for _, seed := range []string{"msg_01h455vb4pex5vsknk084sn02q", "msg_81h455vb4pex5vsknk084sn02q", "msg_01H455VB4PEX5VSKNK084SN02Q", "msg_", ""} {
		f.Add(seed)
	}
	return func(t *testing.T, text string) {
		t.Helper()
		var id, made MessageID
		if id.UnmarshalText([]byte(text)) == nil {
			require.Equal(t, text, id.String())
		}
		copy(made[:], text)
		require.NoError(t, id.UnmarshalText([]byte(made.String())))
		require.Equal(t, made, id)
	}
}

func aDurationReadsBackAsWritten(f *testing.F) property.Oracle {
	f.Helper()
	for _, seed := range []string{"4h", " 1h0m10s", "10m0s", "1h10m", "-1.5us", "0", "1d", "30d12h"} {
		f.Add(seed)
	}
	withDays := regexp.MustCompile(`^(\d{1,4})d(\d{1,4}[hms])?$`)
	return func(t *testing.T, text string) {
		t.Helper()
		var first, second Duration
		err := first.UnmarshalText([]byte(text))
		if want, plainErr := time.ParseDuration(text); plainErr == nil {
			require.True(t, err == nil && want == time.Duration(first), first)
		} else if days := withDays.FindStringSubmatch(text); days != nil {
			hours, _ := time.ParseDuration(days[1] + "h")
			rest, _ := time.ParseDuration(days[2])
			require.True(t, err == nil && 24*hours+rest == time.Duration(first), first)
		}
		if err == nil {
			require.NoError(t, second.UnmarshalText([]byte(first.String())))
			require.Equal(t, first, second)
		}
	}
}

func retryAfterStaysWithinItsCap(f *testing.F) property.Oracle {
	f.Helper()
	for _, seed := range []string{"3", "1.5", "1e3", " 0 ", "-1", "99999999999999999999", "9999999999x", "Tue, 01 Jan 2030 00:02:00 GMT", "Tue Jan  1 00:02:00 9999", "soon"} {
		f.Add(seed)
	}
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	return func(t *testing.T, header string) {
		t.Helper()
		wait := retryAfter(header, time.Second, now)
		require.True(t, wait >= 0 && wait <= maxRetryAfter, wait)
		header = strings.TrimSpace(header)
		if date, err := http.ParseTime(header); err == nil {
			require.Equal(t, min(max(date.Sub(now), 0), maxRetryAfter), wait)
		} else if strings.Trim(header, "0123456789.") != "" {
			require.Zero(t, wait)
		}
	}
}

func aValidSecretSignsUnderEitherSchemeAndIsNeverPrinted(f *testing.F) property.Oracle {
	f.Helper()
	for _, seed := range []string{
		"whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", "sixteen characters", "whsk_" + strings.Repeat("A", 43) + "=", "whsec_", " whsec_AAAA", "whpk_AAAA",
	} {
		f.Add(seed)
	}
	return func(t *testing.T, text string) {
		t.Helper()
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
	}
}

func aMaskedURLHidesItsSecretsAndStandsForTheWhole(f *testing.F) property.Oracle {
	f.Helper()
	for _, seed := range []string{
		"https://user:pass@example.com/a?b", "https://a@b:c@example.com", "HTTP://tok%2Aen@[::1]:80?x@y", "https://hooks.slack.com/services/T/B", "https://example.com/@a",
	} {
		f.Add(property.Join(seed, ""))
		f.Add(property.Join(seed, "chat"))
	}
	return func(t *testing.T, input string) {
		t.Helper()
		address, format := property.Cut(input)
		chat := format != ""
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
		parts := splitURL(e.URL)
		host, _ := parts.server()
		if !strings.Contains(parts.host, "%") { // net/url decodes it
			require.Equal(t, []string{whole.Hostname(), whole.RawQuery}, []string{host, strings.TrimPrefix(parts.query, "?")})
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
	}
}

func chatMessagesStayShortPlainText(f *testing.F) property.Oracle {
	f.Helper()
	for _, seed := range []string{
		`{"a":{"b":["<!channel>","https://x.io","@here"]},"":{}}`, "\"```\\n\\ud800\"", `[[[[[[1]]]]]]`, `""`, `"` + strings.Repeat("é.", 900) + `"`,
	} {
		f.Add(seed)
	}
	return func(t *testing.T, data string) {
		t.Helper()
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
	}
}

func anEchoedSecretIsMasked(f *testing.F) property.Oracle {
	f.Helper()
	f.Add(property.Join("to+k/e<n==", `{"got":"%41\u0041&amp;\ud800`))
	f.Add(property.Join("é&lt;é%20", "&#x0;&nGt;"))
	return func(t *testing.T, input string) {
		t.Helper()
		secret, around := property.Cut(input)
		redactor := NewRedactor(&Endpoint{Details: Details{Headers: map[string]string{"X-Key": secret}}})
		require.LessOrEqual(t, len(redactor.Apply([]byte(around))), max(len(around), MaxResponseBytes))
		secret = strings.TrimSpace(secret)
		if len(secret) < minRedacted || len(input) > MaxResponseBytes/8 || !utf8.ValidString(secret) || strings.Contains(secret, "*") {
			return
		}
		require.NotContains(t, string(redactor.Apply([]byte(around+secret+around))), secret)
		require.Equal(t, Mask, string(redactor.Apply([]byte(url.PathEscape(secret)))))
		if !escape.MatchString(secret) { // HTML would leave its own escapes beside the new ones
			require.Equal(t, Mask, string(redactor.Apply([]byte(html.EscapeString(secret)))))
		}
	}
}

func depthIsWhatADecoderCounts(f *testing.F) property.Oracle {
	f.Helper()
	f.Add(`[[{"a":"\\\"[[[[","\\":[]}],[[[]]]]`)
	return func(t *testing.T, data string) {
		t.Helper()
		if !json.Valid([]byte(data)) {
			return
		}
		decoder, deepest := newDataDecoder([]byte(data)), 0
		for _, err := decoder.ReadToken(); err == nil; _, err = decoder.ReadToken() {
			deepest = max(deepest, decoder.StackDepth())
		}
		room := max(0, MaxDataDepth-deepest)
		require.Equal(t, deepest > MaxDataDepth, IsTooDeep([]byte(strings.Repeat("[", room)+data)))
		require.True(t, IsTooDeep([]byte(strings.Repeat("[", room+1)+data)))
	}
}
