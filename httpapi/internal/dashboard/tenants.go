package dashboard

import (
	"time"

	"github.com/hookline/hookline/api"
)

var portalFields = []field{
	{Name: "name", Label: "Who it is for", Control: line, Placeholder: "Their support team"},
	{Name: "scope", Label: "They may", Control: menu, Choices: []choice{{"read", "Only look"}, {"manage", "Manage endpoints and replay"}}},
	{Name: "expires_in", Label: "It lasts", Control: menu, Choices: []choice{{"1h", "1 hour"}, {"24h", "24 hours"}, {"168h", "7 days"}, {"720h", "30 days"}}},
	{Name: "return_url", Label: "It leads back to (optional)", Control: code, Placeholder: "https://app.example.com"},
}

// standingOf says whether a token and its link still let anyone in.
func standingOf(t api.Token) badge {
	switch past := func(at *time.Time) bool { return at != nil && !at.After(time.Now()) }; {
	case past(t.ExpiresAt):
		return badge{Label: "Expired", Tone: neutral}
	case past(t.PortalExpiresAt):
		return badge{Label: "Link expired", Tone: warning}
	default:
		return badge{Label: "Live", Tone: good}
	}
}

func listPortalLinks(v *visit) error { return renderPortalLinks(v, nil) }

func renderPortalLinks(v *visit, faults fieldErrors) error {
	tokens, err := list(v, v.rest.ListTokens(v.tenant))
	if err != nil {
		return err
	}
	page := struct {
		listing[api.Token]
		Fields []field
		Faults fieldErrors
	}{listing: tokens, Faults: faults}
	for _, f := range portalFields {
		page.Fields = append(page.Fields, f.filled(v, faults))
	}
	return v.render(screen{Template: "portal", Title: "Portal", Section: "Portal", Status: faults.status()}, page)
}

func createPortalLink(v *visit) error {
	token, err := v.rest.CreateToken(v.asVisitor, v.tenant, api.TokenRequest{},
		asTyped(object{"name": v.input("name"), "scope": v.input("scope"), "expires_in": v.input("expires_in"), "return_url": v.input("return_url")}))
	if err != nil {
		faults := fieldErrors{}
		return orElse(faults.blame(err, "name", "scope", "expires_in", "return_url"), func() error { return renderPortalLinks(v, faults) })
	}
	return v.done(Root+v.tenantPath()+"/portal", notice{
		Text: "Anyone who has this link can open the portal.", SecretLabel: "link", Secret: token.PortalURL,
	})
}

func revokePortalLink(v *visit) error {
	if err := v.rest.RevokeToken(v.asVisitor, v.tenant, api.TokenID(v.r.PathValue("token"))); err != nil {
		return err
	}
	return v.done(Root+v.tenantPath()+"/portal", notice{Text: "The token was revoked, which ends its sessions."})
}
