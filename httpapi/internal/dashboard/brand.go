package dashboard

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/hookline/hookline/internal/portal"
)

// The backgrounds of app.css on which a company's colour is hardest to read: tinted badges and callouts.
var lightTint, darkTint = portal.Color{0xe6, 0xe7, 0xee}, portal.Color{0x2a, 0x2e, 0x42}

// brand is whose a page looks. Stylesheet is empty for the usual colours.
type brand struct{ Name, Logo, Stylesheet string }

func productBrand() brand { return brand{Name: "Hookline", Logo: assetURL("icon.svg")} }

// companyBrand adds the routes of the company's logo and colours.
func companyBrand(mux *http.ServeMux, settings *portal.Settings) brand {
	b := brand{Name: settings.Title(), Logo: settings.Logo.URL}
	if logo := settings.Logo; logo.Content != nil {
		b.Logo = addAsset(mux, "logo", logo.MediaType, logo.Content)
	} else if b.Logo == "" {
		b.Logo = addAsset(mux, "logo", "image/svg+xml", plainLogo(settings))
	}
	if c := settings.Colors; c != nil {
		b.Stylesheet = addAsset(mux, "brand.css", "text/css; charset=utf-8", fmt.Appendf(nil,
			":root { --primary: light-dark(%s, %s); --on-primary: light-dark(%s, %s); --accent: light-dark(%s, %s); }\n",
			c.Light, c.Dark, c.Light.Ink(), c.Dark.Ink(), c.Light.LegibleOn(lightTint), c.Dark.LegibleOn(darkTint)))
	}
	return b
}

// plainLogo is an arrow in the company's colour, or in grey, so that the portal does not carry the product's mark.
func plainLogo(settings *portal.Settings) []byte {
	color := portal.Color{0x5b, 0x62, 0x76}
	if settings.Colors != nil {
		color = settings.Colors.Light
	}
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="8" fill="%s"/>`+
		`<path d="M9 16h14m-6-6 6 6-6 6" fill="none" stroke="%s" stroke-width="3" stroke-linecap="round" stroke-linejoin="round"/></svg>`, color, color.Ink())
}

// addAsset serves content that came from the settings, and returns its URL.
func addAsset(mux *http.ServeMux, name, mediaType string, content []byte) string {
	path, version := Root+"/assets/"+name, fmt.Sprintf("%.6x", sha256.Sum256(content))
	mux.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) {
		cacheVersion(w, r, version)
		w.Header().Set("Content-Type", mediaType)
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox") // an SVG may hold a script
		_, _ = w.Write(content)                                                                                            // the visitor may have left
	})
	return path + "?v=" + version
}

// contentPolicy returns the content security policy of a page that the given origins may frame.
func contentPolicy(logo portal.Logo, ancestors portal.Origins) string {
	return "default-src 'none'; script-src 'self'; style-src 'self'; img-src " + strings.TrimSpace("'self' "+logo.Origin) +
		"; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors " + cmp.Or(strings.Join(ancestors, " "), "'none'")
}

// dress makes a page the staff's or the portal's, and returns the templates for it.
func (v *visit) dress(f *frame) templates {
	f.Brand = productBrand()
	if v.isCustomer() {
		f.Customer, f.Framed, f.Brand, f.Back = true, v.inFrame(), v.company, v.wayBack()
		v.w.Header().Set("Content-Security-Policy", contentPolicy(v.Portal.Logo, v.Portal.Origins))
		return portalPages
	}
	if v.who == nil && (v.Portal.Name != "" || strings.HasPrefix(v.r.URL.Query().Get("next"), Root+"/tenants/")) { // a stranger may be a customer
		f.Brand = v.company
	}
	return staffPages
}

// wayBack leads to the company's own pages, or is nil.
func (v *visit) wayBack() *link {
	address := cmp.Or(v.ticket.ReturnURL, v.Portal.ReturnURL)
	parsed, err := url.Parse(address)
	if err != nil || address == "" {
		return nil
	}
	return &link{Label: "Back to " + parsed.Hostname(), URL: address}
}

// isCustomer reports whether the page is the portal's. Only those have the company's look and words, and can be framed.
func (v *visit) isCustomer() bool {
	if v.who != nil {
		return v.who.Tenant != nil
	}
	return v.ticket.Tenant != "" || seatOf(v.r) != mainSeat || v.r.URL.Path == portalPath || v.closure() != nil
}
