package engine

import (
	"slices"
	"strings"

	"github.com/hookline/hookline/api"
)

// preset is what is known of one sender. A source gets a copy of the settings,
// so a later change to them leaves it alone. The rest is looked up for each request.
type preset struct {
	SourceSettings

	// otherTypes and otherIDs are tried in order, where the preset's own pointer finds nothing.
	otherTypes, otherIDs []string
	// datedAt is for a sender without ids: a body that has its time here is its own id.
	datedAt string
	// standardIf starts the secrets with which the sender signs by Standard Webhooks instead.
	standardIf string
}

var presets = map[api.SourcePreset]preset{
	api.PresetGitHub: {SourceSettings: SourceSettings{
		Scheme: VerifyHMAC, Header: "X-Hub-Signature-256", Prefix: "sha256=", TypeHeader: "X-GitHub-Event", IDHeader: "X-GitHub-Delivery",
	}},
	api.PresetStripe: {SourceSettings: SourceSettings{
		Scheme: VerifyHMAC, Header: "Stripe-Signature", Prefix: "v1=", Signed: "{timestamp}.{body}", TypePointer: "/type", IDPointer: "/id",
	}},
	// X-Shopify-Event-Id would drop too much: the webhooks of one event share it.
	api.PresetShopify: {SourceSettings: SourceSettings{
		Scheme: VerifyHMAC, Header: "X-Shopify-Hmac-Sha256", TypeHeader: "X-Shopify-Topic", IDHeader: "X-Shopify-Webhook-Id", SuccessStatus: replyOK,
	}},
	api.PresetSlack: {SourceSettings: SourceSettings{
		Scheme: VerifyHMAC, Header: "X-Slack-Signature", Prefix: "v0=", Signed: "v0:{timestamp}:{body}", TimestampHeader: "X-Slack-Request-Timestamp",
		TypePointer: "/event/type", IDPointer: "/event_id", SuccessStatus: replyOK, Handshake: api.HandshakeSlack,
	}, otherTypes: []string{"/type", "/command"}, otherIDs: []string{"/trigger_id"}},
	api.PresetSvix: {SourceSettings: SourceSettings{
		Scheme: VerifyStandard, TypePointer: "/type",
	}, otherTypes: []string{"/event_type"}},
	// Database webhooks carry a token, and Auth hooks a signature.
	api.PresetSupabase: {SourceSettings: SourceSettings{
		Scheme: VerifyToken, TypePointer: "/type",
	}, otherTypes: []string{"/metadata/name"}, standardIf: versionedSecret + secretPrefix},
	api.PresetRailway: {SourceSettings: SourceSettings{
		Scheme: VerifyToken, Param: "token", TypePointer: "/type",
	}, datedAt: "/timestamp"},
}

func (p *preset) schemeFor(secret Secret) VerifyScheme {
	if p.standardIf != "" && strings.HasPrefix(string(secret), p.standardIf) {
		return VerifyStandard
	}
	return p.Scheme
}

// FollowPreset gives a source whose preset is new the preset's settings, but for those that
// were changed along with it, and for a type of its own. Before its creation a source is zero.
func (s *Source) FollowPreset(before *Source) {
	p, known := presets[s.Preset]
	if !known {
		return
	}
	isNew := s.Preset != before.Preset
	if s.Scheme == before.Scheme && (isNew || p.schemeFor(s.Secret) != p.schemeFor(before.Secret)) {
		s.Scheme = p.schemeFor(s.Secret)
	}
	if !isNew {
		return
	}
	if s.Type == "" || s.Type == MessageType(before.Preset) {
		s.Type = MessageType(s.Preset)
	}
	if s.SuccessStatus == before.SuccessStatus {
		s.SuccessStatus = p.SuccessStatus
	}
	old, wanted := before.choices(), p.choices()
	for i, choice := range s.choices() {
		if slices.EqualFunc(choice, old[i], func(a, b *string) bool { return *a == *b }) {
			for j, setting := range choice {
				*setting = *wanted[i][j]
			}
		}
	}
}

// choices groups a preset's texts, so that those which exclude each other are taken together.
func (s *SourceSettings) choices() [][]*string {
	return [][]*string{
		{&s.Header, &s.Param}, {&s.Prefix}, {&s.Signed}, {&s.TimestampHeader},
		{&s.TypeHeader, &s.TypePointer}, {&s.IDHeader, &s.IDPointer}, {(*string)(&s.Handshake)},
	}
}
