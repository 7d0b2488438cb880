package dashboard

import (
	"context"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/hookline/hookline/api"
)

const (
	// SessionLifetime is the longest that a session lasts.
	SessionLifetime = 12 * time.Hour
	sessionCookie   = "hookline_session"

	reasonEnded = "ended"
	reasonLink  = "link"
)

// Ticket is what a browser holds of its session.
type Ticket struct {
	Secret string `json:"secret"`
	// Token is the hash of the session's token. It and Tenant are empty for the admin.
	Token  []byte     `json:"token,omitempty"`
	Tenant api.Tenant `json:"tenant,omitempty"`
}

// Sessions signs visitors in and out. Its errors are *api.Problem, with 401 for whatever is not valid any more.
type Sessions interface {
	SignIn(ctx context.Context, key string) (Ticket, error)
	OpenLink(ctx context.Context, secret string) (Ticket, error)
	// Resume returns the context in which requests to the API are the visitor's.
	Resume(ctx context.Context, ticket Ticket) (context.Context, error)
	End(ctx context.Context, ticket Ticket) error
}

// signInReasons explain why someone who had a way in is at the sign-in page.
var signInReasons = map[string]string{
	reasonEnded: "Your session has ended, or your access has expired or was withdrawn. Sign in again, or ask for a new portal link.",
	reasonLink:  "This portal link has expired, was withdrawn or is incomplete. Ask for a new one where you got it.",
}

var errReadOnly = refusal(http.StatusForbidden, "Your access is read-only. Ask for a portal link that may manage endpoints.")

// resume asks the API whose session this is.
func (v *visit) resume(ticket Ticket) (err error) {
	if v.asVisitor, err = v.Sessions.Resume(v.r.Context(), ticket); err == nil {
		v.who, err = v.rest.GetIdentity(v.asVisitor)
	}
	return err
}

func (v *visit) canManage() bool {
	return v.who != nil && (v.who.Admin || *v.who.Scope == api.ScopeManage)
}

// home is the widest overview that the visitor may see.
func (v *visit) home() string {
	if v.who == nil || v.who.Admin {
		return Root
	}
	return Root + tenantPath(*v.who.Tenant)
}

// enter gives the browser a new session. The one that it had ends, since nobody could sign out of it any more.
func (v *visit) enter(ticket Ticket) error {
	if err := v.endSession(); err != nil {
		return err
	}
	if err := setCookie(v.cookies, v.w, v.r, sessionCookie, ticket, SessionLifetime); err != nil {
		return err
	}
	v.cookies.clear(v.w, v.r, noticeCookie) // it was meant for whoever came before
	return v.redirect(ownPage(v.input("next"), Root+tenantPath(ticket.Tenant)))
}

func (v *visit) endSession() error {
	if ticket, found := readCookie[Ticket](v.cookies, v.r, sessionCookie); found {
		return v.Sessions.End(v.r.Context(), ticket)
	}
	return nil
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
	return v.cookies.secure(v.r) && err == nil && origin.Scheme == "http" &&
		origin.Hostname() != "localhost" && !net.ParseIP(origin.Hostname()).IsLoopback()
}

func signIn(v *visit) error {
	switch {
	case !v.wouldDropCookie():
	case v.cookies.alwaysSecure:
		return renderSignIn(v, "Sessions need HTTPS here. Sign in at "+v.PublicURL+Root+" instead.")
	default:
		return renderSignIn(v, "Sessions need HTTPS here. Open this page with https:// instead.")
	}
	switch ticket, err := v.Sessions.SignIn(v.r.Context(), v.input("key")); statusOf(err) {
	case 0:
		return orElse(err, func() error { return v.enter(ticket) })
	case http.StatusUnauthorized:
		return renderSignIn(v, "This is neither the admin key nor a valid token. Check that you copied all of it.")
	case http.StatusForbidden:
		return renderSignIn(v, sentence(err.Error()))
	default:
		return err
	}
}

// openPortal trades the secret in a link for a session, and leaves the link's address at once.
func openPortal(v *visit) error {
	v.w.Header().Set("Referrer-Policy", "no-referrer")
	ticket, err := v.Sessions.OpenLink(v.r.Context(), v.input("token"))
	if status := statusOf(err); status == http.StatusUnauthorized || status == http.StatusForbidden {
		return v.redirect(signInPath + "?reason=" + reasonLink)
	}
	return orElse(err, func() error { return v.enter(ticket) })
}

// signOut keeps the cookie until the session has ended, so that it can be tried again.
func signOut(v *visit) error {
	if err := v.endSession(); err != nil {
		return refusal(statusOf(err), "You are still signed in, because the session could not be ended just now. Reload this page to try again.")
	}
	v.cookies.clear(v.w, v.r, sessionCookie)
	v.cookies.clear(v.w, v.r, noticeCookie)
	return v.redirect(signInPath)
}
