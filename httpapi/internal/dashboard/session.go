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
	// ticketLifetime outlasts the session, so that whoever comes back to an old tab is told what became of it.
	ticketLifetime = 7 * day

	reasonEnded = "ended"
	reasonLink  = "link"
	reasonLeft  = "left"
)

// Ticket is what a browser holds of its session.
type Ticket struct {
	Secret string `json:"secret"`
	// Token is the hash of the session's token or named key. Tenant is a token's.
	Token  []byte     `json:"token,omitempty"`
	Tenant api.Tenant `json:"tenant,omitempty"`
	// ReturnURL is that of the token.
	ReturnURL string `json:"return_url,omitempty"`
}

// Sessions signs visitors in and out. Its errors are *api.Problem, with 401 for whatever is not valid any more.
type Sessions interface {
	SignIn(ctx context.Context, key string) (Ticket, error)
	OpenLink(ctx context.Context, secret string) (Ticket, error)
	// Resume returns the context in which requests to the API are the visitor's.
	Resume(ctx context.Context, ticket Ticket) (context.Context, error)
	End(ctx context.Context, ticket Ticket) error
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
	return v.who != nil && (v.who.Admin || orZero(v.who.Scope) == api.ScopeManage && !v.suspended())
}

// isStaff reports whether the visitor has one of the operator's keys, which may be one that only reads.
func (v *visit) isStaff() bool { return v.who != nil && v.who.Scope == nil }

// home is the widest overview that the visitor may see.
func (v *visit) home() string {
	if v.who == nil || v.isStaff() {
		return Root
	}
	return Root + tenantPath(*v.who.Tenant)
}

// enter gives the browser a new session. The one that it had in that seat ends, since nobody could sign out of it any more.
func (v *visit) enter(ticket Ticket) error {
	if err := v.endSession(); err != nil {
		return err
	}
	if err := setCookie(v.cookies, v.w, v.r, sessionCookie, ticket, ticketLifetime); err != nil {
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
	} else if form, err := url.Parse(v.r.Referer()); err == nil {
		query.Set("next", ownPage(form.RequestURI(), ""))
	}
	return v.redirect(withQuery(signInPath, query))
}

type signInPage struct {
	Ended bool
	Next  string
	Key   field
}

func renderSignIn(v *visit, fault string) error {
	page := signInPage{
		Ended: v.input("reason") == reasonEnded, Next: ownPage(v.input("next"), ""),
		Key: field{Name: "key", Label: "Key or token", Control: password, Autocomplete: "current-password", Required: true, Error: fault},
	}
	status := http.StatusOK
	if fault != "" || page.Ended {
		status = http.StatusUnauthorized
	}
	return v.render(screen{Template: "sign_in", Title: "Sign in", Status: status}, page)
}

// closure tells a customer, who has no key to sign in with, why the portal is closed.
type closure struct {
	title, Advice string
	status        int
	// SignIn leads to the form all the same, where that is possible.
	SignIn string
}

// closure returns nil unless this is the sign-in page, and a customer was sent to it.
func (v *visit) closure() *closure {
	const again = "Open this page again from where you came, or ask for a new link."
	switch reason := v.r.URL.Query().Get("reason"); {
	case v.r.URL.Path != signInPath:
		return nil
	case reason == reasonLink:
		return &closure{title: "This link no longer works", Advice: "It has expired, was withdrawn or is incomplete. " + again, status: http.StatusUnauthorized}
	case reason == reasonLeft:
		return &closure{title: "You have signed out", Advice: "To come back, open your link again.", status: http.StatusOK}
	case reason == reasonEnded && v.ticket.Tenant != "":
		return &closure{title: "Your session has ended", Advice: "It has expired, or your access was withdrawn. " + again, status: http.StatusUnauthorized}
	case v.inFrame():
		return &closure{
			title: "This page has no session", status: http.StatusUnauthorized,
			Advice: "Reload the page around it. If that does not help, allow its cookies or update your browser.",
		}
	case seatOf(v.r) != mainSeat:
		return &closure{title: "Your session has ended", Advice: again, status: http.StatusUnauthorized}
	default:
		return nil
	}
}

func showSignIn(v *visit) error {
	closed := v.closure()
	if closed == nil {
		return renderSignIn(v, "")
	}
	if seatOf(v.r) == mainSeat && !v.inFrame() {
		closed.SignIn = withQuery(signInPath, url.Values{"next": {ownPage(v.input("next"), "")}})
	}
	return v.render(screen{Template: "closed", Title: closed.title, Status: closed.status}, closed)
}

// wouldDropCookie reports whether the form came from a plain HTTP page, where browsers ignore a Secure cookie unless it is loopback.
func (v *visit) wouldDropCookie() bool {
	origin, err := url.Parse(v.r.Header.Get("Origin"))
	return v.cookies.secure(v.r) && err == nil && origin.Scheme == "http" &&
		origin.Hostname() != "localhost" && !net.ParseIP(origin.Hostname()).IsLoopback()
}

func signIn(v *visit) error {
	switch {
	case seatOf(v.r) != mainSeat: // the others are for portal links
		return errNoSuchPage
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
		return renderSignIn(v, "This is not a valid key or token. Check that you copied all of it.")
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
	if err != nil {
		return err
	}
	v.r = seated(v.r, v.seatFor(ticket))
	return v.enter(ticket)
}

// signOut keeps the cookie until the session has ended, so that it can be tried again.
func signOut(v *visit) error {
	if err := v.endSession(); err != nil {
		return refusal(statusOf(err), "You are still signed in, because the session could not be ended just now. Reload this page to try again.")
	}
	v.cookies.clear(v.w, v.r, sessionCookie)
	v.cookies.clear(v.w, v.r, noticeCookie)
	if v.ticket.Tenant != "" {
		return v.redirect(signInPath + "?reason=" + reasonLeft)
	}
	return v.redirect(signInPath)
}
