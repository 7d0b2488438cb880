package dashboard

import (
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/apitypes"
)

const (
	sessionCookie   = "hookline_session"
	sessionLifetime = 12 * time.Hour

	reasonEnded = "ended"
	reasonLink  = "link"
)

// signInReasons explain why someone who had a way in is at the sign-in page.
var signInReasons = map[string]string{
	reasonEnded: "Your access has expired or was withdrawn. Sign in again, or ask for a new portal link.",
	reasonLink:  "This portal link has expired, was withdrawn or is incomplete. Ask for a new one where you got it.",
}

var errReadOnly = refusal(http.StatusForbidden, "Your access is read-only. Ask for a portal link that may manage endpoints.")

// identify asks the API whose credential this is.
func (v *visit) identify(credential string) error {
	v.credential = credential
	who, err := get[apitypes.Identity](v, "/me", nil)
	if err != nil {
		return err
	}
	if !who.Admin && *who.Scope == engine.ScopePublish {
		return refusal(http.StatusForbidden, "This token can only publish. Use the admin key, or a read or manage token.")
	}
	v.who = who
	return nil
}

func (v *visit) canManage() bool {
	return v.who != nil && (v.who.Admin || *v.who.Scope == engine.ScopeManage)
}

// home is the widest overview that the visitor may see.
func (v *visit) home() string {
	if v.who == nil || v.who.Admin {
		return Root
	}
	return Root + tenantPath(*v.who.Tenant)
}

func (v *visit) startSession(next string) error {
	if err := setCookie(v.cookies, v.w, sessionCookie, v.credential, sessionLifetime); err != nil {
		return err
	}
	v.cookies.clear(v.w, noticeCookie) // it was meant for whoever came before
	return v.redirect(ownPage(next, v.home()))
}

func (v *visit) askToSignIn(reason string) error {
	query := url.Values{"reason": {reason}}
	if v.r.Method == http.MethodGet {
		query.Set("next", ownPage(v.r.URL.RequestURI(), ""))
	}
	return v.redirect(withQuery(signInPath, query))
}

type signInPage struct {
	Reason, Next string
	Key          field
}

func renderSignIn(v *visit, fault string) error {
	page := signInPage{
		Reason: signInReasons[v.input("reason")], Next: ownPage(v.input("next"), ""),
		Key: field{Name: "key", Label: "Admin key or token", Control: password, Autocomplete: "current-password", Required: true, Error: fault},
	}
	status := http.StatusOK
	if fault != "" || page.Reason != "" {
		status = http.StatusUnauthorized
	}
	return v.render(screen{Template: "sign_in", Title: "Sign in", Status: status}, page)
}

func showSignIn(v *visit) error { return renderSignIn(v, "") }

// wouldDropCookie reports whether the form came from a plain HTTP page, where browsers ignore a Secure cookie unless it is loopback.
func (v *visit) wouldDropCookie() bool {
	origin, err := url.Parse(v.r.Header.Get("Origin"))
	return v.cookies.secure && err == nil && origin.Scheme == "http" &&
		origin.Hostname() != "localhost" && !net.ParseIP(origin.Hostname()).IsLoopback()
}

func signIn(v *visit) error {
	if v.wouldDropCookie() {
		return renderSignIn(v, "Sessions need HTTPS here. Sign in at "+v.PublicURL+Root+" instead.")
	}
	switch err := v.identify(v.input("key")); {
	case err == nil:
		return v.startSession(v.input("next"))
	case statusOf(err) == http.StatusUnauthorized:
		return renderSignIn(v, "This is neither the admin key nor a valid token. Check that you copied all of it.")
	case statusOf(err) != 0:
		return renderSignIn(v, sentence(err.Error()))
	default:
		return err
	}
}

// openPortal trades the token in a link for a session, and leaves the link's address at once.
func openPortal(v *visit) error {
	v.w.Header().Set("Referrer-Policy", "no-referrer")
	err := v.identify(v.input("token"))
	switch status := statusOf(err); {
	case err == nil && !v.who.Admin: // the admin key does not belong in links
		return v.startSession(v.input("next"))
	case err == nil, status == http.StatusUnauthorized, status == http.StatusForbidden:
		return v.redirect(signInPath + "?reason=" + reasonLink)
	default:
		return err
	}
}

func signOut(v *visit) error {
	v.cookies.clear(v.w, sessionCookie)
	v.cookies.clear(v.w, noticeCookie)
	return v.redirect(signInPath)
}
