package engine

import (
	"net/textproto"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hookline/hookline/internal/testkit/property"
)

func inbound(body, query string, headers ...string) Inbound {
	request := Inbound{Header: textproto.MIMEHeader{}, Body: []byte(body)}
	request.Query, _ = url.ParseQuery(query)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Add(headers[i], headers[i+1])
	}
	return request
}

func TestAStandardSourceChecksSignatureAndTime(t *testing.T) {
	const (
		id, body  = "msg_p5jXN8AQM9LWM0D4loKWxJek", `{"test": 2432232314}`
		signature = "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="
	)
	source := Source{SourceSettings: SourceSettings{Scheme: VerifyStandard, Type: "a"}, Secret: "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"}
	signed := func(id, timestamp, signatures, body string) Inbound {
		return inbound(body, "", "webhook-id", id, "webhook-timestamp", timestamp, "webhook-signature", signatures)
	}
	sent, good := time.Unix(1614265330, 0), signed(id, "1614265330", "v1,AAAA v2,junk "+signature, body)
	for _, side := range []time.Duration{-time.Second, time.Second} {
		require.NoError(t, source.Verify(good, sent.Add(side*300)))
		require.ErrorContains(t, source.Verify(good, sent.Add(side*301)), "more than 5m")
	}
	for _, bad := range []Inbound{
		inbound(body, ""), signed(id+"x", "1614265330", signature, body), signed(id, "1614265331", signature, body),
		signed(id, "1614265330", signature, body+" "), signed(id, "1614265330", "v1,", body), signed(id, "1614265330", signature[3:], body),
		signed(id, "-9223372036854775808", signature, body), signed(id, "1614265330", strings.Repeat(signature+" ", maxSignatures+1), body),
	} {
		require.Error(t, source.Verify(bad, sent))
	}
	require.True(t, strings.HasSuffix(source.Message(good, sent).IdempotencyKey, id))
}

func TestASourceAcceptsOnlyItsOwnProof(t *testing.T) {
	// The HMAC is test case 2 of RFC 4231.
	const body, sum = "what do ya want for nothing?", "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"
	for _, c := range []struct {
		settings  SourceSettings
		secret    Secret
		good, bad []Inbound
	}{{
		SourceSettings{Scheme: VerifyHMAC, Header: "x-sig", Prefix: "sha256="}, "Jefe",
		[]Inbound{inbound(body, "", "X-Sig", "sha256="+sum), inbound(body, "", "X-Sig", "sha256="+strings.ToUpper(sum))},
		[]Inbound{inbound(body, "", "X-Sig", sum), inbound(body, "", "X-Sig", "sha256="), inbound(body+"!", "", "X-Sig", "sha256="+sum)},
	}, {
		SourceSettings{Scheme: VerifyToken}, "abc",
		[]Inbound{inbound("", "", "Authorization", "Bearer abc"), inbound("", "", "Authorization", "bearer  abc")},
		[]Inbound{inbound("", "", "Authorization", "Bearer ab"), inbound("", "", "Authorization", "Basic abc"), inbound("", "token=abc")},
	}, {
		SourceSettings{Scheme: VerifyToken, Header: "X-Token", Prefix: "Key "}, "abc",
		[]Inbound{inbound("", "", "X-Token", "Key abc")},
		[]Inbound{inbound("", "", "X-Token", "abc"), inbound("", "", "Authorization", "Bearer abc")},
	}, {
		SourceSettings{Scheme: VerifyToken, Param: "t"}, "a+b/c=",
		[]Inbound{inbound("", "t=a+b/c="), inbound("", "x=1&t=a%2Bb%2Fc%3D")},
		[]Inbound{inbound("", "t="), inbound("", "t=A+b/c=")},
	}} {
		source := Source{SourceSettings: c.settings, Secret: c.secret}
		for _, request := range c.good {
			require.NoError(t, source.Verify(request, time.Time{}))
			require.ErrorIs(t, (&Source{SourceSettings: c.settings}).Verify(request, time.Time{}), ErrNoSecret)
		}
		for _, request := range append(c.bad, inbound(body, "")) {
			require.Error(t, source.Verify(request, time.Time{}))
		}
	}
}

func TestASourceFindsTheTypeInTheBody(t *testing.T) {
	const body = `{"skip":{"kind":"no"},"kind":"Pull request/é.opened","list":[0,{"a/b":12345678901234567890}],"null":null,"dots":".a..","yes":true}`
	for pointer, want := range map[string]MessageType{
		"/kind": "in.Pull_request__.opened", "/list/1/a~1b": "in.12345678901234567890", "/dots": "in._.a._._", "/yes": "in.true",
		"/null": "in", "/skip": "in", "/list/2": "in", "/kind/0": "in", "/missing": "in",
	} {
		source := Source{SourceSettings: SourceSettings{Type: "in", TypePointer: pointer}}
		require.Equal(t, want, source.Message(inbound(body, ""), time.Time{}).Type, pointer)
	}
}

func TestAnyHeaderGivesAValidTypeAndAKeyThatNoProducerCanUse(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		source := Source{SourceSettings: SourceSettings{
			Type: MessageType(strings.Repeat("t", rapid.IntRange(1, maxTypeLength).Draw(t, "length"))), TypeHeader: "A", IDHeader: "A",
		}}
		value := strings.Repeat(string(rapid.SliceOfN(rapid.SampledFrom([]byte("a.\x00\xff ")), 1, 9).Draw(t, "bytes")), rapid.IntRange(1, 200).Draw(t, "times"))
		m := source.Message(inbound("1", "", "A", value), time.Time{})
		require.True(t, isDottedName(string(m.Type), false), m.Type)
		require.Error(t, validateLabel("key", m.IdempotencyKey))
		require.NoError(t, validateLine("key", strings.ReplaceAll(m.IdempotencyKey, sourceKeySeparator, ""), 300))
	})
}

func TestABadSourceIsRefusedByField(t *testing.T) {
	for _, c := range []struct {
		field  string
		change func(*Source)
	}{
		{"verify.scheme", func(s *Source) { s.Scheme = "none" }},
		{"verify.header", func(s *Source) { s.Scheme = VerifyHMAC }},
		{"verify.header", func(s *Source) { s.Header = "X-Token:" }},
		{"verify.param", func(s *Source) { s.Header, s.Param = "X", "t" }},
		{"verify.prefix", func(s *Source) { s.Prefix = "p" }},
		{"verify.secret", func(s *Source) { s.Secret = "pasted\n" }},
		{"verify.secret", func(s *Source) { s.Scheme, s.Secret = VerifyStandard, "whsec_" }},
		{"verify.secret", func(s *Source) { s.Scheme, s.Secret = VerifyStandard, "whpk_AAAA" }},
		{"preset", func(s *Source) { s.Preset = "Stripe" }},
		{"verify.second_secret", func(s *Source) { s.SecondSecret = "alone" }},
		{"verify.second_secret", func(s *Source) { s.Secret, s.SecondSecret = "a", "b\nc" }},
		{"verify.signed", func(s *Source) { s.Signed = "{timestamp}.{body}" }},
		{"verify.signed", func(s *Source) { s.Scheme, s.Header, s.Signed = VerifyHMAC, "X", "{timestamp}" }},
		{"verify.signed", func(s *Source) { s.Scheme, s.Header, s.Signed = VerifyHMAC, "X", "{id}.{timestamp}.{body}" }},
		{"verify.timestamp_header", func(s *Source) { s.TimestampHeader = "X" }},
		{"verify.tolerance", func(s *Source) { s.Tolerance = time.Minute }},
		{"verify.tolerance", func(s *Source) { s.Scheme, s.Tolerance = VerifyStandard, -time.Minute }},
		{"success_status", func(s *Source) { s.SuccessStatus = 204 }},
		{"handshake", func(s *Source) { s.Handshake = "zoom" }},
		{"type", func(s *Source) { s.Type = "" }},
		{"type_pointer", func(s *Source) { s.TypePointer = "type" }},
		{"id_pointer", func(s *Source) { s.IDHeader, s.IDPointer = "X", "/id" }},
		{"id_header", func(s *Source) { s.IDHeader = "authorization" }},
	} {
		source := Source{Tenant: "acme", SourceSettings: SourceSettings{Scheme: VerifyToken, Type: "a"}}
		require.NoError(t, source.Validate())
		c.change(&source)
		var refusal *FieldError
		require.ErrorAs(t, source.Validate(), &refusal)
		require.Equal(t, c.field, refusal.Field)
	}
}
